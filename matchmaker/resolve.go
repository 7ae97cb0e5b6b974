package matchmaker

import (
	"context"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Binding is a member of a gang on a resource.
type Binding struct {
	Member, Resource string
	// Own says that the resource is one that the gang brings. No claim is made on those.
	Own bool
	// Choice is the one of the member's Choices that it takes.
	Choice classad.Value
	// Request is the member's ad with its Choice and what it reads of Gang filled in,
	// and Ad the resource as it was advertised.
	Request, Ad *classad.Ad
	// Claim is what the member would be granted. It has an ID only if it is in the
	// pool, as an intent's claim is, or a held claim that is kept.
	Claim Claim
}

// A Search says how to resolve a gang. The zero Search starts afresh.
type Search struct {
	// Budget bounds the work, in steps of about a microsecond. By default it is
	// [DefaultBudget], and [BudgetPerMember] for each member. Once there is an
	// answer, a quarter as much may go into improving it.
	Budget int
	// Held is the bindings of an earlier resolution, including any that have been lost.
	// Their claims count as room for the gang. The search replaces just the members
	// that cannot stay if it can, else moves as few others as it can, and only then
	// takes another branch of a OneOf. Of each it reads Member, Resource, Own, Choice and Claim.ID.
	Held []Binding
	// Avoid lists, by member, the resources that it may not have.
	Avoid map[string][]string
}

// The default budget of a search.
const (
	DefaultBudget   = placement.DefaultBudget
	BudgetPerMember = placement.BudgetPerMember
)

// An Outcome is how a search ended.
type Outcome uint8

// The outcomes.
const (
	OutcomeSatisfied   = Outcome(placement.Satisfied)   // every mandatory member is bound
	OutcomeImpossible  = Outcome(placement.Impossible)  // there is no way to bind them
	OutcomeOutOfBudget = Outcome(placement.OutOfBudget) // there may be one, but it was not found in time
)

func (o Outcome) String() string { return nameIn(o, "satisfied", "impossible", "out of budget") }

// A Resolution is the answer for a gang.
type Resolution struct {
	Outcome Outcome
	// Bindings are in the order of the members. There are none unless it is satisfied.
	Bindings []Binding
	// Failure says why it is impossible. Out of budget, it is the latest setback, or nil.
	Failure *Failure
	// Skipped says why each optional part that is left out could not be bound.
	Skipped []*Failure
	// Vacancies, in the review of a degraded intent, say why each further member has no binding.
	Vacancies []*Failure
	// Steps is the work that was done. It is less where earlier questions have done some of it,
	// so a search that runs out of budget may succeed when it is repeated.
	Steps int
	// Costly holds the resources that [View.Resolve] or [View.Review] found too costly to evaluate, and so left out.
	Costly []SetAside
}

// Resolve finds a resource for each member of a gang, within what is free and what
// the accounts and limits allow. Earlier members get their best rank first. It
// reserves nothing, and expressions see now itself, not its tick.
func (v *View) Resolve(ctx context.Context, now time.Time, g *Gang, search Search) (Resolution, error) {
	return ask(ctx, v, now, func(p *placement.Planner) Resolution {
		return resolutionWithCostly(p, p.Resolve(g.tree, search.internal()))
	})
}

func (s Search) internal() placement.Search {
	return placement.Search{Budget: s.Budget, Avoid: s.Avoid, Held: convert(s.Held, func(b Binding) placement.Binding {
		return placement.Binding{Member: b.Member, Resource: b.Resource, Own: b.Own, Choice: b.Choice, Claim: state.Claim{ID: state.ClaimID(b.Claim.ID)}}
	})}
}

func resolutionOf(r placement.Resolution) Resolution {
	return Resolution{
		Outcome: Outcome(r.Outcome), Bindings: convert(r.Bindings, bindingOf),
		Failure: failureOf(r.Failure), Skipped: convert(r.Skipped, failureOf), Steps: r.Steps,
		Vacancies: convert(r.Vacancies, failureOf),
	}
}

// resolutionWithCostly converts what a planner has just found.
func resolutionWithCostly(p *placement.Planner, found placement.Resolution) Resolution {
	r := resolutionOf(found)
	r.Costly = costlyOf(p.TakeBlames())
	return r
}

func bindingOf(b placement.Binding) Binding {
	return Binding{b.Member, b.Resource, b.Own, b.Choice, b.Request, b.Ad, claimOf(&b.Claim)}
}
