package index

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
)

// A family is conjuncts of one shape, at most one from each resource. They are
// evaluated as one, with the constants that differ lifted into columns.
type family struct {
	model     *classad.Expr   // one of them
	constants []*classad.Expr // the model's
	template  *classad.Expr   // the model, with a parameter for each constant that differs
	params    []parameter
	members   bitmap
	// Where constants differ, each member is one of the variants.
	variantOf []int32
	variants  []*classad.Expr
	memos     *node
}

type parameter struct {
	node     *classad.Expr // stands for it in the template
	position int           // among the constants
	values   []classad.Value
}

// conjunctOf returns a member's own conjunct.
func (f *family) conjunctOf(row Row) *classad.Expr {
	if f.variantOf == nil {
		return f.model
	}
	return f.variants[f.variantOf[row]]
}

// admits reports whether a conjunct differs from the model only in the parameters.
func (f *family) admits(conjunct *classad.Expr) bool {
	if conjunct == f.model {
		return true
	}
	if !sameShape(f.model, conjunct) {
		return false
	}
	constants := appendConstants(nil, conjunct)
	for _, p := range f.params {
		constants[p.position] = f.constants[p.position]
	}
	return slices.EqualFunc(constants, f.constants, identical)
}

func (f *family) enrol(conjunct *classad.Expr, rows ...Row) {
	for _, row := range rows {
		f.members.add(row)
	}
	if f.variantOf == nil {
		return
	}
	for _, row := range rows {
		f.variantOf[row] = int32(len(f.variants))
	}
	f.variants = append(f.variants, conjunct)
	constants := appendConstants(make([]*classad.Expr, 0, 8), conjunct)
	for i := range f.params {
		v, _ := constants[f.params[i].position].Constant()
		f.params[i].values = append(f.params[i].values, v)
	}
}

// A plan is the families of an index. It is made for the resources of one moment.
// Later ones join where they can, and once enough have not, it is made again.
type plan struct {
	families []*family
	byShape  map[uint64][]*family // nil if there is no plan
	loose    bitmap               // rows with conjuncts that no family has
	// policies holds the latest few, as resources with the same one come mixed with others.
	policies [16]*policy
	turn     int
	// misfits counts the later rows that added a variant or a loose conjunct.
	misfits int
}

func (p *plan) stale(rows int) bool { return p.byShape == nil || p.misfits > 8+rows/4 }

func (p *plan) policyOf(ad *classad.Ad) *policy {
	for _, known := range p.policies {
		if known != nil && known.isThatOf(ad) {
			return known
		}
	}
	p.turn = (p.turn + 1) % len(p.policies)
	p.policies[p.turn] = policyOf(ad)
	return p.policies[p.turn]
}

// file enrols a row's conjuncts in the present families.
func (x *Index) file(row Row) {
	p, r := &x.plan, &x.resources[row]
	if p.byShape == nil {
		return
	}
	r.policy, r.loose = p.policyOf(x.ads[row]), nil
	misfit := false
	for _, conjunct := range r.policy.conjuncts {
		alike := p.byShape[shapeHash(conjunct)]
		i := slices.IndexFunc(alike, func(f *family) bool { return !f.members.has(row) && f.admits(conjunct) })
		if i >= 0 {
			alike[i].enrol(conjunct, row)
		} else {
			r.loose = append(r.loose, conjunct)
			p.loose.add(row)
		}
		misfit = misfit || i < 0 || alike[i].variantOf != nil
	}
	if misfit {
		p.misfits++
	}
}

func (x *Index) unfile(row Row) {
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
	rows    int
}

type draftEntry struct {
	conjunct *classad.Expr
	rows     []Row
}

func (x *Index) replan() {
	x.plan = plan{byShape: map[uint64][]*family{}, loose: x.newBitmap()}
	// A family takes memory for every row, member or not, and time for every request.
	smallest := max(8, len(x.resources)/512)
	for _, d := range x.drafts() {
		if d.rows >= smallest {
			f := x.newFamily(d)
			x.plan.families = append(x.plan.families, f)
			x.plan.byShape[d.hash] = append(x.plan.byShape[d.hash], f)
			continue
		}
		for _, entry := range d.entries {
			for _, row := range entry.rows {
				x.resources[row].loose = append(x.resources[row].loose, entry.conjunct)
				x.plan.loose.add(row)
			}
		}
	}
}

// drafts gives every row its policy, and groups all their conjuncts by shape.
func (x *Index) drafts() []*draft {
	var policies []*policy
	rowsOf := map[*policy][]Row{}
	for row, ad := range x.ads {
		if ad == nil {
			continue
		}
		p := x.plan.policyOf(ad)
		x.resources[row].policy, x.resources[row].loose = p, nil
		if rowsOf[p] == nil {
			policies = append(policies, p)
		}
		rowsOf[p] = append(rowsOf[p], Row(row))
	}
	var drafts []*draft
	byShape := map[uint64][]*draft{}
	for _, p := range policies {
		rows := rowsOf[p]
		for _, conjunct := range p.conjuncts {
			hash := shapeHash(conjunct)
			alike := byShape[hash]
			i := slices.IndexFunc(alike, func(d *draft) bool {
				last := d.entries[len(d.entries)-1]
				return last.rows[0] != rows[0] && sameShape(last.conjunct, conjunct)
			})
			if i < 0 {
				i, alike = len(alike), append(alike, &draft{hash: hash})
				drafts, byShape[hash] = append(drafts, alike[i]), alike
			}
			alike[i].entries = append(alike[i].entries, draftEntry{conjunct, rows})
			alike[i].rows += len(rows)
		}
	}
	return drafts
}

func (x *Index) newFamily(d *draft) *family {
	model := d.entries[0].conjunct
	f := &family{model: model, constants: appendConstants(nil, model), members: x.newBitmap(), memos: &node{}}
	differs := make([]bool, len(f.constants))
	var constants []*classad.Expr
	for _, entry := range d.entries {
		constants = appendConstants(constants[:0], entry.conjunct)
		for i, constant := range constants {
			differs[i] = differs[i] || !identical(constant, f.constants[i])
		}
	}
	position := -1
	f.template = replaceConstants(model, func(constant *classad.Expr) *classad.Expr {
		if position++; !differs[position] {
			return constant
		}
		node := classad.Reference("parameter")
		f.params = append(f.params, parameter{node, position, make([]classad.Value, 0, len(d.entries))})
		return node
	})
	if len(f.params) > 0 {
		f.variantOf = make([]int32, x.capacity())
	}
	for _, entry := range d.entries {
		f.enrol(entry.conjunct, entry.rows...)
	}
	return f
}
