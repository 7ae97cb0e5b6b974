package capacity

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

const gpuNode = `[PartitionableSlot = true; MachineResources = "Cpus GPUs"; DivisibleResources = "cpus, GPUs"; Cpus = 100000000; GPUs = 3;
	AvailableGPUs = {[Id = "0"; Fast = false], [Id = "1"; Fast = true], [Id = "2"; Fast = true]}]`

func beside(l *Ledger, request string) *pairing.Context {
	c := pairing.New()
	c.Bind(classad.MustParse("["+request+"]"), l.Ad())
	return c
}

// The model counts in thousandths, and grants a request if and only if the devices have room.
func TestNoDeviceIsOverdrawn(t *testing.T) {
	type claim struct {
		Share
		takes [3]int
	}
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		l, left := New(classad.MustParse(gpuNode)), [3]int{1000, 1000, 1000}
		var claims []claim
		book := func(c claim, sign int) {
			for d := range left {
				left[d] -= sign * c.takes[d]
			}
		}
		for range 200 {
			if len(claims) > 0 && rng.IntN(3) == 0 {
				i := rng.IntN(len(claims))
				l = l.Return(claims[i].Share)
				book(claims[i], -1)
				claims = slices.Delete(claims, i, i+1)
				continue
			}
			asked, first := []int{1 + rng.IntN(999), 100, 200, 700, 1000, 2000, 1300}[rng.IntN(7)], rng.IntN(2)
			var want claim
			need, fullest := asked, -1
			for d := first; d < len(left); d++ {
				if need >= 1000 && left[d] == 1000 {
					want.takes[d], need = 1000, need-1000
				} else if left[d] >= asked%1000 && (fullest < 0 || left[d] < left[fullest]) {
					fullest = d
				}
			}
			if need < 1000 && fullest >= 0 {
				want.takes[fullest], need = need, 0
			}
			share, short := l.Fit(beside(l, fmt.Sprintf("RequestCpus = 1000.001; RequestGPUs = %d / 1000.0; RequireGPUs = Fast || %t", asked, first == 0)))
			if (short == nil) != (need == 0) {
				t.Fatalf("seed %d: %d thousandths of %v from device %d on: %v", seed, asked, left, first, short)
			}
			if short != nil {
				continue
			}
			got := claim{Share: share}
			for name, part := range partsOf(share.Amounts[1]) {
				got.takes[name[0]-'0'] += int(part / 1e6)
			}
			if got.takes != want.takes {
				t.Fatalf("seed %d: %d thousandths of %v take %v, want %v", seed, asked, left, got.takes, want.takes)
			}
			l, claims = l.Take(share), append(claims, got)
			book(got, 1)
			// A ledger that is built from the claims alone, as after a restart, shows the same.
			again := l.Unclaimed()
			for _, c := range slices.Backward(claims) {
				again = again.Take(c.Share)
			}
			shown, _ := l.Ad().Get("GPUs").Constant()
			if gpus, _ := shown.AsNumber(); gpus != float64(left[0]+left[1]+left[2])/1000 || slices.Min(left[:]) < 0 || !again.Ad().Equal(l.Ad()) {
				t.Fatalf("seed %d: with %v left it shows\n%v\nand after a restart\n%v", seed, left, l.Ad(), again.Ad())
			}
		}
	}
}

func TestEqualPartsFillADevice(t *testing.T) {
	for n := 1; n <= 50; n++ {
		l, granted := New(classad.MustParse(gpuNode)), 0
		for {
			share, short := l.Fit(beside(l, fmt.Sprint("RequestGPUs = 1.0 / ", n)))
			if short != nil {
				break
			}
			l, granted = l.Take(share), granted+1
		}
		if granted != 3*n {
			t.Errorf("three devices take %d claims of 1.0 / %d", granted, n)
		}
	}
}

func TestWhatExpressionsSeeOfDevices(t *testing.T) {
	l := New(classad.MustParse(gpuNode)).
		Take(Share{Amounts: []Amount{{"GPUs", 0.7, []string{"0"}}}}).
		Take(Share{Amounts: []Amount{{"GPUs", 0.4, []string{"1"}}}})
	for _, c := range []struct{ asked, expr, want string }{
		{"0", "GPUs", "1.9"},
		{"0", "RemainingGPUsByDevice[0]", "0.3"},
		{"0", "WholeGPUs", "1"},
		{"0", "size(AvailableGPUs)", "3"},
		{"0.3", "BestFitGPUs", "0.3"},
		{"0.31", "BestFitGPUs", "0.6"},
		{"1", "BestFitGPUs", "1.0"},
		{"2", "BestFitGPUs", "undefined"},
	} {
		ad := classad.MustParse(fmt.Sprintf("[Same = (%s) =?= %s]", c.expr, c.want))
		if !beside(l, "RequestGPUs = "+c.asked).Eval(pairing.Right, ad.Get("Same")).IsTrue() {
			t.Errorf("beside a request for %s, %s is not %s in %v", c.asked, c.expr, c.want, l.Ad())
		}
	}
	_, short := l.Fit(beside(l, "RequestGPUs = 1.7"))
	if want := "it needs 1.7 GPUs, and what is left of the devices gives one claim at most 1.6"; fmt.Sprint(short) != want {
		t.Errorf("got %q, want %q", short, want)
	}
}

func TestFaultyDivisibleResources(t *testing.T) {
	for attrs, want := range map[string]string{
		`PartitionableSlot = true; DivisibleResources = 5`:                                    "DivisibleResources is 5; write names",
		`PartitionableSlot = true; DivisibleResources = GPUs`:                                 "DivisibleResources is GPUs; write names",
		`PartitionableSlot = true; DivisibleResources = "GPUs"`:                               `names "GPUs", which is not in MachineResources`,
		`DivisibleResources = "Cpus"`:                                                         "add PartitionableSlot = true",
		`PartitionableSlot = true; DivisibleResources = {"Cpus"}; AvailableCpus = {"a", "a"}`: `lists the device "a" twice`,
		`PartitionableSlot = true; DivisibleResources = {"Cpus", "Memory"}`:                   "<nil>",
		`DivisibleResources = ""`:                                                             "<nil>",
	} {
		if got := fmt.Sprint(Check(classad.MustParse("[" + attrs + "]"))); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", attrs, got, want)
		}
	}
}
