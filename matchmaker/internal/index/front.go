package index

import "slices"

// A request needs only the best of its free matches, and most have one among the
// few resources that their rank likes best. Those are the rank's front. It is kept
// like a conjunct's verdicts, so all requests that rank alike share it, and it
// follows changes to the pool.
type front struct {
	// worst is the highest cost in it. Any would give the right answers.
	worst float64
	// size is how many free rows it had when it was drawn.
	size int
	// costly says that the rank took extraordinary steps for some row, and so has no front.
	costly bool
}

// A front takes the ranks of rows that may not match, for which no ad is to blame.
// So their extraordinary steps are charged to the searcher's own cost. Once that is over the
// limit, it does without fronts until the clock moves.
type frontWork struct {
	inHand *front
	cost   cost
}

func (w *frontWork) abandon(steps, period int) {
	w.inHand.costly = true
	w.cost.charge(steps, period)
}

func (w *frontWork) abandoned() bool { return w.inHand != nil && w.inHand.costly }

const (
	frontShare  = 16 // a front is drawn to hold one in so many of the free rows
	frontSample = 128
	frontDrift  = 4 // and drawn again when it has grown or shrunk by this factor
)

// keepFront narrows the free rows to those that rank above all the rest for the
// request in hand. It reports false if it has left them as they were.
func (x *Searcher) keepFront(free *survivors) bool {
	rank, varies := x.keySource(PreRank)
	if !varies {
		rank, varies = x.keySource(RequestRank)
	}
	if !varies || x.fronts.cost.charge(0, x.period) {
		return false
	}
	tree, _ := x.memos.fronts.find(rank.expr, nil)
	t := test{source: rank, leaf: tree}
	if x.recall(&t, free); t.memo.verdicts == nil {
		return false
	}
	v := t.memo.verdicts
	if v.front == nil {
		v.front = &front{}
	}
	if !v.front.costly {
		x.applyFront(&t, free)
	}
	if v.front.costly {
		copy(free.bitmap, x.free)
	}
	return !v.front.costly
}

// applyFront is [Searcher.apply] for a rank, whose front it draws if need be.
func (x *Searcher) applyFront(t *test, free *survivors) {
	v, f := t.memo.verdicts, t.memo.verdicts.front
	x.fronts.inHand = f
	defer func() { x.fronts.inHand = nil }()
	if f.size > 0 {
		x.apply(t, free)
		if size := free.count(); f.costly || size > f.size/frontDrift && size < f.size*frontDrift {
			return
		}
	}
	copy(free.bitmap, x.free)
	v.clear()
	if f.worst = x.sampleCost(t.source, free.bitmap); !f.costly {
		x.apply(t, free)
		f.size = free.count()
	}
}

// sampleCost returns a cost that about a front's share of the rows keep within.
func (x *Searcher) sampleCost(rank source, of bitmap) float64 {
	s := &x.scratch
	s.rows = of.appendRows(s.rows[:0], nil, nil)
	sample := s.rows[:0]
	for run := range slices.Chunk(s.rows, 1+len(s.rows)/frontSample) {
		sample = append(sample, run[0])
	}
	costs := x.rankCosts(rank, sample)
	if len(costs) == 0 {
		return 0
	}
	return nthLeast(costs, 1+len(costs)/frontShare, &s.ranking.least)
}

// admits moves a rank into the vector's ints: 1 where it is in the front, and otherwise 0.
func (f *front) admits(sel selection, out *vector, r result) {
	out.ranks(sel, r)
	for _, i := range sel {
		out.ints[i] = bit(-out.reals[i] <= f.worst)
	}
}
