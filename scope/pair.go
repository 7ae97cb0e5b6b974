package scope

import (
	"sync"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// A Side is one of the two ads of a [Pair].
type Side uint8

// In a match the request is on the left and the resource on the right.
const (
	Left Side = iota
	Right
)

// String returns LEFT or RIGHT, as an expression names the ad.
func (s Side) String() string {
	if s == Left {
		return "LEFT"
	}
	return "RIGHT"
}

// A Pair is two ads and the time at which they are evaluated. Its methods may
// be called from many goroutines.
//
// random() is seeded by the two ads' names: Name, or else GlobalJobId, or else ClusterId
// and ProcId. For an ad that has none as a literal, all its attributes stand in.
type Pair struct {
	// If Right is nil, Left is evaluated alone, and other is undefined.
	Left, Right *classad.Ad
	// Now is what time() returns. If zero, the system's clock is read.
	Now time.Time
}

// Matches reports whether both ads' Requirements hold.
func (p Pair) Matches() bool {
	c := p.open()
	defer release(c)
	return c.Matches()
}

// LeftRank returns how much the left ad prefers the right: its Rank, where true
// is 1 and what is not a number is 0.
func (p Pair) LeftRank() float64 { return p.rank(pairing.Left) }

// RightRank returns how much the right ad prefers the left.
func (p Pair) RightRank() float64 { return p.rank(pairing.Right) }

// Eval evaluates e as if it were an attribute of the ad on one side. Lists and
// records come back with their contents evaluated.
func (p Pair) Eval(side Side, e *classad.Expr) classad.Value {
	c := p.open()
	defer release(c)
	return c.Evaluator.Expand(c.Eval(pairing.Side(side), e))
}

func (p Pair) rank(side pairing.Side) float64 {
	c := p.open()
	defer release(c)
	return pairing.RankOf(c.Attr(side, pairing.Rank))
}

var contexts = sync.Pool{New: func() any { return pairing.New() }}

func (p Pair) open() *pairing.Context {
	c := contexts.Get().(*pairing.Context)
	c.Bind(p.Left, p.Right)
	if p.Now.IsZero() {
		p.Now = time.Now()
	}
	c.Now = p.Now.Unix()
	return c
}

func release(c *pairing.Context) {
	c.Bind(nil, nil)
	contexts.Put(c)
}
