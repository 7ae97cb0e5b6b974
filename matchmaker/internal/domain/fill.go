package domain

import (
	"container/heap"
	"maps"
	"slices"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// Fill returns up to n claims on the hosts, each the best that is left after those before it.
// Unless across is nil, no two are in one of its domains.
//
// It asks accept about each claim, and passes over a host that is refused. It may use the searcher.
// Fill leaves the searcher as it was.
func Fill(x *index.Searcher, r *index.Request, hosts []*Host, across Level, n int, accept func(index.Offer) bool) []index.Offer {
	originals := map[index.Row]*capacity.Ledger{}
	defer func() {
		for _, row := range slices.Sorted(maps.Keys(originals)) {
			x.Update(row, originals[row])
		}
	}()
	left := bestFirst(slices.Clone(hosts))
	heap.Init(&left)
	used := map[Key]bool{}
	var claims []index.Offer
	for len(left) > 0 && len(claims) < n && r.Costly == "" {
		h := left[0]
		heap.Pop(&left)
		var key Key
		if across != nil {
			key = across(h.Row)
		}
		if across != nil && (!key.valid || used[key]) || !accept(h.Offer) {
			continue
		}
		claims, used[key] = append(claims, h.Offer), true
		if h.Room == 1 || across != nil {
			continue
		}
		if originals[h.Row] == nil {
			originals[h.Row] = x.Ledger(h.Row)
		}
		x.Update(h.Row, x.Ledger(h.Row).Take(h.Share))
		if next, ok := x.OfferOf(r, h.Row); ok {
			heap.Push(&left, &Host{Offer: next, Room: h.Room - 1, Price: h.Price})
		}
	}
	return claims
}

// bestFirst is a heap of hosts.
type bestFirst []*Host

func (b bestFirst) Len() int      { return len(b) }
func (b bestFirst) Swap(i, j int) { b[i], b[j] = b[j], b[i] }

func (b bestFirst) Less(i, j int) bool {
	if b[i].Price != b[j].Price {
		return b[i].Price < b[j].Price
	}
	return b[i].Compare(b[j].Candidate) < 0
}

func (b *bestFirst) Push(host any) {
	h, _ := host.(*Host)
	*b = append(*b, h)
}

func (b *bestFirst) Pop() any {
	last := (*b)[len(*b)-1]
	*b = (*b)[:len(*b)-1]
	return last
}
