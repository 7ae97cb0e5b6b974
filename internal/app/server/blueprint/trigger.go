package blueprint

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
	"github.com/symmatch/symmatch/tosca"
)

var eventOf = map[matchmaker.Occasion]string{
	matchmaker.OccasionLost:     tosca.EventProviderLost,
	matchmaker.OccasionChanged:  tosca.EventProviderChanged,
	matchmaker.OccasionDegraded: tosca.EventDegraded,
}

// FireTriggers returns the reactions of the template's triggers to an intent's incidents.
// A trigger fires once for each provider that the incidents of its target are about.
func (b *Blueprint) FireTriggers(now time.Time, bindings []matchmaker.Binding, incidents []matchmaker.Incident) []matchmaker.Reaction {
	topology := b.topology
	if topology == nil {
		return nil
	}
	bound := make(map[string]*classad.Ad, len(bindings))
	for _, binding := range bindings {
		bound[binding.Member] = binding.Ad
	}
	var reactions []matchmaker.Reaction
	for rule, trigger := range topology.Triggers {
		tested := map[string]bool{}
		for _, in := range incidents {
			if eventOf[in.Occasion] != trigger.Event || tested[in.Resource] || in.Member != "" && !slices.Contains(trigger.Members, in.Member) {
				continue
			}
			tested[in.Resource] = true
			if !trigger.Holds(in.Ad, bound, now) {
				continue
			}
			reaction := matchmaker.Reaction{Incident: in, Rule: rule}
			if slices.ContainsFunc(trigger.Actions, tosca.Action.Substitutes) {
				reaction.Moves = waysToMove(topology, trigger, bindings, in.Resource)
			}
			reactions = append(reactions, reaction)
		}
	}
	return reactions
}

// waysToMove returns the ways to substitute a trigger's target, the most thorough first:
// to another template, off all its providers, or off the one that the event is about.
func waysToMove(topology *tosca.Topology, trigger tosca.Trigger, bindings []matchmaker.Binding, provider string) [][]string {
	var template, all, affected []string
	for _, b := range topology.Report(matchmaker.Resolution{Bindings: bindings}).Bindings {
		if b.Kind == answer.TargetTemplate && b.Node == trigger.Node {
			template = append(template, b.Member)
		}
	}
	own := map[string]bool{}
	for _, b := range bindings {
		own[b.Member] = b.Own
		if !b.Own && b.Resource == provider && slices.Contains(trigger.Members, b.Member) {
			affected = append(affected, b.Member)
		}
	}
	for _, member := range trigger.Members {
		if !own[member] {
			all = append(all, member)
		}
	}
	return slices.DeleteFunc([][]string{template, all, affected}, func(members []string) bool { return len(members) == 0 })
}
