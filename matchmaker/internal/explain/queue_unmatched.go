package explain

import (
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/conjunct"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// To explain one request is to look at every resource, so only a few are explained: as many
// as come to examinedPairs, within these bounds. Each stands for all that have its obstacle.
const (
	examinedPairs = 60_000
	leastExamined = 2
	mostExamined  = 2 * maxSubjects
)

// An examiner explains requests beside the resources as if they had no claims, which is how
// the planner found that they match nothing, or are too large.
type examiner struct {
	planner   *placement.Planner
	resources []*state.Resource // nil until they are needed
	left      int
}

func newExaminer(p *placement.Planner) *examiner {
	return &examiner{planner: p, left: min(max(examinedPairs/max(p.State.ResourceCount(), 1), leastExamined), mostExamined)}
}

func (e *examiner) mayExamine() bool { return e.left > 0 && !e.planner.Cancelled() }

func (e *examiner) examine(w *waiter) Analysis {
	e.left--
	p := e.planner
	x := p.Unclaimed()
	if e.resources == nil {
		e.resources = matchable(p, func(r *state.Resource) bool { return x.Live(r.Row) })
	}
	c := requestCase(p, p.WithStanding(w.Ad), e.resources)
	for i, r := range e.resources {
		c.Others[i].Ad = x.Ledger(r.Row).Ad()
	}
	c.Now, c.Drained, c.Sift, c.TooLarge = x.Clock(), nil, sifter(x, e.resources), w.wait.Kind == placement.TooLarge
	c.Try = func(changed *classad.Ad) Trial { return trial(p, p.MatchUnclaimed, w.Request, changed) }
	return Explain(c)
}

// unmatchedCauses groups the requests that match nothing by their obstacles. It explains one of the
// commonest shape, takes out all that have the same obstacle, and goes on with the rest.
func (e *examiner) unmatchedCauses(waiters []*waiter) (causes []*WaitCause) {
	shapes := make(map[*waiter]uint64, len(waiters))
	for _, w := range waiters {
		for _, name := range closureOf(w.Ad, pairing.Requirements) {
			shapes[w] = 31*shapes[w] + w.Ad.Lookup(name).Hash()
		}
	}
	type found struct {
		example     *waiter
		explanation Analysis
		waiters     []*waiter
	}
	var all []*found
	// One explanation is left for requests that are too large.
	for len(waiters) > 0 && e.mayExamine() && (e.left > 1 || all == nil) && len(all) < maxSubjects {
		f := &found{example: commonest(waiters, func(w *waiter) uint64 { return shapes[w] })}
		f.explanation = e.examine(f.example)
		if len(f.explanation.Causes) == 0 {
			break
		}
		o := obstacleOf(f.example.Ad, f.explanation.Causes[0])
		if i := slices.IndexFunc(all, func(earlier *found) bool {
			return earlier.explanation.Causes[0].Summary == f.explanation.Causes[0].Summary
		}); i >= 0 {
			all[i].waiters, waiters = o.split(all[i].waiters, waiters)
			continue
		}
		f.waiters, waiters = o.split(nil, waiters)
		all = append(all, f)
	}
	for _, f := range all {
		c, cause := newWaitCause(f.waiters, f.example), f.explanation.Causes[0]
		c.Subject, c.Summary, c.Advice = Sentence(strings.Join(cause.Clauses, " && ")), cause.Summary, wordings[c.Kind].advice
		c.suggest(f.explanation)
		causes = append(causes, c)
	}
	if len(waiters) > 0 {
		example := commonest(waiters, func(w *waiter) uint64 { return shapes[w] })
		c := newWaitCause(waiters, example)
		c.Summary, c.Advice = describeWait("", example)
		if all != nil {
			c.Summary, c.Advice = "No resource matches them, for other reasons.", "Explain "+Label(example.Name)+", to see its own."
		}
		causes = append(causes, c)
	}
	return causes
}

// An obstacle is the part of a request that a cause is about. Any request that has the same part has that cause.
type obstacle struct {
	example *classad.Ad
	// conjuncts are those of its Requirements that bear on the cause, and names the attributes that they and the cause read.
	conjuncts []*classad.Expr
	names     []classad.Name
}

func obstacleOf(ad *classad.Ad, c Cause) obstacle {
	o := obstacle{example: ad}
	for _, name := range c.Attributes {
		o.names = append(o.names, classad.NewName(name))
	}
	read := slices.Clone(o.names)
	for _, e := range conjunctsOf(ad) {
		names := appendNames(nil, e)
		if slices.Contains(c.Clauses, show(e, maxClause)) || slices.ContainsFunc(names, func(name classad.Name) bool { return slices.ContainsFunc(read, name.Is) }) {
			o.conjuncts, o.names = append(o.conjuncts, e), append(o.names, names...)
		}
	}
	if len(o.names)+len(o.conjuncts) == 0 {
		o.names = append(o.names, pairing.Requirements)
	}
	o.names = append(o.names, closureOf(ad, o.names...)...)
	return o
}

// split appends to with the waiters that have the obstacle, and also returns the rest.
func (o obstacle) split(with, waiters []*waiter) (_, without []*waiter) {
	for _, w := range waiters {
		if o.isIn(w.Ad) {
			with = append(with, w)
		} else {
			without = append(without, w)
		}
	}
	return with, without
}

func (o obstacle) isIn(ad *classad.Ad) bool {
	if slices.ContainsFunc(o.names, func(name classad.Name) bool { return !ad.Lookup(name).Equal(o.example.Lookup(name)) }) {
		return false
	}
	own := conjunctsOf(ad)
	return !slices.ContainsFunc(o.conjuncts, func(e *classad.Expr) bool { return !slices.ContainsFunc(own, e.Equal) })
}

func conjunctsOf(ad *classad.Ad) []*classad.Expr {
	if def := ad.Lookup(pairing.Requirements); def != nil {
		return conjunct.Append(nil, def, ad.Lookup)
	}
	return nil
}

// closureOf returns the attributes of an ad that some names lead to, at any remove.
func closureOf(ad *classad.Ad, names ...classad.Name) (defined []classad.Name) {
	names, seen := slices.Clone(names), map[classad.Key]bool{}
	for i := 0; i < len(names); i++ {
		if def := ad.Lookup(names[i]); def != nil && !seen[names[i].Key()] {
			seen[names[i].Key()] = true
			defined, names = append(defined, names[i]), appendNames(names, def)
		}
	}
	return defined
}

// appendNames appends the names that an expression refers to, in whichever ad.
func appendNames(names []classad.Name, e *classad.Expr) []classad.Name {
	if isReference(e) && !pairing.Reserved(e.Name()) {
		names = append(names, e.Name())
	}
	for _, operand := range e.Operands() {
		names = appendNames(names, operand)
	}
	for _, def := range e.Record().All() {
		names = appendNames(names, def)
	}
	return names
}
