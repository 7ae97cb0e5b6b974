package kube

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
)

// The messages of k8s.io/kube-scheduler/extender/v1 for the verb preempt.
type (
	// A preemptCall has either whole victims or, with nodeCacheCapable, only their UIDs.
	preemptCall struct {
		Pod                   *pod
		NodeNameToVictims     map[string]victims[pod]
		NodeNameToMetaVictims map[string]victims[metaPod]
	}
	preemptResult struct {
		NodeNameToMetaVictims map[string]victims[metaPod]
	}
	victims[Pod any] struct {
		Pods             []Pod
		NumPDBViolations int64
	}
	metaPod struct{ UID types.UID }
)

// preempt keeps those of kube-scheduler's choices whose node would match the pod once the victims have left.
func (e *Extender) preempt(ctx context.Context, c preemptCall) (preemptResult, error) {
	switch {
	case c.Pod == nil:
		return preemptResult{}, errNoPod
	case e.api == nil:
		return preemptResult{}, badCall{errors.New("preempt is sent no nodes; give the extender --kubeconfig, or disable DefaultPreemption")}
	}
	choices := c.choices()
	leaving := make(map[string][]types.UID, len(choices))
	for name, choice := range choices {
		for _, p := range choice.Pods {
			leaving[name] = append(leaving[name], p.UID)
		}
	}
	e.cluster.awaitEarlier(ctx, c.Pod)
	j, err := e.cluster.judge(ctx, c.Pod, e.cluster.vacated(leaving))
	if err != nil {
		return preemptResult{}, err
	}
	kept := make(map[string]victims[metaPod], len(j.matches))
	for _, match := range j.matches {
		kept[match.Resource] = choices[match.Resource]
	}
	return preemptResult{kept}, nil
}

// choices gives the victims on each node in the form that the answer takes.
func (c preemptCall) choices() map[string]victims[metaPod] {
	if c.NodeNameToMetaVictims != nil {
		return c.NodeNameToMetaVictims
	}
	choices := make(map[string]victims[metaPod], len(c.NodeNameToVictims))
	for name, whole := range c.NodeNameToVictims {
		choice := victims[metaPod]{NumPDBViolations: whole.NumPDBViolations}
		for i := range whole.Pods {
			choice.Pods = append(choice.Pods, metaPod{whole.Pods[i].UID})
		}
		choices[name] = choice
	}
	return choices
}
