package classad

import (
	"maps"
	"slices"
	"strings"
)

// These treat expressions as data.
func init() {
	define(map[string]*function{
		"countMatches":      {minArgs: 2, maxArgs: 2, lazy: countMatches},
		"evalInEachContext": {minArgs: 2, maxArgs: 2, lazy: evalInEachContext},
		"eval":              {minArgs: 1, maxArgs: 1, lazy: evalText},
		"unparse":           {minArgs: 1, maxArgs: 1, lazy: unparse},
		"unresolved":        {minArgs: 1, maxArgs: 2, lazy: unresolved},
	})
}

// referent returns what a reference leads to, or nil twice if it leads nowhere
// or is no reference.
func (ev *evaluator) referent(e *Expr, in *scope) (*Expr, *scope) {
	switch e.Op() {
	case OpReference:
		return ev.searchPair(e.node.name, in)
	case OpAbsolute:
		return ev.search(e.node.name, rootOf(in))
	case OpSelect:
		if from := ev.eval(e.node.operands[0], in); from.kind == KindRecord {
			return ev.search(e.node.name, from.scope())
		}
	}
	return nil, nil
}

// inside returns the scope in which countMatches evaluates its condition for a
// record: names that are not found there fall through to the ad opposite the
// one that holds the record. It returns nil for any other value.
func (v Value) inside() *scope {
	if v.kind != KindRecord {
		return nil
	}
	record := v.scope()
	if record.Opposite != nil || record.Parent == nil || record.Parent.Opposite == nil {
		return record
	}
	return &scope{Ad: record.Ad, Parent: record.Parent, Opposite: record.Parent.Opposite}
}

// inEach evaluates the first argument inside each record of the second.
func (ev *evaluator) inEach(args []*Expr, caller *scope, use func(Value)) (list Value) {
	e := args[0]
	if def, _ := ev.referent(e, caller); def != nil {
		e = def
	}
	if list = ev.eval(args[1], caller); list.kind != KindList {
		return orError(list, list.kind == KindUndefined)
	}
	ev.spend(len(list.list().items))
	for element := range ev.elements(list, caller) {
		if in := element.inside(); in != nil {
			use(ev.descend(e, in))
		} else {
			use(orError(element, element.kind == KindUndefined))
		}
	}
	return list
}

func countMatches(ev *evaluator, args []*Expr, caller *scope) Value {
	var count int64
	list := ev.inEach(args, caller, func(v Value) {
		if v.IsTrue() {
			count++
		}
	})
	return orError(Int(count), list.kind != KindError)
}

func evalInEachContext(ev *evaluator, args []*Expr, caller *scope) Value {
	var results []Value
	if list := ev.inEach(args, caller, func(v Value) { results = append(results, v) }); list.kind != KindList {
		return list
	}
	return List(results...)
}

// stepsPerParsedByte is the price of ANTLR's time.
const stepsPerParsedByte = 20

func evalText(ev *evaluator, args []*Expr, caller *scope) Value {
	v := ev.eval(args[0], caller)
	if v.kind <= KindError {
		return Error()
	}
	text := ev.text(v)
	if !ev.spend(len(text) * stepsPerParsedByte) {
		return Error()
	}
	e, err := ParseExpr(text)
	if err != nil {
		return Error()
	}
	return ev.descend(e, caller)
}

func isReference(e *Expr) bool {
	return e.Op() == OpReference || e.Op() == OpAbsolute || e.Op() == OpSelect
}

func unparse(ev *evaluator, args []*Expr, caller *scope) Value {
	if !isReference(args[0]) {
		return Error()
	}
	if args[0].Op() == OpReference {
		if def := ev.lookup(args[0].node.name, caller); def != nil {
			return String(ev.print(def))
		}
	}
	return String("")
}

func unresolved(ev *evaluator, args []*Expr, caller *scope) Value {
	if !isReference(args[0]) {
		return Error()
	}
	def, home := ev.referent(args[0], caller)
	if def == nil {
		return Undefined()
	}
	walk := missingNames{ev: ev, found: map[string]string{}, seen: map[*Expr]bool{}}
	walk.follow(def, home)
	names := slices.SortedFunc(maps.Values(walk.found), compareFolded)
	for i, name := range names {
		if prefix, rest, _ := strings.Cut(name, "."); equalFolded(prefix, "target") && rest != "" {
			names[i] = rest
		}
	}
	if len(args) == 1 {
		return String(strings.Join(names, ","))
	}
	pattern, ok := ev.eval(args[1], caller).AsString()
	re := ev.compile(pattern, "i")
	if !ok || re == nil {
		return Error()
	}
	return Bool(slices.ContainsFunc(names, func(name string) bool { return ev.matchPattern(re, name).IsTrue() }))
}

// missingNames gathers the references that lead nowhere.
type missingNames struct {
	ev    *evaluator
	found map[string]string // by lower-case spelling
	seen  map[*Expr]bool
	depth int
}

func (m *missingNames) follow(def *Expr, home *scope) {
	if m.seen[def] {
		return
	}
	m.seen[def] = true
	height := int(def.bulk().height)
	m.depth++
	if m.ev.Height += height; m.depth > MaxReferenceDepth || m.ev.Height > maxStackedHeight {
		m.ev.abandon(errReferenceDepth)
	}
	m.walk(def, home)
	m.depth--
	m.ev.Height -= height
}

func (m *missingNames) walk(e *Expr, in *scope) {
	switch {
	case !m.ev.spend(1):
	case isReference(e):
		m.reference(e, in)
	case e.Op() == OpRecord:
		inner := &scope{Ad: e.node.record, Parent: in}
		for _, def := range inner.Ad.All() {
			m.walk(def, inner)
		}
	default:
		for _, operand := range e.Operands() {
			m.walk(operand, in)
		}
	}
}

func (m *missingNames) reference(e *Expr, in *scope) {
	name := e.node.name.String()
	// A name that only the opposite ad has counts as missing.
	if def, home := m.ev.referent(e, in); def != nil && (e.Op() != OpReference || home != in.Opposite) {
		m.follow(def, home)
		return
	}
	if e.Op() == OpSelect && m.ev.eval(e.node.operands[0], in).kind == KindUndefined {
		name = m.ev.print(e)
	}
	if m.ev.spendBytes(len(name)) && m.found[lower(name)] == "" {
		m.found[lower(name)] = name
	}
}
