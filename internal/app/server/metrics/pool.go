package metrics

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/matchmaker"
)

const (
	// maxAmountNames bounds the label "resource", whose values come from ads.
	maxAmountNames = 20
	// Past either of these, the reasons for waiting are estimated from a sample.
	maxReasons  = 2000
	reasonsTime = 500 * time.Millisecond
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("symmatch_"+name, help, labels, nil)
}

var (
	oldestWait     = describe("oldest_wait_seconds", "How long the oldest waiting request has been in the pool.", "group")
	waiting        = describe("waiting_requests", "The requests that wait, by reason.", "reason")
	groupWaiting   = describe("group_waiting_requests", "The requests of a group that wait.", "group")
	groupUsed      = describe("group_used", "What a group's claims hold.", "group", "resource")
	groupQuota     = describe("group_quota", "A group's quota.", "group", "resource")
	capacityTotal  = describe("capacity", "What all resources advertise.", "resource")
	capacityUnused = describe("capacity_free", "What is unclaimed on the resources that take new claims.", "resource")
)

// weightLabel stands for the policy's weight among the names of amounts.
const weightLabel = "weight"

// A poolCollector reads the latest view when it is scraped, so that a write pays nothing for it.
type poolCollector struct {
	view func() (*matchmaker.View, error)

	mu     sync.Mutex
	series []prometheus.Metric
	// goodUntil keeps frequent scrapes of a large pool from taking more than a tenth of a core.
	goodUntil time.Time
}

// Observe adds the series that describe the pool and the history's file.
func (m *Metrics) Observe(view func() (*matchmaker.View, error), historyFails func() bool) {
	m.Registry.MustRegister(&poolCollector{view: view}, prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "symmatch_history_failing", Help: "1 while the history cannot be written, and otherwise 0."},
		func() float64 {
			if historyFails() {
				return 1
			}
			return 0
		}))
}

func (c *poolCollector) Describe(to chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{oldestWait, waiting, groupWaiting, groupUsed, groupQuota, capacityTotal, capacityUnused} {
		to <- d
	}
}

func (c *poolCollector) Collect(to chan<- prometheus.Metric) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); !now.Before(c.goodUntil) {
		c.series = nil
		if pool, err := c.view(); err == nil {
			c.addWaiting(pool, now, c.addAmounts(pool, now))
		}
		if took := time.Since(now); took > 100*time.Millisecond {
			c.goodUntil = now.Add(10 * took)
		}
	}
	for _, s := range c.series {
		to <- s
	}
}

func (c *poolCollector) add(d *prometheus.Desc, value float64, labels ...string) {
	c.series = append(c.series, prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...))
}

// withParents returns a group, those above it, and "" for the whole pool.
func withParents(group string) []string {
	groups := []string{""}
	for group != "" {
		groups = append(groups, strings.ToLower(group))
		group = group[:max(strings.LastIndex(group, "."), 0)]
	}
	return groups
}

// addCapacity returns the names that have become labels.
func (c *poolCollector) addCapacity(pool *matchmaker.View, now time.Time) (names []string) {
	for _, a := range pool.Capacity(now) {
		if len(names) < maxAmountNames && a.Name != weightLabel && a.Name == message.Brief(a.Name) {
			names = append(names, a.Name)
			c.add(capacityTotal, a.Total, a.Name)
			c.add(capacityUnused, a.Free, a.Name)
		}
	}
	return names
}

// addAmounts returns the groups, of which the first is the whole pool.
func (c *poolCollector) addAmounts(pool *matchmaker.View, now time.Time) []matchmaker.GroupAccount {
	names, shares := c.addCapacity(pool, now), pool.Shares(now)
	c.add(capacityTotal, shares.Weight, weightLabel)
	used := map[[2]string]float64{}
	for claim := range pool.Claims(0) {
		amounts := pool.AmountsOf(claim)
		for _, group := range withParents(pool.GroupOf(claim.Submitter)) {
			for _, a := range amounts {
				used[[2]string{group, a.Name}] += a.Quantity
			}
		}
	}
	groups := append([]matchmaker.GroupAccount{{Tally: shares.Tally}}, shares.Groups...)
	for _, g := range groups {
		c.add(groupWaiting, float64(g.Waiting), g.Name)
		c.add(groupUsed, g.Usage, g.Name, weightLabel)
		for _, name := range names {
			c.add(groupUsed, used[[2]string{strings.ToLower(g.Name), name}], g.Name, name)
		}
		if g.Name != "" && !g.AnyWeight {
			c.add(groupQuota, g.Quota, g.Name, weightLabel)
		}
	}
	for _, use := range shares.Resources {
		// The label is spelled as the ads spell it, so that a quota can be compared with its use.
		label := use.Resource
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, label) }); i >= 0 {
			label = names[i]
		}
		if use.Limited && label != weightLabel {
			c.add(groupQuota, use.Quota, use.Group, label)
		}
	}
	return groups
}

func (c *poolCollector) addWaiting(pool *matchmaker.View, now time.Time, groups []matchmaker.GroupAccount) {
	var requests []string
	bySubmitter := map[string]time.Duration{}
	for e, submitter := range pool.Waiting() {
		requests, bySubmitter[submitter] = append(requests, e.Name), max(bySubmitter[submitter], now.Sub(e.Since))
	}
	byGroup := map[string]time.Duration{}
	for submitter, wait := range bySubmitter {
		for _, group := range withParents(pool.GroupOf(submitter)) {
			byGroup[group] = max(byGroup[group], wait)
		}
	}
	for _, g := range groups {
		c.add(oldestWait, byGroup[strings.ToLower(g.Name)].Seconds(), g.Name)
	}

	ctx, cancel := context.WithTimeout(context.Background(), reasonsTime)
	defer cancel()
	rand.Shuffle(len(requests), func(i, j int) { requests[i], requests[j] = requests[j], requests[i] })
	reasons, sampled := map[matchmaker.ReasonKind]int{}, 0
	for _, name := range requests[:min(len(requests), maxReasons)] {
		why, err := pool.Why(ctx, now, name)
		if err != nil {
			break
		}
		reasons[why.Kind]++
		sampled++
	}
	if sampled == 0 && len(requests) > 0 {
		c.add(waiting, float64(len(requests)), "unknown")
	}
	for kind, n := range reasons {
		c.add(waiting, float64(n*len(requests)/sampled), kind.String())
	}
}
