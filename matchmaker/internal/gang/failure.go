package gang

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// A Kind is a sort of failure. Up to Forbidden, a later one came closer to a claim.
type Kind uint8

// The kinds. The matchmaker's FailureKind says what each means.
const (
	NoMatch Kind = iota + 1
	Rejected
	Unavailable
	Avoided
	NotDistinct
	NoRoom
	Forbidden
	TooFew
	TooFewValues
	NoAlternative
	NoDomain
)

// A Failure says why a member could not be bound. The matchmaker's describes the fields.
type Failure struct {
	Kind         Kind
	Member       string
	Others       []string
	Clause       *classad.Expr
	Count        int
	Resource     string
	Attribute    string
	Needed, Left float64
	Detail       string
	Causes       []*Failure

	// Until it has a Kind, it is only known that this query found nothing.
	member *Member
	query  query
	// cohort, if set, has the Others. They are listed only if the failure is reported.
	cohort *cohort
	// hopeless says that the accounts forbid the member any resource of the pool.
	hopeless bool
}

// attrToscaMain marks a substituting template, which is kept among the resources but provides nothing.
var attrToscaMain = classad.NewName("ToscaMain")

// explain works out what was left open while the search might still succeed.
func (s *search) explain(f *Failure) *Failure {
	for i, cause := range f.Causes {
		f.Causes[i] = s.explain(cause)
	}
	if f.cohort != nil && f.Others == nil {
		for _, m := range f.cohort.members {
			f.Others = append(f.Others, m.Name)
		}
	}
	if f.Kind != 0 {
		return f
	}
	// The resources that get furthest through the clauses show what stands in the way.
	best, furthest := &Failure{Kind: NoMatch}, -1
	consider := func(x *index.Searcher, row index.Row) {
		l := x.Ledger(row)
		if l.Advertised().Lookup(attrToscaMain) != nil {
			return
		}
		var closest *Failure
		got := -1
		for _, w := range append(s.ways(f.query.ad, l), way{}) {
			if w.ad == nil && closest == nil {
				w.ad = f.query.ad // its Choices are empty
			} else if w.ad == nil {
				break
			}
			if failure, depth := s.diagnose(f.member, f.query, w, l, x == s.own || s.pool.Available(row)); depth > got {
				closest, got = &failure, depth
			}
		}
		if got > furthest {
			best, furthest, closest.Resource = closest, got, x.Name(row)
		}
		if got == furthest {
			best.Count++
		}
	}
	for row := range s.tree.Own {
		consider(s.own, index.Row(row))
	}
	for row := range s.pool.Rows {
		// Explaining is not held to the budget, but it can be stopped.
		s.spent += len(f.query.conjuncts)
		if !s.proceed() {
			break
		}
		consider(s.pool.Index, row)
	}
	if best.Member = f.Member; best.Kind == NoMatch && best.Clause != nil {
		for _, ref := range referencesIn(best.Clause) {
			best.Others = append(best.Others, s.tree.find(ref.member).Name)
		}
	}
	*f = *best
	return f
}

// diagnose returns the first test that a pair fails, and how many it passed.
func (s *search) diagnose(m *Member, q query, w way, l *capacity.Ledger, available bool) (Failure, int) {
	c := s.pair(w.ad, l)
	for i, conjunct := range q.conjuncts {
		if !c.Eval(pairing.Left, conjunct).IsTrue() {
			return Failure{Kind: NoMatch, Clause: m.conjuncts[i]}, i
		}
	}
	passed := len(q.conjuncts)
	if !c.Attr(pairing.Right, pairing.Requirements).IsTrue() {
		return Failure{Kind: Rejected, Clause: firstFalse(c, pairing.Right)}, passed
	}
	if _, short := l.Fit(c); short != nil {
		return noRoom(short), passed + 1
	}
	if !available || !l.Open() {
		return Failure{Kind: Unavailable}, passed + 2
	}
	// Nothing is wrong with it, now that the search has taken back its claims.
	return Failure{Kind: NoRoom, Detail: "other members had taken the room"}, passed + 3
}

func firstFalse(c *pairing.Context, side pairing.Side) *classad.Expr {
	for _, conjunct := range split(c.Ad(side)) {
		if !c.Eval(side, conjunct).IsTrue() {
			return conjunct
		}
	}
	return nil
}

func noRoom(short *capacity.Shortfall) Failure {
	needed, _ := short.Asked.AsNumber()
	return Failure{Kind: NoRoom, Attribute: short.Name, Needed: needed, Left: short.Left, Detail: short.String()}
}

// crowded says what other members have taken from a resource that would have done.
func (s *search) crowded(w way, at *site) *Failure {
	f, c := Failure{Kind: NoRoom, Detail: "it is taken"}, s.pair(w.ad, at.ledger)
	if _, short := at.ledger.Fit(c); short != nil {
		f = noRoom(short)
	} else if at.ledger.Open() {
		f.Detail = "what is left of it does not match"
	}
	f.Resource = at.name
	for _, p := range at.holders {
		if f.Attribute == "" || quantity(p.Share, f.Attribute) > 0 {
			f.Others = append(f.Others, p.Member.Name)
		}
	}
	return &f
}
