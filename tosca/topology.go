package tosca

import (
	"iter"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
	"github.com/symmatch/symmatch/tosca/internal/compile"
)

// A Topology is a template compiled to ads. It depends on no provider.
//
// A member's name depends only on the names of its node and requirement, and of
// the substitutions around it. So it stays the same when the template is compiled
// again with other inputs, nodes or substituting templates.
type Topology struct {
	Gang     *classad.Ad // which brings the template's own nodes as its Resources
	Requests []*classad.Ad
	Triggers []Trigger
	Warnings []*Error

	compiled *compile.Topology
}

func topologyFrom(c *compile.Topology) *Topology {
	t := &Topology{Gang: c.Gang, Requests: c.Requests, Warnings: warningsFrom(c.Warnings), compiled: c}
	for i := range c.Triggers {
		t.Triggers = append(t.Triggers, triggerFrom(&c.Triggers[i]))
	}
	return t
}

// Ads returns the gang's ad and then its requests, as [matchmaker.NewGang] takes them.
func (t *Topology) Ads() []*classad.Ad { return append([]*classad.Ad{t.Gang}, t.Requests...) }

// Abstract reports whether the topology has a node to be substituted, so that other
// substituting templates could change it.
func (t *Topology) Abstract() bool { return t.compiled.Abstract() }

// Report tells a resolution of the topology's gang in the template's own names.
func (t *Topology) Report(r matchmaker.Resolution) *answer.Report { return t.compiled.Explain(r, nil) }

// Explain is [Topology.Report] with the values that the providers have wherever a filter fails.
func (t *Topology) Explain(r matchmaker.Resolution, providers iter.Seq[*classad.Ad]) *answer.Report {
	return t.compiled.Explain(r, providers)
}

// Lint warns of a policy that reads a property which no provider has, or compares one
// with a value of another kind.
func (t *Topology) Lint(providers iter.Seq[*classad.Ad]) []*Error {
	return warningsFrom(t.compiled.Lint(providers))
}

// ProvidersIn returns the ads of a pool's resources, for [Topology.Explain] and [Topology.Lint].
func ProvidersIn(v *matchmaker.View) iter.Seq[*classad.Ad] {
	return func(yield func(*classad.Ad) bool) {
		for entry := range v.Entries(matchmaker.Resource, "") {
			if !yield(entry.Ad) {
				return
			}
		}
	}
}
