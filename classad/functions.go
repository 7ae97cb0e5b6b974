package classad

import "fmt"

// A function is an entry of the table of functions. It has one of eager and lazy.
type function struct {
	minArgs, maxArgs int
	// eager gets the values of all its arguments, and must not keep the slice.
	// It needs the caller's record only for the elements of lists.
	eager body
	// lazy gets its arguments as written.
	lazy func(ev *evaluator, args []*Expr, caller *scope) Value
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

// CheckCalls reports the first call in e of an unknown function, or with the
// wrong number of arguments. Such a call parses, and evaluates to error.
func (e *Expr) CheckCalls() error {
	parts := e.Operands()
	switch {
	case e.Op() == OpRecord:
		for _, def := range e.Record().All() {
			parts = append(parts, def)
		}
	case e.Op() != OpCall || e.node.function != nil:
	case functions[e.Name().Key().String()] == nil:
		return fmt.Errorf("there is no function %s", e.Name().Quoted())
	default:
		return fmt.Errorf("wrong number of arguments to %s", e.Name().Quoted())
	}
	for _, part := range parts {
		if err := part.CheckCalls(); err != nil {
			return err
		}
	}
	return nil
}

func (ev *evaluator) call(n *node, in *scope) Value {
	f := n.function
	if f == nil {
		return Error()
	}
	if f.lazy != nil {
		return f.lazy(ev, n.operands, in)
	}
	base := len(ev.Args)
	for _, operand := range n.operands {
		arg := ev.eval(operand, in)
		ev.Args = append(ev.Args, arg)
	}
	v := ev.callEager(f, ev.Args[base:], in)
	clear(ev.Args[base:])
	ev.Args = ev.Args[:base]
	return v
}

// callEager pays for reading each argument once. A function pays for any more itself.
func (ev *evaluator) callEager(f *function, args []Value, in *scope) Value {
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

// applicable reports whether e is a subscript, or a call that needs only the
// values of its operands, and so suits applyTo.
func (e *Expr) applicable() bool {
	return e.Op() == OpSubscript || e.Op() == OpCall && e.node.function != nil && e.node.function.eager != nil
}

// applyTo evaluates an applicable node, given the closed values of its operands.
func (ev *evaluator) applyTo(e *Expr, operands []Value) Value {
	ev.begin()
	if e.node.op == OpSubscript {
		return ev.end(ev.subscript(operands[0], operands[1]))
	}
	return ev.end(ev.callEager(e.node.function, operands, nil))
}

// body is the type of an eager function.
type body = func(ev *evaluator, args []Value, caller *scope) Value

// takesAll returns a function that sees undefined and error arguments itself.
// Most then give error, as for any argument of the wrong type.
func takesAll(minArgs, maxArgs int, f body) *function {
	return &function{minArgs: minArgs, maxArgs: maxArgs, eager: f}
}

// passesUndefined returns a function that is undefined if any argument is, even
// beside an error.
func passesUndefined(minArgs, maxArgs int, f body) *function {
	return passing(KindUndefined, KindError, minArgs, maxArgs, f)
}

// strict returns a function that treats error and undefined as an operator does.
func strict(minArgs, maxArgs int, f body) *function {
	return passing(KindError, KindUndefined, minArgs, maxArgs, f)
}

func passing(first, second Kind, minArgs, maxArgs int, f body) *function {
	return takesAll(minArgs, maxArgs, func(ev *evaluator, args []Value, caller *scope) Value {
		sawSecond := false
		for _, arg := range args {
			if arg.kind == first {
				return arg
			}
			sawSecond = sawSecond || arg.kind == second
		}
		if sawSecond {
			return Value{kind: second}
		}
		return f(ev, args, caller)
	})
}

// allStrings reports whether every argument is a string.
func allStrings(args []Value) bool {
	for _, arg := range args {
		if arg.kind != KindString {
			return false
		}
	}
	return true
}

// onStrings makes a body give error unless every argument is a string.
func onStrings(f body) body {
	return func(ev *evaluator, args []Value, caller *scope) Value {
		if !allStrings(args) {
			return Error()
		}
		return f(ev, args, caller)
	}
}

// optionalString returns a string argument that may be left out.
func optionalString(args []Value, i int, otherwise string) string {
	if i < len(args) && args[i].kind == KindString {
		return args[i].str()
	}
	return otherwise
}

// orError returns v if ok.
func orError(v Value, ok bool) Value {
	if !ok {
		return Error()
	}
	return v
}

func isKind(kind Kind) *function {
	return takesAll(1, 1, func(_ *evaluator, args []Value, _ *scope) Value { return Bool(args[0].kind == kind) })
}

// hostLookup stands in for a function that would read the host's accounts or
// configuration. It gives the default, which is the last argument.
func hostLookup(minArgs, maxArgs int) *function {
	return takesAll(minArgs, maxArgs, func(_ *evaluator, args []Value, _ *scope) Value {
		if len(args) == maxArgs {
			return args[maxArgs-1]
		}
		return Undefined()
	})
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
		"ifThenElse":  {minArgs: 3, maxArgs: 3, lazy: (*evaluator).choose},
		"debug":       takesAll(1, 1, func(_ *evaluator, args []Value, _ *scope) Value { return args[0] }),
		"userHome":    hostLookup(1, 2),
		"userMap":     hostLookup(2, 4),
	})
}
