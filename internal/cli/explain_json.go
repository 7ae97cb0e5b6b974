package cli

import (
	"github.com/symmatch/symmatch/matchmaker"
)

// A listedInquiry is an inquiry as JSON has it.
type listedInquiry struct {
	Request     string                `json:"request,omitempty"`
	Resource    string                `json:"resource,omitempty"`
	Verdict     string                `json:"verdict"`
	Matches     int                   `json:"matches"`
	Total       int                   `json:"total"`
	Examined    int                   `json:"examined"`
	OnceDrained int                   `json:"once_drained,omitempty"`
	Reason      string                `json:"reason,omitempty"`
	Detail      string                `json:"detail,omitempty"`
	Causes      []matchmaker.Obstacle `json:"causes"`
	Suggestions []listedSuggestion    `json:"suggestions"`
	Findings    []matchmaker.Finding  `json:"findings"`
	Funnel      []matchmaker.Stage    `json:"funnel"`
}

type listedSuggestion struct {
	Summary string            `json:"summary"`
	Set     map[string]string `json:"set"`
	Matches int               `json:"matches"`
}

func (a inquiry) listed() listedInquiry {
	l := listedInquiry{
		Request: a.Request, Resource: a.Resource, Verdict: shown(a.Verdict),
		Matches: a.Matches, Total: a.Total, Examined: a.Examined, OnceDrained: a.OnceDrained,
		Causes: append([]matchmaker.Obstacle{}, a.Causes...), Suggestions: []listedSuggestion{},
		Findings: append([]matchmaker.Finding{}, a.Findings...), Funnel: append([]matchmaker.Stage{}, a.Funnel...),
	}
	if a.Waits.Kind != 0 {
		l.Reason, l.Detail = a.Waits.Kind.String(), shown(a.Waits.Detail)
	}
	for _, s := range a.Suggestions {
		set := map[string]string{}
		for _, attr := range s.Set {
			set[attr.Name.String()] = string(attr.Expr.Append(nil, a.style))
		}
		l.Suggestions = append(l.Suggestions, listedSuggestion{s.Summary, set, s.Matches})
	}
	return l
}
