// Package capacity keeps the books of one resource: what it has, what its claims
// hold, and whether a request fits in the rest.
package capacity

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/symmatch/symmatch/classad"
)

// An Amount is how much of one of a resource's MachineResources a claim holds.
type Amount struct {
	Name     string
	Quantity float64
	// Devices names the devices, where the resource lists them. Of a divisible good, the
	// fraction in Quantity is a part of the last.
	Devices []string
}

// A Share is what one claim holds.
type Share struct {
	// Whole says that it holds all of a plain resource.
	Whole   bool
	Amounts []Amount
}

// A Ledger is a resource less its claims. It is immutable, so that a search can
// try a claim and go back.
type Ledger struct {
	plan                *plan
	advertised, visible *classad.Ad
	held                []held // by good; nil until the first claim
	claims, wholeClaims int
	// drainedFrom is the ad as it came, if advertised is that ad with its whole capacity.
	drainedFrom *classad.Ad
}

type held struct {
	quantity exact
	devices  []string
	// parts takes the place of devices for a divisible good. It has the billionths that are held of each.
	parts map[string]int64
	total float64 // as advertised, which may be costly to evaluate
}

// New returns the ledger of a resource with no claims.
func New(ad *classad.Ad) *Ledger {
	l := &Ledger{plan: planFor(ad), advertised: ad, visible: ad}
	if l.plan.kind == Shared {
		attrs := make([]classad.Attribute, len(l.plan.goods))
		for i := range attrs {
			attrs[i] = l.remainder(i)
		}
		l.visible = ad.With(attrs...)
	}
	for i := range l.plan.goods {
		if !l.plan.goods[i].divisible {
			continue
		}
		if attrs := l.deviceAttributes(i); attrs != nil {
			l.visible = l.visible.With(attrs...)
		}
	}
	return l
}

// MaxGoods is how many names MachineResources may list.
const MaxGoods = 256

// Check returns an error if a resource lists too many, or has a faulty DivisibleResources.
func Check(ad *classad.Ad) error {
	p := planFor(ad)
	if len(p.goods) > MaxGoods {
		return fmt.Errorf("more than %d names in MachineResources (limit MaxGoods)", MaxGoods)
	}
	return checkDivisible(ad, p)
}

// Kind returns how the resource is divided.
func (l *Ledger) Kind() Kind { return l.plan.kind }

// Ad returns the resource as expressions see it.
func (l *Ledger) Ad() *classad.Ad { return l.visible }

// Advertised returns the resource as it was advertised.
func (l *Ledger) Advertised() *classad.Ad { return cmp.Or(l.drainedFrom, l.advertised) }

// Open reports whether the resource may grant another claim. It may not if it is
// plain and claimed, or has shrunk below its claims.
func (l *Ledger) Open() bool {
	if l.wholeClaims > 0 || l.plan.kind == Plain && l.claims > 0 {
		return false
	}
	for i, h := range l.held {
		if h.quantity != (exact{}) && l.left(i) < 0 {
			return false
		}
	}
	return true
}

// Moved returns the attributes in which the two ledgers' ads may differ. It
// reports false if they were advertised apart, so that any may.
func (l *Ledger) Moved(from *Ledger) ([]classad.Name, bool) {
	return l.plan.moving, l.advertised == from.advertised
}

// DividedLike reports whether two ledgers are of one kind and list the same goods.
func (l *Ledger) DividedLike(other *Ledger) bool {
	return l.plan.kind == other.plan.kind && l.plan.listing == other.plan.listing && l.plan.divisible == other.plan.divisible
}

// Take returns the ledger with one more claim.
func (l *Ledger) Take(s Share) *Ledger { return l.book(s, 1) }

// Return returns the ledger without a claim that it has taken.
func (l *Ledger) Return(s Share) *Ledger {
	if l.claims == 1 {
		return New(l.advertised)
	}
	return l.book(s, -1)
}

