package classad

// A function is an entry of the table of functions. It has one of eager and lazy.
type function struct {
	minArgs, maxArgs int
	// eager gets the values of all its arguments, and must not keep the slice.
	// It needs the caller's record only for the elements of lists.
	eager func(ev *Evaluator, args []Value, caller *Scope) Value
	// lazy gets its arguments as written.
	lazy func(ev *Evaluator, args []*Expr, caller *Scope) Value
}

const anyNumber = -1

func (f *function) takes(args int) bool {
	return args >= f.minArgs && (args <= f.maxArgs || f.maxArgs == anyNumber)
}

// functions is keyed by lower-case name. It is filled by init functions, as its
// entries refer to it through the parser.
var functions = map[string]*function{}

func define(table map[string]*function) {
	for name, f := range table {
		functions[lower(name)] = f
	}
}

func (ev *Evaluator) call(n *node, in *Scope) Value {
	f := n.function
	if f == nil {
		return Error()
	}
	if f.lazy != nil {
		return f.lazy(ev, n.operands, in)
	}
	base := len(ev.args)
	for _, operand := range n.operands {
		arg := ev.eval(operand, in)
		ev.args = append(ev.args, arg)
	}
	v := ev.callEager(f, ev.args[base:], in)
	clear(ev.args[base:])
	ev.args = ev.args[:base]
	return v
}

// callEager pays for reading each argument once. A function pays for any more itself.
func (ev *Evaluator) callEager(f *function, args []Value, in *Scope) Value {
	steps := len(args)
	for _, arg := range args {
		switch arg.kind {
		case KindString:
			steps += len(arg.str()) / bytesPerStep
		case KindList:
			steps += len(arg.list().items)
		}
	}
	if !ev.spend(steps) {
		return Error()
	}
	return f.eager(ev, args, in)
}

// Applicable reports whether e is a subscript, or a call that needs only the
// values of its operands, and so suits [Evaluator.Apply].
func (e *Expr) Applicable() bool {
	return e.Op() == OpSubscript || e.Op() == OpCall && e.node.function != nil && e.node.function.eager != nil
}

// Apply evaluates an [Expr.Applicable] node, given the [Value.Closed] values of its operands.
func (ev *Evaluator) Apply(e *Expr, operands []Value) Value {
	ev.begin()
	if e.node.op == OpSubscript {
		return ev.end(ev.subscript(operands[0], operands[1]))
	}
	return ev.end(ev.callEager(e.node.function, operands, nil))
}

var timeFunction = &function{eager: func(ev *Evaluator, _ []Value, _ *Scope) Value { return Int(ev.now()) }}

func isKind(kind Kind) *function {
	return &function{minArgs: 1, maxArgs: 1, eager: func(_ *Evaluator, args []Value, _ *Scope) Value {
		return Bool(args[0].kind == kind)
	}}
}

func init() {
	define(map[string]*function{
		"isUndefined": isKind(KindUndefined),
		"isError":     isKind(KindError),
		"isBoolean":   isKind(KindBool),
		"isInteger":   isKind(KindInt),
		"isReal":      isKind(KindReal),
		"isString":    isKind(KindString),
		"isList":      isKind(KindList),
		"isClassAd":   isKind(KindRecord),
		"isAbsTime":   isKind(KindAbsTime),
		"isRelTime":   isKind(KindRelTime),
		"ifThenElse":  {minArgs: 3, maxArgs: 3, lazy: (*Evaluator).choose},
		"time":        timeFunction,
	})
}
