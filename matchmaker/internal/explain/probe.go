package explain

import (
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// Work is budgeted in the evaluator's steps, and in shares that grow with the pool.
// Unsifted, a survey takes some 500 steps for each slot of a real pool.
const (
	stepsPerShare = classad.MaxSteps / 2
	stepsPerOther = 200
	// overhead is charged for each evaluation, for what is done with its result.
	overhead = 4
)

// A probe evaluates parts of the subject and of one other ad at a time.
type probe struct {
	Case
	pair *pairing.Context
	row  int
	// budget is the steps that are left. Loops stop when it is spent.
	budget     int
	mentioned  map[*classad.Expr]*mention
	vocabulary vocabulary
	// onlyFree says that suggestions are sought that would run now.
	onlyFree bool
}

func newProbe(c Case) *probe {
	p := &probe{Case: c, pair: pairing.New(), mentioned: map[*classad.Expr]*mention{}}
	p.pair.Now = c.Now
	p.allow(4)
	p.pair.Evaluated = func(*eval.Scope, *classad.Expr) {
		steps, _ := p.pair.Evaluator.Cost()
		p.budget -= steps + overhead
	}
	return p
}

func (p *probe) share() int { return stepsPerShare + stepsPerOther*len(p.Others) }

// allow starts a phase of the work, so that one that runs out does not starve the next.
func (p *probe) allow(shares int) { p.budget = shares * p.share() }

func (p *probe) spent() bool { return p.budget <= 0 || p.Cancelled != nil && p.Cancelled() }

func (p *probe) bind(row int) {
	p.row = row
	p.bindAd(p.Others[row].Ad)
}

func (p *probe) bindAd(other *classad.Ad) {
	if p.Side == pairing.Left {
		p.pair.Bind(p.Subject, other)
	} else {
		p.pair.Bind(other, p.Subject)
	}
}

func (p *probe) own() *eval.Scope    { return p.pair.Scope(p.Side) }
func (p *probe) theirs() *eval.Scope { return p.pair.Scope(p.Side.Opposite()) }

// eval gives error once the budget is spent.
func (p *probe) eval(in *eval.Scope, e *classad.Expr) classad.Value {
	if v, ok := e.Constant(); ok {
		return v
	}
	if p.spent() {
		return classad.Error()
	}
	return p.pair.EvalIn(in, e)
}

// reads reports whether evaluating e asks the ad on one side for anything.
func (p *probe) reads(side pairing.Side, in *eval.Scope, e *classad.Expr) (read bool) {
	p.pair.Evaluator.Read = func(at *eval.Scope, _ classad.Name) { read = read || at == p.pair.Scope(side) }
	p.eval(in, e)
	p.pair.Evaluator.Read = nil
	return read
}

func isReference(e *classad.Expr) bool {
	return e.Op() == classad.OpReference || e.Op() == classad.OpSelect
}

// resolve returns the definition that a reference leads to, and the record that has
// it. If there is none, the record is the one that a qualified name was sought in.
func (p *probe) resolve(in *eval.Scope, ref *classad.Expr) (*classad.Expr, *eval.Scope) {
	var asked *eval.Scope
	starts := [2]*eval.Scope{in, in.Opposite}
	if ref.Op() == classad.OpSelect {
		asked = eval.Inside(p.eval(in, ref.Operands()[0]))
		starts = [2]*eval.Scope{asked}
	}
	for _, at := range starts {
		for ; at != nil; at = at.Parent {
			p.budget--
			if def := at.Ad.Lookup(ref.Name()); def != nil {
				return def, at
			}
		}
	}
	return nil, asked
}

// A mention is the attributes that an expression names.
type mention struct {
	// refs has one reference for each spelling, such as TARGET.Memory.
	refs []*classad.Expr
	// topic is the same for expressions that mention the same names, in whichever ad.
	topic string
}

const maxMentions = 16

func (p *probe) mention(e *classad.Expr) *mention {
	if m := p.mentioned[e]; m != nil {
		return m
	}
	m := &mention{}
	var keys []string
	p.walk(e, func(part *classad.Expr) bool {
		if !isReference(part) {
			return true
		}
		if len(m.refs) < maxMentions && !pairing.Reserved(part.Name()) && !slices.ContainsFunc(m.refs, part.Equal) {
			m.refs, keys = append(m.refs, part), append(keys, clip(part.Name().Key().String(), maxValue))
		}
		return false
	})
	slices.Sort(keys)
	m.topic = strings.Join(slices.Compact(keys), " ")
	p.budget -= 10 * overhead
	p.mentioned[e] = m
	return m
}

// walk visits e, and the parts of whatever visit returns true for.
func (p *probe) walk(e *classad.Expr, visit func(*classad.Expr) bool) {
	if p.budget--; visit(e) {
		for _, operand := range e.Operands() {
			p.walk(operand, visit)
		}
	}
}
