package kube

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// These are the few fields of Kubernetes' objects that the extender reads. Its own Go types
// are slow to compile, and would slow the start of every command.

type node struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Allocatable amounts `json:"allocatable"`
	} `json:"status"`
}

// A sentNode is one that came whole in a call.
type sentNode struct {
	node
	// sent is the node as it came, and as a filter's answer must repeat it.
	sent json.RawMessage
}

func (n *sentNode) UnmarshalJSON(data []byte) error {
	n.sent = slices.Clone(data)
	return json.Unmarshal(data, &n.node)
}

type pod struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Containers         []container `json:"containers"`
		InitContainers     []container `json:"initContainers"`
		Resources          resources   `json:"resources"`
		Overhead           amounts     `json:"overhead"`
		Priority           int64       `json:"priority"`
		ServiceAccountName string      `json:"serviceAccountName"`
		NodeName           string      `json:"nodeName"`
	} `json:"spec"`
	Status struct {
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

type condition struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

type container struct {
	Resources     resources `json:"resources"`
	RestartPolicy string    `json:"restartPolicy"`
}

type resources struct {
	Requests amounts `json:"requests"`
}

type namespace struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
}

type list[Item any] struct {
	metav1.TypeMeta
	metav1.ListMeta `json:"metadata"`
	Items           []Item `json:"items"`
}

// No object changes once it is decoded, so a copy may share its maps and slices.

func (n *node) DeepCopyObject() runtime.Object       { return new(*n) }
func (p *pod) DeepCopyObject() runtime.Object        { return new(*p) }
func (n *namespace) DeepCopyObject() runtime.Object  { return new(*n) }
func (l *list[Item]) DeepCopyObject() runtime.Object { return new(*l) }

// amounts are quantities by the name of their resource, such as "cpu".
type amounts map[string]resource.Quantity

// A pod takes one of its node's "pods".
var (
	onePod = amounts{"pods": *resource.NewQuantity(1, resource.DecimalSI)}
	noPods resource.Quantity
)

func (a amounts) add(more amounts) amounts {
	for name, q := range more {
		sum := a[name].DeepCopy()
		sum.Add(q)
		a[name] = sum
	}
	return a
}

func (a amounts) subtract(less amounts) amounts {
	for name, q := range less {
		rest := a[name].DeepCopy()
		rest.Sub(q)
		a[name] = rest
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
