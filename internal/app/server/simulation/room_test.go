package simulation

import (
	"math"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

// The model's rules for matching and capacity, from docs/matching.md. Every amount that a script uses is exact in binary.

func valueOf(ad *classad.Ad, name string) classad.Value {
	def := ad.Get(name)
	if def == nil {
		return classad.Undefined()
	}
	if value, constant := def.Constant(); constant {
		return value
	}
	return scope.Pair{Left: ad}.Eval(scope.Left, def)
}

func numberOf(ad *classad.Ad, name string) float64 {
	number, _ := valueOf(ad, name).AsNumber()
	return number
}

func textOf(ad *classad.Ad, name string) string {
	text, _ := valueOf(ad, name).AsString()
	return text
}

func isPartitionable(resource *classad.Ad) bool { return resource.Get("PartitionableSlot") != nil }
func isPlain(resource *classad.Ad) bool         { return resource.Get("MachineResources") == nil }
func isDivisible(resource *classad.Ad) bool     { return resource.Get("DivisibleResources") != nil }
func listsDevices(resource *classad.Ad) bool    { return resource.Get("AvailableGPUs") != nil }

func amountOf(c *matchmaker.Claim, name string) matchmaker.Amount {
	if i := slices.IndexFunc(c.Amounts, func(a matchmaker.Amount) bool { return a.Name == name }); i >= 0 {
		return c.Amounts[i]
	}
	return matchmaker.Amount{}
}

// A room is what some claims leave of a resource.
type room struct {
	ad         *classad.Ad
	claims     int
	whole      bool
	cpus, gpus float64
	devices    map[string]float64
}

func roomOf(resource *classad.Ad, claims ...*matchmaker.Claim) room {
	r := room{ad: resource, claims: len(claims), cpus: numberOf(resource, "Cpus"), gpus: numberOf(resource, "GPUs"), devices: map[string]float64{}}
	for _, id := range r.deviceIDs() {
		r.devices[id] = 1
	}
	for _, c := range claims {
		gpus := amountOf(c, "GPUs")
		r.whole, r.cpus, r.gpus = r.whole || c.Whole, r.cpus-amountOf(c, "Cpus").Quantity, r.gpus-gpus.Quantity
		for i, id := range gpus.Devices {
			r.devices[id] -= min(1, gpus.Quantity-float64(i))
		}
	}
	return r
}

func (r room) deviceIDs() []string {
	if !listsDevices(r.ad) {
		return nil
	}
	return []string{"d0", "d1"}[:int(numberOf(r.ad, "GPUs"))]
}

func (r room) overdrawn() bool {
	return r.claims > 1 && (r.whole || isPlain(r.ad)) || r.cpus < 0 || r.gpus < 0
}

// matches evaluates both Requirements, with the resource as expressions see it.
func (r room) matches(request *classad.Ad, now time.Time) bool {
	resource := r.ad
	if isPartitionable(resource) {
		resource = resource.With(classad.Attr("Cpus", classad.Int(int64(r.cpus))))
	}
	return scope.Pair{Left: request, Right: resource, Now: now.Truncate(tick)}.Matches()
}

// fit returns the claim that a request would have, with only what it takes, or nil if that is not there.
func (r room) fit(request *classad.Ad) *matchmaker.Claim {
	if r.whole || isPlain(r.ad) && r.claims > 0 {
		return nil
	}
	if isPlain(r.ad) {
		return &matchmaker.Claim{Whole: true}
	}
	cpus, gpus := numberOf(request, "RequestCpus"), numberOf(request, "RequestGPUs")
	if isPartitionable(r.ad) && !isDivisible(r.ad) {
		gpus = math.Ceil(gpus)
	}
	devices := r.pickDevices(gpus)
	if cpus > r.cpus || gpus > r.gpus || listsDevices(r.ad) && float64(len(devices)) < gpus {
		return nil
	}
	c := &matchmaker.Claim{Amounts: []matchmaker.Amount{{Name: "Cpus", Quantity: cpus}}}
	if gpus > 0 {
		c.Amounts = append(c.Amounts, matchmaker.Amount{Name: "GPUs", Quantity: gpus, Devices: devices})
	}
	return c
}

// pickDevices takes the first unused devices for the whole units, and the fullest that has room for the rest.
func (r room) pickDevices(gpus float64) (picked []string) {
	units, part := math.Modf(gpus)
	fullest := ""
	for _, id := range r.deviceIDs() {
		switch left := r.devices[id]; {
		case left == 1 && float64(len(picked)) < units:
			picked = append(picked, id)
		case part > 0 && left >= part && (fullest == "" || left < r.devices[fullest]):
			fullest = id
		}
	}
	if fullest != "" {
		picked = append(picked, fullest)
	}
	return picked
}

// A period with no length lasts for ever.
type period struct {
	from   time.Time
	length time.Duration
}

func (p period) lastsUntil(t time.Time) bool { return p.length == 0 || p.from.Add(p.length).After(t) }
func (p period) overlaps(q period) bool      { return p.lastsUntil(q.from) && q.lastsUntil(p.from) }

func (m *model) durationOf(request *classad.Ad) time.Duration {
	if m.policy.Duration == nil {
		return 0
	}
	return time.Duration(numberOf(request, "Runtime")) * time.Second
}

// closed reports whether a resource is cordoned at some time in a period.
func (m *model) closed(resource string, p period) bool {
	return slices.ContainsFunc(m.overrides[resource].Windows, func(w matchmaker.Window) bool {
		return p.lastsUntil(w.From) && (w.Until.IsZero() || w.Until.After(p.from))
	})
}

func (m *model) backsOff(request, resource string, now time.Time) bool {
	return slices.ContainsFunc(m.backOffs, func(b matchmaker.BackedOff) bool {
		return b.Request == request && b.Resource == resource && now.Before(b.Until)
	})
}
