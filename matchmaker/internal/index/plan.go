package index

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// A plan is the families of an index. It is made for the resources of one moment.
// Later ones join where they can, and once enough have not, it is made again.
type plan struct {
	families  []*family
	byShape   map[uint64][]*family // nil if there is no plan
	loose     bitmap               // rows with conjuncts that no family has
	decisions decisions
	// policies holds the latest few, as resources with the same one come mixed with others.
	policies [16]*policy
	turn     int
	// misfits counts the later rows that added a variant or a loose conjunct.
	misfits int
}

func (p *plan) stale(rows int) bool { return p.byShape == nil || p.misfits > 8+rows/4 }

func (p *plan) policyOf(ad *classad.Ad) *policy {
	requirements := ad.Lookup(pairing.Requirements)
	for _, known := range p.policies {
		if known != nil && known.sources[0].Expr.Equal(requirements) && known.isThatOf(ad) {
			return known
		}
	}
	p.turn = (p.turn + 1) % len(p.policies)
	p.policies[p.turn] = policyOf(ad)
	return p.policies[p.turn]
}

// file enrols a row's conjuncts in the present families.
func (x *Searcher) file(row Row) {
	p, r := &x.plan, &x.resources[row]
	if p.byShape == nil {
		return
	}
	r.policy = p.policyOf(x.ads[row])
	var loose []*classad.Expr
	misfit := false
	for _, conjunct := range r.policy.conjuncts {
		alike := p.byShape[shapeHash(conjunct)]
		i := slices.IndexFunc(alike, func(f *family) bool { return !f.members.has(row) && f.admits(conjunct) })
		if i >= 0 {
			alike[i].enrol(alike[i].addVariant(conjunct), row)
		} else {
			loose = append(loose, conjunct)
		}
		misfit = misfit || i < 0 || alike[i].variantOf != nil
	}
	if p.setLoose(row, loose); misfit {
		p.misfits++
	}
}

func (p *plan) setLoose(row Row, conjuncts []*classad.Expr) {
	if len(conjuncts) > 0 {
		p.loose.add(row)
		p.decisions.add(row, conjuncts)
	}
}

func (x *Searcher) unfile(row Row) {
	if x.plan.byShape == nil {
		return
	}
	for _, f := range x.plan.families {
		f.members.remove(row)
	}
	x.plan.loose.remove(row)
}

// A draft gathers the conjuncts of one shape.
type draft struct {
	hash    uint64
	entries []draftEntry
	// constants has those of each entry in turn.
	constants []classad.Value
}

func (d *draft) rows() (n int) {
	for _, entry := range d.entries {
		n += len(entry.of.rows)
	}
	return n
}

type draftEntry struct {
	conjunct *classad.Expr
	of       *cohort
}

// A cohort is the rows that have one policy.
type cohort struct {
	*policy
	rows []Row
}

func (x *Searcher) replan() {
	x.plan = plan{byShape: map[uint64][]*family{}, loose: x.newBitmap()}
	x.plan.decisions = decisions{starts: make([]int32, x.capacity()), byShape: map[uint64][]int32{}}
	loose := make([][]*classad.Expr, len(x.resources))
	// A family takes memory for every row, member or not, and time for every request.
	smallest := max(8, len(x.resources)/128)
	for _, d := range x.drafts() {
		if d.rows() >= smallest {
			f := x.familyFrom(d)
			x.plan.families = append(x.plan.families, f)
			x.plan.byShape[d.hash] = append(x.plan.byShape[d.hash], f)
			continue
		}
		for _, entry := range d.entries {
			for _, row := range entry.of.rows {
				loose[row] = append(loose[row], entry.conjunct)
			}
		}
	}
	for row, conjuncts := range loose {
		x.plan.setLoose(Row(row), conjuncts)
	}
}

// drafts gives every row its policy, and groups all their conjuncts by shape.
// It looks at each conjunct just once, as fetching one from memory is most of the work.
func (x *Searcher) drafts() []*draft {
	var cohorts []*cohort
	var drafts []*draft
	byShape := map[uint64][]*draft{}
	enter := func(conjunct *classad.Expr, c *cohort) {
		hash := shapeHash(conjunct)
		alike := byShape[hash]
		i := slices.IndexFunc(alike, func(d *draft) bool {
			return d.entries[len(d.entries)-1].of != c && sameShape(d.entries[0].conjunct, conjunct)
		})
		if i < 0 {
			i, alike = len(alike), append(alike, &draft{hash: hash})
			drafts, byShape[hash] = append(drafts, alike[i]), alike
		}
		d := alike[i]
		d.entries, d.constants = append(d.entries, draftEntry{conjunct, c}), appendConstants(d.constants, conjunct)
	}
	for row, ad := range x.ads {
		if ad == nil {
			continue
		}
		p := x.plan.policyOf(ad)
		x.resources[row].policy = p
		// A policy that is handed out again is among the latest made.
		i := len(cohorts) - 1
		for i >= 0 && i >= len(cohorts)-len(x.plan.policies) && cohorts[i].policy != p {
			i--
		}
		if i < 0 || cohorts[i].policy != p {
			i, cohorts = len(cohorts), append(cohorts, &cohort{policy: p})
			for _, conjunct := range p.conjuncts {
				enter(conjunct, cohorts[i])
			}
		}
		cohorts[i].rows = append(cohorts[i].rows, Row(row))
	}
	return drafts
}

func (x *Searcher) familyFrom(d *draft) *family {
	each := len(d.constants) / len(d.entries)
	f := newFamily(d.entries[0].conjunct, func(position int) bool {
		for i := position + each; i < len(d.constants); i += each {
			if !d.constants[i].Equal(d.constants[position]) {
				return true
			}
		}
		return false
	})
	if f.members, f.memos = x.newBitmap(), (&node{}); len(f.params) > 0 {
		f.variantOf, f.variants = make([]int32, x.capacity()), make([]*classad.Expr, 0, len(d.entries))
	}
	for i, entry := range d.entries {
		f.enrol(f.addVariantWith(entry.conjunct, d.constants[i*each:]), entry.of.rows...)
	}
	return f
}
