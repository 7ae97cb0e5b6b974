package placement

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/domain"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A job that grows within a domain counts the whole pool each time. So in one turn it takes
// up to an eighth of what it has, which is few enough for the shares to stay fair.
const growthDivisor = 8

// PlaceJob returns the claims that an array or a multi-host job may have in its turn, all together.
// Their parts are yet to be numbered. If there are none, it returns what forbade them, or [Busy].
func (p *Planner) PlaceJob(q *Query) (claims []*state.Claim, refusal Reason) {
	x := p.Remaining()
	like := func() EquivalenceKey {
		return EquivalenceKey{Submitter: q.Submitter, Remaining: x.ClassOf(&q.remaining), Shape: q.shape()}
	}
	place := func() Reason {
		n, most := q.Job.Wants()
		if q.Job.HasTopology() && !q.Job.Short() {
			n = max(n, q.Job.Running/growthDivisor)
		}
		if q.Holds != "" && !p.AwaitsVictims(q.Request) {
			defer p.openHolds(nil, q.Request)()
			if q.Job.IsArray() {
				n = max(n, p.roomOn(q, p.State.AllHeldBy(q.Request)))
			}
		}
		claims, refusal = p.placeParts(q, min(n, most))
		return refusal
	}
	p.seeingStanding(q, func() {
		claims = nil
		refusal = p.unlessFailed(q, like, place)
	})
	return claims, refusal
}

// AwaitsVictims reports whether a request is an array that has given notice to claims which have
// yet to end. It keeps that room for its later tasks, whatever else it is granted meanwhile.
func (p *Planner) AwaitsVictims(r *state.Request) bool {
	return r.Job.IsArray() && slices.ContainsFunc(p.State.AllHeldBy(r), func(held *state.Resource) bool {
		return held.Hold.Weight > 0 && len(p.endingOn(held)) > 0
	})
}

func (p *Planner) roomOn(q *Query, resources []*state.Resource) (room int) {
	for _, r := range resources {
		room += domain.Room(p.Remaining(), &q.remaining, r.Ledger)
	}
	return room
}

// placeParts returns up to n claims on what the searcher shows as free, or none if they would be fewer than the job can take.
func (p *Planner) placeParts(q *Query, n int) ([]*state.Claim, Reason) {
	least, most := q.Job.Wants()
	if !q.Job.HasTopology() {
		hosts, refusal := p.bestHosts(q, n)
		claims, forbidden := p.fill(q, hosts, "", least, n)
		switch {
		case claims != nil:
			return claims, Reason{}
		case forbidden.Kind == Busy:
			return nil, refusal
		case len(hosts) == n && (forbidden.Kind == AtCeiling || forbidden.Kind == AtQuota || forbidden.Kind == AtLimit):
			// The cheapest hosts need not be among the best.
			return p.fill(q, domain.Hosts(p.Remaining(), &q.remaining), "", least, n)
		}
		return nil, forbidden
	}
	refusal := Reason{Kind: Busy}
	hosts := domain.Hosts(p.Remaining(), &q.remaining)
	if avoided := q.Avoids(p.Now); len(avoided) > 0 {
		hosts = slices.DeleteFunc(hosts, func(h *domain.Host) bool { return slices.Contains(avoided, h.Name) })
	}
	for _, level := range p.levelsOf(q.Request) {
		for _, d := range domain.Fitting(p.domainsOf(q.Request, hosts, level), least, most) {
			claims, forbidden := p.fill(q, d.Hosts, level, least, n)
			if claims != nil {
				return claims, Reason{}
			}
			if refusal.Kind == Busy {
				refusal = forbidden
			}
		}
	}
	return nil, refusal
}

// bestHosts returns the n best offers that a request may have, which is all that n claims can
// need. Their room is not counted. The reason is what forbade the best of the others, or [Busy].
func (p *Planner) bestHosts(q *Query, n int) (hosts []*domain.Host, refusal Reason) {
	x := p.Remaining()
	refusal = Reason{Kind: Busy}
	for c, taken := range x.Offers(&q.remaining) {
		offer := index.Offer{Candidate: c, Share: taken}
		claim := p.draftOffer(q, offer)
		if reason := p.forbids(q.Request, claim); reason.Kind != 0 {
			if refusal.Kind == Busy {
				refusal = reason
			}
			if p.forbidsAny(q.Request, claim.Cost) {
				break
			}
			continue
		}
		room := n
		if taken.Whole {
			room = 1
		}
		hosts = append(hosts, &domain.Host{Offer: offer, Room: room})
		if len(hosts) == n {
			break
		}
	}
	return hosts, refusal
}

func (p *Planner) draftOffer(q *Query, offer index.Offer) *state.Claim {
	x := p.Remaining()
	claim := p.draft(x.Pair(&q.remaining, x.Ledger(offer.Row).Ad()), q.Request, p.State.ResourceAt(offer.Row), offer.Share)
	claim.Rank = offer.Keys[index.ResourceRank]
	return claim
}

