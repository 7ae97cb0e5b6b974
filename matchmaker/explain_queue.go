package matchmaker

import (
	"context"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/explain"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
)

// A QueueSummary puts all the requests that wait under a few causes.
// Its texts are for people, and their wording may change.
type QueueSummary struct {
	// Waiting is how many requests could use a claim, with jobs that are on hold but no others that are
	// passed over, and no gang's own ad. The counts of the causes add up to it.
	Waiting int
	// Causes has the largest first.
	Causes []WaitCause
	// Intents are the first 20, by name, of the IntentCount that are not satisfied. They are not among the requests that wait.
	Intents     []WaitingIntent
	IntentCount int
}

// A WaitCause is the requests that wait for one reason.
type WaitCause struct {
	Kind ReasonKind
	// Subject is what they have in common: the account, group, limit or gang that holds them back,
	// the named resource that they lack, or the clauses that fail. It may be empty.
	Subject string
	Summary string
	// Count is how many they are, and Claims how many more they could use.
	Count, Claims int
	// Submitters are the 10 with the most of them, out of SubmitterCount.
	Submitters     []WaitingSubmitter
	SubmitterCount int
	// Oldest is when the first was submitted: its QDate, or else when it entered the pool.
	Oldest time.Time
	// Example names one of them, of the commonest shape, and Reason is its own.
	Example string
	Reason  Reason
	// Advice is the change that would help most. It is empty if they need none.
	Advice string
	// Suggestion is that change, if it is one to the example. It counts matches as if the resources had no claims.
	Suggestion *Suggestion
}

// A WaitingSubmitter is one submitter's part of a [WaitCause].
type WaitingSubmitter struct {
	Name  string
	Count int
}

// A WaitingIntent is an intent that has not been satisfied since some time, and why.
type WaitingIntent struct {
	Name, Detail string
	Since        time.Time
}

// ExplainQueue says why the requests wait. Each is counted under its reason from [View.Why].
func (v *View) ExplainQueue(ctx context.Context, now time.Time) (QueueSummary, error) {
	return ask(ctx, v, now, func(p *placement.Planner) QueueSummary {
		s := explain.Queue(p)
		return QueueSummary{
			Waiting: s.Waiting, Causes: convert(s.Causes, waitCauseOf), IntentCount: s.IntentCount,
			Intents: convert(s.Intents, func(in explain.WaitingIntent) WaitingIntent { return WaitingIntent(in) }),
		}
	})
}

func waitCauseOf(c *explain.WaitCause) WaitCause {
	return WaitCause{
		Kind: ReasonKind(c.Kind), Subject: c.Subject, Summary: c.Summary, Count: c.Count, Claims: c.Claims,
		Submitters:     convert(c.Submitters, func(s explain.WaitingSubmitter) WaitingSubmitter { return WaitingSubmitter(s) }),
		SubmitterCount: c.SubmitterCount, Oldest: c.Oldest, Example: c.Example, Reason: reasonOf(c.Reason),
		Advice: c.Advice, Suggestion: (*Suggestion)(c.Suggestion),
	}
}
