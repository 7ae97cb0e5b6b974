package gang

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A Pool is what a gang is bound in. The search changes its searcher and accounts,
// and leaves them as they were.
type Pool struct {
	Index *index.Searcher
	Rows  iter.Seq[index.Row]
	// Available reports whether a resource takes new claims, if it has room.
	Available         func(index.Row) bool
	Accounts          Accounts
	PreRank, PostRank *classad.Expr
	Now               int64
	// Proceed is told of the steps as they are taken. Once it reports false, the search ends with no answer.
	Proceed func(steps int) bool
}

// Accounts are a pool's ceilings, quotas and limits.
type Accounts interface {
	Submitter(request *classad.Ad) string
	// WithStanding adds to a request what expressions may read of its account.
	WithStanding(request *classad.Ad) *classad.Ad
	// Cost is that of a claim for the pair in the context.
	Cost(c *pairing.Context, row index.Row, s capacity.Share) share.Cost
	// Forbids says why a cost cannot be borne, or returns "".
	Forbids(share.Cost) string
	// Book counts a cost for now or, with a sign of -1, takes it off.
	Book(c share.Cost, sign float64)
}

// leastCost returns the cost of a weight, with only the charges that the request has on any resource.
func leastCost(c share.Cost, request *classad.Ad, weight float64) share.Cost {
	if _, fixed := request.Get("ConcurrencyLimits").Constant(); !fixed {
		c.Charges = nil
	}
	c.Weight, c.Quantities = weight, nil
	return c
}

// Options direct a search.
type Options struct {
	// Budget is in steps, of which trying one resource for one member is one.
	Budget int
	// Held holds what members were bound to before, by name.
	Held map[string]Held
	// Avoid holds the resources that members may not have, by name.
	Avoid map[string]map[string]bool
	// Omit names members that may not be bound.
	Omit []string
	// Terse leaves out the failures, each of which takes a pass over the pool to explain.
	Terse bool
	// Vacancies asks why each member that has no binding lacks one, if the gang cannot be bound.
	Vacancies bool
	// Confirm tries nothing but what is Held. Only a member that cannot stay at all is placed anew.
	Confirm bool
	// Lent are more claims whose room the search may use, beside those that are Held.
	Lent []Held
}

// A Placement is a member on a resource.
type Placement struct {
	Member   *Member
	Resource string
	Own      bool
	Choice   classad.Value
	// Request is the member's ad, with its Choice and what it reads of Gang filled in.
	Request *classad.Ad
	Share   capacity.Share
	Cost    share.Cost
	Rank    float64 // the resource's
	// Kept says that the member's held claim serves as it is.
	Kept bool

	site *site
}

// Ad returns the resource as it was advertised.
func (p *Placement) Ad() *classad.Ad { return p.site.base.Advertised() }

// A Result is the end of a search.
type Result struct {
	Satisfied, OutOfBudget bool
	Placements             []*Placement // in the order of the members
	// Failure is why it is not satisfied or, out of budget, the latest setback.
	Failure *Failure
	// Skipped says why each Optional that is left out could not be bound.
	Skipped []*Failure
	// Skips counts them, even in a terse search.
	Skips int
	// Vacancies say why the members that Failure does not name have no binding.
	Vacancies []*Failure
	// Unsound holds the held members that cannot stay, wherever the others are.
	Unsound map[string]bool
	// Timed says that a pair that was tried read the clock.
	Timed bool
	Steps int
}

type solution struct {
	placed  []*Placement
	chosen  []int
	skipped []*conflict
	moves   int
}

// A mode narrows one attempt.
type mode struct {
	moves  int                // the most held members that may move
	frozen bool               // each OneOf stays with the branch it had
	forced map[*variable]bool // these Optionals must be bound
	bare   bool               // no Optional is, unless it is frozen and was
}

var unrestricted = mode{moves: math.MaxInt}

// The prices of work, in steps of about a microsecond.
const (
	placementCost      = 10
	indexWorkPerStep   = 50
	comparisonsPerStep = 32
	hostsPerStep       = 4
)

