package cli

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/symmatch/symmatch/matchmaker"
)

// matchOnFiles gives each half of the resources a pool and a core, as a match
// reserves nothing. More parts would each have to class every request again.
func matchOnFiles(flags *poolFlags, top int) ([]matchResult, time.Time, error) {
	p, err := flags.read("")
	if err != nil {
		return nil, time.Time{}, err
	}
	first, second := matchHalf{localPool: *p}, matchHalf{localPool: *p}
	first.resources, second.resources = p.resources[:len(p.resources)/2], p.resources[len(p.resources)/2:]
	var other sync.WaitGroup
	other.Go(func() { second.match(top) })
	first.match(top)
	other.Wait()
	if err := cmp.Or(first.err, second.err); err != nil {
		return nil, time.Time{}, err
	}
	for _, costly := range slices.Concat(first.Costly(), second.Costly()) {
		warnSetAside(flags.cmd, costly.ID, costly.Reason)
	}
	results := make([]matchResult, len(p.requests))
	for i, request := range p.requests {
		results[i] = joinMatches(request.Name, first.matches[i], second.matches[i], top)
	}
	return results, p.loaded, nil
}

type matchHalf struct {
	localPool
	matches []matchmaker.Matches // by request
	err     error
}

func (h *matchHalf) match(top int) {
	if h.err = h.fill(); h.err != nil {
		return
	}
	h.matches = make([]matchmaker.Matches, len(h.requests))
	for i, request := range h.requests {
		h.matches[i] = h.Match(h.now, request.Ad, top)
	}
}

func joinMatches(request string, first, second matchmaker.Matches, top int) matchResult {
	r := matchResult{Request: request, SetAside: shown(cmp.Or(first.SetAside, second.SetAside)), Candidates: []candidate{}}
	if r.SetAside != "" {
		return r
	}
	r.Matches = first.Count + second.Count
	best := slices.Concat(first.Best, second.Best)
	slices.SortStableFunc(best, betterFirst)
	for _, c := range best[:min(top, len(best))] {
		r.Candidates = append(r.Candidates, candidate{shown(c.Resource), rank(c.PreRank), rank(c.RequestRank), rank(c.ResourceRank), rank(c.PostRank), c.Free})
	}
	return r
}

// betterFirst is the order of [matchmaker.Matches.Best], for resources whose names may repeat.
func betterFirst(a, b matchmaker.Candidate) int {
	return cmp.Or(cmp.Compare(b.PreRank, a.PreRank), cmp.Compare(b.RequestRank, a.RequestRank), cmp.Compare(b.ResourceRank, a.ResourceRank),
		cmp.Compare(b.PostRank, a.PostRank), strings.Compare(shown(a.Resource), shown(b.Resource)))
}
