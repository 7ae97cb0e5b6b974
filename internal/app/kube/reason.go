package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

const (
	// kube-scheduler joins all distinct reasons into one message, and cuts an event at 1 kB.
	maxReasons, maxReasonRunes = 4, 220

	reasonPrefix = "symmatch: "
	otherReason  = "turned away for other reasons"
	unseenReason = "the extender has not seen this node yet"
)

// A rejection is one reason, and the nodes that it turns away.
type rejection struct {
	reason string
	nodes  []string
}

// reasons says why nodes are turned away. Unless all is set, it leaves out those that merely do not match.
func (j *judgement) reasons(ctx context.Context, all bool) (map[string]string, error) {
	rejections, err := j.rejections(ctx, all)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(rejections, func(a, b rejection) int {
		return cmp.Or(cmp.Compare(len(b.nodes), len(a.nodes)), cmp.Compare(a.reason, b.reason))
	})
	reasons := map[string]string{}
	for i, r := range rejections {
		if i >= maxReasons {
			r.reason = otherReason
		} else if runes := []rune(r.reason); len(runes) > maxReasonRunes {
			r.reason = string(runes[:maxReasonRunes]) + "..."
		}
		reason := reasonPrefix + r.reason
		for _, name := range r.nodes {
			reasons[name] = reason
		}
	}
	for _, name := range j.unseen {
		reasons[name] = reasonPrefix + unseenReason
	}
	return reasons, nil
}

// rejections puts the nodes that fail one clause together whatever their values,
// so that they do not crowd out the one that nearly matched.
func (j *judgement) rejections(ctx context.Context, all bool) ([]rejection, error) {
	if j.podFault != "" {
		return []rejection{{j.podFault, j.names}}, nil
	}
	var rejections []rejection
	var sound []string
	for _, name := range j.names {
		if fault, found := j.faults[name]; found {
			rejections = append(rejections, rejection{fault, []string{name}})
		} else if all {
			sound = append(sound, name)
		}
	}
	if len(sound) <= len(j.matches) {
		return rejections, nil
	}
	mismatches, err := j.view.Mismatches(ctx, j.now, j.pod, sound)
	for _, m := range mismatches {
		reason := m.Summary
		if m.Evidence != "" {
			reason = fmt.Sprintf("%s (on %s, %s)", m.Summary, m.Resources[0], m.Evidence)
		}
		rejections = append(rejections, rejection{reason, m.Resources})
	}
	return rejections, err
}
