package index

import (
	"slices"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

// An Offer is a free resource that matches, with what the request would take of it.
type Offer struct {
	Candidate
	Share capacity.Share
}

// AllOffers returns all that [Searcher.Offers] would yield, in no order. It is much
// faster for a caller that needs them all.
func (x *Searcher) AllOffers(r *Request) []Offer {
	c := x.current(r, freeRows)
	if c != nil && c.unverified {
		x.verifyAll(c)
		c = x.current(r, freeRows)
	}
	if c == nil {
		return nil
	}
	return x.offersOf(c.matches.appendRows(make([]Row, 0, c.matches.count()), nil, nil))
}

// OfferOf returns the offer of one resource, if [Searcher.Offers] would yield it.
func (x *Searcher) OfferOf(r *Request, row Row) (Offer, bool) {
	if x.current(r, freeRows) == nil || !x.free.has(row) || !x.bind(row).Matches() {
		return Offer{}, false
	}
	if offers := x.offersOf([]Row{row}); len(offers) > 0 {
		return offers[0], true
	}
	return Offer{}, false
}

// offersOf ranks rows that match the request in hand, and keeps those that it fits in.
func (x *Searcher) offersOf(rows []Row) []Offer {
	offers := make([]Offer, 0, len(rows))
	s := &x.scratch.ranking
	for chunk := range slices.Chunk(rows, 1024) {
		s.candidates = x.appendCandidates(s.candidates[:0], chunk)
		for _, c := range s.candidates {
			share, fits, _ := x.fit(c.Row)
			if x.halted() {
				return nil
			}
			if fits && x.live.has(c.Row) {
				offers = append(offers, Offer{c, share})
			}
		}
	}
	return offers
}
