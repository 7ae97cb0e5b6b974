package web

import (
	"cmp"
	"slices"
	"time"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/chart"
	"github.com/symmatch/symmatch/internal/app/wire"
)

type overviewPage struct {
	Now      time.Time
	Status   *pb.StatusResponse
	Capacity []*pb.Capacity
	// Trend is nil if the pool's clock stands still.
	Trend     *chart.Lines
	Spans     []choice
	Attention []concern
	Waiting   int32
	QueueBar  chart.Bar
	Causes    []waitCause
	Idle      []*pb.IdleCause
	// MoreCauses and MoreIdle count the requests and the resources whose causes are left out.
	MoreCauses, MoreIdle int32
	Groups               []groupShare
	Submitters           []accountRow
}

// A choice is one of a few links, of which one is the current page.
type choice struct {
	Name, Link string
	Current    bool
}

// A concern is something that will not mend itself.
type concern struct{ Tone, Text, Detail, Link string }

type waitCause struct {
	*pb.WaitCause
	Bar chart.Bar
	// Link lists the requests that have the same kind of reason.
	Link string
}

type namedSpan struct {
	name   string
	length time.Duration
}

// chooseSpan returns the length that the parameter "span" names, by default the first, and a link to each.
func (v *visit) chooseSpan(path string, spans ...namedSpan) (time.Duration, []choice) {
	chosen := max(0, slices.IndexFunc(spans, func(s namedSpan) bool { return s.name == v.query.Get("span") }))
	choices := make([]choice, len(spans))
	for i, s := range spans {
		choices[i] = choice{s.name, linkWith(path, v.query, "span", s.name), i == chosen}
	}
	return spans[chosen].length, choices
}

func (v *visit) overview() (*page, error) {
	const mostCauses, mostShares = 12, 8
	queue, err := v.api.ExplainQueue(v.ctx, &pb.ExplainQueueRequest{})
	if err != nil {
		return nil, err
	}
	idle, err := v.api.ExplainIdle(v.ctx, &pb.ExplainIdleRequest{})
	if err != nil {
		return nil, err
	}
	shares, err := v.readShares()
	if err != nil {
		return nil, err
	}
	p := overviewPage{
		Now: v.now, Status: v.status, Capacity: first(idle.Capacity, mostTrends), Waiting: queue.Summary.GetWaiting(),
		Attention: concerns(v.status, queue.Summary, idle.Causes), Idle: first(idle.Causes, mostCauses),
		Groups: first(shares.groups, mostShares), Submitters: first(shares.accounts, mostShares),
	}
	if v.site.options.StoppedAt.IsZero() {
		var span time.Duration
		span, p.Spans = v.chooseSpan("", namedSpan{"1h", time.Hour}, namedSpan{"6h", 6 * time.Hour}, namedSpan{"24h", keepSome})
		p.Trend = new(v.site.trend.lines(idle.Capacity, span))
	}
	p.MoreCauses = p.Waiting
	p.QueueBar = chart.Bar{Whole: float64(v.status.Requests), Parts: []chart.Part{{Class: "warn", Value: float64(p.Waiting)}}}
	for _, c := range first(queue.Summary.GetCauses(), mostCauses) {
		bar := chart.Bar{Whole: float64(p.Waiting), Parts: []chart.Part{{Class: cmp.Or(reasonTone(c.Kind), "withheld"), Value: float64(c.Count)}}}
		p.Causes = append(p.Causes, waitCause{c, bar, requestsWaitingFor(c.Kind)})
		p.MoreCauses -= c.Count
	}
	for _, c := range idle.Causes[len(p.Idle):] {
		p.MoreIdle += c.Count
	}
	return &page{title: "Overview", template: "overview", data: p}, nil
}

func requestsWaitingFor(kind pb.Reason_Kind) string {
	return link("requests", "where", whereIs("WaitReason", wire.Word(kind)))
}

// concerns lists what someone should look at, the gravest first.
func concerns(status *pb.StatusResponse, queue *pb.QueueSummary, idle []*pb.IdleCause) []concern {
	const mostIntents = 3
	var all []concern
	if status.StoreError != "" {
		all = append(all, concern{Tone: "bad", Text: "The store fails writes", Detail: status.StoreError})
	}
	if status.Leader == "" {
		all = append(all, concern{Tone: "bad", Text: "No server leads the pool", Detail: "Nothing is granted until one does."})
	}
	for _, intent := range first(queue.GetIntents(), mostIntents) {
		all = append(all, concern{"bad", "Intent " + label(intent.Name) + " is not satisfied", intent.Detail, link("intent", "name", intent.Name)})
	}
	if more := queue.GetIntentCount() - mostIntents; more > 0 {
		all = append(all, concern{Tone: "bad", Text: counted(float64(more), "more intent") + " not satisfied", Link: link("intents")})
	}
	waiting := map[pb.Reason_Kind]float64{}
	for _, c := range queue.GetCauses() {
		waiting[c.Kind] += float64(c.Count)
	}
	for _, c := range waitConcerns {
		if n := waiting[c.kind]; n > 0 && (c.kind != pb.Reason_KIND_PENDING || status.Manual) {
			all = append(all, concern{"warn", counted(n, "request") + " " + c.text, c.detail, requestsWaitingFor(c.kind)})
		}
	}
	for _, kind := range []pb.IdleCause_Kind{pb.IdleCause_KIND_UNAVAILABLE, pb.IdleCause_KIND_STRANDED, pb.IdleCause_KIND_POLICY} {
		for _, c := range idle {
			if c.Kind == kind {
				all = append(all, concern{"warn", counted(float64(c.Count), "resource") + " " + idleConcerns[kind], c.Summary, link("resource", "name", c.Example)})
			}
		}
	}
	return all
}

var waitConcerns = []struct {
	kind         pb.Reason_Kind
	text, detail string
}{
	{pb.Reason_KIND_SET_ASIDE, "set aside", "Too costly to evaluate."},
	{pb.Reason_KIND_NO_MATCH, "with no match", "Waiting will not help, unless the pool changes."},
	{pb.Reason_KIND_TOO_LARGE, "too large", "No resource that matches would have room, even if empty."},
	{pb.Reason_KIND_PENDING, "pending", "This server grants claims only when negotiate is called."},
}

var idleConcerns = map[pb.IdleCause_Kind]string{
	pb.IdleCause_KIND_UNAVAILABLE: "unavailable",
	pb.IdleCause_KIND_STRANDED:    "with stranded capacity",
	pb.IdleCause_KIND_POLICY:      "turning every request away",
}
