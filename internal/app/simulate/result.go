package simulate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker"
)

// A Result is how a trace fared under one policy. Each task of an array counts as a job.
type Result struct {
	// Config names the policy. The caller sets it.
	Config string `json:"config"`
	Waits
	// Utilization is the part of the pool's weight that claims held during the Makespan,
	// which is the seconds from the first arrival to the end of the last claim.
	Utilization float64 `json:"utilization"`
	Makespan    float64 `json:"makespan_seconds"`
	// Evictions counts the claims that the pool ended early. LostWork is their weight times the seconds that they had run.
	Evictions int     `json:"evictions"`
	LostWork  float64 `json:"lost_work_seconds"`
	// BySubmitter is in order of name, and BySize from the smallest.
	BySubmitter []Class `json:"by_submitter"`
	BySize      []Class `json:"by_size"`
	// Unfinished jobs count in none of the waits.
	Unfinished []Unfinished `json:"unfinished"`
	// SetAside holds the resources that were too costly to evaluate.
	SetAside []matchmaker.SetAside `json:"-"`
	// Use is the part of the pool that is claimed, and Queue the number of jobs that wait.
	Use   Timeline `json:"-"`
	Queue Timeline `json:"-"`
}

// Waits sums up some finished jobs. A wait lasts from the arrival to the start of the run that finished.
type Waits struct {
	Jobs   int     `json:"jobs"`
	Mean   float64 `json:"mean_wait_seconds"`
	Median float64 `json:"p50_wait_seconds"`
	P90    float64 `json:"p90_wait_seconds"`
	P99    float64 `json:"p99_wait_seconds"`
	Max    float64 `json:"max_wait_seconds"`
	// Slowdown is the mean of max(1, (wait + run) / max(run, 10 s)).
	Slowdown float64 `json:"mean_bounded_slowdown"`
}

// A Class is the jobs of one submitter, or of one range of weights such as "5-8".
type Class struct {
	Name string `json:"name"`
	Waits
}

// An Unfinished job is one that could never run to its end.
type Unfinished struct {
	Job    string `json:"job"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// An outcome is one finished job. Its times are in seconds.
type outcome struct {
	submitter         string
	wait, run, weight float64
}

// books collects what a [Result] is made from.
type books struct {
	start               time.Time
	capacity            float64
	outcomes            []outcome
	use, queue          Timeline
	work, lostWork, end float64
	evictions           int
	unfinished          []Unfinished
	setAside            []matchmaker.SetAside
}

// seconds returns the time since the first arrival, which a [time.Duration] may be too short for.
func (b *books) seconds(t time.Time) float64 {
	return float64(t.Unix()-b.start.Unix()) + float64(t.Nanosecond())/1e9
}

func (b *books) finish(r *run) {
	submit, start := b.seconds(r.job.Submit), b.seconds(r.start)
	o := outcome{submitter: r.submitter, wait: start - submit, run: r.job.Run.Seconds()}
	for _, c := range r.claims {
		o.weight += c.weight
	}
	b.outcomes = append(b.outcomes, o)
	b.queue = append(b.queue, period{submit, start, 1})
}

// addUse books a claim that has ended, and returns its weight-seconds.
func (b *books) addUse(c claim, ended time.Time) float64 {
	from, to := b.seconds(c.granted), b.seconds(ended)
	work := c.weight * (to - from)
	b.use = append(b.use, period{from, to, c.weight / max(b.capacity, 1)})
	b.work += work
	b.end = to
	return work
}

func (b *books) result() *Result {
	slices.SortStableFunc(b.unfinished, func(x, y Unfinished) int { return cmp.Compare(x.Line, y.Line) })
	r := &Result{
		Waits: waitsOf(b.outcomes), Makespan: b.end, Evictions: b.evictions, LostWork: b.lostWork,
		BySubmitter: classify(b.outcomes, func(o outcome) string { return o.submitter }, func(name string) string { return name }),
		BySize:      classify(b.outcomes, sizeLimit, sizeName),
		Unfinished:  append([]Unfinished{}, b.unfinished...), SetAside: b.setAside, Use: b.use, Queue: b.queue,
	}
	if b.end > 0 {
		r.Utilization = b.work / (max(b.capacity, 1) * b.end)
	}
	return r
}

func waitsOf(outcomes []outcome) Waits {
	if len(outcomes) == 0 {
		return Waits{}
	}
	const shortRun = 10 // seconds. Without this bound, the shortest jobs would decide the mean.
	var total, slowdowns float64
	waits := make([]float64, len(outcomes))
	for i, o := range outcomes {
		waits[i] = o.wait
		total += o.wait
		slowdowns += max(1, (o.wait+o.run)/max(o.run, shortRun))
	}
	slices.Sort(waits)
	n := len(waits)
	percentile := func(p int) float64 { return waits[(n*p+99)/100-1] }
	return Waits{n, total / float64(n), percentile(50), percentile(90), percentile(99), waits[n-1], slowdowns / float64(n)}
}

// classify sums up the outcomes of each key, in the keys' order.
func classify[Key cmp.Ordered](outcomes []outcome, keyOf func(outcome) Key, name func(Key) string) []Class {
	byKey := map[Key][]outcome{}
	for _, o := range outcomes {
		byKey[keyOf(o)] = append(byKey[keyOf(o)], o)
	}
	classes := []Class{}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		classes = append(classes, Class{name(key), waitsOf(byKey[key])})
	}
	return classes
}

// sizeLimit returns the least power of two that a job's weight does not pass.
func sizeLimit(o outcome) float64 { return math.Exp2(math.Ceil(math.Log2(o.weight))) }

func sizeName(limit float64) string {
	if limit <= 2 {
		return fmt.Sprintf("%.0f", limit)
	}
	return fmt.Sprintf("%.0f-%.0f", limit/2+1, limit)
}
