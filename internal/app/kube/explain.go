package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	"github.com/symmatch/symmatch/matchmaker"
)

// A PodExplanation is what the extender makes of one pod.
type PodExplanation struct {
	matchmaker.Question
	matchmaker.Explanation
	// Faults say why some nodes take no pod, and so are left out.
	Faults []string
}

// Explain says why the pod NAMESPACE/NAME matches no node, or not the one named, and what to change.
// It reads the cluster once, and sees the same ads as the extender.
func (a *API) Explain(ctx context.Context, now time.Time, podName, nodeName string) (PodExplanation, error) {
	space, name, _ := strings.Cut(podName, "/")
	if space == "" || name == "" {
		return PodExplanation{}, fmt.Errorf("--pod takes NAMESPACE/NAME, such as default/train, not %q", podName)
	}
	var p pod
	if err := a.client.Get().Namespace(space).Resource("pods").Name(name).Do(ctx).Into(&p); err != nil {
		return PodExplanation{}, fmt.Errorf("reading pod %s: %w", podName, err)
	}
	c, err := a.readOnce(ctx)
	if err != nil {
		return PodExplanation{}, err
	}
	c.change(func() {
		c.removePod(&p) // if it is bound, its own room counts as free
		c.updateIndex()
	})
	e := PodExplanation{Question: matchmaker.Question{Request: podName, Resource: nodeName}, Faults: slices.Sorted(maps.Values(c.index.faults))}
	if e.Ad, err = c.podAd(&p); err != nil {
		e.Total, e.Verdict = len(c.nodes), fmt.Sprintf("%s matches no node: its %v.", podName, err)
		return e, nil
	}
	if fault, found := c.index.faults[nodeName]; found {
		e.Total, e.Faults, e.Verdict = 1, nil, fmt.Sprintf("%s does not match: %s.", podName, fault)
		return e, nil
	}
	if e.Explanation, err = c.index.pool.View().Explain(ctx, now, e.Question); err != nil {
		return PodExplanation{}, err
	}
	if e.Matches > 0 {
		// The pool has no claims, so it would say that nothing holds the pod back.
		e.Waits = matchmaker.Reason{}
		e.Verdict = fmt.Sprintf("%s matches %d of %d nodes. %s", podName, e.Matches, e.Total, p.standing())
	}
	return e, nil
}

// standing says what kube-scheduler has made of a pod.
func (p *pod) standing() string {
	if p.Spec.NodeName != "" {
		return "It is bound to " + p.Spec.NodeName + "."
	}
	for _, c := range p.Status.Conditions {
		if c.Type == "PodScheduled" && c.Message != "" {
			return fmt.Sprintf("kube-scheduler, which has filters of its own, last said: %q", c.Message)
		}
	}
	return "No scheduler has reported on it yet."
}

func (a *API) readOnce(ctx context.Context) (*cluster, error) {
	c := newCluster()
	for f, replace := range [feedCount]func([]any, string) error{
		nodeFeed: c.nodeStore().Replace, podFeed: c.podStore().Replace, namespaceFeed: c.namespaceStore().Replace,
	} {
		var objects []any
		err := pager.New(pager.ListPageFunc(a.listWatch(feed(f)).ListWithContextFunc)).EachListItem(ctx, metav1.ListOptions{}, func(o runtime.Object) error {
			objects = append(objects, o)
			return nil
		})
		if err == nil {
			err = replace(objects, "")
		}
		if err != nil {
			return nil, fmt.Errorf("listing %s: %w", feed(f).resource(), err)
		}
	}
	return c, nil
}
