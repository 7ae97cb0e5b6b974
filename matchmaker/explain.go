package matchmaker

import (
	"cmp"
	"fmt"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/explain"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// Explain answers a question, in bounded work. Like [Pool.Match] it looks at every
// resource, free or not, reserves nothing, and has expressions see now itself.
func (p *Pool) Explain(now time.Time, q Question) (Explanation, error) {
	var only *resource
	if q.Resource != "" {
		if only = p.resources.get(q.Resource); only == nil {
			return Explanation{}, notFound(ID{Resource, q.Resource})
		}
	}
	r := p.requests.get(q.Request)
	switch {
	case q.Ad != nil:
		r = &request{
			Entry:     Entry{Advert: Advert{ID: ID{Request, cmp.Or(q.Request, NameOf(q.Ad), "The request")}, Ad: q.Ad}},
			submitter: SubmitterOf(q.Ad), passedOver: passedOver(Request, q.Ad), query: index.NewRequest(q.Ad),
		}
	case q.Request == "" && only != nil:
		return p.explainResource(now, only), nil
	case q.Request == "":
		return Explanation{}, fmt.Errorf("%w question: it needs a request or a resource", ErrInvalid)
	case r == nil:
		return Explanation{}, notFound(ID{Request, q.Request})
	}
	if only != nil {
		return p.explainPair(now, r, only), nil
	}
	return p.explainRequest(now, r), nil
}

// Lint returns the likely mistakes in a request or a resource. It finds more if the
// pool has ads of the other kind, but the pool may be empty.
func (p *Pool) Lint(now time.Time, kind Kind, ad *classad.Ad) []Finding {
	if kind == Resource {
		return findingsOf(explain.Lint(p.resourceCase(now, ad)))
	}
	return findingsOf(explain.Lint(requestCase(now, ad, p.matchable())))
}
