package index

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// Sift evaluates some clauses of a request, and the resources' own conjuncts, for
// every row: no failure spares a row the rest. It calls failed for each value that
// is not true, with the clause's number, or else with -1 and the conjunct.
//
// It returns whether each row was judged in full. None is if that takes more work
// than the budget. No ad is blamed, as matching would have skipped much of it.
func (x *Searcher) Sift(request *classad.Ad, clauses []*classad.Expr, budget int,
	failed func(row Row, clause int, conjunct *classad.Expr, v classad.Value),
) (judged []bool) {
	x.tidy()
	m := &memo{leaf: &node{}, class: &class{}}
	x.request = &Request{ad: request}
	x.startRecording(m, classLevel)
	limit, account := x.Work+budget, x.context.Evaluated
	charge := func(work int) {
		if x.Work += work; x.Work > limit {
			m.class.costly = "over budget"
		}
	}
	x.context.Evaluated = func(*eval.Scope, *classad.Expr) {
		steps, _ := x.context.Evaluator.Cost()
		charge(steps)
	}
	defer func() {
		x.context.Evaluated, x.recording.memos[classLevel] = account, nil
		delete(x.memos.byID, m.class.id)
	}()

	judged = make([]bool, len(x.resources))
	rows := x.live.appendRows(nil, nil, x.plan.loose)
	for _, row := range rows {
		judged[row] = true
	}
	sift := func(s source, clause int, rows []Row) {
		if x.halted() {
			return
		}
		x.evaluate(s, rows, func(rows []Row, out *vector, r result) {
			out.fill(everyPosition[:len(rows)], r)
			for i, row := range rows {
				switch v := out.values[i]; {
				case x.batch.doubts && x.batch.doubted[i]:
					judged[row] = false
				case v.IsTrue():
				case s.family == nil:
					failed(row, clause, nil, v)
				default:
					failed(row, clause, s.family.variant(x.batch.variants[i]), v)
				}
			}
			charge(len(rows) * (x.batch.nodes / 8))
		})
	}
	for i, clause := range clauses {
		sift(source{side: pairing.Left, expr: clause}, i, rows)
	}
	for _, f := range x.plan.families {
		rows = x.live.appendRows(rows[:0], f.members, x.plan.loose)
		sift(source{side: pairing.Right, family: f}, -1, rows)
	}
	if x.halted() {
		return nil
	}
	return judged
}