// fill makes from least to n claims on some hosts, which agree at a level. It takes the best hosts or,
// if those together would pass a ceiling, a quota or a limit, the ones that count least against that.
func (p *Planner) fill(q *Query, hosts []*domain.Host, level string, least, n int) ([]*state.Claim, Reason) {
	claims, refusal, passed := p.fillInOrder(q, hosts, level, least, n)
	if passed == nil {
		return claims, refusal
	}
	priced := make([]*domain.Host, len(hosts))
	for i, h := range hosts {
		priced[i] = &domain.Host{Offer: h.Offer, Room: h.Room, Price: passed.Amount(p.draftOffer(q, h.Offer).Cost)}
	}
	if slices.ContainsFunc(priced, func(h *domain.Host) bool { return h.Price != priced[0].Price }) {
		if claims, _, _ = p.fillInOrder(q, priced, level, least, n); claims != nil {
			return claims, Reason{}
		}
	}
	return nil, refusal
}

// fillInOrder counts each claim against the accounts for the next. If it fails, it also
// returns the first ceiling, quota or limit that forbade a claim after some had been made, or nil.
func (p *Planner) fillInOrder(q *Query, hosts []*domain.Host, level string, least, n int) (claims []*state.Claim, refusal Reason, passed *share.Blocker) {
	if level == state.Anywhere {
		level = ""
	}
	refusal = Reason{Kind: Busy}
	domain.Fill(p.Remaining(), &q.remaining, hosts, p.acrossOf(q.Request), n, func(offer index.Offer) bool {
		claim := p.draftOffer(q, offer)
		if reason := p.forbids(q.Request, claim); reason.Kind != 0 {
			if refusal.Kind == Busy {
				refusal = reason
			}
			if passed == nil && len(claims) > 0 {
				passed = p.blocker(claim.Cost)
			}
			return false
		}
		claim.Part = &state.Part{Within: level}
		p.books.Book(claim.Cost, 1)
		claims = append(claims, claim)
		return true
	})
	for _, c := range claims {
		p.books.Book(c.Cost, -1)
	}
	if len(claims) < least || q.Costly() != "" {
		return nil, refusal, passed
	}
	return claims, Reason{}, nil
}

// levelsOf returns the levels at which a job may be placed. One that has claims stays at theirs.
func (p *Planner) levelsOf(r *state.Request) []string {
	for c := range p.State.ClaimsOf(r) {
		if c.Part == nil || c.Part.Within == "" {
			return []string{state.Anywhere}
		}
		return []string{c.Part.Within}
	}
	return r.Job.Levels()
}

// level reads the state and not a searcher, which lacks the resources that are set aside.
func (p *Planner) level(attribute string) domain.Level {
	if attribute == state.Anywhere {
		return domain.Anywhere
	}
	name := classad.NewName(attribute)
	return func(row index.Row) domain.Key {
		r := p.State.ResourceAt(row)
		return domain.KeyOf(domain.Value(r.Ledger, r.Name, name))
	}
}

func (p *Planner) acrossOf(r *state.Request) domain.Level {
	if r.Job.Across == "" {
		return nil
	}
	return p.level(r.Job.Across)
}

// domainsOf groups hosts at a level, and leaves out those that the job's claims rule out.
func (p *Planner) domainsOf(r *state.Request, hosts []*domain.Host, level string) []*domain.Domain {
	within, across := p.level(level), p.acrossOf(r)
	if !r.HasClaim() {
		return domain.Group(hosts, within, across)
	}
	var home domain.Key
	taken := map[domain.Key]bool{}
	for c := range p.State.ClaimsOf(r) {
		row := p.State.Resource(c.Resource).Row
		if home == (domain.Key{}) {
			home = within(row)
		}
		if across != nil {
			taken[across(row)] = true
		} else if home != (domain.Key{}) {
			break
		}
	}
	ruledOut := func(h *domain.Host) bool { return within(h.Row) != home || across != nil && taken[across(h.Row)] }
	return domain.Group(slices.DeleteFunc(slices.Clone(hosts), ruledOut), within, across)
}

// domainsAd returns an ad that names the attributes by which a job is placed, or nil if there are none.
func (p *Planner) domainsAd(r *state.Request) *classad.Ad {
	if r.Job == nil || !r.Job.HasTopology() {
		return nil
	}
	var references []*classad.Expr
	for _, name := range slices.Concat(p.levelsOf(r), []string{r.Job.Across}) {
		if name != "" && name != state.Anywhere {
			references = append(references, classad.Reference("TARGET", name))
		}
	}
	return classad.New(classad.Def("Domains", classad.ListExpr(references...)))
}
