package kube

import (
	"context"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// maxScore is the most that kube-scheduler takes from an extender.
const maxScore = 10

// A judgement is how one pod stands with some nodes.
type judgement struct {
	candidates
	now time.Time
	pod *classad.Ad
	// podFault, unless empty, says why the pod matches no node at all.
	podFault string
	// matches has the best first.
	matches []matchmaker.Candidate
}

func (c *cluster) judge(ctx context.Context, p *pod, nodes candidates) (*judgement, error) {
	j := &judgement{candidates: nodes, now: time.Now()}
	var fault error
	if j.pod, fault = c.podAd(p); fault != nil {
		j.podFault = "the pod's " + fault.Error()
	} else if err := c.match(ctx, j); err != nil {
		return nil, err
	}
	return j, nil
}

func (c *cluster) match(ctx context.Context, j *judgement) error {
	found, costly, err := j.view.MatchWithin(ctx, j.now, j.pod, j.names)
	if err != nil {
		return err
	}
	if j.matches = found.Best; found.SetAside != "" {
		j.podFault = "the pod is set aside: " + found.SetAside
	}
	for _, s := range costly {
		j.faults[s.ID.Name] = setAside(s.ID.Name, s.Reason)
	}
	c.setAside(j.view, costly)
	return nil
}

// scores gives the best matches maxScore, and one less at each step down in rank, and leaves
// out those that get 0. Scaling the ranks instead would round close ones to a tie.
func (j *judgement) scores() []hostPriority {
	var scores []hostPriority
	score := maxScore
	for i, match := range j.matches {
		if !tied(j.matches[max(i-1, 0)], match) {
			score--
		}
		if score == 0 {
			break
		}
		scores = append(scores, hostPriority{match.Resource, score})
	}
	return scores
}

// allTied reports whether every node matches, and none is better than another.
func (j *judgement) allTied() bool {
	return len(j.matches) == len(j.names) && len(j.matches) > 0 && tied(j.matches[0], j.matches[len(j.matches)-1])
}

func tied(a, b matchmaker.Candidate) bool {
	return a.RequestRank == b.RequestRank && a.ResourceRank == b.ResourceRank
}