// backtrackLimit is how often a search goes back before it starts again, thoroughly.
var backtrackLimit = 16

type search struct {
	tree    *Tree
	pool    Pool
	options Options
	own     *index.Searcher
	context *pairing.Context
	sites   map[siteKey]*site
	holds   []*hold // by variable, like the other slices
	before  []int   // the branch that each choice had

	thorough   bool
	order      []*variable
	runs       []*run
	signatures []string
	classKeys  []string
	read       map[classad.Key]bool
	bounds     bounds

	mode    mode
	placed  []*Placement
	chosen  []int
	skipped []*conflict
	frames  []*frame
	touched []*site // that have tentative claims
	// failedFrames counts the open frames in which a resource has failed.
	failedFrames int
	taken        map[*rule]*taken
	hidden       hidden
	moves        int
	movers       []*variable

	found       *solution
	lastFailure *Failure
	timed       bool
	forbidden   bool   // some claim has been refused by the accounts
	costly      string // why the index gave up on a request

	spent, limit, startWork, backtracks int
	// reported is the steps that Proceed has been told of, and stopped says that it has refused.
	reported int
	stopped  bool
}

func (s *search) now() int64 {
	s.timed = true
	return s.pool.Now
}

func (s *search) steps() int {
	return s.spent + (s.pool.Index.Work+s.own.Work-s.startWork)/indexWorkPerStep
}

func (s *search) spend(steps int) bool {
	s.spent += steps
	return !s.halted()
}

func (s *search) halted() bool { return s.givenUp() || !s.thorough && s.backtracks >= backtrackLimit }

func (s *search) givenUp() bool { return !s.proceed() || s.steps() > s.limit || s.costly != "" }

func (s *search) proceed() bool {
	steps := s.steps()
	s.stopped = s.stopped || !s.pool.Proceed(steps-s.reported)
	s.reported = steps
	return !s.stopped
}

// Solve looks for a resource for each member that needs one.
func Solve(t *Tree, pool Pool, options Options) Result {
	n := len(t.variables)
	s := &search{tree: t, pool: pool, options: options, context: pairing.New(),
		own:   index.NewSearcher(index.Options{PreRank: pool.PreRank, PostRank: pool.PostRank}),
		sites: map[siteKey]*site{}, read: map[classad.Key]bool{}, limit: options.Budget, startWork: pool.Index.Work,
		holds: make([]*hold, n), before: slices.Repeat([]int{undecided}, n), signatures: make([]string, n),
		classKeys: make([]string, n), taken: map[*rule]*taken{},
		placed: make([]*Placement, n), chosen: slices.Repeat([]int{undecided}, n), skipped: make([]*conflict, n), frames: make([]*frame, n)}
	s.context.Now, s.context.Evaluator.Now = pool.Now, s.now
	s.context.Evaluator.Read = func(in *eval.Scope, name classad.Name) {
		if in == s.context.Scope(pairing.Left) {
			s.read[name.Key()] = true
		}
	}
	s.own.SetClock(pool.Now)
	ownRows := map[string]index.Row{}
	for _, r := range t.Own {
		ownRows[r.Name] = s.own.Add(r.Name, capacity.New(r.Ad))
		s.own.SetFree(ownRows[r.Name], true)
	}
	defer s.lend(ownRows)()
	s.arrange()

	best, failure := s.solve()
	result := Result{Satisfied: best != nil, OutOfBudget: best == nil && failure == nil, Steps: s.steps()}
	result.Unsound, result.Timed = s.unsound(), s.timed
	switch {
	case best != nil:
		for _, m := range t.Members {
			if p := best.placed[m.id]; p != nil {
				result.Placements = append(result.Placements, p)
			}
		}
		for _, v := range t.variables {
			if v.optional && best.chosen[v.id] == 1 {
				result.Skips++
			}
		}
		for _, c := range best.skipped {
			if c != nil && c.failure != nil && !options.Terse {
				result.Skipped = append(result.Skipped, s.explain(c.failure))
			}
		}
	case options.Terse:
	case s.costly != "":
		result.Failure = &Failure{Kind: Forbidden, Detail: s.costly}
	case failure != nil && !s.thorough:
		result.Failure = s.explain(cmp.Or(s.noDomainFor(), failure))
	case failure != nil:
		result.Failure = s.explain(failure)
	case s.lastFailure != nil:
		result.Failure = s.explain(s.lastFailure)
	}
	if best == nil && len(options.Held) > 0 {
		s.addCrowdedOut(result.Unsound)
	}
	if best == nil && options.Vacancies {
		s.limit = s.steps() + options.Budget/4
		result.Vacancies = s.vacancies(result.Failure)
	}
	return result
}

