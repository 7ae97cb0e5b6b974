package placement

import (
	"cmp"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Binding is a member of a gang on a resource. Package matchmaker describes the
// fields of the types in this file, where they are not described here.
type Binding struct {
	Member, Resource string
	Own              bool
	Choice           classad.Value
	Request, Ad      *classad.Ad
	Claim            state.Claim
}

// IsNew reports whether the binding needs a claim that is not yet in the pool.
func (b Binding) IsNew() bool { return !b.Own && b.Claim.ID == 0 }

// A Search says how to resolve a gang.
type Search struct {
	Budget int
	Held   []Binding
	Avoid  map[string][]string
	// Omit names members that may not be bound.
	Omit []string
	// Terse says that no failure need be explained.
	Terse bool
	// Vacancies asks for a reason for each member that has no binding.
	Vacancies bool
	// Endless says that the claims have no duration, as those of an intent have none.
	Endless bool
}

// The default budget of a search.
const (
	DefaultBudget   = 2_000_000
	BudgetPerMember = 2_000
)

// negotiationBudget is less than that of a search that was asked for, as other requests wait on it.
func negotiationBudget(t *gang.Tree) int { return DefaultBudget/4 + BudgetPerMember*len(t.Members) }

// An Outcome is how a search ended.
type Outcome uint8

// The outcomes.
const (
	Satisfied Outcome = iota + 1
	Impossible
	OutOfBudget
)

// A Resolution is the answer for a gang.
type Resolution struct {
	Outcome   Outcome
	Bindings  []Binding
	Failure   *gang.Failure
	Skipped   []*gang.Failure
	Vacancies []*gang.Failure
	Steps     int

	// Skips counts the optional parts that are left out.
	Skips int
	// Unsound holds the held members that cannot stay, wherever the others are.
	Unsound map[string]bool
	// Timed says that the answer may be another at another time.
	Timed bool
	// Blockers and ReadsStanding are as in a [Dependence].
	Blockers      []share.BlockerKey
	ReadsStanding bool
}

// Resolve finds a resource for each member of a gang, as a dry run: expressions see the time itself.
func (p *Planner) Resolve(t *gang.Tree, search Search) Resolution {
	return p.solve(p.RemainingNow(), t, p.gangOptions(t, search), search)
}

// ResolveAtTick is [Planner.Resolve] as negotiation does it.
func (p *Planner) ResolveAtTick(t *gang.Tree, search Search) Resolution {
	return p.solve(p.Remaining(), t, p.gangOptions(t, search), search)
}

// Confirm checks the bindings that a search found in an earlier state. It is
// satisfied if they still hold, apart from members that it could simply place anew.
func (p *Planner) Confirm(t *gang.Tree, search Search, found []Binding) Resolution {
	before := search.Held
	search.Held, search.Terse = found, true
	options := p.gangOptions(t, search)
	options.Confirm = true
	kept := map[state.ClaimID]bool{}
	for _, b := range found {
		kept[b.Claim.ID] = true
	}
	for _, b := range before {
		if !kept[b.Claim.ID] {
			options.Lent = append(options.Lent, p.held(b))
		}
	}
	return p.solve(p.Remaining(), t, options, search)
}

func (p *Planner) gangOptions(t *gang.Tree, search Search) gang.Options {
	options := gang.Options{
		Budget: cmp.Or(search.Budget, DefaultBudget+BudgetPerMember*len(t.Members)),
		Held:   map[string]gang.Held{}, Avoid: map[string]map[string]bool{}, Omit: search.Omit, Terse: search.Terse,
		Vacancies: search.Vacancies,
	}
	for member, resources := range search.Avoid {
		options.Avoid[member] = map[string]bool{}
		for _, name := range resources {
			options.Avoid[member][name] = true
		}
	}
	for _, b := range search.Held {
		options.Held[b.Member] = p.held(b)
	}
	return options
}

func (p *Planner) held(b Binding) gang.Held {
	held := gang.Held{Choice: b.Choice}
	switch r := p.State.Resource(b.Resource); {
	case b.Own:
		held.Own = b.Resource
	case r == nil || r.SetAside != "":
		held.Lost = true
	default:
		held.Row = r.Row
		if c := p.State.Claim(b.Claim.ID); c != nil && c.Resource == b.Resource {
			held.Share, held.Cost = &c.Share, c.Cost
		}
	}
	return held
}

func (p *Planner) solve(x *index.Searcher, t *gang.Tree, options gang.Options, search Search) Resolution {
	s := p.periodOf("", 0)
	if !search.Endless {
		s = p.periodOf(t.Name, p.gangDuration(t))
	}
	result := gang.Solve(t, p.gangPool(x, s), options)
	r := Resolution{
		Outcome: Impossible, Failure: result.Failure, Skipped: result.Skipped, Steps: result.Steps, Skips: result.Skips, Unsound: result.Unsound,
		Vacancies: result.Vacancies,
		Timed:     result.Timed || x.ReadsClock() && (!result.Satisfied || result.Skips > 0),
		Blockers:  p.TakeBlockers(), ReadsStanding: (!result.Satisfied || result.Skips > 0) && p.readsStanding(t.Ads),
	}
	if result.Satisfied {
		r.Outcome = Satisfied
	} else if result.OutOfBudget {
		r.Outcome = OutOfBudget
	}
	heldClaims := map[string]state.ClaimID{}
	for _, b := range search.Held {
		heldClaims[b.Member] = b.Claim.ID
	}
	for _, at := range result.Placements {
		b := Binding{Member: at.Member.Name, Resource: at.Resource, Own: at.Own, Choice: at.Choice, Request: at.Request, Ad: at.Ad()}
		if at.Kept {
			b.Claim = *p.State.Claim(heldClaims[b.Member])
		} else {
			b.Claim = state.Claim{Request: requestName(t, b.Member), Resource: at.Resource, Terms: &state.Terms{Share: at.Share, Cost: at.Cost, Rank: at.Rank}}
		}
		r.Bindings = append(r.Bindings, b)
	}
	return r
}

func requestName(t *gang.Tree, member string) string {
	if t.Name == "" {
		return member
	}
	return t.Name + "/" + member
}
