package cli

import (
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// A listedExplanation gives the keys of -o json. Nothing reads it but the encoder.
type listedExplanation struct {
	Request       string             `json:"request,omitempty"`
	Resource      string             `json:"resource,omitempty"`
	Verdict       string             `json:"verdict"`
	Matches       int                `json:"matches"`
	Total         int                `json:"total"`
	Examined      int                `json:"examined"`
	OnceDrained   int                `json:"once_drained,omitempty"`
	Reason        string             `json:"reason,omitempty"`
	Detail        string             `json:"detail,omitempty"`
	ExpectedStart time.Time          `json:"expected_start,omitzero"`
	Causes        []listedObstacle   `json:"causes"`
	Suggestions   []listedSuggestion `json:"suggestions"`
	Findings      []listedFinding    `json:"findings"`
	Funnel        []listedStage      `json:"funnel"`
}

type listedSuggestion struct {
	Summary string            `json:"summary"`
	Set     map[string]string `json:"set"`
	Matches int               `json:"matches"`
	Free    int               `json:"free"`
	RunsNow bool              `json:"runs_now"`
	Submit  []string          `json:"submit,omitempty"`
}

type listedObstacle struct {
	Kind       string   `json:"kind"`
	Summary    string   `json:"summary"`
	Clauses    []string `json:"clauses"`
	Attributes []string `json:"attributes"`
	Details    []string `json:"details"`
}

type listedFinding struct {
	Kind      string `json:"kind"`
	Attribute string `json:"attribute"`
	Message   string `json:"message"`
}

type listedStage struct {
	Side      string   `json:"side"`
	Path      []string `json:"path,omitempty"`
	Clause    string   `json:"clause"`
	Variants  int      `json:"variants,omitempty"`
	False     int      `json:"false"`
	Undefined int      `json:"undefined"`
	Error     int      `json:"error"`
	Left      int      `json:"left"`
}

func (a explained) listed() listedExplanation {
	l := listedExplanation{
		Request: a.Request, Resource: a.Resource, Verdict: a.Verdict, ExpectedStart: a.ExpectedStart.UTC(),
		Matches: a.Matches, Total: a.Total, Examined: a.Examined, OnceDrained: a.OnceDrained,
		Causes: []listedObstacle{}, Suggestions: []listedSuggestion{}, Findings: []listedFinding{}, Funnel: []listedStage{},
	}
	for _, c := range a.Causes {
		l.Causes = append(l.Causes, listedObstacle(c))
	}
	for _, f := range a.Findings {
		l.Findings = append(l.Findings, listedFinding(f))
	}
	for _, s := range a.Funnel {
		l.Funnel = append(l.Funnel, listedStage{s.Side.String(), s.Path, s.Clause, s.Variants, s.False, s.Undefined, s.Error, s.Left})
	}
	if a.Waits.Kind != 0 {
		l.Reason, l.Detail = a.Waits.Kind.String(), a.Waits.Detail
	}
	for _, s := range a.Suggestions {
		l.Suggestions = append(l.Suggestions, listSuggestion(s, a.style))
	}
	return l
}

func listSuggestion(s matchmaker.Suggestion, style classad.Style) listedSuggestion {
	set := map[string]string{}
	for _, attr := range s.Set {
		set[attr.Name.String()] = string(attr.Expr.Append(nil, style))
	}
	return listedSuggestion{s.Summary, set, s.Matches, s.Free, s.RunsNow, s.Submit}
}
