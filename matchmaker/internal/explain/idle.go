package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An IdleKind is one of the causes for which capacity is not in use.
type IdleKind uint8

// The causes. Package matchmaker describes them, and their numbers are part of its API.
const (
	IdlePending IdleKind = iota + 1
	IdleNoRequests
	IdleStranded
	IdleTooSmall
	IdlePolicy
	IdleUnwanted
	IdleHeldBack
	IdleReserved
	IdleCordoned
	IdleUnavailable
)

// An IdleCause is the resources whose unused capacity has one cause. Package matchmaker describes the fields.
type IdleCause struct {
	Kind             IdleKind
	Subject, Summary string
	Count            int
	Capacity         []state.Capacity
	Example, Detail  string
}

// idleWordings have a cause's summary with no subject, and then with one. Each must suit one resource as well as many.
var idleWordings = map[IdleKind][2]string{
	IdlePending:     {"A waiting request can have this capacity, at the next negotiation."},
	IdleNoRequests:  {"No request waits."},
	IdleStranded:    {"One thing has run out, and the rest is of no use without it.", "The supply of %s has run out, and the rest is of no use without it."},
	IdleTooSmall:    {"Waiting requests match, and none fits in what is left.", "Waiting requests match, and what is left of %s is too little for them."},
	IdlePolicy:      {"Requirements on the resource's side turn away every waiting request that would take this capacity."},
	IdleUnwanted:    {"The Requirements of every waiting request rule out this capacity."},
	IdleHeldBack:    {"The requests that fit are backing off, or need other resources too, or are at some limit.", "The requests that fit are held back by the %s."},
	IdleReserved:    {"This capacity is kept or reserved for a request."},
	IdleCordoned:    {"A cordon has started, or will before the requests that fit would end.", "A cordon has started, or will before the requests that fit would end: %s."},
	IdleUnavailable: {"This capacity is offline, drained or set aside, or has shrunk below its claims."},
}

// An idler is a resource with capacity that is not in use. Its kind is 0 until the cause is found.
type idler struct {
	*state.Resource
	kind    IdleKind
	subject string
	// detail is called only for the example of a cause. It may be nil.
	detail func() string
}

// An idleSearch finds the cause for each idler, by the first test that applies.
type idleSearch struct {
	p      *placement.Planner
	idlers []*idler
	// requests are those that negotiation would try, by name.
	requests []*state.Request
	waits    map[*state.Request]placement.Reason
}

// Idle puts the unused capacity of some resources under a few causes, those of the most resources first.
func Idle(p *placement.Planner, resources []*state.Resource) (causes []IdleCause) {
	s := &idleSearch{p: p, waits: map[*state.Request]placement.Reason{}}
	var own []state.Capacity
	for _, r := range resources {
		own = p.State.AppendCapacity(own[:0], r, p.Now)
		unused := slices.ContainsFunc(own, func(c state.Capacity) bool { return c.Unused() > 0 })
		// A resource with no amounts is idle if nothing has it.
		if unused || len(own) == 0 && len(r.Claims) == 0 && r.Foreign == nil && !r.IsDaemon {
			s.idlers = append(s.idlers, &idler{Resource: r})
		}
	}
	s.findClosed()
	if len(s.undecided()) > 0 {
		s.findTakers()
		s.findStranded()
		s.findMismatched()
	}
	if p.Cancelled() {
		return nil
	}
	byKind := map[IdleKind][]*idler{}
	for _, i := range s.idlers {
		byKind[i.kind] = append(byKind[i.kind], i)
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		for _, part := range largestParts(byKind[kind], func(i *idler) string { return i.subject }) {
			causes = append(causes, s.causeOf(kind, part))
		}
	}
	slices.SortStableFunc(causes, func(a, b IdleCause) int { return b.Count - a.Count })
	return causes
}

func (s *idleSearch) causeOf(kind IdleKind, part part[*idler]) IdleCause {
	example := part.items[0]
	c := IdleCause{Kind: kind, Subject: part.subject, Summary: idleWordings[kind][0], Count: len(part.items), Example: example.Name}
	if c.Subject != "" {
		c.Summary = fmt.Sprintf(idleWordings[kind][1], Label(c.Subject))
	}
	if example.detail != nil {
		c.Detail = Sentence(example.detail())
	}
	c.Capacity = s.p.State.TotalCapacity(slices.Values(resourcesOf(part.items)), s.p.Now)
	return c
}

func resourcesOf(idlers []*idler) []*state.Resource {
	resources := make([]*state.Resource, len(idlers))
	for n, i := range idlers {
		resources[n] = i.Resource
	}
	return resources
}

func (s *idleSearch) undecided() []*idler {
	return slices.DeleteFunc(slices.Clone(s.idlers), func(i *idler) bool { return i.kind != 0 })
}

// findClosed finds the resources that would grant no claim to any request.
func (s *idleSearch) findClosed() {
	for _, i := range s.idlers {
		why := func() string { return "it " + unavailable(i.Resource) }
		switch w, cordoned := s.p.State.CordonOn(i.Resource, s.p.Now); {
		case cordoned:
			i.kind, i.subject, i.detail = IdleCordoned, w.Reason, func() string { return "it " + placement.WindowText(*w) }
		case i.SetAside != "" || i.PassedOver || !i.Ledger.Open():
			i.kind, i.detail = IdleUnavailable, why
		case !i.Available():
			i.kind, i.detail = IdleReserved, why
		}
	}
}

