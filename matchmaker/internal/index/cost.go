package index

import (
	"cmp"
	"fmt"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// An ad that stays just under the limit on one evaluation would still stall a cycle,
// as it is evaluated with thousands of others. So steps beyond the ordinary are added
// up for each resource and each class of requests, until the clock moves or the question ends.
const (
	ordinarySteps = 10_000
	// MaxTab is the most such steps that one resource, or one class of requests, may take.
	MaxTab = 16 * classad.MaxSteps
)

// noRow says that the resource in the context is none of the searcher's.
const noRow Row = -1

// costs are what a searcher holds against ads.
type costs struct {
	// period is counted up whenever every cost starts again from zero.
	period int
	blames []Blame
	// withheld and givenUp are the resources and classes that have been found too costly.
	withheld []Row
	givenUp  []*class
}

// A cost is the extraordinary steps of one period.
type cost struct{ steps, period int }

// charge reports whether the cost is now over the limit.
func (c *cost) charge(steps, period int) bool {
	if c.period != period {
		*c = cost{period: period}
	}
	c.steps += steps
	return c.steps > MaxTab
}

// A Blame is a resource that was withheld for its cost. It matches nothing until its ad changes or the question ends.
type Blame struct {
	Name, Reason string
}

// TakeBlames returns the resources that were withheld since it was last called.
func (x *Searcher) TakeBlames() []Blame {
	blames := x.blames
	x.blames = nil
	if x.ctx == nil && !x.options.Mirrored {
		x.givenUp = nil // the scheduler's searcher never forgets them
	}
	return blames
}

// ForgetCosts drops all that is held against ads, and reports whether any was given up for its cost.
func (x *Searcher) ForgetCosts() (gaveUp bool) {
	x.blames = nil
	x.period++
	gaveUp = len(x.withheld) > 0
	for _, row := range x.withheld {
		if r := &x.resources[row]; r.ledger != nil && !x.live.has(row) {
			x.live.add(row)
			x.free.set(row, r.free)
			x.log.append(row, wholeRow, x.capacity())
		}
	}
	for _, c := range x.givenUp {
		gaveUp = gaveUp || c.costly != cancelled
		*c = class{id: c.id, mode: c.mode}
	}
	x.withheld, x.givenUp = nil, nil
	// With the verdicts that it got so far, the same question would get further the next time.
	if gaveUp {
		x.forgetVerdicts()
		x.forgetClasses()
	}
	return gaveUp
}

// halted reports whether the request or the order in hand has been given up for its cost.
func (x *Searcher) halted() bool {
	return x.recording.memos[classLevel].class.costly != "" || x.sorting.abandoned()
}

// account is told of every run of the scalar evaluator, and charges the
// extraordinary ones to the ad that defines the costly expression.
func (x *Searcher) account(in *eval.Scope, e *classad.Expr) {
	steps, _ := x.context.Evaluator.Cost()
	x.Work += 4 + steps
	if steps <= ordinarySteps {
		return
	}
	x.checkCancelled()
	if x.request.Costly == cancelled {
		return
	}
	if x.sorting.inHand != nil {
		x.sorting.abandon(steps, x.period)
		return
	}
	request, resource, ranOut := x.context.Ad(pairing.Left), x.context.Ad(pairing.Right), x.context.RanOut()
	side, _ := x.context.SideOf(in)
	if in != x.context.Scope(side) {
		// Only a request's condition on devices is evaluated inside another record.
		x.chargeRequest(steps, ranOut, "its condition on devices")
		return
	}
	culprit, where := x.attributeCost(request, resource, side, e)
	if culprit.side == pairing.Left || x.recording.row == noRow {
		x.chargeRequest(steps, ranOut && culprit.side == pairing.Left, where)
		return
	}
	// regexp(TARGET.Pattern, Name) is the resource's, but the request makes it costly.
	// If one request could have such resources set aside, it could empty a pool.
	if again, _ := x.attributeCost(emptied(request), resource, side, e); again.steps <= ordinarySteps {
		ranOut, steps = false, 4*steps
		if x.chargeRequest(steps, false, "what it gives to "+where+" of "+x.resources[x.recording.row].name); x.halted() {
			return
		}
		steps /= 4
	}
	x.chargeResource(steps, ranOut, where)
}

func reasonFor(ranOut bool, where string) string {
	if ranOut {
		return fmt.Sprintf("%s takes %v", where, eval.ErrSteps)
	}
	return fmt.Sprintf("%s takes more than %d extra steps at one time of the clock (limit MaxTab)", where, MaxTab)
}

func (x *Searcher) chargeRequest(steps int, ranOut bool, where string) {
	c := x.recording.memos[classLevel].class
	if c.cost.charge(steps-ordinarySteps, x.period) || ranOut {
		x.giveUp(reasonFor(ranOut, where))
	}
}

// giveUp ends all work for the class in hand.
func (x *Searcher) giveUp(reason string) {
	c := x.recording.memos[classLevel].class
	if c.costly == "" {
		c.costly = reason
		x.givenUp = append(x.givenUp, c)
	}
	x.request.Costly = c.costly
}

func (x *Searcher) chargeResource(steps int, ranOut bool, where string) {
	row := x.recording.row
	r := &x.resources[row]
	if (r.cost.charge(steps-ordinarySteps, x.period) || ranOut) && x.live.has(row) {
		x.withhold(row)
		x.blames = append(x.blames, Blame{r.name, reasonFor(ranOut, where)})
		x.withheld = append(x.withheld, row)
	}
}

// A spending is the steps that were spent in one ad's own expressions.
type spending struct {
	side  pairing.Side
	steps int
}

// attributeCost evaluates again, and returns the larger of the two ads' spendings, with the
// outermost of that ad's attributes under which most of it was run up.
func (x *Searcher) attributeCost(request, resource *classad.Ad, side pairing.Side, e *classad.Expr) (spending, string) {
	c := pairing.New()
	if x.options.Mirrored {
		c = pairing.NewMirrored()
	}
	c.Bind(request, resource)
	c.Now = x.context.Now
	type frame struct {
		side  pairing.Side
		names [2]string // the outermost attribute open in each ad
	}
	var spent [2]int
	byName := [2]map[string]int{{}, {}}
	open, counted := []frame{{side: side}}, 0
	open[0].names[side] = describe(c.Ad(side), e)
	settle := func() {
		steps, _ := c.Evaluator.Cost()
		top := open[len(open)-1]
		spent[top.side] += steps - counted
		byName[top.side][top.names[top.side]] += steps - counted
		counted = steps
	}
	c.Evaluator.Enter = func(name classad.Name, in *eval.Scope, _ *classad.Expr) {
		settle()
		next := open[len(open)-1]
		if home, inAd := c.SideOf(in); inAd {
			next.side, next.names[home] = home, cmp.Or(next.names[home], name.String())
		}
		open = append(open, next)
	}
	c.Evaluator.Leave = func(classad.Value) {
		settle()
		open = open[:len(open)-1]
	}
	c.Eval(side, e)
	settle()
	b := spending{pairing.Left, spent[pairing.Left]}
	if spent[pairing.Right] > b.steps {
		b = spending{pairing.Right, spent[pairing.Right]}
	}
	where, most := "", -1
	for name, steps := range byName[b.side] {
		if steps > most || steps == most && name < where {
			where, most = name, steps
		}
	}
	return b, where
}

// describe names the attribute that an expression is, or is a conjunct of.
func describe(ad *classad.Ad, e *classad.Expr) string {
	for name, def := range ad.All() {
		if def == e {
			return name.String()
		}
	}
	return pairing.Requirements.String()
}

// emptied returns an ad with nothing in its strings and lists.
func emptied(ad *classad.Ad) *classad.Ad {
	var attrs []classad.Attribute
	for name, def := range ad.All() {
		switch v, constant := def.Constant(); {
		case v.Kind() == classad.KindString:
			def = classad.Literal(classad.String(""))
		case v.Kind() == classad.KindList || !constant:
			def = nil
		}
		attrs = append(attrs, classad.Attribute{Name: name, Expr: def})
	}
	return classad.New(attrs...)
}