// solve returns a solution, or why there is none, or neither if the budget ran out.
func (s *search) solve() (*solution, *Failure) {
	if s.options.Confirm {
		return s.attempt(mode{frozen: true, bare: true})
	}
	// Refinements get a budget of their own, since an answer is at hand without them.
	reserve := func() { s.limit = s.steps() + s.options.Budget/4 }
	if len(s.options.Held) > 0 {
		s.limit = s.options.Budget / 4
		if best, _ := s.attempt(mode{frozen: true}); best != nil {
			return best, nil
		}
		s.limit = s.options.Budget
		if s.bounds.partial {
			s.bounds = bounds{}
		}
	}
	best, failure := s.attempt(unrestricted)
	switch {
	case failure != nil:
	case best == nil:
		reserve()
		if slices.ContainsFunc(s.tree.variables, func(v *variable) bool { return v.optional }) {
			best, _ = s.attempt(mode{moves: math.MaxInt, bare: true})
		}
	case len(s.options.Held) > 0:
		reserve()
		best = s.moveFewest(best)
	default:
		reserve()
		best = s.bindOptionals(best)
	}
	return best, failure
}

// bindOptionals moves other members where that lets one more Optional be bound.
func (s *search) bindOptionals(best *solution) *solution {
	for _, v := range s.tree.variables {
		c := best.skipped[v.id]
		if c == nil || !slices.ContainsFunc(s.tree.Members, func(m *Member) bool { return c.blames(m.variable) }) {
			continue
		}
		forced := map[*variable]bool{v: true}
		for _, other := range s.tree.variables {
			if other.optional && best.chosen[other.id] == 0 {
				forced[other] = true
			}
		}
		better, _ := s.attempt(mode{moves: math.MaxInt, forced: forced})
		if better != nil && !slices.ContainsFunc(s.tree.variables, func(v *variable) bool { return forced[v] && better.chosen[v.id] != 0 }) {
			best = better
		}
	}
	return best
}

// attempt searches once, or again if the first way proves too simple.
func (s *search) attempt(m mode) (*solution, *Failure) {
	for s.mode, s.found = m, nil; ; s.arrange() {
		counted := s.bounds.verdicts != nil
		c := s.infeasible(branch{})
		if s.thorough && !counted && s.outdated() {
			s.bounds = bounds{}
			continue
		}
		if c == nil {
			c = s.assign(0)
		}
		switch {
		case c == nil:
			return s.found, nil
		case s.givenUp():
			return nil, nil
		case s.halted():
			s.thorough = true
		case s.thorough && s.outdated():
			s.bounds = bounds{}
		case c.failure == nil:
			return nil, &Failure{Kind: NoAlternative}
		default:
			return nil, c.failure
		}
	}
}

// branches returns those that a choice may take, in order.
func (s *search) branches(v *variable) []branch {
	had := s.before[v.id]
	switch {
	case s.mode.forced[v]:
		return []branch{{v, 0}}
	case v.optional && s.mode.bare && (!s.mode.frozen || had == undecided):
		return []branch{{v, 1}}
	case !v.optional && s.mode.frozen && had != undecided:
		return []branch{{v, had}}
	}
	var all []branch
	if had != undecided {
		all = append(all, branch{v, had})
	}
	for i := range v.branches {
		if i != had {
			all = append(all, branch{v, i})
		}
	}
	return all
}
