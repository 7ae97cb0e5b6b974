package index

import (
	"hash/maphash"

	"github.com/symmatch/symmatch/classad"
)

// maxReads bounds a set of names, as ads that come and go may each read names of their own.
const maxReads = 1 << 16

// Reads is a set of attributes, which only grows. Ads that agree on them have so far
// looked the same to whatever read them. The zero Reads is empty.
type Reads struct {
	// names is in the order that they were added. The zero Name stands for all of an ad, and nothing follows it.
	names []classad.Name
	has   map[classad.Key]bool
}

// ResourceReads returns the attributes that the searcher has ever sought in a resource.
func (x *Searcher) ResourceReads() *Reads { return &x.reads }

// RequestReads returns those that a mirrored searcher has ever sought in the ad that asks.
func (x *Searcher) RequestReads() *Reads { return &x.askerReads }

// Add adds an attribute, or with the zero Name all of them.
func (r *Reads) Add(name classad.Name) {
	if r.Has(name) {
		return
	}
	if len(r.names) == maxReads {
		name = classad.Name{}
	}
	if r.has == nil {
		r.has = map[classad.Key]bool{}
	}
	r.names, r.has[name.Key()] = append(r.names, name), true
}

// Has reports whether an attribute is in the set.
func (r *Reads) Has(name classad.Name) bool { return r.all() || r.has[name.Key()] }

func (r *Reads) all() bool { return len(r.names) > 0 && r.names[len(r.names)-1].IsZero() }

// Len returns how many times the set has grown.
func (r *Reads) Len() int { return len(r.names) }

// AgreeSince reports whether two ads define alike what was added after the set had some length.
func (r *Reads) AgreeSince(length int, a, b *classad.Ad) bool {
	if a == b || r.all() {
		return a == b
	}
	if added := r.names[length:]; len(added) <= a.Len() {
		for _, name := range added {
			if !identical(a.Lookup(name), b.Lookup(name)) {
				return false
			}
		}
		return true
	}
	return !r.HasAny(Differences(a, b))
}

// HasAny reports whether one of some attributes is in the set.
func (r *Reads) HasAny(names []classad.Name) bool {
	for _, name := range names {
		if r.Has(name) {
			return true
		}
	}
	return false
}

var readsSeed = maphash.MakeSeed()

// Hash is the same for ads that agree on the set.
func (r *Reads) Hash(ad *classad.Ad) (hash uint64) {
	if len(r.names) == 0 {
		return 0
	}
	for name, def := range ad.All() {
		if r.Has(name) {
			hash += maphash.Comparable(readsSeed, name.Key()) * (def.Hash() | 1)
		}
	}
	return hash
}