// decide calls found for each of some idlers that one of some requests could take, as a function shows it.
func (s *idleSearch) decide(idlers []*idler, show func(*state.Resource) *capacity.Ledger, requests []*state.Request, rules placement.Rules, found func(*idler, placement.Taker)) {
	for n, taker := range s.p.FirstTakers(resourcesOf(idlers), show, requests, rules) {
		if taker.Request != nil {
			found(idlers[n], taker)
		}
	}
}

// findTakers finds the resources that some request matches and fits in.
func (s *idleSearch) findTakers() {
	var pending, mayFit []*state.Request
	for _, w := range waitersOf(s.p) {
		kind := w.wait.Kind
		if kind == placement.SetAside || kind == placement.NotIdle {
			continue
		}
		s.requests = append(s.requests, w.Request)
		if kind == placement.Pending {
			pending = append(pending, w.Request)
		}
		// With one of these reasons, an ordinary request has been offered nothing.
		if w.Job != nil || kind != placement.NoMatch && kind != placement.TooLarge && kind != placement.Busy {
			mayFit, s.waits[w.Request] = append(mayFit, w.Request), w.wait.Reason
		}
	}
	remaining := func(r *state.Resource) *capacity.Ledger { return r.Ledger }
	s.decide(s.undecided(), remaining, pending, placement.ObeyRules, func(i *idler, t placement.Taker) {
		i.kind, i.detail = IdlePending, func() string { return Label(t.Name) + " can have it" }
	})
	s.decide(s.undecided(), remaining, mayFit, placement.NoteRules, func(i *idler, t placement.Taker) {
		reason := cmp.Or(t.Forbidden, s.waits[t.Request])
		i.kind, i.detail = IdleHeldBack, func() string {
			return fmt.Sprintf("%s fits, and waits (%v): %s", Label(t.Name), reason.Kind, reason.Detail)
		}
		switch reason.Kind {
		case placement.AtCeiling, placement.AtQuota, placement.AtLimit:
			i.subject = reason.Kind.String() + " of " + reason.Subject
		case placement.WouldDelay, placement.Reserved:
			i.kind = IdleReserved
		case placement.Window:
			i.kind = IdleCordoned
			if w, _ := s.p.State.CordonOn(i.Resource, s.p.Now); w != nil {
				i.subject = w.Reason
			}
		}
	})
}

// essentials are the named resources that a job cannot run without.
var essentials = []classad.Name{classad.NewName("Cpus"), classad.NewName("Memory"), classad.NewName("Disk")}

// findStranded finds the resources whose claims have taken all of something essential.
func (s *idleSearch) findStranded() {
	var own []state.Capacity
	for _, i := range s.undecided() {
		if i.Ledger.Kind() != capacity.Partitionable {
			continue
		}
		own = s.p.State.AppendCapacity(own[:0], i.Resource, s.p.Now)
		for _, name := range essentials {
			// A slot of HTCondor's advertises only what is left.
			if slices.ContainsFunc(own, func(c state.Capacity) bool {
				return c.Name.Is(name) && c.Unused() == 0 && (c.InUse > 0 || i.Ledger.PartlyTaken())
			}) {
				i.kind, i.subject = IdleStranded, name.String()
				break
			}
		}
	}
}

var acceptsAll = classad.Attribute{Name: pairing.Requirements, Expr: classad.Literal(classad.Bool(true))}

// findMismatched decides the rest, by which side refuses.
func (s *idleSearch) findMismatched() {
	if len(s.requests) == 0 {
		for _, i := range s.undecided() {
			i.kind = IdleNoRequests
		}
		return
	}
	// The amounts of an undivided resource do not count, so these find what matches without fitting.
	left := func(r *state.Resource) *capacity.Ledger { return capacity.Undivided(r.Ledger.Ad()) }
	empty := func(r *state.Resource) *capacity.Ledger { return capacity.Undivided(r.Ledger.Unclaimed().Ad()) }
	willing := func(r *state.Resource) *capacity.Ledger {
		return capacity.Undivided(r.Ledger.Unclaimed().Ad().With(acceptsAll))
	}
	mismatch := func(r *state.Request, ad *classad.Ad) string {
		return fmt.Sprintf("with %s, %s", Label(r.Name), Mismatch(s.p.WithStanding(r.Ad), ad, s.p.State.Policy.Clock(s.p.Now)))
	}
	pair := pairOf(s.p, nil, nil)
	tooSmall := func(i *idler, t placement.Taker) {
		i.kind, i.detail = IdleTooSmall, func() string { return mismatch(t.Request, i.Ledger.Ad()) }
		pair.Bind(t.Ad, i.Ledger.Ad())
		if _, short := i.Ledger.Fit(pair); short != nil {
			i.subject, i.detail = short.Name, func() string { return fmt.Sprintf("%s does not fit: %v", Label(t.Name), short) }
		}
	}
	s.decide(s.undecided(), empty, s.requests, placement.IgnoreRules, tooSmall)
	inUse := slices.DeleteFunc(s.undecided(), func(i *idler) bool { return len(i.Claims) == 0 && !i.Ledger.PartlyTaken() })
	s.decide(inUse, left, s.requests, placement.IgnoreRules, tooSmall)
	s.decide(s.undecided(), willing, s.requests, placement.IgnoreRules, func(i *idler, t placement.Taker) {
		i.kind, i.detail = IdlePolicy, func() string { return mismatch(t.Request, i.Ledger.Unclaimed().Ad()) }
	})
	for _, i := range s.undecided() {
		i.kind, i.detail = IdleUnwanted, func() string { return mismatch(s.requests[0], i.Ledger.Unclaimed().Ad()) }
	}
}
