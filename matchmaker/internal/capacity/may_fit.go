package capacity

import "github.com/symmatch/symmatch/classad"

// Undivided returns the ledger of an ad that is taken as it is, whatever it says of its capacity.
func Undivided(ad *classad.Ad) *Ledger { return &Ledger{plan: plainPlan, advertised: ad, visible: ad} }

var nameMy, nameOther = classad.NewName("my"), classad.NewName("other")

// MayFit returns a list of conditions, to be evaluated in the resource, that hold for every
// request that fits. Most requests that ask for too much fail one. It may be nil.
func (l *Ledger) MayFit() *classad.Expr {
	if l.plan.kind == Plain || l.visible.Lookup(nameMy) != nil || l.visible.Lookup(nameOther) != nil {
		return nil
	}
	return l.plan.mayFit()
}

func (p *plan) mayFitConditions() *classad.Expr {
	conditions := make([]*classad.Expr, len(p.goods))
	for i, g := range p.goods {
		asked := classad.Binary(classad.OpElvis, classad.Reference("other", g.request.String()), classad.Literal(classad.Int(g.unasked)))
		left := classad.Reference("my", g.remain.String())
		if g.divisible {
			left = classad.Binary(classad.OpAdd, left, realLiteral(1)) // which is cut from what is asked
		}
		tooMuch := classad.Binary(classad.OpGreater, asked, left)
		for _, also := range []*classad.Expr{
			classad.Binary(classad.OpGreater, asked, classad.Literal(classad.Int(0))),
			classad.Binary(classad.OpIs, classad.Reference("my", g.consumption.String()), classad.Literal(classad.Undefined())),
		} {
			tooMuch = classad.Binary(classad.OpAnd, tooMuch, also)
		}
		conditions[i] = classad.Binary(classad.OpIsnt, tooMuch, classad.Literal(classad.Bool(true)))
	}
	return classad.ListExpr(conditions...)
}

// Supply returns what is left of a good, the attribute by which a request asks for it, and
// what one takes that does not ask. No request fits that asks for more than is left. It
// reports false if there is more to it than that.
func (l *Ledger) Supply(name string) (request classad.Name, unasked, left float64, ok bool) {
	for i := range l.plan.goods {
		if g := &l.plan.goods[i]; g.name.String() == name && l.visible.Lookup(g.consumption) == nil {
			v, _ := l.visible.Lookup(g.remain).Constant()
			left, ok = v.AsNumber()
			if g.divisible {
				left += inUnits(1) // which is cut from what is asked
			}
			return g.request, float64(g.unasked), left, ok
		}
	}
	return classad.Name{}, 0, 0, false
}
