package kube

import (
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// maxScore is the most that kube-scheduler takes from an extender.
const maxScore = 10

// A judgement is how one pod stands with some nodes.
type judgement struct {
	now time.Time
	pod *classad.Ad
	// matches has the best first.
	matches []matchmaker.Candidate
	// unmatched holds the ads of the other nodes, apart from those in faults.
	unmatched map[string]*classad.Ad
	// faults says, by node, why the pair could not be tried.
	faults map[string]string
}

// judge matches in a pool of its own, which sets aside any ad that is too costly.
func judge(now time.Time, p *pod, nodes []node) (*judgement, error) {
	j := &judgement{now: now, unmatched: map[string]*classad.Ad{}, faults: map[string]string{}}
	blamePod := func(fault string) (*judgement, error) {
		clear(j.unmatched)
		for _, n := range nodes {
			j.faults[n.Metadata.Name] = "the pod" + fault
		}
		return j, nil
	}
	pool, err := matchmaker.New(matchmaker.Config{})
	if err != nil {
		return nil, err
	}
	if j.pod, err = p.ad(); err != nil {
		return blamePod("'s " + err.Error())
	}
	for _, n := range nodes {
		id := matchmaker.ID{Kind: matchmaker.Resource, Name: n.Metadata.Name}
		ad, err := n.ad()
		if err != nil {
			j.faults[id.Name] = "node " + id.Name + "'s " + err.Error()
		} else if _, err := pool.Advertise(now, matchmaker.Advert{ID: id, Ad: ad}); err != nil {
			j.faults[id.Name] = "node " + id.Name + " is set aside: " + err.Error()
		} else {
			j.unmatched[id.Name] = ad
		}
	}
	found := pool.Match(now, j.pod, len(nodes))
	if found.SetAside != "" {
		return blamePod(" is set aside: " + found.SetAside)
	}
	for _, costly := range pool.Costly() {
		j.faults[costly.ID.Name] = "node " + costly.ID.Name + " is set aside: " + costly.Reason
		delete(j.unmatched, costly.ID.Name)
	}
	j.matches = found.Best
	for _, match := range j.matches {
		delete(j.unmatched, match.Resource)
	}
	return j, nil
}

// scores gives the best matches maxScore, and one less at each step down in rank.
// Scaling the ranks instead would round close ones to a tie.
func (j *judgement) scores() map[string]int {
	scores := make(map[string]int, len(j.matches))
	score := maxScore
	for i, match := range j.matches {
		if before := j.matches[max(i-1, 0)]; before.RequestRank != match.RequestRank || before.ResourceRank != match.ResourceRank {
			score = max(score-1, 0)
		}
		scores[match.Resource] = score
	}
	return scores
}
