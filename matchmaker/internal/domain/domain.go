package domain

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// A Key tells one domain from another. The zero Key is no domain.
type Key struct {
	kind   classad.Kind
	whole  int64
	number float64
	text   string
	valid  bool
}

// KeyOf returns one key for values that are equal under ==, so "a" and "A" name one domain, as
// do 1 and 1.0. Only numbers, strings and booleans name a domain.
func KeyOf(v classad.Value) Key {
	if text, ok := v.AsString(); ok {
		return Key{kind: classad.KindString, text: strings.ToLower(text), valid: true}
	}
	if whole, ok := v.AsInt(); ok {
		return Key{kind: classad.KindInt, whole: whole, valid: true}
	}
	number, ok := v.AsNumber()
	if !ok || math.IsNaN(number) {
		return Key{}
	}
	if v = capacity.Number(number); v.Kind() == classad.KindInt {
		return KeyOf(v)
	}
	return Key{kind: classad.KindReal, number: number, valid: true}
}

// A Level divides the resources into domains. It returns the key of a resource's domain.
type Level func(index.Row) Key

// Anywhere is the level that has one domain, of all the resources.
func Anywhere(index.Row) Key { return Key{valid: true} }

// By returns the level whose domains are the values of an attribute. "*" is [Anywhere].
func By(x *index.Searcher, attribute string) Level {
	if attribute == "*" {
		return Anywhere
	}
	name := classad.NewName(attribute)
	return func(row index.Row) Key { return KeyOf(Value(x.Ledger(row), x.Name(row), name)) }
}

var attrName = classad.NewName("Name")

// Value evaluates an attribute of a resource as it was advertised, so that claims do not move it to another domain.
func Value(l *capacity.Ledger, resource string, attribute classad.Name) classad.Value {
	def := l.Advertised().Lookup(attribute)
	if def == nil && attribute.Is(attrName) {
		return classad.String(resource)
	}
	return capacity.Alone(l.Advertised(), def)
}

// A Domain is the hosts that agree at one level.
type Domain struct {
	Key   Key
	Hosts []*Host
	// Room is how many claims they take together.
	Room int

	across Level
}

// Group sorts hosts into the domains of a level, and leaves out those that are in none.
// Unless across is nil, each of its domains counts for one claim at most.
func Group(hosts []*Host, within, across Level) []*Domain {
	var domains []*Domain
	byKey := map[Key]*Domain{}
	counted := map[[2]Key]bool{}
	var d *Domain
	for _, h := range hosts {
		key, room := within(h.Row), h.Room
		if !key.valid {
			continue
		}
		if across != nil {
			pair := [2]Key{key, across(h.Row)}
			if !pair[1].valid {
				continue
			}
			room = 1
			if counted[pair] {
				room = 0
			}
			counted[pair] = true
		}
		if d == nil || d.Key != key { // neighbours are mostly in one domain
			d = byKey[key]
		}
		if d == nil {
			d = &Domain{Key: key, across: across}
			byKey[key], domains = d, append(domains, d)
		}
		d.Hosts, d.Room = append(d.Hosts, h), d.Room+room
	}
	return domains
}

// Largest returns the most room that any of the domains has.
func Largest(domains []*Domain) int {
	room := 0
	for _, d := range domains {
		room = max(room, d.Room)
	}
	return room
}

// Fitting returns the domains that have room for the least claims, best first.
//
// The ranks decide, each summed over the best places for that many claims. Among equals, the one that
// comes nearest to the most claims wins, then the tightest, and only then the pool's post-rank.
func Fitting(domains []*Domain, least, most int) []*Domain {
	fitting := slices.DeleteFunc(slices.Clone(domains), func(d *Domain) bool { return d.Room < least })
	if len(fitting) < 2 {
		return fitting
	}
	scores := make(map[*Domain]index.Candidate, len(fitting))
	for _, d := range fitting {
		scores[d] = d.score(least)
	}
	slices.SortFunc(fitting, func(a, b *Domain) int {
		ofA, ofB := scores[a], scores[b]
		return cmp.Or(
			slices.Compare(ofB.Keys[:index.PostRank], ofA.Keys[:index.PostRank]),
			cmp.Compare(min(b.Room, most), min(a.Room, most)),
			cmp.Compare(a.Room, b.Room),
			ofA.Compare(ofB),
		)
	})
	return fitting
}

// score sums the ranks of the best places for n claims, under the name of the very best.
func (d *Domain) score(n int) index.Candidate {
	slices.SortFunc(d.Hosts, func(a, b *Host) int { return a.Compare(b.Candidate) })
	sum := index.Candidate{Name: d.Hosts[0].Name}
	used := map[Key]bool{}
	for _, h := range d.Hosts {
		claims := min(h.Room, n)
		if d.across != nil && claims > 0 {
			key := d.across(h.Row)
			if used[key] {
				continue
			}
			used[key], claims = true, 1
		}
		// Multiplying would round differently for hosts of different sizes, and break ties.
		for range claims {
			for k, key := range h.Keys {
				sum.Keys[k] += key
			}
		}
		n -= claims
	}
	return sum
}
