package capacity

import (
	"iter"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
)

// A Kind says how a resource is divided among claims.
type Kind uint8

// The kinds of resource.
const (
	Plain         Kind = iota // one claim
	Partitionable             // claims carve it up, and expressions see what is left
	Shared                    // claims draw on it, and expressions see Remaining<R>
)

var (
	partitionableSlot  = classad.NewName("PartitionableSlot")
	shared             = classad.NewName("Shared")
	machineResources   = classad.NewName("MachineResources")
	divisibleResources = classad.NewName("DivisibleResources")
	deviceID           = classad.NewName("Id")
)

// A plan is the names that the resources of one kind and list are accounted by.
type plan struct {
	kind    Kind
	listing string
	// divisible is the listing of DivisibleResources.
	divisible string
	goods     []good
	// moving names every attribute that a claim may change.
	moving []classad.Name
	mayFit func() *classad.Expr
}

// A good is one entry R of MachineResources.
type good struct {
	name                                             classad.Name
	request, require, consumption, available, remain classad.Name
	total                                            classad.Name
	// unasked is what a request takes that does not say.
	unasked int64
	// divisible says that amounts are not rounded up, and that claims may share a device.
	divisible bool
	// These name what expressions see of the devices of a divisible good.
	byDevice, whole, bestFit classad.Name
}

var (
	plainPlan = &plan{}
	// Neighbours in a pool nearly always have the same plan.
	lastPlan atomic.Pointer[plan]
)

func planFor(ad *classad.Ad) *plan {
	kind, listing := Partitionable, "Cpus Memory Disk"
	if !Alone(ad, ad.Lookup(partitionableSlot)).IsTrue() {
		if !Alone(ad, ad.Lookup(shared)).IsTrue() {
			return plainPlan
		}
		kind, listing = Shared, ""
	}
	if listed, ok := namesIn(ad, machineResources); ok {
		listing = listed
	}
	divisible, _ := namesIn(ad, divisibleResources)
	p := lastPlan.Load()
	if p == nil || p.kind != kind || p.listing != listing || p.divisible != divisible {
		p = newPlan(kind, listing, divisible)
		lastPlan.Store(p)
	}
	return p
}

// namesIn reads an attribute that is a string of names, or a list of strings.
func namesIn(ad *classad.Ad, attribute classad.Name) (string, bool) {
	names := Alone(ad, ad.Lookup(attribute))
	if names.Kind() == classad.KindList {
		names = Alone(ad, classad.Call("join", classad.Literal(classad.String(" ")), ad.Lookup(attribute)))
	}
	return names.AsString()
}

func words(listing string) iter.Seq[string] {
	return strings.FieldsSeq(strings.ReplaceAll(listing, ",", " "))
}

func newPlan(kind Kind, listing, divisible string) *plan {
	p := &plan{kind: kind, listing: listing, divisible: divisible}
	p.mayFit = sync.OnceValue(p.mayFitConditions)
	divided := map[classad.Key]bool{}
	for word := range words(divisible) {
		divided[classad.NewName(word).Key()] = true
	}
	seen := map[classad.Key]bool{classad.NewName("Swap").Key(): true}
	for word := range words(listing) {
		name := classad.NewName(word)
		if seen[name.Key()] {
			continue
		}
		seen[name.Key()] = true
		g := good{
			name: name, remain: name, total: classad.NewName("TotalSlot" + word),
			request: classad.NewName("Request" + word), require: classad.NewName("Require" + word),
			consumption: classad.NewName("Consumption" + word), available: classad.NewName("Available" + word),
		}
		if kind == Shared {
			g.remain = classad.NewName("Remaining" + word)
		} else if name.Key().String() == "cpus" {
			g.unasked = 1
		}
		if divided[name.Key()] {
			g.divisible = true
			g.byDevice, g.whole, g.bestFit = classad.NewName("Remaining"+word+"ByDevice"), classad.NewName("Whole"+word), classad.NewName("BestFit"+word)
			p.moving = append(p.moving, g.byDevice, g.whole, g.bestFit)
		}
		p.goods = append(p.goods, g)
		p.moving = append(p.moving, g.remain, g.available)
	}
	return p
}

// Alone evaluates an expression in an ad with no other, at a fixed time, so that
// the answer holds for as long as the ad does.
func Alone(ad *classad.Ad, e *classad.Expr) classad.Value {
	if v, ok := e.Constant(); ok || e == nil {
		return v
	}
	return eval.Still(e, ad)
}
