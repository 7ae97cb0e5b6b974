package capacity

import (
	"fmt"
	"math"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// A Shortfall says why a request does not fit.
type Shortfall struct {
	Name string // of the good, such as "Memory"
	// Asked is what was asked for, which may be no amount at all.
	Asked classad.Value
	// Left is how much there is, or how many devices suit the request.
	Left float64
	// Unsuited says that there is enough, but too few devices satisfy Require<Name>.
	Unsuited bool
	// Scattered says that there is enough, but in parts of too many devices. Left is what one claim could have.
	Scattered bool
}

func (s *Shortfall) String() string {
	if asked, ok := s.Asked.AsNumber(); !ok || !(asked >= 0) {
		return fmt.Sprintf("the amount of %s is %v", s.Name, s.Asked)
	}
	if s.Scattered {
		return fmt.Sprintf("it needs %v %s, and what is left of the devices gives one claim at most %v", s.Asked, s.Name, Number(s.Left))
	}
	if s.Unsuited {
		return fmt.Sprintf("it needs %v %s, and %v suit it", s.Asked, s.Name, Number(s.Left))
	}
	return fmt.Sprintf("it needs %v %s, and there is %v", s.Asked, s.Name, Number(s.Left))
}

// Fit returns what a request would take, or why it cannot. The context holds
// the request and this ledger's [Ledger.Ad]. The caller sees to [Ledger.Open].
func (l *Ledger) Fit(c *pairing.Context) (Share, *Shortfall) {
	if l.plan.kind == Plain {
		return Share{Whole: true}, nil
	}
	var amounts []Amount
	for i := range l.plan.goods {
		g := &l.plan.goods[i]
		asked := g.asked(c)
		quantity, ok := asked.AsNumber()
		if !ok || !(quantity >= 0) {
			return Share{}, &Shortfall{Name: g.name.String(), Asked: asked}
		}
		if quantity == 0 {
			continue
		}
		if g.divisible {
			quantity = cut(quantity)
		} else if l.plan.kind == Partitionable {
			quantity = math.Ceil(quantity)
		}
		amount := Amount{Name: g.name.String(), Quantity: quantity}
		if left, _ := c.Attr(pairing.Right, g.remain).AsNumber(); !(quantity <= left) || math.IsInf(quantity, 0) {
			return Share{}, &Shortfall{Name: amount.Name, Asked: Number(quantity), Left: left}
		}
		var short *Shortfall
		if amount.Devices, short = l.pick(c, i, quantity); short != nil {
			return Share{}, short
		}
		if amounts == nil {
			amounts = make([]Amount, 0, min(len(l.plan.goods), 3))
		}
		amounts = append(amounts, amount)
	}
	return Share{Amounts: amounts}, nil
}

// asked evaluates Consumption<R> if the resource has it, and otherwise Request<R>.
func (g *good) asked(c *pairing.Context) classad.Value {
	var v classad.Value
	if consumption := c.Def(pairing.Right, g.consumption); consumption == nil {
		v = c.Attr(pairing.Left, g.request)
	} else if request, resource := c.Ad(pairing.Left), c.Ad(pairing.Right); c.Def(pairing.Left, g.request) == nil {
		// Or quantize(TARGET.RequestDisk, {1024}) would turn away all who need no disk.
		c.Bind(request.With(classad.Attribute{Name: g.request, Expr: classad.Literal(classad.Int(g.unasked))}), resource)
		v = c.Eval(pairing.Right, consumption)
		c.Bind(request, resource)
	} else {
		v = c.Eval(pairing.Right, consumption)
	}
	if v.IsUndefined() {
		return classad.Int(g.unasked)
	}
	return v
}

// pick names the first devices that satisfy Require<R>, or says that they are
// too few. A resource that lists no devices has enough.
func (l *Ledger) pick(c *pairing.Context, i int, count float64) ([]string, *Shortfall) {
	g := &l.plan.goods[i]
	if c.Def(pairing.Right, g.available) == nil {
		return nil, nil
	}
	if g.divisible {
		return l.pickParts(c, i, count)
	}
	devices, listed := l.devices(i)
	if !listed {
		return nil, nil
	}
	var names []string
	for _, device := range devices {
		if g.suits(c, device) {
			if names = append(names, l.deviceName(device)); float64(len(names)) >= count {
				return names, nil
			}
		}
	}
	return nil, &Shortfall{Name: g.name.String(), Asked: Number(count), Left: float64(len(names)), Unsuited: true}
}

// suits reports whether a device satisfies the request's Require<R>, if it has one.
func (g *good) suits(c *pairing.Context, device *classad.Expr) bool {
	require := c.Def(pairing.Left, g.require)
	if require == nil {
		return true
	}
	// The condition sees the device, then the resource, then the request, as in countMatches.
	inside := eval.Inside(c.Eval(pairing.Right, device))
	return inside != nil && c.EvalIn(inside, require).IsTrue()
}
