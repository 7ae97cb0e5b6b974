package explain

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
)

// A leaf is a comparison, or another test with no logic in it, that does not have the wanted truth.
type leaf struct {
	expr *classad.Expr
	in   *eval.Scope
	want bool
	// home is the subject's attribute in which it is written, or zero if it is the other ad's.
	home classad.Name
	// device, if set, names the record that it was tested on.
	device string
	// spoils, if set, is an || that the leaf's error keeps from being true.
	spoils *classad.Expr
	// fork, if set, is the nearest conditional in whose branch it stands.
	fork *leaf
	// clause is the one that it was reached from.
	clause *clause
}

// A way is leaves that would make a clause true, if they all flipped.
type way []leaf

const (
	maxWays    = 8
	maxLeaves  = 8
	maxDevices = 32
	// maxVisits bounds the nodes that one clause is taken apart into.
	maxVisits = 400
)

// ways takes a clause that the present pair fails down to its leaves.
func (p *probe) ways(c *clause) []way {
	l := leaf{expr: c.expr, in: p.pair.Scope(c.side), want: true, clause: c}
	if c.side == p.Side {
		l.home = c.attribute()
	}
	d := descent{probe: p}
	return d.ways(l)
}

type descent struct {
	*probe
	visits int
}

func (l leaf) at(e *classad.Expr) leaf {
	l.expr = e.Unwrap()
	return l
}

func (l leaf) wanting(want bool) leaf {
	l.want = want
	return l
}

// holds reports whether a leaf has the truth that is wanted of it.
func (p *probe) holds(l leaf) bool {
	truth, ok := p.eval(l.in, l.expr).Truth().AsBool()
	return ok && truth == l.want
}

func (d *descent) ways(l leaf) []way {
	d.budget -= overhead
	if d.visits++; d.visits > maxVisits || d.spent() {
		return []way{{l}}
	}
	operands := l.expr.Operands()
	switch op := l.expr.Op(); {
	case op == classad.OpNot:
		return d.ways(l.at(operands[0]).wanting(!l.want))
	case op == classad.OpAnd || op == classad.OpOr:
		return d.logic(l, l.at(operands[0]), l.at(operands[1]))
	case isConditional(l.expr):
		branch := d.branch(l.in, l.expr)
		if branch == nil {
			return d.ways(l.at(operands[0]).wanting(true))
		}
		if branch.Unwrap().Op() == classad.OpLiteral {
			return d.ways(l.at(operands[0]).wanting(!d.eval(l.in, operands[0]).IsTrue()))
		}
		inner := l.at(branch)
		inner.fork = new(l)
		return d.ways(inner)
	case op == classad.OpElvis:
		if branch := d.branch(l.in, l.expr); branch.Op() != classad.OpLiteral {
			return d.ways(l.at(branch))
		}
	case isReference(l.expr):
		if inner, ok := d.enter(l); ok {
			return d.ways(inner)
		}
		// The other ad may keep its policy in a record.
		if def, in := d.resolve(l.in, l.expr); def != nil && def.Op() != classad.OpLiteral && in.Parent == d.theirs() {
			l.in, l.home = in, classad.Name{}
			return d.ways(l.at(def))
		}
	case isComparison(op):
		if inner, ok := d.comparedWithTruth(l); ok {
			return d.ways(inner)
		}
		if ways := d.devices(l); ways != nil {
			return ways
		}
	}
	return []way{{l}}
}

// comparedWithTruth returns the condition in a leaf such as START =?= true, if there is more to it than a name and its value.
func (p *probe) comparedWithTruth(l leaf) (leaf, bool) {
	op, inner := l.expr.Op(), l.at(l.expr.Operands()[0])
	v, _ := l.expr.Operands()[1].Constant()
	truth, ok := v.AsBool()
	if !ok || !isEquality(op) {
		return l, false
	}
	if isReference(inner.expr) {
		// The subject's test of the other ad stays whole, since it is the test that can be mended.
		if def, computed := p.enter(inner); !computed || !l.home.IsZero() && def.home.IsZero() {
			return l, false
		}
	}
	inner.want = truth == (l.want == (op == classad.OpEqual || op == classad.OpIs))
	got := p.eval(l.in, inner.expr)
	return inner, got.Kind() == classad.KindBool || got.IsUndefined() || got.IsError()
}

