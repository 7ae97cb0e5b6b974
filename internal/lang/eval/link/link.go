// Package link lets package eval reach the evaluator that package classad does
// not export. Only those two import it.
//
// The evaluator must live in classad, since an ad evaluates itself, and a package
// that classad imports cannot name classad's types. So they are parameters here.
package link

// A Scope is a record in its place: names that its ad lacks are sought in its
// parent. An ad holds no such links itself, so it can be in many scopes at once.
type Scope[Ad any] struct {
	Ad     *Ad
	Parent *Scope[Ad]
	// Opposite, if set, is searched for an unqualified name that is written in
	// this record and is found neither here nor in a parent.
	Opposite *Scope[Ad]
}

// State is what an evaluator holds. The functions are its user's to set, and
// must not call it.
type State[Ad, Expr, Name, Value any] struct {
	// Now is called for the time in Unix seconds. If nil, the system's clock is read.
	Now func() int64
	// Random is called for a number in [0, 1). If nil, math/rand is used.
	Random func() float64
	// Read, if set, is called whenever a record is asked for a name, whether or
	// not it has it. The zero Name stands for all that the record holds.
	Read func(in *Scope[Ad], name Name)
	// Enter and Leave, if set, are called around each reference that is
	// followed. The scope is where the name was found, or nil if it was not.
	Enter func(name Name, in *Scope[Ad], def *Expr)
	Leave func(Value)

	// The rest is the evaluator's own.
	Steps     int
	Depth     int // references that are open
	Deepest   int
	Height    int     // of the open references' trees, in all
	Abandoned error   // the limit that was passed
	Args      []Value // a stack, shared by the calls in progress
}

// Entries are the ways into the evaluator. Package eval describes each.
type Entries[Ad, Expr, Name, Value any] struct {
	Eval       func(*State[Ad, Expr, Name, Value], *Expr, *Scope[Ad]) Value
	Expand     func(*State[Ad, Expr, Name, Value], Value) Value
	Apply      func(*State[Ad, Expr, Name, Value], *Expr, []Value) Value
	Applicable func(*Expr) bool
	Closed     func(Value) bool
	Inside     func(Value) *Scope[Ad]
	ExprOf     func(*Scope[Ad]) *Expr

	PlainLiteral func([]byte) *Expr

	ErrSteps, ErrReferenceDepth error
}

// Language holds classad's [Entries], from when that package is initialized.
var Language any
