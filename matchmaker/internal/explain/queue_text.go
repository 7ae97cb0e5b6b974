package explain

import (
	"fmt"

	"github.com/symmatch/symmatch/matchmaker/internal/placement"
)

// The subjects of requests that are busy or too large, besides the named resource that they lack. No such name has a space.
const (
	subjectHosts  = "several hosts"
	subjectCordon = "a cordon"
)

// subjectOf returns what a request must share with another of its reason's kind to be under the same cause.
func subjectOf(w *waiter) string {
	switch w.wait.Kind {
	case placement.AtCeiling, placement.AtQuota, placement.AtLimit, placement.InGang:
		return w.wait.Subject
	case placement.Busy, placement.TooLarge:
		switch {
		case w.wait.Lacks != "":
			return w.wait.Lacks
		case w.wait.Match != nil && w.wait.Match.Cordoned:
			return subjectCordon
		case w.wait.Match == nil && w.Job != nil:
			return subjectHosts
		}
	}
	return ""
}

// A wording is a cause in a sentence, and the change that would help most.
type wording struct{ summary, advice string }

// wordings are those of the causes with no subject.
var wordings = map[placement.ReasonKind]wording{
	placement.Pending:    {"They can be granted, at the next negotiation.", ""},
	placement.NoMatch:    {"No resource matches them, even with no claims.", "Add a resource that they match, or change their Requirements."},
	placement.TooLarge:   {"They would fit in none of their matches, even if that were empty.", "Ask for less, or add a larger resource."},
	placement.Busy:       {"None of their matches is free.", "Add resources that they match, or wait for claims to end."},
	placement.AtCeiling:  {"Their submitters are at their ceilings.", "Raise those ceilings."},
	placement.AtQuota:    {"Their groups are at their quotas.", "Raise those quotas, or let the groups accept surplus."},
	placement.AtLimit:    {"Concurrency limits are reached.", "Raise those limits."},
	placement.BackingOff: {"They are backing off from the resources that are free.", "Find out why their last claims were refused."},
	placement.Draining:   {"Resources are kept for them while those empty.", ""},
	placement.Preempting: {"Resources are kept for them while other claims give way.", ""},
	placement.SetAside:   {"They are too costly to evaluate, and are set aside.", "Simplify their expressions, and advertise them again."},
	placement.NotIdle:    {"They are on hold in HTCondor.", "Mend what their HoldReason names, and release them."},
	placement.InGang:     {"Their gangs have no claims for them.", "Resolve each gang, to see what it lacks."},
	placement.Reserved:   {"They hold start times.", ""},
	placement.WouldDelay: {"The room that is free is reserved, and they would not end in time.", "Give them shorter durations, so that they can backfill."},
	placement.Window:     {"The resources that are free are cordoned before they would end.", "Give them shorter durations, or move the windows."},
}

// subjectWordings have a verb for the subject in both parts.
var subjectWordings = map[placement.ReasonKind]wording{
	placement.TooLarge:  {"They ask for more %s than their matches have, even when empty.", "Ask for less, or add a resource with more %s."},
	placement.Busy:      {"Their matches are in use, and the best is short of %s.", "Add resources with more %s, or wait for claims to end."},
	placement.AtCeiling: {"Submitter %s is at its ceiling.", "Raise the ceiling of %s."},
	placement.AtQuota:   {"Group %s is at its quota.", "Raise the quota of %s, or let it accept surplus."},
	placement.AtLimit:   {"The concurrency limit %s is reached.", "Raise the limit %s."},
	placement.InGang:    {"Gang %s has no claims for them.", "Resolve %s, to see what it lacks."},
}

func describeWait(subject string, example *waiter) (summary, advice string) {
	kind, match := example.wait.Kind, example.wait.Match
	w := wordings[kind]
	if subject != "" {
		w = wording{fmt.Sprintf(subjectWordings[kind].summary, Label(subject)), fmt.Sprintf(subjectWordings[kind].advice, Label(subject))}
	}
	switch {
	case kind == placement.TooLarge && subject == subjectHosts:
		return "They need more hosts together than the pool has, even when empty.", "Ask for fewer hosts or a wider domain, or add resources."
	case kind != placement.Busy:
	case subject == subjectHosts:
		return "Too few hosts are free together.", "Add resources, or have the policy drain or reserve room for large jobs."
	case subject == subjectCordon:
		return "None of their matches is free, and the best is cordoned.", "Lift the cordon on " + Label(match.Name) + "."
	case match != nil:
		w.advice = "Add resources like " + Label(match.Name) + ", or wait for claims to end."
	}
	return w.summary, w.advice
}

// suggest makes the best of an example's suggestions the advice, if it has any.
func (c *WaitCause) suggest(a Analysis) {
	if len(a.Suggestions) > 0 {
		c.Suggestion = &a.Suggestions[0]
		c.Advice = fmt.Sprintf("In %s, %s: %d would match.", Label(c.Example), c.Suggestion.Summary, c.Suggestion.Matches)
	}
}
