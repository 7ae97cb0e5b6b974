package answer

import (
	"fmt"
	"strings"

	"github.com/symmatch/symmatch/matchmaker"
)

// A Report is the answer for a gang.
type Report struct {
	Name string `json:"name,omitempty"`
	// Resolved says that every mandatory member is bound.
	Resolved bool `json:"resolved"`
	// Outcome is the text of a [matchmaker.Outcome].
	Outcome  string    `json:"outcome"`
	Bindings []Binding `json:"bindings"`
	// Unbound says why each optional part was left out.
	Unbound []*Shortfall `json:"unbound,omitempty"`
	// Reason says why it is not resolved.
	Reason *Shortfall `json:"reason,omitempty"`
	// OtherReasons say why each further member of a degraded intent is not bound.
	OtherReasons []*Shortfall `json:"other_reasons,omitempty"`
	// PassedOver says why templates could not substitute for a node that another now realises.
	PassedOver []*Shortfall `json:"passed_over,omitempty"`
	// Nodes are those of the template that are in use, bound to anything or not.
	Nodes []Node `json:"-"`
}

// A Node is a node of a template, or a member of a gang.
type Node struct {
	Name, Type string
	// Inside names the substituted node that it is part of.
	Inside string
}

// A TargetKind says what a binding leads to.
type TargetKind string

// The things that a binding may lead to.
const (
	TargetNode     TargetKind = "node"     // of the same template
	TargetProvider TargetKind = "provider" // or any resource
	TargetTemplate TargetKind = "template" // that substitutes for the node
)

// A Binding is a relationship or, with no requirement, a node's provider or substitute.
type Binding struct {
	Node        string     `json:"node"`
	Requirement string     `json:"requirement"`
	Target      string     `json:"target"`
	Kind        TargetKind `json:"kind"`
	Capability  string     `json:"capability,omitempty"`
	// MappedTo is the inner node that has the capability, if the target is substituted.
	MappedTo string `json:"mapped_to,omitempty"`
	// MappedCapability is what the capability is called there.
	MappedCapability string `json:"mapped_capability,omitempty"`
	// Member is the member of the gang that stands for it.
	Member string `json:"member"`
	Place
}

// A Place is where something is written.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// String returns file:line, or "" if there is no file.
func (p Place) String() string {
	if p.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// A Shortfall says why something cannot be bound.
type Shortfall struct {
	Message     string `json:"message"`
	Node        string `json:"node,omitempty"`
	Requirement string `json:"requirement,omitempty"`
	Clause      string `json:"clause,omitempty"`
	Place
	// Values say what the providers have, a line for each property that the clause reads.
	Values []string `json:"values,omitempty"`
	// Causes say why each alternative fails, where there are several.
	Causes []*Shortfall `json:"causes,omitempty"`
}

// Lines returns the message, with its values and causes indented below it.
func (s *Shortfall) Lines() []string {
	lines := []string{strings.TrimPrefix(fmt.Sprintf("%v: %s", s.Place, s.Message), ": ")}
	for _, line := range s.Values {
		lines = append(lines, "  "+line)
	}
	for _, cause := range s.Causes {
		for _, line := range cause.Lines() {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

// New returns a report with no bindings yet, whose shortfalls are put into words by explain.
func New(name string, r matchmaker.Resolution, explain func(*matchmaker.Failure) *Shortfall) *Report {
	out := &Report{Name: name, Resolved: r.Outcome == matchmaker.OutcomeSatisfied, Outcome: r.Outcome.String(), Bindings: []Binding{}}
	for _, f := range r.Skipped {
		out.Unbound = append(out.Unbound, explain(f))
	}
	for _, f := range r.Vacancies {
		out.OtherReasons = append(out.OtherReasons, explain(f))
	}
	if r.Failure != nil {
		out.Reason = explain(r.Failure)
	}
	if r.Outcome == matchmaker.OutcomeOutOfBudget {
		setback := out.Reason
		out.Reason = &Shortfall{Message: fmt.Sprintf("the search ran out of budget after %d steps, so there may still be a solution", r.Steps)}
		if setback != nil {
			out.Reason.Causes = []*Shortfall{setback}
		}
	}
	return out
}

// OfGang reports on a gang of ClassAds. Each member is a node, and places may say where it is written.
func OfGang(g *matchmaker.Gang, r matchmaker.Resolution, places map[string]Place) *Report {
	var explain func(f *matchmaker.Failure) *Shortfall
	explain = func(f *matchmaker.Failure) *Shortfall {
		shortfall := &Shortfall{Message: f.String(), Node: f.Member, Place: places[f.Member]}
		if f.Clause != nil {
			shortfall.Clause = f.Clause.String()
		}
		for _, cause := range f.Causes {
			shortfall.Causes = append(shortfall.Causes, explain(cause))
		}
		return shortfall
	}
	out := New(g.Name(), r, explain)
	for _, b := range r.Bindings {
		out.Nodes = append(out.Nodes, Node{Name: b.Member})
		out.Bindings = append(out.Bindings, Binding{Node: b.Member, Target: b.Resource, Kind: TargetProvider, Member: b.Member, Place: places[b.Member]})
	}
	return out
}
