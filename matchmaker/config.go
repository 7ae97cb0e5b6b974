package matchmaker

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An Order says which waiting request is served next.
type Order uint8

// The orders.
const (
	// OrderFair serves the submitter with the least (usage + 1) x priority, and each
	// submitter's requests in HTCondor's job order.
	OrderFair Order = iota
	// OrderInput serves requests as they came. Ceilings, quotas and limits still hold.
	OrderInput
)

// A Config is a pool's policy. The zero Config is a sound one.
type Config struct {
	Order Order
	// PreRank comes before the two ads' own ranks and PostRank after. Each is
	// evaluated in the resource.
	PreRank, PostRank *classad.Expr
	// Tick is the step in which the time that expressions read advances. Answers
	// that read it are remembered for that long. The least is a second.
	Tick time.Duration
	// BackOff is how long a pair is kept apart after a refusal. Zero is a minute.
	BackOff time.Duration

	// Weight is evaluated in a resource, or the part of it that a claim holds, and
	// gives the unit of usage. Nil is Cpus. Less than 1 counts as 1.
	Weight *classad.Expr
	// Consumption gives, by the name of a resource R such as "Memory", the Consumption<R>
	// of each partitionable resource that has none.
	Consumption map[string]*classad.Expr
	// KeepDomains makes "ada@north.example" and "ada@south.example" two accounts.
	KeepDomains bool
	// HalfLife is that of past usage in a priority. Zero is a day.
	HalfLife time.Duration
	// Factor is the priority factor of accounts that have no other. Zero is 1000.
	Factor   float64
	Accounts map[string]Terms
	Groups   []Group
	// GroupOrder, if set, orders the groups that are within their quotas, the least first.
	// It reads AccountingGroup, GroupQuota and GroupResourcesInUse.
	GroupOrder *classad.Expr
	// Limits holds the maximum of each concurrency limit. "set.*" is the default for
	// the limits of a set, and "*" for all. A limit with none is unlimited.
	Limits map[string]float64

	Preemption Preemption
	Drain      Drain

	// RequestRank, if set, is evaluated in each request alone. A higher one goes before its
	// submitter's other requests, or in input order before all others.
	RequestRank *classad.Expr
	// Duration is evaluated likewise, and gives the seconds for which a request may run.
	// If that is not a positive number, the request counts as running for ever.
	Duration *classad.Expr
	// EndOverruns ends a claim that outlasts its duration, after the notice of [Preemption.Grace].
	EndOverruns bool
	Backfill    Backfill

	// Quotas holds quotas for resources such as GPUs, by the name of one of the Groups and then
	// of the resource. A group that has some, and no Quota or Fraction, is not limited by weight.
	Quotas map[string]map[string]float64
	// IntentsWait has a pending intent bound in its submitter's turn, and not before all requests.
	IntentsWait bool
	// RefuseUnknownGroups refuses a request or an intent that names a group which is not among the Groups.
	RefuseUnknownGroups bool
}

// Terms are what an admin sets for an account. A zero field is unset.
type Terms struct {
	// Factor multiplies the real priority, so a higher one gets less. The least is 1.
	Factor float64
	// An account whose usage is below its Floor is served before all others. No
	// claim takes it above its Ceiling.
	Floor, Ceiling float64
}

// A Group is a set of submitters with a quota. Submitter "physics.hep.ada" is in
// group "physics.hep", whose parent is "physics". Case is ignored.
type Group struct {
	Name string
	// Quota is a weight, and Fraction a part of what the static quotas of its
	// siblings leave of its parent's. At most one is set.
	Quota, Fraction float64
	// AcceptSurplus lets it pass its quota with what others leave.
	AcceptSurplus bool
	// Factor is the priority factor of its submitters, or zero for its parent's.
	Factor float64
	// Autoregroup lets its submitters, once no quota has room for them, compete with those in no group.
	Autoregroup bool
}