func (l *Ledger) book(s Share, sign int) *Ledger {
	next := *l
	next.claims += sign
	if s.Whole {
		next.wholeClaims += sign
	}
	if len(s.Amounts) == 0 {
		return &next
	}
	next.held = make([]held, len(l.plan.goods))
	if copy(next.held, l.held) == 0 {
		for i := range next.held {
			next.held[i].total, _ = l.total(i).AsNumber()
		}
	}
	attrs := make([]classad.Attribute, 0, 8)
	for _, a := range s.Amounts {
		// The resource may have stopped listing what an old claim holds.
		i := l.plan.find(a.Name)
		if i < 0 {
			continue
		}
		h := &next.held[i]
		h.quantity = h.quantity.plus(a.Quantity, sign)
		attrs = append(attrs, next.remainder(i))
		if len(a.Devices) == 0 {
			continue
		}
		if l.plan.goods[i].divisible {
			h.parts = withParts(h.parts, a, sign)
			attrs = append(attrs, next.deviceAttributes(i)...)
			continue
		}
		if sign > 0 {
			h.devices = slices.Concat(h.devices, a.Devices)
		} else {
			h.devices = without(h.devices, a.Devices, func(name string) string { return name })
		}
		if devices, listed := next.devices(i); listed && l.plan.kind == Partitionable {
			attrs = append(attrs, classad.Attribute{Name: l.plan.goods[i].available, Expr: classad.ListExpr(devices...)})
		}
	}
	next.visible = l.visible.With(attrs...)
	return &next
}

func (l *Ledger) total(i int) classad.Value {
	return Alone(l.advertised, l.advertised.Lookup(l.plan.goods[i].name))
}

func (l *Ledger) left(i int) float64 {
	if l.held == nil {
		total, _ := l.total(i).AsNumber()
		return total
	}
	return l.held[i].quantity.from(l.held[i].total)
}

func (l *Ledger) advertisedAsReal(i int) bool {
	v, _ := l.advertised.Lookup(l.plan.goods[i].name).Constant()
	return v.Kind() == classad.KindReal
}

// remainder returns the attribute that shows what is left of a good.
func (l *Ledger) remainder(i int) classad.Attribute {
	// As it is in a ledger that never had the claims that have ended.
	if name := l.plan.goods[i].remain; l.plan.kind == Partitionable && l.held[i].quantity == (exact{}) {
		return classad.Attribute{Name: name, Expr: l.advertised.Lookup(name)}
	}
	left := max(l.left(i), 0)
	v := classad.Real(left)
	if left < 1<<63 && (l.plan.kind == Partitionable && !l.plan.goods[i].divisible || left == math.Trunc(left) && !l.advertisedAsReal(i)) {
		v = classad.Int(int64(left))
	}
	return classad.Attribute{Name: l.plan.goods[i].remain, Expr: classad.Literal(v)}
}

// listed returns all the devices of a good, if the resource lists them.
func (l *Ledger) listed(i int) ([]*classad.Expr, bool) {
	list := l.advertised.Lookup(l.plan.goods[i].available)
	if list == nil || list.Unwrap().Op() != classad.OpList {
		return nil, false
	}
	return list.Unwrap().Operands(), true
}

// devices is [Ledger.listed] for those that no claim holds.
func (l *Ledger) devices(i int) ([]*classad.Expr, bool) {
	all, listed := l.listed(i)
	if !listed || l.held == nil || len(l.held[i].devices) == 0 {
		return all, listed
	}
	return without(all, l.held[i].devices, l.deviceName), true
}

// deviceName is a device's Id, or else the device as it is listed.
func (l *Ledger) deviceName(device *classad.Expr) string {
	v := Alone(l.advertised, device)
	if record, ok := v.AsRecord(); ok {
		v = Alone(record, record.Lookup(deviceID))
	}
	if name, ok := v.AsString(); ok {
		return name
	}
	return device.String()
}

// without drops the first item that goes by each of the names.
func without[T any](items []T, names []string, nameOf func(T) string) []T {
	unwanted := make(map[string]int, len(names))
	for _, name := range names {
		unwanted[name]++
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		name := nameOf(item)
		unwanted[name]--
		return unwanted[name] >= 0
	})
}

// Portion returns the resource as it would be if it had only what a share holds.
func (l *Ledger) Portion(s Share) *classad.Ad {
	if s.Whole {
		return l.advertised
	}
	attrs := make([]classad.Attribute, 0, len(l.plan.goods)+len(s.Amounts))
	for _, g := range l.plan.goods {
		attrs = append(attrs, classad.Attribute{Name: g.name, Expr: classad.Literal(classad.Int(0))})
	}
	for _, a := range s.Amounts {
		attrs = append(attrs, classad.Attr(a.Name, Number(a.Quantity)))
	}
	if l.plan.kind == Shared {
		return classad.New(attrs...)
	}
	return l.advertised.With(attrs...)
}

// Number returns a quantity as an integer if it is one.
func Number(f float64) classad.Value {
	if f == math.Trunc(f) && math.Abs(f) < 1<<63 {
		return classad.Int(int64(f))
	}
	return classad.Real(f)
}
