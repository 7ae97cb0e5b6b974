package capacity

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// A claim on a divisible good holds whole devices for the whole units of its quantity,
// and the fraction that remains is a part of the last device that it names.

// checkDivisible returns an error if a resource's DivisibleResources cannot mean what it says.
func checkDivisible(ad *classad.Ad, p *plan) error {
	def := ad.Lookup(divisibleResources)
	if def == nil || Alone(ad, def).IsUndefined() && def.Op() == classad.OpLiteral {
		return nil
	}
	listing, ok := namesIn(ad, divisibleResources)
	if !ok {
		return fmt.Errorf(`DivisibleResources is %v; write names from MachineResources in quotes, such as "Cpus GPUs"`, def)
	}
	for word := range words(listing) {
		if p.kind == Plain {
			return errors.New("DivisibleResources is set on a resource that takes only one claim; add PartitionableSlot = true")
		}
		i := p.find(word)
		if i < 0 {
			return fmt.Errorf("DivisibleResources names %q, which is not in MachineResources (%q); add it there, or take it out", word, p.listing)
		}
		l := &Ledger{plan: p, advertised: ad}
		devices, _ := l.listed(i)
		seen := map[string]bool{}
		for _, device := range devices {
			name := l.deviceName(device)
			if seen[name] {
				return fmt.Errorf("%v lists the device %q twice; DivisibleResources needs an Id of its own for each", p.goods[i].available, name)
			}
			seen[name] = true
		}
	}
	return nil
}

// A stock is one device, and how many billionths of it no claim holds.
type stock struct {
	device *classad.Expr
	name   string
	left   int64
}

// stocks returns the devices of a divisible good, in the order listed.
func (l *Ledger) stocks(i int) ([]stock, bool) {
	devices, listed := l.listed(i)
	stocks := make([]stock, len(devices))
	for j, device := range devices {
		stocks[j] = stock{device, l.deviceName(device), billion}
		if l.held != nil {
			stocks[j].left = max(billion-l.held[i].parts[stocks[j].name], 0)
		}
	}
	return stocks, listed
}

// partsOf yields the billionths that an amount holds of each of its devices.
func partsOf(a Amount) iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for j, name := range a.Devices {
			part := int64(billion)
			if last := fraction(a.Quantity); j == len(a.Devices)-1 && last > 0 {
				part = last
			}
			if !yield(name, part) {
				return
			}
		}
	}
}

// withParts returns the parts that are held with one more amount or, with a sign of -1, one less.
func withParts(parts map[string]int64, a Amount, sign int) map[string]int64 {
	next := make(map[string]int64, len(parts)+len(a.Devices))
	maps.Copy(next, parts)
	for name, part := range partsOf(a) {
		next[name] += int64(sign) * part
	}
	return next
}

// pickParts is [Ledger.pick] for a divisible good. Whole units take the first devices that no
// claim uses. A fraction takes the fullest device that has room, which keeps the others whole.
func (l *Ledger) pickParts(c *pairing.Context, i int, quantity float64) ([]string, *Shortfall) {
	g := &l.plan.goods[i]
	stocks, listed := l.stocks(i)
	if !listed {
		return nil, nil
	}
	c.Def(pairing.Right, g.byDevice) // tells the index that the answer depends on each device's state
	units, part := math.Floor(quantity), fraction(quantity)
	var names []string
	var fullest *stock
	var mostLeft int64
	suited := 0
	for j, s := range stocks {
		if s.left == 0 || !g.suits(c, s.device) {
			continue
		}
		suited++
		if s.left == billion && float64(len(names)) < units {
			names = append(names, s.name)
			continue
		}
		mostLeft = max(mostLeft, s.left)
		if s.left >= part && (fullest == nil || s.left < fullest.left) {
			fullest = &stocks[j]
		}
	}
	short := &Shortfall{Name: g.name.String(), Asked: Number(quantity), Left: float64(len(names)), Unsuited: float64(suited) < math.Ceil(quantity)}
	switch {
	case short.Unsuited:
		short.Left = float64(suited)
	case float64(len(names)) < units:
		short.Scattered = true
	case part == 0:
		return names, nil
	case fullest == nil:
		short.Left, short.Scattered = tidy(short.Left+inUnits(mostLeft)), true
	default:
		return append(names, fullest.name), nil
	}
	return nil, short
}

// deviceAttributes returns what expressions see of the devices of a divisible good.
func (l *Ledger) deviceAttributes(i int) []classad.Attribute {
	g := &l.plan.goods[i]
	stocks, listed := l.stocks(i)
	if !listed {
		return nil
	}
	var available, byDevice []*classad.Expr
	var sizes []int64
	var whole int64
	for _, s := range stocks {
		byDevice = append(byDevice, realLiteral(s.left))
		if s.left > 0 {
			available, sizes = append(available, s.device), append(sizes, s.left)
		}
		if s.left == billion {
			whole++
		}
	}
	slices.Sort(sizes)
	asked := classad.Select(classad.Reference("other"), g.request.String())
	attrs := []classad.Attribute{
		{Name: g.byDevice, Expr: classad.ListExpr(byDevice...)},
		{Name: g.whole, Expr: classad.Literal(classad.Int(whole))},
		{Name: g.bestFit, Expr: leastThatHolds(asked, slices.Compact(sizes))},
	}
	if l.plan.kind == Partitionable {
		attrs = append(attrs, classad.Attribute{Name: g.available, Expr: classad.ListExpr(available...)})
	}
	return attrs
}

// leastThatHolds returns an expression for the least of some sorted sizes that holds an amount, or undefined.
// It halves the sizes at each test, so that it stays shallow for any number of devices.
func leastThatHolds(amount *classad.Expr, sizes []int64) *classad.Expr {
	if len(sizes) == 0 {
		return classad.Literal(classad.Undefined())
	}
	middle := (len(sizes) - 1) / 2
	smaller := realLiteral(sizes[middle])
	if middle > 0 {
		smaller = leastThatHolds(amount, sizes[:middle+1])
	}
	holds := classad.Binary(classad.OpLess, amount, realLiteral(sizes[middle]+1))
	return classad.Call("ifThenElse", holds, smaller, leastThatHolds(amount, sizes[middle+1:]))
}

func realLiteral(billionths int64) *classad.Expr {
	return classad.Literal(classad.Real(inUnits(billionths)))
}

// HasDevicesFor reports whether the very devices that a share names have room for it.
func (l *Ledger) HasDevicesFor(s Share) bool {
	for _, a := range s.Amounts {
		i := l.plan.find(a.Name)
		if i < 0 || l.held == nil {
			continue
		}
		for name, part := range partsOf(a) {
			if l.held[i].parts[name]+part > billion || slices.Contains(l.held[i].devices, name) && !l.hasFree(i, name) {
				return false
			}
		}
	}
	return true
}

// hasFree reports whether a device of a name is unclaimed. A good that is not divisible may list a name twice.
func (l *Ledger) hasFree(i int, name string) bool {
	free, _ := l.devices(i)
	return slices.ContainsFunc(free, func(device *classad.Expr) bool { return l.deviceName(device) == name })
}
