package classad

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// An Expr is an immutable expression tree.
type Expr struct {
	value Value // of a literal, or of a node that is constant
	node  *node // nil in a literal, which is most of what an ad holds
}

type node struct {
	op       Op
	constant bool
	binds    precedence
	bulk     bulk
	hash     uint64
	name     Name
	operands []*Expr
	function *function // OpCall; nil if there is no such function
	record   *Ad       // OpRecord
}

// newNode allocates an expression, its node and up to two operands together.
func newNode(op Op, name Name, operands ...*Expr) *Expr {
	all := &struct {
		Expr
		node
		few [2]*Expr
	}{node: node{op: op, name: name, binds: opSyntax[op].binds}}
	n := &all.node
	all.Expr.node, n.operands = n, append(all.few[:0], operands...)
	n.hash = mix(uint64(op), 0)
	n.bulk = bulkOfName(name)
	if !name.IsZero() {
		n.hash = mix(n.hash, name.s.hash)
	}
	for _, operand := range operands {
		n.hash = mix(n.hash, operand.Hash())
		n.bulk.include(operand.bulk())
	}
	return &all.Expr
}

// Literal returns the expression that is just v. A string stays a string
// whatever it holds, so this is the way to put a user's text in an expression.
func Literal(v Value) *Expr {
	switch v.kind {
	case KindList:
		items := slices.Clone(v.list().items)
		for i, item := range items {
			if item.node == nil {
				items[i] = Literal(item.value)
			}
		}
		return ListExpr(items...)
	case KindRecord:
		return RecordExpr(v.scope().Ad)
	default:
		return &Expr{value: v}
	}
}

// Reference returns the expression that reads a name, and then selects each of
// the further names from it: Reference("other", "Cpus") is other.Cpus.
func Reference(name string, further ...string) *Expr {
	e := newNode(OpReference, NewName(name))
	for _, field := range further {
		e = Select(e, field)
	}
	return e
}

// Select returns from.name.
func Select(from *Expr, name string) *Expr { return newNode(OpSelect, NewName(name), from) }

// Subscript returns from[index].
func Subscript(from, index *Expr) *Expr { return newNode(OpSubscript, Name{}, from, index) }

// Call returns a call of a function. An unknown function evaluates to error.
func Call(function string, args ...*Expr) *Expr {
	return newCall(NewName(function), args)
}

func newCall(name Name, args []*Expr) *Expr {
	e := newNode(OpCall, name, args...)
	if f := functions[name.Key().String()]; f != nil && f.takes(len(args)) {
		e.node.function = f
	}
	return asLiteral(e)
}

// asLiteral reads a call that is the only way to write some value: a time, or a
// real that is not finite.
func asLiteral(call *Expr) *Expr {
	args := call.node.operands
	if len(args) != 1 || args[0].node != nil || args[0].value.kind != KindString {
		return call
	}
	switch text := args[0].value.str(); call.node.name.Key().String() {
	case "abstime":
		if v, ok := parseAbsTime(text); ok {
			return &Expr{value: v}
		}
	case "reltime":
		// It is a real, yet prints as it was written.
		if seconds, ok := parseRelTime(text); ok {
			call.value, call.node.constant = Real(seconds), true
		}
	case "real":
		if text == "INF" || text == "-INF" || text == "NaN" {
			f, _ := parseReal(text)
			return &Expr{value: Real(f)}
		}
	}
	return call
}

// ListExpr returns {items...}.
func ListExpr(items ...*Expr) *Expr {
	e := newNode(OpList, Name{}, items...)
	if !slices.ContainsFunc(items, func(item *Expr) bool { _, ok := item.Constant(); return !ok }) {
		e.node.constant = true
		e.value = listValue(&list{items: e.node.operands, closed: true})
	}
	return e
}

// RecordExpr returns an ad as an expression, to be nested in another.
func RecordExpr(ad *Ad) *Expr {
	e := newNode(OpRecord, Name{})
	if ad == nil {
		ad = New()
	}
	e.node.record = ad
	e.node.bulk.include(ad.bulk)
	for name, def := range ad.All() {
		e.node.hash += mix(name.s.hash, def.Hash()) // a sum, as order does not matter
	}
	return e
}

