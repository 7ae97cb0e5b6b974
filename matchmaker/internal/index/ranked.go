package index

import (
	"iter"
	"slices"
)

// Ranked finds all the resources that match a request. It returns them best first, each with
// whether it is free and has room. That is quicker than [Searcher.Matches] for a caller that
// wants them all, but the sequence is good only until the searcher is next used.
func (x *Searcher) Ranked(r *Request) iter.Seq2[Candidate, bool] {
	ranking := x.rankAll(r)
	return func(yield func(Candidate, bool) bool) {
		for _, c := range slices.Backward(ranking) {
			if !yield(c, c.fits && x.free.has(c.Row)) {
				return
			}
		}
	}
}

// rankAll returns a request's whole ranking, with each candidate's fit known.
func (x *Searcher) rankAll(r *Request) []Candidate {
	// Evaluating may withhold a costly resource, so the last round is one that evaluates nothing.
	for {
		c := x.current(r, allRows)
		switch {
		case c == nil:
			return nil
		case !c.complete:
			x.rankBest(c, c.matches.count())
		case !x.learnFits(c.best):
			return c.best
		}
	}
}

// learnFits reports whether there was any candidate whose fit was not yet known.
func (x *Searcher) learnFits(candidates []Candidate) (learnt bool) {
	for i := range candidates {
		if c := &candidates[i]; !c.fitKnown && !x.halted() {
			_, short := x.resources[c.Row].ledger.Fit(x.bind(c.Row))
			c.fitKnown, c.fits, learnt = true, short == nil, true
		}
	}
	return learnt
}
