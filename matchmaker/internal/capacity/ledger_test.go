package capacity

import (
	"testing"

	"github.com/symmatch/symmatch/classad"
)

func TestAnEndedClaimLeavesNoTrace(t *testing.T) {
	empty := New(classad.MustParse(`[PartitionableSlot = true; Cpus = 4; Memory = 7.5]`))
	stays := Share{Amounts: []Amount{{Name: "Cpus", Quantity: 1}}}
	ends := Share{Amounts: []Amount{{Name: "Memory", Quantity: 1}, {Name: "Disk", Quantity: 1}}}
	if got, want := empty.Take(ends).Take(stays).Return(ends).Ad(), empty.Take(stays).Ad(); !got.Equal(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
