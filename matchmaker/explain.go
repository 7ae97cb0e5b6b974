package matchmaker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/explain"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// A Question names a request, a resource, or one of each.
type Question struct {
	// Request is the name of one in the pool, unless Ad is set.
	Request string
	// Ad is a request that need not be in the pool.
	Ad *classad.Ad
	// Resource is the name of one in the pool. Alone, it asks why no request takes it.
	Resource string
}

// An Explanation says why an ad matches nothing, or else why it has no claim.
// Its texts are for people, and their wording may change.
type Explanation struct {
	// Verdict is the answer, in a sentence or two.
	Verdict string
	// Matches is how many of the Total ads opposite match. Examined is less than
	// Total if the budget ran out: the funnel and the causes then cover only those,
	// and so does Matches if the question is about a resource.
	Matches, Total, Examined int
	// Causes and Suggestions, the best first, are given if nothing matches.
	Causes      []Obstacle
	Suggestions []Suggestion
	// Funnel has the ad's own clauses as they are written, and then those of the
	// ads opposite that turn any pair away, the commonest first.
	Funnel []Stage
	// Findings are likely mistakes that are not among the causes.
	Findings []Finding
	// OnceDrained counts, if nothing matches, the resources that would if they ran nothing.
	OnceDrained int
	// Waits is why a request that matches has no claim.
	Waits Reason
}

