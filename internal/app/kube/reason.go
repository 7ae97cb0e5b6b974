package kube

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker"
)

const (
	// kube-scheduler joins all distinct reasons into one message, and cuts an event at 1 kB.
	maxReasons, maxReasonRunes = 4, 220
	otherReason                = "turned away for other reasons"
	// explainFor bounds the wording of one pod's reasons, while all other pods wait.
	explainFor = time.Second
)

// mismatch splits a reason into the clause that fails and the values that it read.
var mismatch = regexp.MustCompile("^(.*?` is [a-z]+): (.*)$")

// A rejection is one reason, and the nodes that it turns away.
type rejection struct {
	reason string
	nodes  []string
}

// reasons says why each node that does not match is turned away.
func (j *judgement) reasons() map[string]string {
	reasons := map[string]string{}
	for name := range j.unmatched {
		reasons[name] = "symmatch: " + otherReason
	}
	for i, r := range j.rejections() {
		if i >= maxReasons {
			r.reason = otherReason
		} else if runes := []rune(r.reason); len(runes) > maxReasonRunes {
			r.reason = string(runes[:maxReasonRunes]) + "..."
		}
		for _, name := range r.nodes {
			reasons[name] = "symmatch: " + r.reason
		}
	}
	return reasons
}

// rejections has the commonest first. Nodes that fail one clause go together whatever
// their values, so that they do not crowd out the one that nearly matched.
func (j *judgement) rejections() []rejection {
	byCause := map[string]rejection{}
	reject := func(name, cause, reason string) {
		r := byCause[cause]
		byCause[cause] = rejection{cmp.Or(r.reason, reason), append(r.nodes, name)}
	}
	for name, fault := range j.faults {
		reject(name, fault, fault)
	}
	start := time.Now()
	for _, name := range slices.Sorted(maps.Keys(j.unmatched)) {
		if time.Since(start) > explainFor {
			break
		}
		line := matchmaker.Mismatch(j.now, j.pod, j.unmatched[name])
		if parts := mismatch.FindStringSubmatch(line); parts != nil {
			reject(name, parts[1], fmt.Sprintf("%s (on %s, %s)", parts[1], name, parts[2]))
		} else if line != "" {
			reject(name, line, line)
		}
	}
	return slices.SortedFunc(maps.Values(byCause), func(a, b rejection) int {
		return cmp.Or(cmp.Compare(len(b.nodes), len(a.nodes)), cmp.Compare(a.reason, b.reason))
	})
}
