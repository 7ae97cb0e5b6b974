package matchmaker

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/explain"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Why returns the reason that a request waits.
func (v *View) Why(ctx context.Context, now time.Time, request string) (Reason, error) {
	r := v.state.Request(request)
	if r == nil {
		return Reason{}, notFound(ID{Request, request})
	}
	return ask(ctx, v, now, func(p *placement.Planner) Reason { return reasonOf(p.Why(r)) })
}

// Explain answers a question, in bounded work. Like [View.Match] it looks at every
// resource, free or not, reserves nothing, and has expressions see now itself.
func (v *View) Explain(ctx context.Context, now time.Time, q Question) (Explanation, error) {
	var only *state.Resource
	if q.Resource != "" {
		if only = v.state.Resource(q.Resource); only == nil {
			return Explanation{}, notFound(ID{Resource, q.Resource})
		}
	}
	var r *state.Request
	switch {
	case q.Ad != nil:
		r = state.NewRequest(v.state.Policy, state.Entry{Name: cmp.Or(q.Request, NameOf(q.Ad), "The request"), Ad: q.Ad})
	case q.Request != "":
		if r = v.state.Request(q.Request); r == nil {
			return Explanation{}, notFound(ID{Request, q.Request})
		}
	case only == nil:
		return Explanation{}, fmt.Errorf("%w question: it needs a request or a resource", ErrInvalid)
	}
	return ask(ctx, v, now, func(p *placement.Planner) Explanation {
		var e Explanation
		switch {
		case r == nil:
			e = explanationOf(explain.Resource(p, only))
		case only != nil:
			e = explanationOf(explain.Pair(p, r, only))
		default:
			e = explanationOf(explain.Request(p, r))
		}
		e.Costly = costlyOf(p.TakeBlames())
		return e
	})
}

// Lint returns the likely mistakes in a request or a resource. It finds more if the
// pool has ads of the other kind, but the pool may be empty.
func (v *View) Lint(ctx context.Context, now time.Time, kind Kind, ad *classad.Ad) ([]Finding, error) {
	return ask(ctx, v, now, func(p *placement.Planner) []Finding {
		if kind == Resource {
			return findingsOf(explain.LintResource(p, ad))
		}
		return findingsOf(explain.LintRequest(p, ad))
	})
}

// Mismatch says in one line why two ads do not match. It is empty if they do.
func Mismatch(now time.Time, request, resource *classad.Ad) string {
	return explain.Mismatch(request, resource, now.Unix())
}
