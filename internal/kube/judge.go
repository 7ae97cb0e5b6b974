package kube

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

const (
	// maxScore is the most that kube-scheduler takes from an extender.
	maxScore = 10
	// kube-scheduler joins all distinct reasons into one message, and cuts an event at 1 kB.
	maxReasons, maxReasonRunes = 4, 220
	otherReason                = "turned away for other reasons"
	// explainFor bounds the wording of one pod's reasons, while all other pods wait.
	explainFor = time.Second
)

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

// reasons says why each node that does not match is turned away.
func (j *judgement) reasons() map[string]string {
	reasons := maps.Clone(j.faults)
	start := time.Now()
	for _, name := range slices.Sorted(maps.Keys(j.unmatched)) {
		if reasons[name] = otherReason; time.Since(start) < explainFor {
			reasons[name] = cmp.Or(matchmaker.Mismatch(j.now, j.pod, j.unmatched[name]), otherReason)
		}
	}
	counts := map[string]int{}
	for _, reason := range reasons {
		counts[reason]++
	}
	delete(counts, otherReason)
	commonest := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(a, b))
	})
	commonest = commonest[:min(len(commonest), maxReasons)]
	for name, reason := range reasons {
		if !slices.Contains(commonest, reason) {
			reason = otherReason
		}
		if runes := []rune(reason); len(runes) > maxReasonRunes {
			reason = string(runes[:maxReasonRunes]) + "..."
		}
		reasons[name] = "symmatch: " + reason
	}
	return reasons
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
