package matchmaker_test

import (
	"fmt"
	"testing"

	mm "github.com/symmatch/symmatch/matchmaker"
)

// An array should cost what one request does, whatever its size.
func BenchmarkAdvertiseArray(b *testing.B) {
	for _, attrs := range []string{"Size = 1", "ArraySize = 2", "ArraySize = 1000000"} {
		b.Run(attrs, func(b *testing.B) {
			p, ad, id := newPool(b, mm.Config{}), simple("sweep", attrs), mm.ID{Kind: mm.Request, Name: "sweep"}
			b.ReportAllocs()
			for b.Loop() {
				p.put(mm.Request, ad)
				p.settle()
				p.must(p.Withdraw(p.now, id))
				p.log = p.log[:0]
			}
		})
	}
}

// Ending a task and starting the next should not cost more for the tasks that run beside it.
func BenchmarkNextTask(b *testing.B) {
	for _, running := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(running), func(b *testing.B) {
			p := newPool(b, mm.Config{})
			p.many(mm.Resource, "n", running/10, "PartitionableSlot = true; Cpus = 10")
			p.request("sweep", "ArraySize = 10000000")
			p.settle()
			b.ReportAllocs()
			for oldest := mm.ClaimID(1); b.Loop(); oldest++ {
				p.View() // as a server does after each commit
				p.must(p.Release(p.now, oldest))
				p.settle()
				p.log = p.log[:0]
			}
		})
	}
}
