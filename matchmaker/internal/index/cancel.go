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
func (x *Searcher) EndQuestion() bool {
	x.ctx = nil
	return x.ForgetCosts()
}
