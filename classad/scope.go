package classad

func rootOf(s *scope) *scope {
	for s.Parent != nil {
		s = s.Parent
	}
	return s
}

// A builtin is a name that every record answers to unless it defines it.
type builtin uint8

const (
	notBuiltin builtin = iota
	builtinSelf
	builtinParent
	builtinRoot
	builtinCurrentTime
)

var builtins = map[string]builtin{
	"self": builtinSelf, "my": builtinSelf,
	"parent": builtinParent,
	"root":   builtinRoot, "toplevel": builtinRoot,
	"currenttime": builtinCurrentTime,
}

// The definitions of the builtins.
var (
	thisRecord  = &Expr{node: &node{op: opThisRecord}}
	noRecord    = &Expr{}
	currentTime = &Expr{node: &node{op: OpCall, name: NewName("time"), binds: precPostfix, function: timeFunction}}
)

// lookup asks one record for a name.
func (ev *evaluator) lookup(name Name, in *scope) *Expr {
	if ev.Read != nil {
		ev.Read(in, name)
	}
	return in.Ad.Lookup(name)
}

// readAll must be called before looking at a record in any way other than by name.
func (ev *evaluator) readAll(in *scope) {
	if ev.Read != nil {
		ev.Read(in, Name{})
	}
}

// search finds a name in a record or its parents. It returns the definition and
// the record to evaluate it in, or nil twice.
func (ev *evaluator) search(name Name, from *scope) (*Expr, *scope) {
	for in := from; in != nil; in = in.Parent {
		if def := ev.lookup(name, in); def != nil {
			return def, in
		}
		switch name.s.builtin {
		case notBuiltin:
			ev.Steps++ // records may nest deeply
		case builtinSelf:
			return thisRecord, in
		case builtinParent:
			if in.Parent == nil {
				return noRecord, in
			}
			return thisRecord, in.Parent
		case builtinRoot:
			return thisRecord, rootOf(in)
		case builtinCurrentTime:
			return currentTime, in
		}
	}
	return nil, nil
}

// searchPair is search for an unqualified name, which falls through to the opposite ad.
func (ev *evaluator) searchPair(name Name, from *scope) (*Expr, *scope) {
	if def, home := ev.search(name, from); def != nil {
		return def, home
	}
	return ev.search(name, from.Opposite)
}

// follow evaluates what a search found, in the record that defines it.
func (ev *evaluator) follow(name Name, def *Expr, home *scope) Value {
	if ev.Enter != nil {
		ev.Enter(name, home, def)
	}
	var v Value
	if def != nil {
		v = ev.descend(def, home)
	}
	if ev.Leave != nil {
		ev.Leave(v)
	}
	return v
}

// selectFrom evaluates from.name, written in the record in.
func (ev *evaluator) selectFrom(from Value, name Name, in *scope) Value {
	switch from.kind {
	case KindRecord:
		def, home := ev.search(name, from.scope())
		return ev.follow(name, def, home)
	case KindList:
		return ev.selectFromEach(from.list(), name, in)
	case KindUndefined:
		return from
	default:
		return Error()
	}
}

func (ev *evaluator) selectFromEach(l *list, name Name, in *scope) Value {
	// A list may contain itself, so each level counts as a reference.
	if ev.Depth++; ev.Depth > MaxReferenceDepth {
		ev.abandon(errReferenceDepth)
	}
	defer func() { ev.Depth-- }()
	ev.Deepest = max(ev.Deepest, ev.Depth)
	if !ev.spend(len(l.items)) {
		return Error()
	}
	selected := make([]Value, len(l.items))
	for i := range l.items {
		selected[i] = ev.selectFrom(ev.element(l, i, in), name, in)
	}
	return List(selected...)
}

// element evaluates an item of a list that is being walked. That happens in the
// walker's record, except that a record keeps the parent it was written in.
func (ev *evaluator) element(l *list, i int, walker *scope) Value {
	if l.items[i].Op() == OpRecord {
		walker = l.in
	}
	return ev.descend(l.items[i], walker)
}

func (ev *evaluator) subscript(from, index Value) Value {
	switch {
	case from.kind == KindError || index.kind == KindError:
		return Error()
	case from.kind == KindUndefined || index.kind == KindUndefined:
		return Undefined()
	case from.kind == KindList && index.kind == KindInt && index.bits < uint64(len(from.list().items)):
		return ev.descend(from.list().items[index.bits], from.list().in)
	case from.kind == KindRecord && index.kind == KindString && ev.spendBytes(len(index.str())):
		name := NewName(index.str())
		if def := ev.lookup(name, from.scope()); def != nil {
			return ev.follow(name, def, from.scope())
		}
		return ev.follow(name, nil, nil)
	default:
		return Error()
	}
}
