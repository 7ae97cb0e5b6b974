package matchmaker

import (
	"cmp"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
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

	omit  []string // members that may not be bound
	terse bool     // no failure need be explained
}

// The default budget of a search.
const (
	DefaultBudget   = 2_000_000
	BudgetPerMember = 2_000
)

// An Outcome is how a search ended.
type Outcome uint8

// The outcomes.
const (
	OutcomeSatisfied   Outcome = iota + 1 // every mandatory member is bound
	OutcomeImpossible                     // there is no way to bind them
	OutcomeOutOfBudget                    // there may be one, but it was not found in time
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
	Steps   int

	skips   int             // optional parts left out
	unsound map[string]bool // held members that cannot stay, wherever the others are
	timed   bool            // the search read the clock
}

// Resolve finds a resource for each member of a gang, within what is free and what
// the accounts and limits allow. Earlier members get their best rank first. It
// reserves nothing, and expressions see now itself, not its tick.
func (p *Pool) Resolve(now time.Time, g *Gang, search Search) Resolution {
	p.left.SetClock(now.Unix())
	accounts := &gangAccounts{Pool: p, now: now}
	pool := gang.Pool{
		Index: p.left, Accounts: accounts, PreRank: p.config.PreRank, PostRank: p.config.PostRank, Now: now.Unix(),
		Rows: func(yield func(index.Row) bool) {
			p.resources.after("")(func(r *resource) bool { return !r.indexed || yield(r.row) })
		},
		Available: func(row index.Row) bool {
			r := p.byRow[row]
			return !r.Cordoned && !r.passedOver && r.hold.Request == ""
		},
	}
	options, claims := p.gangOptions(g, search)
	result := gang.Solve(g.tree, pool, options)

	r := Resolution{Outcome: OutcomeImpossible, Failure: failureOf(result.Failure), Skipped: convert(result.Skipped, failureOf), Steps: result.Steps}
	r.skips, r.unsound, r.timed = result.Skips, result.Unsound, result.Timed || p.left.ReadsClock() && (!result.Satisfied || result.Skips > 0)
	if result.Satisfied {
		r.Outcome = OutcomeSatisfied
	} else if result.OutOfBudget {
		r.Outcome = OutcomeOutOfBudget
	}
	r.Bindings = convert(result.Placements, func(at *gang.Placement) Binding {
		b := Binding{Member: at.Member.Name, Resource: at.Resource, Own: at.Own, Choice: at.Choice, Request: at.Request, Ad: at.Ad()}
		if at.Kept {
			b.Claim = *claims[b.Member]
			return b
		}
		b.Claim = Claim{
			Request: g.requestName(b.Member), Resource: at.Resource,
			Whole: at.Share.Whole, Amounts: convert(at.Share.Amounts, func(a capacity.Amount) Amount { return Amount(a) }),
			Submitter: at.Cost.Submitter, Weight: at.Cost.Weight, Rank: at.Rank,
			Charges: convert(at.Cost.Charges, func(c share.Charge) Charge { return Charge(c) }),
		}
		return b
	})
	return r
}

func (g *Gang) requestName(member string) string {
	if g.Name() == "" {
		return member
	}
	return g.Name() + "/" + member
}

// gangOptions also returns the held claims that are still in the pool, by member.
func (p *Pool) gangOptions(g *Gang, search Search) (gang.Options, map[string]*Claim) {
	options := gang.Options{
		Budget: cmp.Or(search.Budget, DefaultBudget+BudgetPerMember*len(g.tree.Members)),
		Held:   map[string]gang.Held{}, Avoid: map[string]map[string]bool{}, Omit: search.omit, Terse: search.terse,
	}
	for member, resources := range search.Avoid {
		options.Avoid[member] = map[string]bool{}
		for _, name := range resources {
			options.Avoid[member][name] = true
		}
	}
	claims := map[string]*Claim{}
	for _, b := range search.Held {
		held := gang.Held{Choice: b.Choice}
		switch r := p.resources.get(b.Resource); {
		case b.Own:
			held.Own = b.Resource
		case r == nil || !r.indexed:
			held.Lost = true
		default:
			held.Row = r.row
			if c, ok := p.claims.Get(b.Claim.ID); ok && c.Resource == b.Resource {
				claims[b.Member], held.Share, held.Cost = c, new(c.share()), costOf(*c)
			}
		}
		options.Held[b.Member] = held
	}
	return options, claims
}