// Conditional returns condition ? then : otherwise.
func Conditional(condition, then, otherwise *Expr) *Expr {
	return newNode(OpConditional, Name{}, condition, then, otherwise)
}

// Unary returns a prefix operator and its operand. It panics if op is not one.
func Unary(op Op, operand *Expr) *Expr {
	if !op.IsUnary() {
		panic("classad: " + op.String() + " is not a prefix operator")
	}
	return newNode(op, Name{}, operand)
}

// Binary returns left op right, which prints with parentheses where it needs
// them. It panics if op is not a binary operator.
func Binary(op Op, left, right *Expr) *Expr {
	if !op.IsBinary() {
		panic("classad: " + op.String() + " is not a binary operator")
	}
	e := newNode(op, Name{}, left, right)
	if op == OpElvis && (left.binds() < precElvis || right.binds() < precPostfix) {
		e.node.binds = precConditional // written "? :"
	}
	return e
}

// Op returns what kind of node e is.
func (e *Expr) Op() Op {
	if e.node == nil {
		return OpLiteral
	}
	return e.node.op
}

// Operands returns the node's children, as listed at [Op]. The caller must not
// change the slice.
func (e *Expr) Operands() []*Expr {
	if e.node == nil {
		return nil
	}
	return slices.Clip(e.node.operands)
}

// WithOperands returns the same node over other children, of which there must
// be as many. With [Expr.Operands], it is the way to rewrite a tree.
func (e *Expr) WithOperands(operands ...*Expr) *Expr {
	switch op := e.Op(); {
	case len(operands) != len(e.Operands()):
		panic("classad: wrong number of operands for " + op.String())
	case slices.Equal(operands, e.Operands()):
		return e
	case op == OpCall:
		return newCall(e.node.name, operands)
	case op == OpList:
		return ListExpr(operands...)
	case op.IsBinary():
		return Binary(op, operands[0], operands[1])
	default:
		return newNode(op, e.node.name, operands...)
	}
}

// Name returns the name that a reference or selection reads, or that a call calls.
func (e *Expr) Name() Name {
	if e.node == nil {
		return Name{}
	}
	return e.node.name
}

// Record returns the attributes of an [OpRecord], and otherwise nil.
func (e *Expr) Record() *Ad {
	if e.node == nil {
		return nil
	}
	return e.node.record
}

// Constant returns the value of a literal, or of a list of constants. It reports
// false for anything else, and for a nil Expr.
func (e *Expr) Constant() (Value, bool) {
	if e == nil || e.node != nil && !e.node.constant || !e.value.closed() {
		return Value{}, false
	}
	return e.value, true
}

// Unwrap returns what is inside any parentheses around e.
func (e *Expr) Unwrap() *Expr {
	for e.Op() == OpParens {
		e = e.node.operands[0]
	}
	return e
}

// Equal reports whether two trees are the same apart from the case of names and
// the order of attributes. A nil Expr equals only another.
func (e *Expr) Equal(other *Expr) bool {
	switch {
	case e == other:
		return true
	case e == nil || other == nil:
		return false
	case e.node == nil || other.node == nil:
		return e.node == other.node && e.value.Equal(other.value)
	}
	a, b := e.node, other.node
	return a.hash == b.hash && a.op == b.op && a.name.Is(b.name) &&
		equalExprs(a.operands, b.operands) && (a.op != OpRecord || a.record.Equal(b.record))
}

func equalExprs(a, b []*Expr) bool { return slices.EqualFunc(a, b, (*Expr).Equal) }

// Hash is the same for expressions that are [Expr.Equal], within one process.
func (e *Expr) Hash() uint64 {
	switch {
	case e.node != nil:
		return e.node.hash
	case e.value.kind == KindString:
		return maphash.String(hashSeed, e.value.str())
	default:
		return mix(uint64(e.value.kind), e.value.canonicalBits())
	}
}

var mixSalt = maphash.String(hashSeed, "")

// mix folds b into the hash a.
func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^mixSalt, b^0x9e3779b97f4a7c15)
	return hi ^ lo ^ bits.RotateLeft64(a, 23)
}

func (e *Expr) binds() precedence {
	if e.node == nil {
		return precPostfix
	}
	return e.node.binds
}
