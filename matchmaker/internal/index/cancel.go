package index

import "context"

// A searcher that answers one caller after another must leave no trace of one in the
// answers of the next. It keeps what it has learnt of the resources, and drops what it
// holds against them.

// cancelled is the Costly of a request that was given up because its caller was gone.
const cancelled = "the question was cancelled"

// BeginQuestion has the searcher give up its work soon after a context ends. The answers are then worthless.
func (x *Searcher) BeginQuestion(ctx context.Context) { x.ctx = ctx }

// checkCancelled gives up the request in hand if the question's context has ended.
func (x *Searcher) checkCancelled() {
	if x.ctx != nil && x.ctx.Err() != nil {
		x.giveUp(cancelled)
	}
}

// EndQuestion forgets the costs of a question, and reports whether any ad was given up for them.
func (x *Searcher) EndQuestion() (gaveUp bool) {
	x.ctx, x.blames = nil, nil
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
