package matchmaker

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// An Account is one submitter's standing in a pool.
type Account struct {
	Name string
	// Group is empty if it is in none.
	Group string
	// Terms are those that apply, and Set those of them that [Pool.SetAccount] gave.
	Terms, Set Terms
	// RealPriority is its usage, averaged over the half-life. Priority is that times
	// its factor. Lower is better.
	RealPriority, Priority float64
	Tally
}

// A Tally counts the requests of an account or a group.
type Tally struct {
	// Usage is the weight of the claims, with those in an HTCondor pool.
	Usage           float64
	Claims, Waiting int
}

// A GroupAccount is a group's standing. Its tally includes the groups below it.
type GroupAccount struct {
	Name          string
	Quota         float64
	AcceptSurplus bool
	Tally
	// AnyWeight says that only quotas for resources limit it.
	AnyWeight bool
}

// Shares says who has how much of a pool.
type Shares struct {
	// Weight is that of all the resources.
	Weight float64
	Tally
	// Accounts, by name, leaves out those that have nothing in the pool and a newcomer's standing.
	Accounts []Account
	// Groups has each parent before its children.
	Groups []GroupAccount
	// Resources has, for each of the Groups in turn, every resource that some group has a quota for.
	Resources []ResourceUse
}

// Shares returns the pool's accounts. It reads every ad.
func (v *View) Shares(now time.Time) Shares {
	books, tallies := &v.state.Books, v.tallies(now)
	var s Shares
	for r := range v.state.AllResources() {
		s.Weight = share.Sum(s.Weight, v.state.Policy.SizeOf(r))
	}
	groups := map[*share.Group]Tally{}
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		a, t := books.Account(name), tallies[name]
		t.Usage = a.Usage
		s.Accounts = append(s.Accounts, Account{name, a.Group.Name, Terms(a.Terms()), Terms(a.Set), books.Real(a, now), books.Priority(a, now), t})
		for g := a.Group; g != nil; g = g.Parent {
			groups[g] = Tally{books.Usage(g), groups[g].Claims + t.Claims, groups[g].Waiting + t.Waiting}
		}
	}
	var list func(parent *share.Group)
	list = func(parent *share.Group) {
		for _, g := range parent.Children {
			s.Groups = append(s.Groups, GroupAccount{g.Name, books.Quota(g), g.AcceptSurplus, groups[g], !g.Limited(share.ByWeight)})
			s.Resources = append(s.Resources, resourceUses(books, g)...)
			list(g)
		}
	}
	list(books.Root())
	s.Tally = groups[books.Root()]
	return s
}

// tallies counts the claims and the waiting requests of each account that is worth listing.
func (v *View) tallies(now time.Time) map[string]Tally {
	tallies := map[string]Tally{}
	for name := range v.state.Books.Names(now) {
		tallies[name] = Tally{}
	}
	for c := range v.state.Claims(0) {
		t := tallies[c.Submitter]
		t.Claims++
		tallies[c.Submitter] = t
	}
	for r := range v.state.AllRequests() {
		if r.WantsClaim() && !r.PassedOver && !r.IsGangAd {
			t := tallies[r.Submitter]
			t.Waiting++
			tallies[r.Submitter] = t
		}
	}
	return tallies
}

// An AccountEdit says what to change about an account. Nil leaves a field as it
// is, and zero gives a term back to the configuration.
type AccountEdit struct {
	Factor, Floor, Ceiling, RealPriority *float64
}

// SetAccount changes an account. A lower ceiling ends no claim.
func (p *Pool) SetAccount(now time.Time, name string, edit AccountEdit) ([]Change, error) {
	a := p.state.Books.Account(name)
	c := AccountSet{name, Terms(a.Set), p.state.Books.Real(a, now), now}
	for field, value := range map[*float64]*float64{
		&c.Terms.Factor: edit.Factor, &c.Terms.Floor: edit.Floor, &c.Terms.Ceiling: edit.Ceiling, &c.RealPriority: edit.RealPriority,
	} {
		if value != nil {
			*field = *value
		}
	}
	var k checker
	k.accountName(name, p.state.Policy.KeepDomains, "Name")
	// Terms that an earlier release let a group's name have can still be cleared.
	k.require(p.state.Books.Group(name) == nil || c.Terms == Terms{} && edit.RealPriority == nil,
		fmt.Sprintf("is a group, whose quota and factor the config sets; name a submitter, such as %s.USER", name), "Name")
	k.terms(c.Terms)
	k.amount(c.RealPriority, "RealPriority")
	if k.fault != nil {
		return nil, fmt.Errorf("%w account %q: %v", ErrInvalid, name, k.fault.Error())
	}
	p.do(c)
	return p.done(), nil
}
