package matchmaker

import (
	"fmt"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
)

// A gangAd is a request that arranges others. It is granted nothing itself. Its members
// are the requests of its own Owner that it names. They wait in the queue like any
// other, and the turn of one is the turn of all.
type gangAd struct {
	head  *request
	names []string
	// gang, or else fault, is made from the ads when it is first needed.
	gang  *Gang
	fault string
	// tried is the count of stirs after its latest search, which only a stir can outdate.
	tried uint64
	rest  rest
	// verdict is the search that gives its members their reasons, and holds for one state of the pool.
	verdict   Resolution
	verdictAt [2]int64
}

// IsGangAd reports whether a request's ad arranges other requests into a gang.
func IsGangAd(ad *classad.Ad) bool { return gang.IsGang(ad) }

// negotiationBudget is less than that of a search that was asked for, as the pool waits on it.
func negotiationBudget(g *Gang) int { return DefaultBudget/4 + BudgetPerMember*len(g.tree.Members) }

func (p *Pool) resolveAtTick(now time.Time, g *Gang, search Search) Resolution {
	return p.Resolve(time.Unix(p.clock(now), 0), g, search)
}

// regroup brings the gangs up to a request that has come, changed or, with a nil ad, gone.
func (p *Pool) regroup(r *request, ad *classad.Ad) {
	p.unsettleGangs(r.Name)
	if old := r.heads; old != nil {
		for _, name := range old.names {
			if p.gangs[name] = slices.DeleteFunc(p.gangs[name], func(g *gangAd) bool { return g == old }); len(p.gangs[name]) == 0 {
				delete(p.gangs, name)
			}
			p.requeueMember(name)
		}
		r.heads = nil
	}
	if ad == nil || r.intent != nil || !gang.IsGang(ad) {
		return
	}
	r.heads = &gangAd{head: r, names: gang.Named(ad)}
	for _, name := range r.heads.names {
		p.gangs[name] = append(p.gangs[name], r.heads)
		p.requeueMember(name)
	}
}

func (p *Pool) unsettleGangs(member string) {
	for _, g := range p.gangs[member] {
		*g = gangAd{head: g.head, names: g.names}
		p.queue.stir()
	}
}

func (p *Pool) requeueMember(name string) {
	p.unsettleGangs(name)
	if r := p.requests.get(name); r != nil {
		p.enqueue(r)
	}
}

func (g *gangAd) takes(r *request) bool {
	return r != nil && r.Owner == g.head.Owner && r.intent == nil && r.heads == nil
}

// gangOf returns the earliest gang that a request is a member of, or nil.
func (p *Pool) gangOf(r *request) (first *gangAd) {
	for _, g := range p.gangs[r.Name] {
		if g.takes(r) && (first == nil || g.head.Place < first.head.Place) {
			first = g
		}
	}
	return first
}

// membersOf returns those of a gang's members that are in the pool.
func (p *Pool) membersOf(g *gangAd) []*request {
	var members []*request
	for _, name := range g.names {
		if r := p.requests.get(name); r != nil && p.gangOf(r) == g {
			members = append(members, r)
		}
	}
	return members
}

// assemble reports whether the gang is whole and sound.
func (p *Pool) assemble(g *gangAd) bool {
	if g.gang != nil || g.fault != "" {
		return g.gang != nil
	}
	ads := []*classad.Ad{g.head.Ad}
	for _, name := range g.names {
		switch r := p.requests.get(name); {
		case r == nil:
			g.fault = fmt.Sprintf("it names %q, which is not in the pool", name)
		case !g.takes(r):
			g.fault = fmt.Sprintf("it names %q, which is a gang, part of an intent, or another owner's", name)
		case p.gangOf(r) != g:
			g.fault = fmt.Sprintf("it names %q, which is a member of the gang %s", name, p.gangOf(r).head.Name)
		case r.claim == nil && !r.waits():
			g.fault = fmt.Sprintf("its member %q is not idle, or is set aside", name)
		case NameOf(r.Ad) != name:
			ads = append(ads, r.Ad.With(classad.Attr("Name", classad.String(name))))
		default:
			ads = append(ads, r.Ad)
		}
		if g.fault != "" {
			return false
		}
	}
	var err error
	if g.gang, err = NewGang(ads...); err != nil {
		g.fault = err.Error()
	}
	return err == nil
}