// Preemption says when a claim must give way to a request that finds nothing free.
type Preemption struct {
	// ByRank lets a request evict claims that the resource ranks lower.
	ByRank bool
	// ByPriority, if set, lets a request evict the claims of a submitter with a worse
	// priority and more than its share, where it is true. It is evaluated in the resource.
	ByPriority *classad.Expr
	// Rank, evaluated likewise, is highest for the claim to evict first. Nil prefers
	// the worst priority, and then the youngest claim.
	Rank *classad.Expr
	// MinAge is how long a claim is safe from preemption by priority. Zero is ten minutes.
	MinAge time.Duration
	// Grace is how long a claim lasts after its notice.
	Grace time.Duration
	// Reclaim lets a request that is within its group's quota evict what other groups have
	// borrowed, whatever the priorities. No claim ends for that before MinAge and Grace have passed.
	Reclaim bool
}

// Drain keeps small requests from starving large ones.
type Drain struct {
	// After is how long a large request waits before it holds a partitionable
	// resource while that empties. Zero is for ever.
	After time.Duration
	// MaxResources is how many may drain at once. Zero is a tenth of all, rounded up.
	MaxResources int
}

// A ConfigError says which part of a [Config] makes no sense.
type ConfigError struct {
	// Path leads to it in the fields' names and the keys, such as Groups, physics, Fraction.
	Path    []string
	Problem string
}

func (e *ConfigError) Error() string { return strings.Join(e.Path, ".") + ": " + e.Problem }

// policy returns the Config with its defaults filled in.
func (c Config) policy() *state.Policy {
	p := &state.Policy{
		InputOrder: c.Order == OrderInput, PreRank: c.PreRank, PostRank: c.PostRank,
		Tick: max(c.Tick, time.Second), BackOff: cmp.Or(c.BackOff, time.Minute), Weight: cmp.Or(c.Weight, classad.Reference("Cpus")),
		Shares: share.Rules{
			HalfLife: cmp.Or(c.HalfLife, 24*time.Hour), Factor: cmp.Or(c.Factor, 1000), Accounts: map[string]share.Terms{},
			Groups: convert(c.Groups, c.groupSpec), Limits: c.Limits, Reclaim: c.Preemption.Reclaim,
		},
		Preemption: state.Preemption(c.Preemption), Drain: state.Drain(c.Drain),
		RequestRank: c.RequestRank, Duration: c.Duration, EndOverruns: c.EndOverruns, Backfill: state.Backfill(c.Backfill),
		IntentsWait: c.IntentsWait, RefuseUnknownGroups: c.RefuseUnknownGroups,
	}
	p.KeepDomains, p.Shares.GroupOrder = c.KeepDomains, c.GroupOrder
	for _, name := range slices.Sorted(maps.Keys(c.Consumption)) {
		p.Consumption = append(p.Consumption, classad.Attribute{Name: classad.NewName("Consumption" + name), Expr: c.Consumption[name]})
	}
	p.Preemption.MinAge = cmp.Or(p.Preemption.MinAge, 10*time.Minute)
	for name, terms := range c.Accounts {
		p.Shares.Accounts[name] = share.Terms(terms)
	}
	return p
}

// A checker keeps the first fault that it is shown.
type checker struct{ fault *ConfigError }

func (k *checker) require(ok bool, problem string, path ...string) {
	if !ok && k.fault == nil {
		k.fault = &ConfigError{path, problem}
	}
}

func (k *checker) amount(f float64, path ...string) {
	k.require(f >= 0 && !math.IsInf(f, 0), fmt.Sprintf("%v is not a number of 0 or more", f), path...)
	// A priority is a product of two, and must stay finite.
	k.require(f <= 1e100, fmt.Sprintf("%v is above the most of 1e100", f), path...)
}

func (k *checker) duration(d time.Duration, path ...string) {
	k.require(d >= 0, d.String()+" is negative", path...)
}

func (k *checker) factor(f float64, path ...string) {
	k.require(f == 0 || f >= 1 && !math.IsInf(f, 0), fmt.Sprintf("%v is not a factor of 1 or more", f), append(path, "Factor")...)
	k.amount(f, append(path, "Factor")...)
}

