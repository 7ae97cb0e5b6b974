package gang

import (
	"iter"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// A site is a resource, of the pool or the gang's own, that the search has met.
type site struct {
	siteKey
	name string
	// available says that it takes new claims, if it has room.
	available bool
	// wasFree says that the searcher offered it before the search, as it may what is closed only to this gang.
	wasFree bool
	// original is its ledger in the pool, base that less the gang's held claims,
	// and ledger that with the tentative ones.
	original, base, ledger *capacity.Ledger
	holders                []*Placement
	// heldBy are the members whose held claims are here.
	heldBy []*Member
	values map[classad.Key]classad.Value
}

type siteKey struct {
	index *index.Searcher
	row   index.Row
}

func (s *search) site(x *index.Searcher, row index.Row) *site {
	key := siteKey{x, row}
	at := s.sites[key]
	if at == nil {
		l := x.Ledger(row)
		at = &site{siteKey: key, name: x.Name(row), available: x == s.own || s.pool.Available(row), original: l, base: l, ledger: l}
		at.wasFree = x.Free(row)
		s.sites[key] = at
	}
	return at
}

func (at *site) set(l *capacity.Ledger) {
	if l != at.ledger {
		at.ledger = l
		at.index.Update(at.row, l)
		at.resetFree()
	}
}

// resetFree tells the searcher whether to offer it. The searcher outlives the search, and must be left as it was found.
func (at *site) resetFree() {
	if at.ledger == at.original {
		at.index.SetFree(at.row, at.wasFree)
	} else {
		at.index.SetFree(at.row, at.available && at.ledger.Open())
	}
}

func (at *site) hasNewClaim() bool {
	return slices.ContainsFunc(at.holders, func(p *Placement) bool { return !p.Kept })
}

// advertised evaluates an attribute of a resource as it was advertised, alone.
func (s *search) advertised(at *site, attr classad.Name) classad.Value {
	ad := at.base.Advertised()
	def := ad.Lookup(attr)
	if def == nil && attr.Is(attrName) {
		return classad.String(at.name)
	}
	if v, ok := def.Constant(); ok || def == nil {
		return v
	}
	v, ok := at.values[attr.Key()]
	if !ok {
		ev := eval.Evaluator{Now: s.now, Random: func() float64 { return 0 }}
		v = ev.Expand(ev.Eval(def, &eval.Scope{Ad: ad}))
		if at.values == nil {
			at.values = map[classad.Key]classad.Value{}
		}
		at.values[attr.Key()] = v
	}
	return v
}

// offers yields the resources that are free, that match a request and that it fits in, best first.
func (s *search) offers(ad *classad.Ad) iter.Seq2[*site, capacity.Share] {
	return func(yield func(*site, capacity.Share) bool) {
		ownQuery, poolQuery := index.NewRequest(ad), index.NewRequest(ad)
		defer func() {
			if ownQuery.Costly != "" || poolQuery.Costly != "" {
				s.costly = ownQuery.Costly + poolQuery.Costly
			}
		}()
		nextOwn := func() (index.Candidate, capacity.Share, bool) { return index.Candidate{}, capacity.Share{}, false }
		if len(s.tree.Own) > 0 {
			var stop func()
			nextOwn, stop = iter.Pull2(s.own.Offers(&ownQuery))
			defer stop()
		}
		own, ownShare, more := nextOwn()
		// yieldOwn yields the gang's own resources that come before a candidate, or all of them.
		yieldOwn := func(before *index.Candidate) bool {
			for ; more && (before == nil || own.Compare(*before) <= 0); own, ownShare, more = nextOwn() {
				if !s.spend(1) || !yield(s.site(s.own, own.Row), ownShare) {
					return false
				}
			}
			return true
		}
		for c, share := range s.pool.Index.Offers(&poolQuery) {
			if !yieldOwn(&c) || !s.spend(1) || !yield(s.site(s.pool.Index, c.Row), share) {
				return
			}
		}
		yieldOwn(nil)
	}
}

// candidates is offers, in the order of the request's Prefer.
func (s *search) candidates(ad *classad.Ad) iter.Seq[*site] {
	return func(yield func(*site) bool) {
		var tiers []*classad.Ad
		if prefer := ad.Lookup(attrPrefer); prefer != nil {
			conditions := []*classad.Expr{prefer}
			if prefer.Unwrap().Op() == classad.OpList {
				conditions = prefer.Unwrap().Operands()
			}
			for _, condition := range conditions {
				both := classad.Binary(classad.OpAnd, condition, ad.Lookup(pairing.Requirements))
				tiers = append(tiers, ad.With(classad.Attribute{Name: pairing.Requirements, Expr: both}))
			}
		}
		seen := map[*site]bool{}
		for _, tier := range append(tiers, ad) {
			for at := range s.offers(tier) {
				if !seen[at] && !yield(at) {
					return
				}
				if tier != ad {
					seen[at] = true
				}
			}
		}
	}
}

// A way is a request with its Choice made.
type way struct {
	ad     *classad.Ad
	choice classad.Value
}

// ways returns the request once for each of its Choices on a resource, or just once if it has none.
func (s *search) ways(ad *classad.Ad, l *capacity.Ledger) []way {
	if ad.Lookup(attrChoices) == nil && ad.Lookup(attrChoice) == nil {
		return []way{{ad: ad}}
	}
	c := s.pair(ad, l)
	choices, listed := c.Evaluator.Expand(c.Attr(pairing.Left, attrChoices)).AsList()
	if !listed {
		return []way{{ad, c.Evaluator.Expand(c.Attr(pairing.Left, attrChoice))}}
	}
	ways := make([]way, len(choices))
	for i, choice := range choices {
		ways[i] = way{ad.With(classad.Attribute{Name: attrChoice, Expr: classad.Literal(choice)}), choice}
	}
	return ways
}

func (s *search) pair(request *classad.Ad, l *capacity.Ledger) *pairing.Context {
	s.context.Bind(request, l.Ad())
	return s.context
}

// fits evaluates one pair. It leaves the pair in the search's context.
func (s *search) fits(request *classad.Ad, l *capacity.Ledger) (capacity.Share, bool) {
	s.spent++
	c := s.pair(request, l)
	if !l.Open() || !c.Matches() {
		return capacity.Share{}, false
	}
	share, short := l.Fit(c)
	return share, short == nil
}

// keeps reports whether a held claim is still good, whatever other claims have come since, unless
// its resource has shrunk below them all.
func (s *search) keeps(request *classad.Ad, h *hold) bool {
	if h.Share == nil || h.site.hasNewClaim() || h.site.original.Overdrawn(*h.Share) {
		return false
	}
	share, ok := s.fits(request, capacity.New(h.site.base.Advertised()))
	return ok && share.SameAmounts(*h.Share)
}

// take makes a tentative claim, and returns how to take it back.
func (s *search) take(p *Placement) (undo func()) {
	at, before := p.site, p.site.ledger
	// A claim of nothing on a divided resource is in no one's way.
	takes := !p.Share.Empty()
	if takes {
		if at.holders = append(at.holders, p); len(at.holders) == 1 {
			s.touched = append(s.touched, at)
		}
		at.set(before.Take(p.Share))
	}
	if !p.Own {
		s.pool.Accounts.Book(p.Cost, 1)
	}
	s.placed[p.Member.id] = p
	s.bookValues(p, 1)
	return func() {
		s.reveal()
		s.bookValues(p, -1)
		s.placed[p.Member.id] = nil
		if !p.Own {
			s.pool.Accounts.Book(p.Cost, -1)
		}
		if takes {
			if at.holders = at.holders[:len(at.holders)-1]; len(at.holders) == 0 {
				s.touched = s.touched[:len(s.touched)-1]
			}
			at.set(before)
		}
	}
}
