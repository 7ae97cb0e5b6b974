package gang

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// bounds holds what counting has shown, before any tentative claim.
type bounds struct {
	verdicts     map[branch]*Failure
	candidateSet map[string]*candidateSet // by classKey
	// cohorts holds each under its first member.
	cohorts map[*Member][]*cohort
	// partial says that the budget did not allow for all the counts.
	partial bool
}

// A candidateSet is where like members could go, if they were alone.
type candidateSet struct {
	// shares is nil if they have more places than the gang has members, and so cannot run out.
	shares map[*site]capacity.Share
	sites  []*site
}

// A demand is so many like members.
type demand struct {
	*candidateSet
	members []*Member
}

// infeasible returns a conflict if the members that a branch makes mandatory plainly cannot all be bound.
func (s *search) infeasible(b branch) *conflict {
	if !s.thorough {
		return nil
	}
	if s.bounds.verdicts == nil {
		s.count()
	}
	failure := s.bounds.verdicts[b]
	if failure == nil {
		return nil
	}
	c := &conflict{failure: failure}
	c.blameGuards(&variable{guard: b})
	return c
}

// count judges every branch.
func (s *search) count() {
	s.bounds = bounds{verdicts: map[branch]*Failure{}, candidateSet: map[string]*candidateSet{}}
	direct := map[branch][]*Member{}
	for _, m := range s.tree.Members {
		if !m.opaque {
			direct[m.guard] = append(direct[m.guard], m)
		}
	}
	judged := map[branch]bool{}
	// Counting is a short cut, and must leave most of the budget to the search.
	limit := s.limit
	s.limit = s.steps() + (limit-s.steps())/2
	defer func() { s.bounds.partial, s.limit = s.halted(), limit }()
	s.bounds.cohorts = s.findCohorts()
	for _, m := range s.tree.Members {
		b := m.guard
		if judged[b] || s.halted() || s.bounds.verdicts[branch{}] != nil {
			continue
		}
		judged[b] = true
		members := slices.Clone(direct[b])
		for g := b; g.choice != nil; {
			g = g.choice.guard
			members = append(members, direct[g]...)
		}
		if failure := s.judge(members); !s.halted() {
			s.bounds.verdicts[b] = failure
		}
	}
}

func (s *search) judge(members []*Member) *Failure {
	var demands []*demand
	byClassKey := map[string]*demand{}
	for _, m := range members {
		if s.hasClaim(m) && !s.couldClaimAgain(m, s.holds[m.id]) {
			continue // it may stay where no new claim could go
		}
		d := byClassKey[s.classKeys[m.id]]
		if d == nil {
			d = &demand{candidateSet: s.candidateSet(m)}
			byClassKey[s.classKeys[m.id]], demands = d, append(demands, d)
		}
		if d.members = append(d.members, m); d.shares != nil && len(d.sites) == 0 {
			return &Failure{Member: m.Name, member: m, query: s.relaxedQuery(m)}
		}
	}
	s.spent += len(members)
	if failure := s.overspent(demands); failure != nil {
		return failure
	}
	if failure := s.tooFewValues(members); failure != nil {
		return failure
	}
	// Any set of resources must hold all the members that can go nowhere else.
	scarce := slices.DeleteFunc(demands, func(d *demand) bool { return d.shares == nil })
	for _, outer := range scarce {
		confined := slices.DeleteFunc(slices.Clone(scarce), func(d *demand) bool {
			return slices.ContainsFunc(d.sites, func(at *site) bool { _, ok := outer.shares[at]; return !ok })
		})
		if failure := s.overfull(confined); failure != nil || !s.spend(len(scarce)) {
			return failure
		}
	}
	return s.overfull(scarce)
}

func (s *search) relaxedQuery(m *Member) query {
	q := query{ad: s.relaxed(m), conjuncts: slices.Clone(m.conjuncts)}
	for i, c := range q.conjuncts {
		if len(referencesIn(c)) > 0 {
			q.conjuncts[i] = conjunction(nil)
		}
	}
	return q
}

func (s *search) candidateSet(m *Member) *candidateSet {
	p := s.bounds.candidateSet[s.classKeys[m.id]]
	if p != nil {
		return p
	}
	p = &candidateSet{shares: map[*site]capacity.Share{}}
	s.bounds.candidateSet[s.classKeys[m.id]] = p
	for at, share := range s.offers(s.relaxed(m)) {
		if p.shares[at], p.sites = share, append(p.sites, at); len(p.sites) > len(s.tree.Members) {
			*p = candidateSet{}
			break
		}
	}
	return p
}

func quantity(share capacity.Share, consumable string) float64 {
	for _, a := range share.Amounts {
		if classad.NewName(a.Name).Is(classad.NewName(consumable)) {
			return a.Quantity
		}
	}
	return 0
}

func left(at *site, consumable string) float64 {
	if at.base.Kind() == capacity.Shared {
		consumable = "Remaining" + consumable
	}
	amount, _ := capacity.Alone(at.base.Ad(), at.base.Ad().Get(consumable)).AsNumber()
	return amount
}

// slack keeps rounding from making a bound too tight.
const slack = 1 + 1e-9

