// Package domain places many like claims by counting, without a search.
//
// [Hosts] counts how many claims of a request each resource takes. [Group] sorts the hosts into
// domains by the value of an attribute, such as Rack. [Fitting] puts the domains that have enough
// room in order, and [Fill] makes the claims in one of them:
//
//	hosts := domain.Hosts(x, &request)
//	for _, d := range domain.Fitting(domain.Group(hosts, domain.By(x, "Rack"), nil), 16, 16) {
//		claims := domain.Fill(x, &request, d.Hosts, nil, 16, accept)
//		...
//	}
//
// The counts know nothing of ceilings, quotas and limits. The caller applies those in Fill.
package domain

import (
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// MaxRoom is where the count for one resource stops. A claim that takes nothing would fit without end.
const MaxRoom = 1 << 20

// A Host is a resource that takes at least one claim. Its offer is for the first.
type Host struct {
	index.Offer
	// Room is how many claims it takes, one after another.
	Room int
	// Price, if the caller sets it, has [Fill] take a host before any that is dearer, whatever their ranks.
	Price float64
}

// Hosts returns the free resources that take a claim of a request, in no order.
func Hosts(x *index.Searcher, r *index.Request) []*Host {
	offers := x.AllOffers(r)
	all, hosts := make([]Host, len(offers)), make([]*Host, len(offers))
	for i, offer := range offers {
		all[i] = Host{Offer: offer, Room: room(x, r, x.Ledger(offer.Row), offer.Share)}
		hosts[i] = &all[i]
	}
	if r.Costly != "" {
		return nil
	}
	return hosts
}

// Room returns how many claims of a request a ledger takes. The ledger need not be the
// searcher's, so a caller can ask what a resource would take without some of its claims.
func Room(x *index.Searcher, r *index.Request, l *capacity.Ledger) int {
	share, ok := fit(x, r, l)
	if !ok {
		return 0
	}
	return room(x, r, l, share)
}

// room is [Room] for a ledger whose first claim is known.
//
// The match is evaluated again as the resource is carved, since either ad may read what is left.
// Claims of equal amounts are skipped over if the one after them still matches. That is exact
// provided that taking from a resource never makes it match.
func room(x *index.Searcher, r *index.Request, l *capacity.Ledger, share capacity.Share) int {
	if share.Whole {
		return 1
	}
	// count claims are in the ledger, and the share is that of one more.
	count, stride := 0, MaxRoom
	for count+1 < MaxRoom {
		stride = min(stride, l.Holds(share, MaxRoom-count)-1)
		if stride <= 1 || share.HasDevices() {
			stride = 1
		}
		carved := l.Take(share.Times(stride))
		next, ok := fit(x, r, carved)
		switch {
		case ok && (stride == 1 || next.SameAmounts(share)):
			l, share, count = carved, next, count+stride
		case stride == 1:
			return count + 1
		default:
			stride /= 2
		}
	}
	return MaxRoom
}

func fit(x *index.Searcher, r *index.Request, l *capacity.Ledger) (capacity.Share, bool) {
	c := x.Pair(r, l.Ad())
	if !l.Open() || r.Costly != "" || !c.Matches() {
		return capacity.Share{}, false
	}
	share, short := l.Fit(c)
	return share, short == nil
}
