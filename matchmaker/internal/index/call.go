package index

import (
	"hash/maphash"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

const (
	maxCallOperands = 16
	// callsOnTrial is how many calls are remembered for each that was worth it.
	callsOnTrial = 16
)

// calls is what a batch needs to call functions.
type calls struct {
	args []classad.Value
	// A column of strings or lists mostly holds a few of them over and over, and the
	// parser shares those. So results are remembered by the argument's identity.
	recent [128]recentCall
	// number counts the runs of a call over a selection. No result outlasts one.
	number uint64
}

type recentCall struct {
	number     uint64
	arg, value classad.Value
}

var callSeed = maphash.MakeSeed()

// call evaluates a call or a subscript from the values of its operands.
func (b *batch) call(e *classad.Expr, side pairing.Side, sel selection, out *vector) result {
	operands := e.Operands()
	if len(operands) > maxCallOperands {
		return b.spill(sel...)
	}
	var results [maxCallOperands]result
	var vectors [maxCallOperands]*vector
	defer b.vectors.pop(len(operands))
	for n, operand := range operands {
		vectors[n] = b.vectors.push()
		results[n] = b.eval(operand, side, sel, vectors[n])
	}
	open := b.mayPass(e, results[:len(operands)], sel, b.selections.push())
	defer b.selections.pop(1)
	if len(open) == 0 {
		return same(classad.Bool(false))
	}
	r := out.narrow(open, b.callEach(e, results[:len(operands)], vectors[:], open, out))
	if len(open) == len(sel) {
		return r
	}
	return out.falseElsewhere(sel, open, r)
}

// callEach has the evaluator apply a call to the operands at each position.
func (b *batch) callEach(e *classad.Expr, operands []result, columns []*vector, sel selection, out *vector) result {
	k := &b.calls
	k.args = k.args[:0]
	varying := make([]int, 0, maxCallOperands)
	for n, r := range operands {
		if k.args = append(k.args, r.one); columns[n].box(sel, r).form != asOne {
			varying = append(varying, n)
		}
	}
	k.number++
	c := b.index.bind(b.rows[sel[0]])
	var unshared recentCall
	hits := 0
	for done, i := range sel {
		for _, n := range varying {
			k.args[n] = columns[n].values[i]
		}
		slot := &unshared
		if len(varying) == 1 && done < callsOnTrial*(1+hits) {
			arg := k.args[varying[0]]
			slot = &k.recent[maphash.Comparable(callSeed, arg)%uint64(len(k.recent))]
			if slot.number == k.number && slot.arg == arg {
				out.values[i] = slot.value
				hits++
				continue
			}
			slot.number, slot.arg = k.number, arg
		}
		c.DrewRandom = false
		if slot.value = c.Evaluator.Apply(e, k.args); !b.trusts(slot.value) {
			return b.giveUp(sel[done:], out)
		}
		if out.values[i] = slot.value; len(varying) == 0 {
			return same(slot.value)
		}
	}
	return result{}
}