// overfull compares what some members need, at the least, with all that their resources have.
func (s *search) overfull(demands []*demand) *Failure {
	var names []string
	consumables, users := map[string]bool{}, map[*site][]*demand{}
	var sites []*site
	for _, d := range demands {
		for _, m := range d.members {
			names = append(names, m.Name)
		}
		for _, at := range d.sites {
			if users[at] = append(users[at], d); len(users[at]) == 1 {
				sites = append(sites, at)
			}
			for _, a := range d.shares[at].Amounts {
				consumables[a.Name] = true
			}
		}
		s.spent += len(d.sites)
	}
	failure := func(consumable string, needed, there float64) *Failure {
		return &Failure{Kind: TooFew, Member: names[0], Others: names[1:], Attribute: consumable, Needed: needed, Left: there, Count: len(sites)}
	}
	sorted := slices.Sorted(maps.Keys(consumables))
	for _, consumable := range sorted {
		var needed, there float64
		for _, d := range demands {
			least := math.Inf(1)
			for _, share := range d.shares {
				least = min(least, quantity(share, consumable))
			}
			needed += least * float64(len(d.members))
		}
		for _, at := range sites {
			there += max(left(at, consumable), 0)
		}
		if needed > there*slack {
			return failure(consumable, needed, there)
		}
	}
	var places float64
	for _, at := range sites {
		most := math.Inf(1)
		if at.base.Kind() == capacity.Plain {
			most = 1
		}
		for _, consumable := range sorted {
			least := math.Inf(1)
			for _, d := range users[at] {
				least = min(least, quantity(d.shares[at], consumable))
			}
			if least > 0 {
				most = min(most, math.Floor(left(at, consumable)/least*slack))
			}
		}
		places += most
	}
	if places < float64(len(names)) {
		return failure("", float64(len(names)), places)
	}
	return nil
}

// tooFewValues finds members that must all differ in an attribute, and have too few values among them.
func (s *search) tooFewValues(members []*Member) *Failure {
	present := map[*Member]bool{}
	for _, m := range members {
		present[m] = true
	}
	seen := map[*rule]bool{}
	for _, m := range slices.Backward(members) {
		for _, r := range m.rules {
			if seen[r] {
				continue
			}
			seen[r] = true
			clique := []*Member{m}
			for _, other := range slices.Backward(r.others) {
				if present[other] && other != m && (r.clauses == nil || keptApart(other, clique[1:], r.attr, seen)) {
					clique = append(clique, other)
				}
			}
			if count := s.values(clique, r.attr); count < len(clique) {
				slices.SortFunc(clique, func(a, b *Member) int { return a.id - b.id })
				failure := &Failure{Kind: TooFewValues, Member: clique[0].Name, Attribute: r.attr.String(), Needed: float64(len(clique)), Left: float64(count)}
				for _, other := range clique[1:] {
					failure.Others = append(failure.Others, other.Name)
				}
				return failure
			}
		}
	}
	return nil
}

// keptApart reports whether each of the others has a rule against m, and marks those rules as seen.
func keptApart(m *Member, others []*Member, attr classad.Name, seen map[*rule]bool) bool {
	for _, other := range others {
		i := slices.IndexFunc(other.rules, func(r *rule) bool { return r.clauses != nil && r.attr.Is(attr) && slices.Contains(r.others, m) })
		if i < 0 {
			return false
		}
		seen[other.rules[i]] = true
	}
	return true
}

// values counts the values of an attribute among the members' resources, until there are enough.
func (s *search) values(members []*Member, attr classad.Name) int {
	values, asked := map[string]bool{}, map[string]bool{}
	// add reports false once there are enough, or if what a member sees may not be what is advertised.
	add := func(at *site) bool {
		values[fmt.Sprint(s.advertised(at, attr))] = true
		return len(values) < len(members) && steady(at.base, attr, 0)
	}
	for _, m := range members {
		if s.hasClaim(m) && !add(s.holds[m.id].site) {
			return len(members)
		}
		if asked[s.classKeys[m.id]] {
			continue
		}
		asked[s.classKeys[m.id]] = true
		for at := range s.offers(s.relaxed(m)) {
			if !add(at) {
				return len(members)
			}
		}
	}
	return len(values)
}

// overspent charges each member the least that it could cost.
func (s *search) overspent(demands []*demand) *Failure {
	if !s.forbidden {
		return nil
	}
	for _, d := range demands {
		ad := s.relaxed(d.members[0])
		var least share.Cost
		for at, taken := range s.offers(ad) {
			if at.index == s.own {
				least = share.Cost{}
				break
			}
			if cost := s.pool.Accounts.Cost(s.pair(ad, at.base), at.row, taken); least.Submitter == "" {
				least = leastCost(cost, ad, cost.Weight)
				least.Quantities = cost.Quantities
			} else {
				least = least.Least(cost)
			}
		}
		if least.Submitter == "" || ad.Lookup(attrChoices) != nil {
			continue
		}
		for _, m := range d.members {
			if s.hasClaim(m) {
				continue // a lowered ceiling ends no claim
			}
			if reason := s.pool.Accounts.Forbids(least); reason != "" {
				return &Failure{Kind: Forbidden, Member: m.Name, Detail: reason}
			}
			s.pool.Accounts.Book(least, 1)
			defer s.pool.Accounts.Book(least, -1)
		}
	}
	return nil
}
