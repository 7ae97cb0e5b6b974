package state

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A Capacity is how much there is of one named resource. Package matchmaker describes the fields.
type Capacity struct {
	Name               classad.Name
	Total, InUse, Free float64
}

// Unused returns what is not in use, whether or not it is on offer.
func (c Capacity) Unused() float64 { return share.Sum(c.Total, -c.InUse) }

// CordonOn returns the window that a resource is in or else its next, or nil if it has
// neither. It reports whether that has started.
func (s *State) CordonOn(r *Resource, now time.Time) (w *Window, started bool) {
	windows := s.WindowsOn(r.Name)
	if i := slices.IndexFunc(windows, func(w Window) bool { return !w.IsOver(now) }); i >= 0 {
		w, started = &windows[i], !windows[i].From.After(now)
	}
	if r.Cordoned && !started {
		return &Window{}, true
	}
	return w, started
}

// AppendCapacity appends what a resource has of each named resource that it advertises, even if that is 0.
func (s *State) AppendCapacity(all []Capacity, r *Resource, now time.Time) []Capacity {
	if r.IsDaemon {
		return all
	}
	_, cordoned := s.CordonOn(r, now)
	onOffer, taken := r.Free() && r.SetAside == "" && !cordoned, r.takenInItsPool()
	var few [8]capacity.Use
	for _, use := range r.Ledger.AppendUse(few[:0]) {
		c := Capacity{Name: use.Name, Total: use.Total, InUse: share.Sum(use.Held, 0)}
		if taken {
			c.InUse = c.Total
		}
		if onOffer {
			c.Free = c.Unused()
		}
		all = append(all, c)
	}
	return all
}

// TotalCapacity sums that of some resources.
func (s *State) TotalCapacity(resources iter.Seq[*Resource], now time.Time) []Capacity {
	var sum CapacitySum
	var own []Capacity
	for r := range resources {
		own = s.AppendCapacity(own[:0], r, now)
		sum.Add(own)
	}
	return sum.Totals()
}

// A CapacitySum adds up capacities by name, ignoring case. The zero value is empty.
type CapacitySum struct {
	byName map[classad.Key]*Capacity
}

// Add adds those of one resource.
func (s *CapacitySum) Add(capacities []Capacity) {
	if s.byName == nil {
		s.byName = map[classad.Key]*Capacity{}
	}
	for _, c := range capacities {
		total := s.byName[c.Name.Key()]
		if total == nil {
			total = &Capacity{Name: c.Name}
			s.byName[c.Name.Key()] = total
		}
		// The spelling must not depend on the order of the resources.
		if c.Name.String() < total.Name.String() {
			total.Name = c.Name
		}
		total.Total, total.InUse, total.Free = share.Sum(total.Total, c.Total), share.Sum(total.InUse, c.InUse), share.Sum(total.Free, c.Free)
	}
}

// Totals returns those of which there is any: Cpus, Memory, Disk and GPUs, and then the others by name.
func (s *CapacitySum) Totals() []Capacity {
	var totals []Capacity
	for _, c := range s.byName {
		if c.Total > 0 {
			totals = append(totals, *c)
		}
	}
	lastFirst := []string{"gpus", "disk", "memory", "cpus"}
	slices.SortFunc(totals, func(a, b Capacity) int {
		x, y := a.Name.Key().String(), b.Name.Key().String()
		return cmp.Or(slices.Index(lastFirst, y)-slices.Index(lastFirst, x), strings.Compare(x, y))
	})
	return totals
}