func (k *checker) terms(t Terms, path ...string) {
	k.factor(t.Factor, path...)
	k.amount(t.Floor, append(path, "Floor")...)
	k.amount(t.Ceiling, append(path, "Ceiling")...)
	k.require(t.Ceiling == 0 || t.Floor <= t.Ceiling, fmt.Sprintf("%v is above the ceiling of %v", t.Floor, t.Ceiling), append(path, "Floor")...)
}

func (k *checker) groups(groups []Group) {
	count := map[string]int{}
	for _, g := range groups {
		count[strings.ToLower(g.Name)]++
	}
	for _, g := range groups {
		parts := strings.Split(g.Name, ".")
		parent := strings.Join(parts[:len(parts)-1], ".")
		k.require(!slices.Contains(parts, "") && !strings.ContainsAny(g.Name, "@ \t"), "is not a name such as physics.hep", "Groups", g.Name)
		k.require(count[strings.ToLower(g.Name)] == 1, "is listed twice", "Groups", g.Name)
		k.require(parent == "" || count[strings.ToLower(parent)] > 0, fmt.Sprintf("its parent group %q is not listed", parent), "Groups", g.Name)
		k.amount(g.Quota, "Groups", g.Name, "Quota")
		k.require(g.Fraction >= 0 && g.Fraction <= 1, fmt.Sprintf("%v is not between 0 and 1", g.Fraction), "Groups", g.Name, "Fraction")
		k.require(g.Quota == 0 || g.Fraction == 0, "has both a quota and a fraction", "Groups", g.Name)
		k.factor(g.Factor, "Groups", g.Name)
	}
}

// Validate returns a [*ConfigError] if the Config makes no sense.
func (c Config) Validate() error {
	var k checker
	k.require(c.Order <= OrderInput, "is not an order", "Order")
	k.duration(c.Tick, "Tick")
	k.require(c.Tick%time.Second == 0, c.Tick.String()+" is not a whole number of seconds", "Tick")
	k.duration(c.BackOff, "BackOff")
	k.duration(c.HalfLife, "HalfLife")
	k.factor(c.Factor)
	for _, name := range slices.Sorted(maps.Keys(c.Accounts)) {
		k.accountName(name, c.KeepDomains, "Accounts", name)
		k.terms(c.Accounts[name], "Accounts", name)
	}
	k.groups(c.Groups)
	k.quotas(c)
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.Limits)) {
		set, isSet := strings.CutSuffix(name, ".*")
		wellFormed := name == "*" || share.LimitName.MatchString(set) && (!isSet || !strings.Contains(set, "."))
		k.require(wellFormed, `is not a name such as "matlab", "db.main", "db.*" or "*"`, "Limits", name)
		k.require(!seen[strings.ToLower(name)], "is listed twice", "Limits", name)
		k.amount(c.Limits[name], "Limits", name)
		seen[strings.ToLower(name)] = true
	}
	k.duration(c.Preemption.MinAge, "Preemption", "MinAge")
	k.duration(c.Preemption.Grace, "Preemption", "Grace")
	k.duration(c.Drain.After, "Drain", "After")
	k.amount(float64(c.Drain.MaxResources), "Drain", "MaxResources")
	k.amount(float64(c.Backfill.Reservations), "Backfill", "Reservations")
	k.require(c.Backfill.Reservations <= MaxReservations, fmt.Sprintf("is more than %d (limit MaxReservations)", MaxReservations), "Backfill", "Reservations")
	k.duration(c.Backfill.After, "Backfill", "After")
	const needsDuration = "needs a duration, which says how long each request may run"
	k.require(c.Backfill.Reservations == 0 || c.Duration != nil, needsDuration, "Backfill", "Reservations")
	k.require(!c.EndOverruns || c.Duration != nil, needsDuration, "EndOverruns")
	if k.fault != nil {
		return k.fault
	}
	return nil
}

func (k *checker) accountName(name string, keepDomains bool, path ...string) {
	k.require(name != "" && (keepDomains || !strings.Contains(name, "@")), `is not a submitter's name, which has no "@domain"`, path...)
}
