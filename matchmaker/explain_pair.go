package matchmaker

import (
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/explain"
)

// Mismatch says in one line why two ads do not match. It is empty if they do.
func Mismatch(now time.Time, request, resource *classad.Ad) string {
	return explain.Mismatch(request, resource, now.Unix())
}

func pairOf(now time.Time, request, resource *classad.Ad) *pairing.Context {
	c := pairing.New()
	c.Bind(request, resource)
	c.Now = now.Unix()
	return c
}

func (p *Pool) explainPair(now time.Time, r *request, with *resource) Explanation {
	c := requestCase(now, r.Ad, []*resource{with})
	c.Count = func(changed *classad.Ad) (int, int) {
		if pairOf(now, changed, with.ledger.Ad()).Matches() {
			return 1, 0
		}
		return 0, 0
	}
	e := explanationOf(c, explain.Explain(c))
	request, resource := explain.Label(r.Name), explain.Label(with.Name)
	if e.Matches, _ = c.Count(r.Ad); e.Matches == 0 {
		e.say("%s does not match %s.", request, resource)
		if e.sayCause(); e.OnceDrained > 0 {
			e.say("It would fit once drained.")
		}
		return e
	}
	e.say("%s matches %s.", request, resource)
	pair := pairOf(now, r.Ad, with.ledger.Ad())
	switch share, short := with.ledger.Fit(pair); {
	case r.claim != nil:
		e.say("It has a claim on %s.", explain.Label(r.claim.Resource))
	case with.unavailable() != "" && with.hold.Request != r.Name:
		e.Waits = Reason{ReasonBusy, with.Name, "the resource " + with.unavailable()}
	case short != nil:
		e.Waits = Reason{ReasonTooLarge, with.Name, short.String()}
	default:
		p.promise(r, -1)
		e.Waits = p.forbids(r, p.draft(pair, r, with, share))
		if p.promise(r, 1); e.Waits.Kind == 0 {
			e.say("The resource is free, and the request fits.")
		}
	}
	if e.Waits.Kind != 0 {
		e.say("It waits (%v): %s.", e.Waits.Kind, explain.Sentence(e.Waits.Detail))
	}
	if e.Waits.Kind == ReasonTooLarge {
		p.sayShortfall(now, &e, r, with)
	}
	return e
}
