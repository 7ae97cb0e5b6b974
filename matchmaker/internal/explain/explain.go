package explain

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

// An Other is an ad opposite the subject.
type Other struct {
	Name string
	Ad   *classad.Ad
}

// A Case is an ad to be explained.
type Case struct {
	Subject *classad.Ad
	Side    pairing.Side
	Others  []Other
	Now     int64
	// Try, if set, says how a changed subject would fare. Without it nothing is suggested.
	Try func(*classad.Ad) Trial
	// Ledger, if set, returns the books of one of the others, and whether it takes new claims.
	Ledger func(other int) (l *capacity.Ledger, available bool)
	// TooLarge says that the subject fits in none of its matches, so that it needs suggestions though it has some.
	TooLarge bool
	// Sift, if set, speeds up the survey.
	Sift Sifter
	// Drained, if set, returns one of the others as it would be if it ran nothing,
	// or nil if that is how it is.
	Drained func(other int) *classad.Ad
	// Cancelled, if set, ends the work once it reports true.
	Cancelled func() bool
}

// A Sifter does for most pairs at once what a survey would do for each. It calls failed
// for each of the subject's clauses that a pair fails, by number, and with -1 for each
// such conjunct of the other's Requirements. It returns whether each pair was judged
// in full, or nil if none was.
type Sifter func(subject *classad.Ad, clauses []*classad.Expr, budget int, failed func(other, clause int, conjunct *classad.Expr, v classad.Value)) []bool

// An Analysis is what was found out about a [Case].
type Analysis struct {
	// Examined is how many of the others were looked at before the budget ran out.
	Examined int
	// Matching lists those of them that match.
	Matching    []int
	Funnel      []Stage
	Causes      []Cause
	Suggestions []Suggestion
	Findings    []Finding
	// OnceDrained lists the others that would match if they ran nothing.
	OnceDrained []int
	// Stale, unless empty, says that the others were dumped long ago, and that some matched then.
	Stale string
}

// Package matchmaker has types of the same fields as these four, and describes each field.
type (
	// A Stage is one step of the funnel.
	Stage struct {
		Side                                    pairing.Side
		Path                                    []string
		Clause                                  string
		Variants, False, Undefined, Error, Left int
	}
	// A Cause is a minimal set of clauses that no pair passes.
	Cause struct {
		Kind, Summary                string
		Clauses, Attributes, Details []string
	}
	// A Suggestion is a change to a request.
	Suggestion struct {
		Summary string
		Set     []classad.Attribute
		Matches int
		Free    int
		RunsNow bool
		Submit  []string
	}
	// A Finding is a likely mistake in an ad.
	Finding struct{ Kind, Attribute, Message string }
)

// Explain looks at every pair. Causes are sought only if none matches, and suggestions also if none is large enough.
func Explain(c Case) Analysis {
	p := newProbe(c)
	s := p.survey()
	a := Analysis{Examined: s.examined, Matching: s.matching, Funnel: s.funnel()}
	p.allow(1)
	var blamed []mistake
	if len(s.matching) == 0 && s.examined > 0 {
		a.Causes, blamed = s.causes()
		if c.Drained != nil {
			p.allow(1)
			a.OnceDrained = s.onceDrained()
		}
		p.allow(4)
		a.Stale = p.staleDump()
	}
	p.allow(1)
	for _, m := range p.lint(p.reachable()) {
		if !m.among(blamed) && len(a.Findings) < maxFindings {
			a.Findings = append(a.Findings, m.Finding)
		}
	}
	if (len(a.Causes) > 0 || c.TooLarge) && c.Try != nil && !s.inGang {
		p.allow(3)
		a.Suggestions = s.suggest(blamed, len(a.OnceDrained) > 0)
	}
	return a
}

const maxFindings = 10

// onceDrained returns the rows that would match if they ran nothing.
func (s *survey) onceDrained() []int {
	var rows []int
	for row := 0; row < s.examined && !s.spent(); row++ {
		ad, failures := s.Drained(row), s.failuresOf(row)
		if ad == nil {
			continue
		}
		s.bindAd(ad)
		// What failed before most likely fails again, and is quicker to try than the whole.
		likely := len(failures) == 0 || failures[0].side != s.Side || s.eval(s.own(), failures[0].expr).IsTrue()
		if likely && s.pair.Matches() {
			rows = append(rows, row)
		}
	}
	return rows
}
