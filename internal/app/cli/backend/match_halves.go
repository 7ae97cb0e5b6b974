package backend

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// matchInHalves gives each half of the resources a pool and a core, as a match
// reserves nothing. More parts would each have to classify every request again.
func (l *Local) matchInHalves(requests []*classad.Ad, limit int) ([]matchmaker.Matches, []matchmaker.SetAside, error) {
	first, second := matchHalf{Local: *l}, matchHalf{Local: *l}
	first.resources, second.resources = l.resources[:len(l.resources)/2], l.resources[len(l.resources)/2:]
	var other sync.WaitGroup
	other.Go(func() { second.match(requests, limit) })
	first.match(requests, limit)
	other.Wait()
	if err := cmp.Or(first.err, second.err); err != nil {
		return nil, nil, err
	}
	for i := range requests {
		first.matches[i] = joinMatches(first.matches[i], second.matches[i], limit)
	}
	return first.matches, slices.Concat(first.pool.Costly(), second.pool.Costly()), nil
}

type matchHalf struct {
	Local
	matches []matchmaker.Matches // by request
	err     error
}

func (h *matchHalf) match(requests []*classad.Ad, limit int) {
	if h.err = h.open(); h.err != nil {
		return
	}
	h.matches = make([]matchmaker.Matches, len(requests))
	for i, request := range requests {
		h.matches[i] = h.pool.Match(h.Now, request, limit)
	}
}

func joinMatches(first, second matchmaker.Matches, limit int) matchmaker.Matches {
	if reason := cmp.Or(first.SetAside, second.SetAside); reason != "" {
		return matchmaker.Matches{SetAside: reason}
	}
	best := slices.Concat(first.Best, second.Best)
	slices.SortStableFunc(best, betterFirst)
	return matchmaker.Matches{Count: first.Count + second.Count, Best: best[:min(limit, len(best))]}
}

// betterFirst is the order of [matchmaker.Matches.Best], for resources whose names may repeat.
func betterFirst(a, b matchmaker.Candidate) int {
	return cmp.Or(cmp.Compare(b.PreRank, a.PreRank), cmp.Compare(b.RequestRank, a.RequestRank), cmp.Compare(b.ResourceRank, a.ResourceRank),
		cmp.Compare(b.PostRank, a.PostRank), strings.Compare(withoutSuffixes(a.Resource), withoutSuffixes(b.Resource)))
}