// searchGang looks for claims for the members that have none. The others never move.
func (p *Pool) searchGang(now time.Time, g *gangAd, terse bool) Resolution {
	search := Search{Budget: negotiationBudget(g.gang), Avoid: map[string][]string{}, terse: terse}
	for _, m := range p.membersOf(g) {
		if m.claim != nil {
			search.Held = append(search.Held, Binding{Member: m.Name, Resource: m.claim.Resource, Claim: *m.claim})
		}
		search.Avoid[m.Name] = convert(m.backOffs, func(b BackedOff) string { return b.Resource })
	}
	r := p.resolveAtTick(now, g.gang, search)
	kept := map[ClaimID]bool{}
	for _, b := range r.Bindings {
		kept[b.Claim.ID] = true
	}
	for _, b := range search.Held {
		if r.Outcome == OutcomeSatisfied && !kept[b.Claim.ID] {
			return Resolution{Outcome: OutcomeImpossible, Steps: r.Steps, Failure: &Failure{
				Kind: FailureForbidden, Detail: "its member " + b.Member + " would have to give up its claim"}}
		}
	}
	return r
}

// tryGang grants a member's whole gang, or parks the member.
func (p *Pool) tryGang(now time.Time, g *gangAd, r *request) {
	p.lift(r.holds)
	if g.tried != p.queue.stirs && !g.rest.lasts(now) && p.assemble(g) {
		for _, m := range p.membersOf(g) {
			p.lift(m.holds)
		}
		found := p.searchGang(now, g, true)
		for _, b := range found.Bindings {
			if !b.Own && b.Claim.ID == 0 {
				b.Claim.Request = b.Member
				p.grant(now, p.requests.get(b.Member), b.Claim)
			}
		}
		g.tried, g.rest = p.queue.stirs, p.restAfter(now, found.Steps)
	}
	if r.claim == nil {
		p.queue.park(r, likeness{})
	}
}

// leaveWith returns the requests that leave the pool with one: the members with a
// gang's ad, and with the last member to be done, the ad and the members left over.
func (p *Pool) leaveWith(r *request, cause Cause) []*request {
	if r.heads != nil {
		return p.membersOf(r.heads)
	}
	g := p.gangOf(r)
	if g == nil || cause != CauseDone {
		return nil
	}
	others := slices.DeleteFunc(p.membersOf(g), func(m *request) bool { return m == r })
	if slices.ContainsFunc(others, func(m *request) bool { return m.claim != nil }) {
		return nil
	}
	return append(others, g.head)
}

// gangReason says why a gang's ad or one of its members has no claim.
func (p *Pool) gangReason(now time.Time, g *gangAd, r *request) Reason {
	name := g.head.Name
	because := func(kind ReasonKind, format string, args ...any) Reason {
		return Reason{kind, name, fmt.Sprintf(format, args...)}
	}
	if !p.assemble(g) {
		return because(ReasonInGang, "%s cannot be negotiated: %s", name, g.fault)
	}
	if at := [2]int64{p.edits, p.clock(now)}; g.verdictAt != at {
		g.verdict, g.verdictAt = p.searchGang(now, g, false), at
	}
	v := g.verdict
	switch v.Outcome {
	case OutcomeOutOfBudget:
		return because(ReasonInGang, "no way to bind %s was found in %d steps", name, v.Steps)
	case OutcomeImpossible:
		return because(ReasonInGang, "%s cannot be bound: %s", name, v.Failure.inFull())
	}
	i := slices.IndexFunc(v.Bindings, func(b Binding) bool { return b.Member == r.Name || r == g.head && !b.Own && b.Claim.ID == 0 })
	switch {
	case i >= 0 && v.Bindings[i].Own:
		return because(ReasonInGang, "it has %s, which %s brings itself", v.Bindings[i].Resource, name)
	case i >= 0:
		return because(ReasonPending, "there is room for all that %s needs", name)
	case r == g.head:
		return because(ReasonInGang, "its members have their claims")
	}
	for _, f := range v.Skipped {
		if f.Member == r.Name {
			return because(ReasonInGang, "%s does without it: %s", name, f.inFull())
		}
	}
	return because(ReasonInGang, "%s does without it", name)
}
