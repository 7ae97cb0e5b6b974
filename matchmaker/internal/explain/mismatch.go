package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Rejection is a clause, and the resources for which it is the first to fail.
// Package matchmaker describes the fields.
type Rejection struct {
	Side              pairing.Side
	Clause            *classad.Expr
	Value             classad.Value
	Summary, Evidence string
	Resources         []string

	failed   clause
	firstRow int
}

// The summaries of the rejections that have no clause.
const (
	pastLimit  = "the Requirements are past a limit on evaluation"
	unexamined = "there was no time to find the reason"
)

// Mismatch says in one line why a pair does not match. It is empty if it does.
func Mismatch(request, resource *classad.Ad, now int64) string {
	p := newProbe(Case{Subject: request, Others: []Other{{Ad: resource}}, Now: now})
	p.bind(0)
	if p.pair.Matches() {
		return ""
	}
	failed, value := p.firstFailing()
	if failed.expr == nil {
		return pastLimit
	}
	line := rejectionBy(failed, value).Summary
	if facts := p.factsOn(failed); facts != "" {
		line += ": " + facts
	}
	return line
}

// Rejections groups resources that do not match a request by their [Mismatch], the commonest first.
func Rejections(planner *placement.Planner, request *classad.Ad, resources []*state.Resource) []*Rejection {
	type cause struct {
		side    pairing.Side
		clause  uint64
		outcome outcome
		summary string // if there is no clause
	}
	var rejections []*Rejection
	byCause := map[cause]*Rejection{}
	costly := map[string]string{}
	for _, blame := range planner.TakeBlames() {
		costly[blame.Name] = blame.Reason
	}
	p := newProbe(requestCase(planner, planner.WithStanding(request), resources))
	for row, resource := range resources {
		var why cause
		var failed clause
		var value classad.Value
		setAside := cmp.Or(resource.SetAside, costly[resource.Name])
		if setAside == "" && !p.spent() {
			p.bind(row)
			failed, value = p.firstFailing()
		}
		switch {
		case setAside != "":
			why.summary = "the resource is set aside: " + Sentence(setAside)
		case p.spent():
			why.summary = unexamined
		case failed.expr == nil:
			why.summary = pastLimit
		default:
			why = cause{side: failed.side, clause: failed.expr.Unwrap().Hash(), outcome: outcomeOf(value)}
		}
		r := byCause[why]
		if r == nil {
			r = &Rejection{Side: pairing.Right, Summary: why.summary}
			if why.summary == "" {
				r = rejectionBy(failed, value)
				r.failed, r.firstRow = failed, row
			}
			byCause[why], rejections = r, append(rejections, r)
		}
		r.Resources = append(r.Resources, resource.Name)
	}
	slices.SortStableFunc(rejections, func(a, b *Rejection) int { return cmp.Compare(len(b.Resources), len(a.Resources)) })
	// Evidence comes last, with a budget of its own, so that no resource goes without a reason for its sake.
	p.allow(4)
	for _, r := range rejections {
		if r.Clause != nil && !p.spent() {
			p.bind(r.firstRow)
			r.Evidence = p.factsOn(r.failed)
		}
	}
	return rejections
}

// firstFailing returns the first of [probe.failing] with its value, and evaluates no clause after it.
func (p *probe) firstFailing() (failed clause, value classad.Value) {
	for _, side := range []pairing.Side{p.Side, p.Side.Opposite()} {
		c := cutter{probe: p, side: side, branching: side != p.Side, visit: func(c clause) {
			if failed.expr != nil {
				return
			}
			if value = p.eval(p.pair.Scope(side), c.expr); !value.IsTrue() {
				failed = clause{c.expr, side, slices.Clone(c.path)}
			}
		}}
		if failed.expr == nil {
			c.run()
		}
	}
	return failed, value
}

func rejectionBy(c clause, value classad.Value) *Rejection {
	return &Rejection{
		Side: c.side, Clause: c.expr.Unwrap(), Value: value.Truth(),
		Summary: fmt.Sprintf("the %s's %s is %s", nouns[c.side], quote(c.expr), outcomeOf(value)),
	}
}

// factsOn gives the values that a clause reads in the present pair.
func (p *probe) factsOn(c clause) string {
	var e evidence
	e.gather(p, c)
	return e.facts()
}
