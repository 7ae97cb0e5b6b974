package kube

import (
	"context"
	"encoding/json"
	"errors"
)

// The messages of k8s.io/kube-scheduler/extender/v1 for the verbs filter and prioritize.
type (
	// A call has either Nodes or, with nodeCacheCapable, NodeNames.
	call struct {
		Pod       *pod
		Nodes     *struct{ Items []sentNode }
		NodeNames *[]string
	}
	filterResult struct {
		Nodes     *passedNodes `json:",omitempty"`
		NodeNames *[]string    `json:",omitempty"`
		// kube-scheduler evicts pods only to pass its own filters, so it could resolve none of these.
		FailedAndUnresolvableNodes map[string]string
		// Error has kube-scheduler try the pod again within seconds.
		Error string `json:",omitempty"`
	}
	passedNodes struct {
		Items []json.RawMessage `json:"items"`
	}
	hostPriority struct {
		Host  string
		Score int
	}
)

// fewRefusals is the most mismatches that are explained although some node passes. kube-scheduler
// shows reasons only if none does, and it would take longer to read thousands than to place the pod.
const fewRefusals = 32

func (e *Extender) check(c call) error {
	switch {
	case c.Pod == nil:
		return errNoPod
	case c.Nodes == nil && (e.api == nil || c.NodeNames == nil):
		return badCall{errors.New("the call has no Nodes; give the extender --kubeconfig, or set nodeCacheCapable: false in kube-scheduler's config")}
	}
	return nil
}

func (e *Extender) judge(ctx context.Context, c call) (*judgement, error) {
	if c.Nodes != nil {
		return e.cluster.judge(ctx, c.Pod, e.cluster.sent(c.Nodes.Items))
	}
	return e.cluster.judge(ctx, c.Pod, e.cluster.named(*c.NodeNames))
}

func (e *Extender) filter(ctx context.Context, c call) (result filterResult, err error) {
	if err := e.check(c); err != nil {
		return result, err
	}
	e.cluster.awaitEarlier(ctx, c.Pod)
	byName := c.Nodes == nil
	j, err := e.judge(ctx, c)
	if err == nil && byName && len(j.matches) == 0 && e.cluster.awaitNews(ctx, j.candidates) {
		j, err = e.judge(ctx, c)
	}
	if err != nil {
		return result, err
	}
	explainAll := !byName || len(j.matches) == 0 || len(j.names)-len(j.matches) <= fewRefusals
	if result.FailedAndUnresolvableNodes, err = j.reasons(ctx, explainAll); err != nil {
		return result, err
	}
	passed := make([]string, len(j.matches))
	for i, match := range j.matches {
		passed[i] = match.Resource
	}
	if byName {
		result.NodeNames = &passed
	} else {
		result.Nodes = only(c.Nodes.Items, passed)
	}

	e.metrics.countFiltered(j)
	if len(passed) > 0 {
		e.cluster.notePlaced(c.Pod)
	} else if byName && !locked(e.cluster, e.cluster.watching) {
		result.Error = reasonPrefix + "no node that the extender has seen takes the pod, and it is not in touch with the API server"
	}
	return result, nil
}

func only(nodes []sentNode, names []string) *passedNodes {
	wanted := make(map[string]bool, len(names))
	for _, name := range names {
		wanted[name] = true
	}
	var passed passedNodes
	for i := range nodes {
		if wanted[nodes[i].Name] {
			passed.Items = append(passed.Items, nodes[i].sent)
		}
	}
	return &passed
}

func (e *Extender) prioritize(ctx context.Context, c call) ([]hostPriority, error) {
	if err := e.check(c); err != nil {
		return nil, err
	}
	j, err := e.judge(ctx, c)
	if err != nil {
		return nil, err
	}
	// kube-scheduler takes a missing score for 0, and spends time on each that it is sent.
	if c.Nodes == nil {
		if j.allTied() {
			return []hostPriority{}, nil
		}
		return j.scores(), nil
	}
	scores := map[string]int{}
	for _, s := range j.scores() {
		scores[s.Host] = s.Score
	}
	result := make([]hostPriority, len(j.names))
	for i, name := range j.names {
		result[i] = hostPriority{name, scores[name]}
	}
	return result, nil
}