// enter follows a reference to an expression of one of the two ads.
func (p *probe) enter(l leaf) (leaf, bool) {
	def, home := p.resolve(l.in, l.expr)
	if def == nil || def.Op() == classad.OpLiteral || home != p.own() && home != p.theirs() {
		return l, false
	}
	if l.home = (classad.Name{}); home == p.own() {
		l.home = l.expr.Name()
	}
	l.in = home
	return l.at(def), true
}

func (d *descent) logic(whole, a, b leaf) []way {
	if either := (whole.expr.Op() == classad.OpOr) == whole.want; either {
		if outcomeOf(d.eval(a.in, a.expr)) != isError {
			return shortest(append(d.ways(a), d.ways(b)...))
		}
		// An error on the left is the value of the whole, whatever is on the right.
		if whole.want && d.holds(b) {
			a.spoils = whole.expr
		}
		return d.ways(a)
	}
	all := []way{nil}
	for _, operand := range []leaf{a, b} {
		if !d.holds(operand) {
			all = product(all, d.ways(operand))
		}
	}
	return all
}

func product(as, bs []way) []way {
	if len(as) == 1 && len(as[0]) == 0 {
		return bs
	}
	var ways []way
	for _, a := range as {
		for _, b := range bs {
			both := slices.Concat(a, b)
			ways = append(ways, both[:min(len(both), maxLeaves)])
		}
	}
	return shortest(ways)
}

func shortest(ways []way) []way {
	slices.SortStableFunc(ways, func(a, b way) int { return cmp.Compare(len(a), len(b)) })
	return ways[:min(len(ways), maxWays)]
}

var (
	nameCountMatches = classad.NewName("countMatches")
	deviceID         = classad.NewName("Id")
)

func isCount(e *classad.Expr) bool {
	return e.Op() == classad.OpCall && len(e.Operands()) == 2 && e.Name().Is(nameCountMatches)
}

// devices returns a way for each record that a countMatches in a comparison passed over.
func (d *descent) devices(l leaf) []way {
	i := slices.IndexFunc(l.expr.Operands(), func(e *classad.Expr) bool { return isCount(e.Unwrap()) })
	if i < 0 || !l.want {
		return nil
	}
	args := l.expr.Operands()[i].Unwrap().Operands()
	test := l.at(args[0])
	if isReference(args[0]) {
		if def, _ := d.resolve(l.in, args[0]); def != nil && def.Op() == classad.OpLiteral && !d.holds(test) {
			return []way{{test}}
		}
		test, _ = d.enter(test)
	}
	var ways []way
	suited := false
	for i := range maxDevices {
		if test.in = eval.Inside(d.eval(l.in, classad.Subscript(args[1], classad.Literal(classad.Int(int64(i)))))); test.in == nil {
			break
		}
		if d.holds(test) {
			suited = true
			continue
		}
		if test.device, _ = d.eval(test.in, test.in.Ad.Lookup(deviceID)).AsString(); test.device == "" {
			test.device = "#" + strconv.Itoa(i+1)
		}
		ways = append(ways, d.ways(test)...)
	}
	if suited {
		ways = slices.Insert(ways, 0, way{l})
	}
	return shortest(ways)
}

func isComparison(op classad.Op) bool { return classad.OpIs <= op && op <= classad.OpGreaterEqual }

func isArithmetic(op classad.Op) bool { return classad.OpAdd <= op && op <= classad.OpDivide }

// number is AsNumber for finite integers and reals.
func number(v classad.Value) (float64, bool) {
	f, ok := v.AsNumber()
	return f, ok && v.Kind() != classad.KindBool && !math.IsNaN(f) && !math.IsInf(f, 0)
}

// gap says how far a leaf is from flipping, from 0 to 1.
func (p *probe) gap(l leaf) float64 {
	if m, ok := p.membershipIn(l); ok {
		return m.gap
	}
	if !isComparison(l.expr.Op()) {
		return 1
	}
	return distance(p.eval(l.in, l.expr.Operands()[0]), p.eval(l.in, l.expr.Operands()[1]))
}

func distance(a, b classad.Value) float64 {
	x, isNumber := number(a)
	if y, ok := number(b); ok && isNumber {
		return min(math.Abs(x-y)/max(math.Abs(x), math.Abs(y), math.SmallestNonzeroFloat64), 1)
	}
	s, isString := a.AsString()
	if t, ok := b.AsString(); ok && isString {
		return textDistance(s, t)
	}
	return 1
}
