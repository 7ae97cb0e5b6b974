package kube

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/symmatch/symmatch/classad"
)

const annotationPrefix = "symmatch/"

// annotated gives the attribute that each annotation defines.
var annotated = map[string]string{
	annotationPrefix + "requirements": "Requirements",
	annotationPrefix + "rank":         "Rank",
}

func (n *node) ad() (*classad.Ad, error) {
	has := n.Status.Allocatable
	return adOf(&n.ObjectMeta,
		classad.Attr("Cpus", number(has["cpu"])),
		classad.Attr("Memory", mebibytes(has["memory"])),
		classad.Attr("Allocatable", record(has, number)),
	)
}

// withFree adds to a node's ad what is left of it once its pods have what they use.
func withFree(ad *classad.Ad, allocatable, used amounts) *classad.Ad {
	free := make(amounts, len(allocatable))
	for name, q := range allocatable {
		q = q.DeepCopy()
		q.Sub(used[name])
		free[name] = q
	}
	return ad.With(
		classad.Attr("FreeCpus", number(free["cpu"])),
		classad.Attr("FreeMemory", mebibytes(free["memory"])),
		classad.Attr("Free", record(free, number)),
	)
}

// mayReadFree reports whether an object's expressions may read what [withFree] adds. It goes by
// their text, which also finds other["FreeCpus"]. A false alarm costs only a little time.
func mayReadFree(m *metav1.ObjectMeta) bool {
	for key, text := range m.Annotations {
		if annotated[strings.ToLower(key)] != "" && strings.Contains(strings.ToLower(text), "free") {
			return true
		}
	}
	return false
}

func namespaceLabels(n *namespace) classad.Attribute {
	return classad.Attr("NamespaceLabels", record(n.Labels, classad.String))
}

func (p *pod) ad() (*classad.Ad, error) {
	asks := p.requests()
	return adOf(&p.ObjectMeta,
		classad.Attr("Namespace", classad.String(p.Namespace)),
		classad.Attr("ServiceAccount", classad.String(p.Spec.ServiceAccountName)),
		classad.Attr("Priority", classad.Int(p.Spec.Priority)),
		classad.Attr("RequestCpus", number(asks["cpu"])),
		classad.Attr("RequestMemory", mebibytes(asks["memory"])),
		classad.Attr("Requests", record(asks, number)),
	)
}

// adOf returns what pods and nodes have alike, with further attributes.
func adOf(m *metav1.ObjectMeta, further ...classad.Attribute) (*classad.Ad, error) {
	attrs := append([]classad.Attribute{
		classad.Attr("Name", classad.String(m.Name)),
		classad.Attr("Labels", record(m.Labels, classad.String)),
		classad.Attr("Requirements", classad.Bool(true)),
		// Without one of its own, a bare Rank would be the other ad's.
		classad.Attr("Rank", classad.Int(0)),
	}, further...)
	for _, key := range slices.Sorted(maps.Keys(m.Annotations)) {
		if !strings.HasPrefix(strings.ToLower(key), annotationPrefix) {
			continue
		}
		// Passing over a misspelt key would let in the very pods that it was to keep out.
		name, known := annotated[strings.ToLower(key)]
		if !known {
			return nil, fmt.Errorf("annotation %s is unknown; write %s", key, strings.Join(slices.Sorted(maps.Keys(annotated)), " or "))
		}
		e, err := classad.ParseExpr(m.Annotations[key])
		if err == nil {
			err = e.CheckCalls() // in a rank, a misspelt function would count as 0 unseen
		}
		if err != nil {
			return nil, fmt.Errorf("annotation %s is malformed: %w", key, err)
		}
		attrs = append(attrs, classad.Def(name, e))
	}
	return classad.New(attrs...), nil
}

func record[V any](fields map[string]V, value func(V) classad.Value) classad.Value {
	attrs := make([]classad.Attribute, 0, len(fields))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		attrs = append(attrs, classad.Attr(name, value(fields[name])))
	}
	return classad.Record(classad.New(attrs...))
}

// number is always a real, so that dividing by it means the same on every node.
func number(q resource.Quantity) classad.Value { return classad.Real(float(q)) }

func mebibytes(q resource.Quantity) classad.Value { return classad.Real(float(q) / (1 << 20)) }

// float is the nearest real, so that 700m equals 0.7, which AsApproximateFloat64 misses.
func float(q resource.Quantity) float64 {
	const exact = 1 << 53 / 1000
	if f := q.AsApproximateFloat64(); math.Abs(f) >= exact {
		return f
	}
	return float64(q.MilliValue()) / 1000
}
