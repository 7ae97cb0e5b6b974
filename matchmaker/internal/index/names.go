package index

import (
	"slices"
	"strings"
)

// The last key of all is the name, and where nothing is ranked it is the only one.
// Once names have been compared as often as sorting them would take, they are sorted,
// and until a resource is added their places stand for them.
type nameOrder struct {
	places   []float64 // by row
	compared int
}

const comparisonsPerSort = 16 // for each row

// cutByName is [cut] for the first n of the tied rows.
func (x *Searcher) cutByName(chosen, tied []Row, n int) (_, _ []Row) {
	o, s := &x.names, &x.scratch.ranking
	if o.places == nil && o.compared > comparisonsPerSort*len(x.resources) {
		// Not only the live rows: a tied one may just have been withheld.
		rows := make([]Row, len(x.resources))
		for i := range rows {
			rows[i] = Row(i)
		}
		slices.SortFunc(rows, func(a, b Row) int { return strings.Compare(x.Name(a), x.Name(b)) })
		o.places = make([]float64, len(x.resources))
		for place, row := range rows {
			o.places[row] = float64(place)
		}
	}
	if o.places != nil {
		s.costs = s.costs[:0]
		for _, row := range tied {
			s.costs = append(s.costs, o.places[row])
		}
		return cut(chosen, tied, s.costs, nthLeast(s.costs, n, &s.least))
	}
	o.compared += len(tied)
	s.names = s.names[:0]
	for _, row := range tied {
		s.names = append(s.names, x.Name(row))
	}
	return cut(chosen, tied, s.names, nthLeast(s.names, n, &s.first))
}
