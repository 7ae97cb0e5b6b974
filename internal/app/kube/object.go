package kube

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
)

// These are the few fields of Kubernetes' objects that go into ads. Its own Go types
// are slow to compile, and would drop the fields of a newer cluster.

type metadata struct {
	Name, Namespace     string
	Labels, Annotations map[string]string
}

type node struct {
	Metadata metadata
	Status   struct{ Allocatable amounts }
	// sent is the node as it came, and as a filter's answer must repeat it.
	sent json.RawMessage
}

func (n *node) UnmarshalJSON(data []byte) error {
	type fields node
	n.sent = slices.Clone(data)
	return json.Unmarshal(data, (*fields)(n))
}

type pod struct {
	Metadata metadata
	Spec     struct {
		Containers, InitContainers []container
		Resources                  resources
		Overhead                   amounts
		Priority                   int64
		ServiceAccountName         string
	}
}

type container struct {
	Resources     resources
	RestartPolicy string
}

type resources struct{ Requests amounts }

// amounts are quantities by the name of their resource, such as "cpu".
type amounts map[string]resource.Quantity

func (a amounts) add(more amounts) amounts {
	for name, q := range more {
		sum := a[name].DeepCopy()
		sum.Add(q)
		a[name] = sum
	}
	return a
}

func (a amounts) raiseTo(least amounts) {
	for name, q := range least {
		if q.Cmp(a[name]) > 0 {
			a[name] = q
		}
	}
}

// requests returns what kube-scheduler reserves for the pod: the most that its
// containers ask for at any one time, or else what the pod itself asks, and the overhead.
func (p *pod) requests() amounts {
	running, peak := amounts{}, amounts{}
	for _, c := range p.Spec.InitContainers {
		if c.RestartPolicy == "Always" { // a sidecar, which runs beside all that start after it
			running.add(c.Resources.Requests)
		} else {
			peak.raiseTo(amounts{}.add(running).add(c.Resources.Requests))
		}
	}
	for _, c := range p.Spec.Containers {
		running.add(c.Resources.Requests)
	}
	peak.raiseTo(running)
	for name, q := range p.Spec.Resources.Requests {
		peak[name] = q
	}
	return peak.add(p.Spec.Overhead)
}
