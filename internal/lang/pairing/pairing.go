// Package pairing builds the context in which two ads are evaluated together.
// Package scope offers it to users; the index keeps one and moves it from pair
// to pair.
package pairing

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/identity"
)

// A Side is one of the two ads.
type Side uint8

// In a match the request is on the left and the resource on the right.
const (
	Left Side = iota
	Right
)

// Opposite returns the other side.
func (s Side) Opposite() Side { return 1 - s }

// The attributes that matching reads.
var (
	Requirements = classad.NewName("Requirements")
	Rank         = classad.NewName("Rank")
)

var (
	outer = classad.MustParse(`[
		symmetricMatch   = RIGHT.requirements && LEFT.requirements;
		leftMatchesRight = RIGHT.requirements;
		rightMatchesLeft = LEFT.requirements;
		leftRankValue    = LEFT.rank;
		rightRankValue   = RIGHT.rank;
		LEFT = []; RIGHT = []; lCtx = []; rCtx = [] ]`)
	parents = [...]*classad.Ad{
		Left:  classad.MustParse(`[other = .RIGHT; target = .RIGHT; my = .LEFT; ad = .LEFT]`),
		Right: classad.MustParse(`[other = .LEFT; target = .LEFT; my = .RIGHT; ad = .RIGHT]`),
	}
	builtins = classad.MustParse(`[self = 0; parent = 0; root = 0; toplevel = 0; CurrentTime = 0]`)
)

// Reserved reports whether a name that an ad lacks is answered by the context,
// and so never falls through to the other ad.
func Reserved(name classad.Name) bool {
	return outer.Lookup(name) != nil || parents[Left].Lookup(name) != nil || builtins.Lookup(name) != nil
}

// A Context holds two ads, the records around them, and an evaluator.
type Context struct {
	// Evaluator has its Now and Random set. Its hooks are the caller's to set.
	Evaluator eval.Evaluator
	// Now is the time, in Unix seconds.
	Now int64
	// Evaluated, if set, is called after each evaluation, while its cost can be read.
	Evaluated func(in *eval.Scope, e *classad.Expr)
	// DrewRandom is set when an evaluation does so.
	DrewRandom bool

	left    Side // the one that expressions see as LEFT
	root    eval.Scope
	parents [2]eval.Scope
	ads     [2]eval.Scope
	random  *rand.Rand // of the present evaluation, once it has drawn

	nameless [2]struct { // the last such ad on each side that seeded a draw
		ad   *classad.Ad
		hash uint64
	}
}

// New returns a context with two empty ads.
func New() *Context { return newContext(Left) }

// NewMirrored returns a context whose sides are named the other way round. Expressions
// see the ad that is bound on its Left as the right one, and get the same values as they would there.
func NewMirrored() *Context { return newContext(Right) }

func newContext(left Side) *Context {
	c, right := &Context{left: left}, left.Opposite()
	for seen, side := range []Side{left, right} {
		c.parents[side] = eval.Scope{Ad: parents[seen], Parent: &c.root}
		c.ads[side] = eval.Scope{Parent: &c.parents[side], Opposite: &c.ads[side.Opposite()]}
	}
	link := func(name string, to *eval.Scope) classad.Attribute {
		return classad.Attribute{Name: classad.NewName(name), Expr: eval.ExprOf(to)}
	}
	var attrs []classad.Attribute
	for name, def := range outer.All() {
		attrs = append(attrs, classad.Attribute{Name: name, Expr: def})
	}
	c.root.Ad = classad.New(append(attrs,
		link("LEFT", &c.ads[left]), link("RIGHT", &c.ads[right]),
		link("lCtx", &c.parents[left]), link("rCtx", &c.parents[right]))...)
	c.Evaluator.Now = func() int64 { return c.Now }
	c.Evaluator.Random = c.draw
	return c
}

// Bind puts two ads in the context. If right is nil, left stands alone, with no
// context around it. Lists and records from earlier evaluations go stale.
func (c *Context) Bind(left, right *classad.Ad) {
	c.ads[Left].Ad, c.ads[Right].Ad = left, right
	if right == nil {
		c.ads[Left].Parent, c.ads[Left].Opposite = nil, nil
	} else if c.ads[Left].Parent == nil {
		c.ads[Left].Parent, c.ads[Left].Opposite = &c.parents[Left], &c.ads[Right]
	}
}

// Ad returns the ad on one side.
func (c *Context) Ad(side Side) *classad.Ad { return c.ads[side].Ad }

// Scope returns the place of the ad on one side.
func (c *Context) Scope(side Side) *eval.Scope { return &c.ads[side] }

// SideOf returns the side whose ad is, or contains, the record in. It reports
// false for the records of the context itself.
func (c *Context) SideOf(in *eval.Scope) (Side, bool) {
	for ; in != nil; in = in.Parent {
		switch in {
		case &c.ads[Left]:
			return Left, true
		case &c.ads[Right]:
			return Right, true
		}
	}
	return 0, false
}

// Eval evaluates e as if it were an attribute of one ad. A nil e is undefined.
func (c *Context) Eval(side Side, e *classad.Expr) classad.Value {
	return c.EvalIn(&c.ads[side], e)
}

// EvalIn evaluates e in a record that lies inside the context.
func (c *Context) EvalIn(in *eval.Scope, e *classad.Expr) classad.Value {
	c.random = nil
	v := c.Evaluator.Eval(e, in)
	if c.Evaluated != nil {
		c.Evaluated(in, e)
	}
	return v
}

// Def returns the definition of an attribute of one ad, or nil.
func (c *Context) Def(side Side, name classad.Name) *classad.Expr {
	if c.Evaluator.Read != nil {
		c.Evaluator.Read(&c.ads[side], name)
	}
	return c.ads[side].Ad.Lookup(name)
}

// Attr evaluates an attribute of one ad. It is never borrowed from the other.
func (c *Context) Attr(side Side, name classad.Name) classad.Value {
	return c.Eval(side, c.Def(side, name))
}

// Matches reports whether both ads' Requirements hold.
func (c *Context) Matches() bool {
	return c.Attr(Right, Requirements).IsTrue() && c.Attr(Left, Requirements).IsTrue()
}

// RanOut reports whether the last evaluation was abandoned for its cost.
func (c *Context) RanOut() bool {
	return c.Evaluator.Err() != nil && errors.Is(c.Evaluator.Err(), eval.ErrSteps)
}

// RankOf returns a value as a rank: true is 1, and what is not a number is 0.
func RankOf(v classad.Value) float64 {
	if f, _ := v.AsNumber(); !math.IsNaN(f) {
		return f
	}
	return 0
}

// draw gives each evaluation the same sequence, which depends on the two ads alone.
func (c *Context) draw() float64 {
	c.DrewRandom = true
	if c.random == nil {
		c.random = rand.New(rand.NewPCG(c.seed(c.left), c.seed(c.left.Opposite())))
	}
	return c.random.Float64()
}

// seed goes by an ad's name, or by all that it holds if it has none.
func (c *Context) seed(side Side) uint64 {
	if hash, ok := identity.HashName(func(name classad.Name) *classad.Expr { return c.Def(side, name) }); ok {
		return hash
	}
	if c.Evaluator.Read != nil {
		c.Evaluator.Read(&c.ads[side], classad.Name{})
	}
	// A request meets many resources in a row, and hashing it is not counted in steps.
	last := &c.nameless[side]
	if ad := c.Ad(side); last.ad != ad {
		last.ad, last.hash = ad, identity.HashAll(ad)
	}
	return last.hash
}