// The parts of an [Explanation].
type (
	// An Obstacle is a minimal set of clauses that no pair passes: its Kind, a Summary,
	// the Clauses, the Attributes that decide them, and Details with their values.
	Obstacle = explain.Cause
	// A Suggestion is attributes to Set in a request, with a Summary, and the number
	// of Matches that [Pool.Match] then gives.
	Suggestion = explain.Suggestion
	// A Stage is a Clause of one Side, with the pairs in which it is False, Undefined
	// or Error, and the pairs that are Left after it.
	Stage = explain.Stage
	// A Finding is a likely mistake: its Kind, the Attribute that has it, and a Message.
	Finding = explain.Finding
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

// Mismatch says in one line why two ads do not match. It is empty if they do.
func Mismatch(now time.Time, request, resource *classad.Ad) string {
	return explain.Mismatch(request, resource, now.Unix())
}

// Lint returns the likely mistakes in a request or a resource. It finds more if the
// pool has ads of the other kind, but the pool may be empty.
func (p *Pool) Lint(now time.Time, kind Kind, ad *classad.Ad) []Finding {
	if kind == Resource {
		return explain.Lint(p.resourceCase(now, ad))
	}
	return explain.Lint(requestCase(now, ad, p.matchable()))
}

// matchable returns the resources that are not set aside.
func (p *Pool) matchable() []*resource {
	p.gatherBlames()
	blamed := map[string]bool{}
	for _, b := range p.blames {
		blamed[b.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(p.byRow), func(r *resource) bool { return r == nil || len(blamed) > 0 && blamed[r.Name] })
}

func requestCase(now time.Time, ad *classad.Ad, resources []*resource) explain.Case {
	return explain.Case{
		Subject: ad, Side: pairing.Left, Now: now.Unix(),
		Others:  convert(resources, func(r *resource) explain.Other { return explain.Other{Name: r.Name, Ad: r.ledger.Ad()} }),
		Drained: func(i int) *classad.Ad { return resources[i].ledger.Drained() },
	}
}

func explanationOf(c explain.Case, a explain.Account) Explanation {
	return Explanation{
		Matches: len(a.Matching), Total: len(c.Others), Examined: a.Examined, OnceDrained: len(a.OnceDrained),
		Causes: a.Causes, Suggestions: a.Suggestions, Funnel: a.Funnel, Findings: a.Findings,
	}
}

func (e *Explanation) say(format string, args ...any) {
	e.Verdict = strings.TrimSpace(e.Verdict + " " + fmt.Sprintf(format, args...))
}

// sayCount opens the verdict.
func (e *Explanation) sayCount(name string, opposite Kind) {
	switch name = explain.Label(name); {
	case e.Total == 0:
		e.say("%s has no %ss to match.", name, opposite)
	case e.Total == 1 && e.Matches == 0:
		e.say("%s does not match the only %s.", name, opposite)
	case e.Matches == 0:
		e.say("%s matches none of the %d %ss.", name, e.Total, opposite)
	default:
		e.say("%s matches %d of %s.", name, e.Matches, explain.Counted(e.Total, opposite.String()))
	}
	if e.Examined < e.Total {
		e.say("There was time to examine only %d of them.", e.Examined)
	}
}

func (e *Explanation) sayCause() {
	if len(e.Causes) > 0 {
		e.say("%s", e.Causes[0].Summary)
	}
}

func (p *Pool) explainRequest(now time.Time, r *request) Explanation {
	m := Matches{SetAside: r.SetAside}
	if m.SetAside == "" {
		m = p.Match(now, r.Ad, 0)
	}
	if m.SetAside != "" {
		e := Explanation{Total: p.resources.len(), Waits: Reason{Kind: ReasonSetAside, Detail: m.SetAside}}
		e.say("%s is set aside, and matches nothing: %s.", explain.Label(r.Name), m.SetAside)
		return e
	}
	resources := p.matchable()
	c := requestCase(now, r.Ad, resources)
	c.Sift = p.sifter(resources)
	if m.Count == 0 {
		c.Count = func(changed *classad.Ad) (int, int) {
			before := p.left.Work
			count := p.Match(now, changed, 0).Count
			return count, p.left.Work - before
		}
	}
	a := explain.Explain(c)
	e := explanationOf(c, a)
	if e.Matches = m.Count; e.Matches > 0 {
		e.Causes, e.OnceDrained = nil, 0
	}
	e.sayCount(r.Name, Resource)
	switch {
	case r.claim != nil:
		e.say("It has a claim on %s.", explain.Label(r.claim.Resource))
	case e.Matches > 0 || r.holds != nil || readsStanding(e.Causes):
		p.sayWait(now, &e, r)
	default:
		e.sayCause()
	}
	if e.OnceDrained > 0 {
		e.say("It would fit %s once drained, such as %s.", explain.Counted(e.OnceDrained, "resource"), explain.Label(resources[a.OnceDrained[0]].Name))
	}
	return e
}

// sifter has the index judge the resources, which are numbered as they are given.
func (p *Pool) sifter(resources []*resource) explain.Sifter {
	numbers := make([]int, len(p.byRow))
	for i, r := range resources {
		numbers[r.row] = i
	}
	return func(request *classad.Ad, clauses []*classad.Expr, budget int, failed func(int, int, *classad.Expr, classad.Value)) []bool {
		judged := p.left.Sift(request, clauses, budget, func(row index.Row, clause int, conjunct *classad.Expr, v classad.Value) {
			failed(numbers[row], clause, conjunct, v)
		})
		if judged == nil {
			return nil
		}
		return convert(resources, func(r *resource) bool { return judged[r.row] })
	}
}

// readsStanding reports whether a cause is an attribute that a request gets only in negotiation.
func readsStanding(causes []Obstacle) bool {
	return slices.ContainsFunc(causes, func(c Obstacle) bool {
		return slices.ContainsFunc(c.Attributes, func(a string) bool { return slices.ContainsFunc(submitterAttrs, classad.NewName(a).Is) })
	})
}

func (p *Pool) sayWait(now time.Time, e *Explanation, r *request) {
	e.Waits = p.reasonOf(now, r)
	switch detail := explain.Sentence(e.Waits.Detail); e.Waits.Kind {
	case ReasonPending:
		e.say("Nothing holds it back: %s.", detail)
	case ReasonNoMatch:
		e.sayCause()
	default:
		e.say("It waits (%v): %s.", e.Waits.Kind, detail)
	}
	if e.Waits.Kind == ReasonTooLarge {
		p.sayShortfall(now, e, r, p.resources.get(e.Waits.Subject))
	}
}

// sayShortfall adds what is to be said of a match that a request does not fit in.
func (p *Pool) sayShortfall(now time.Time, e *Explanation, r *request, in *resource) {
	_, short := in.ledger.Fit(pairOf(now, r.Ad, in.ledger.Ad()))
	if short == nil {
		return
	}
	if drained := in.ledger.Drained(); drained != nil {
		if _, still := in.ledger.Fit(pairOf(now, r.Ad, drained)); still == nil {
			e.say("It would fit once %s is drained.", explain.Label(in.Name))
		}
	}
	if short.Unsuited {
		suited := classad.Call("countMatches", classad.Reference("MY", "Require"+short.Name), classad.Reference("TARGET", "Available"+short.Name))
		enough := classad.Binary(classad.OpGreaterEqual, suited, classad.Literal(short.Asked))
		e.Causes = explain.Explain(requestCase(now, r.Ad.With(classad.Attribute{Name: pairing.Requirements, Expr: enough}), []*resource{in})).Causes
	}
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
