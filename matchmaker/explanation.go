package matchmaker

import (
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/explain"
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
	// Causes and Suggestions, the best first, are given if nothing matches. So are
	// Suggestions if the request is too large for all that do.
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
	// ExpectedStart is the start of its reservation, if it has one. Otherwise it is the earliest at which the
	// expected ends of claims leave it room, which other requests may take first. It is zero if they leave none.
	ExpectedStart time.Time
	// Costly holds the resources that were too costly to evaluate, and so left out.
	Costly []SetAside
}

// An Obstacle is a set of clauses that no pair passes, though some pair passes any smaller part of it.
type Obstacle struct {
	// Kind is one of the constants such as [ObstacleClause], or the Kind of the [Finding] that is behind it.
	Kind    string
	Summary string
	Clauses []string
	// Attributes are those that the deciding comparisons read.
	Attributes []string
	// Details give their values, a line each.
	Details []string
}

// A Suggestion is a change to a request.
type Suggestion struct {
	Summary string
	// Set is the new definitions, as [Pool.Patch] takes them.
	Set []classad.Attribute
	// Matches is how many resources match the changed request.
	Matches int
	// Free is how many of those are free and have room for it, counted up to 1000.
	Free int
	// RunsNow says that the changed request would get a claim, if no other came first.
	RunsNow bool
	// Submit is the change as lines of HTCondor's submit file, if the request is a job and there are such lines.
	Submit []string
}

// A Stage is one step of the funnel: a clause of the ad that is explained, or like
// clauses of the ads opposite it.
type Stage struct {
	// Side is whose Requirements has the clause.
	Side Kind
	// Path is the attributes that lead from Requirements to the clause.
	Path []string
	// Clause is the commonest wording, and Variants the number of others.
	Clause   string
	Variants int
	// False, Undefined and Error count the pairs that it turns away, by its value.
	False     int
	Undefined int
	Error     int
	// Left counts the pairs that pass this stage and all before it.
	Left int
}

// A Finding is a likely mistake in an ad.
type Finding struct {
	// Kind is one of the constants such as [FindingUnknownName].
	Kind string
	// Attribute is where it is written.
	Attribute string
	Message   string
}

func explanationOf(a explain.Answer) Explanation {
	return Explanation{
		Verdict: a.Verdict, ExpectedStart: a.ExpectedStart, Waits: reasonOf(a.Waits), Matches: a.Matches, Total: a.Total, Examined: a.Examined, OnceDrained: len(a.OnceDrained),
		Causes: obstaclesOf(a.Causes), Findings: findingsOf(a.Findings),
		Suggestions: convert(a.Suggestions, func(s explain.Suggestion) Suggestion { return Suggestion(s) }),
		Funnel:      convert(a.Funnel, stageOf),
	}
}

func stageOf(s explain.Stage) Stage {
	side := [...]Kind{pairing.Left: Request, pairing.Right: Resource}[s.Side]
	return Stage{side, s.Path, s.Clause, s.Variants, s.False, s.Undefined, s.Error, s.Left}
}

func obstaclesOf(causes []explain.Cause) []Obstacle {
	return convert(causes, func(c explain.Cause) Obstacle { return Obstacle(c) })
}

func findingsOf(findings []explain.Finding) []Finding {
	return convert(findings, func(f explain.Finding) Finding { return Finding(f) })
}
