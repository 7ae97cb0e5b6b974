package state

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// A request may have very many claims, holds and so on. They are kept in one tree for
// the whole pool, so that adding or removing one copies none of the others, and a
// request that has none pays nothing.

type linkKind uint8

const (
	claimLink  linkKind = iota // to the id of a job's claim
	retryLink                  // to the index of a part that has lost its claim
	holdLink                   // to the row of a resource that is kept for the request
	noticeLink                 // to the id of a claim that must give way to the request
	linkKinds
)

type link struct {
	request index.Row
	kind    linkKind
	to      uint64
}

type links struct{ *btree.BTreeG[link] }

func newLinks() links {
	before := func(a, b link) bool {
		return cmp.Or(cmp.Compare(a.request, b.request), cmp.Compare(a.kind, b.kind), cmp.Compare(a.to, b.to)) < 0
	}
	return links{btree.NewBTreeGOptions(before, btree.Options{NoLocks: true})}
}

// from yields in order what a request is linked to. The links must not change meanwhile.
func (ls links) from(request index.Row, kind linkKind) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		ls.Ascend(link{request, kind, 0}, func(l link) bool { return l.request == request && l.kind == kind && yield(l.to) })
	}
}

func (ls links) clear(request index.Row, kind linkKind) {
	if ls.Len() == 0 {
		return
	}
	for _, to := range slices.Collect(ls.from(request, kind)) {
		ls.Delete(link{request, kind, to})
	}
}
