package classad

import (
	"cmp"
	"slices"
)

// A Style is a way of printing expressions. In each, the text means just what the
// expression does, so a real gets a 17th digit where HTCondor would round it.
type Style uint8

const (
	// StyleExact is for people and for storage: new-style syntax, in which the
	// parser finds again every bit of every value.
	StyleExact Style = iota
	// StyleNew is how HTCondor prints new-style ads.
	StyleNew
	// StyleLong is how HTCondor prints the long form, whose strings have no
	// escapes. One that it cannot hold, such as a line break, becomes a call of eval.
	StyleLong
)

// Append appends the expression's text to b.
func (e *Expr) Append(b []byte, style Style) []byte {
	p := printer{out: b, style: style, alone: e.node == nil && e.value.kind == KindString}
	p.expr(e)
	return p.out
}

// Quote returns a string literal for s, to be put in text that will be parsed.
func Quote(s string) string { return String(s).String() }

// String returns the expression in [StyleExact].
func (e *Expr) String() string {
	if e == nil {
		return "undefined"
	}
	return string(e.Append(nil, StyleExact))
}

// String returns the ad on one line, in [StyleExact].
func (ad *Ad) String() string {
	var p printer
	p.record(ad)
	return string(p.out)
}

type printer struct {
	out   []byte
	style Style
	lossy bool         // keep even those of HTCondor's habits that lose something
	alone bool         // all that is printed is one string
	limit int          // if not 0, printing stops soon after this many bytes
	enter func(*scope) // if set, is told of each record that is a value
}

func (p *printer) write(s string) { p.out = append(p.out, s...) }

// condor writes a where HTCondor's habits are kept, and otherwise b.
func (p *printer) condor(a, b string) {
	if p.style == StyleExact {
		a = b
	}
	p.write(a)
}

func (p *printer) expr(e *Expr) {
	n := e.node
	if p.limit > 0 && len(p.out) > p.limit {
		return
	}
	switch op := e.Op(); op {
	case OpLiteral:
		p.value(e.value)
	case OpReference:
		p.name(n.name)
	case OpAbsolute:
		p.write(".")
		p.name(n.name)
	case OpSelect:
		p.operand(n.operands[0], precPostfix)
		if from := n.operands[0]; from.node == nil && (from.value.kind == KindInt || from.value.kind == KindReal) {
			p.write(" ") // or the point would be read as the number's
		}
		p.write(".")
		p.name(n.name)
	case OpSubscript:
		p.operand(n.operands[0], precPostfix)
		p.sequence("[", n.operands[1:], "]")
	case OpCall:
		p.name(n.name)
		p.sequence("(", n.operands, ")")
	case OpList:
		p.list(n.operands)
	case OpRecord:
		p.record(n.record)
	case OpParens:
		p.sequence("(", n.operands, ")")
	case OpConditional:
		p.operand(n.operands[0], precOr)
		p.sequence(" ? ", n.operands[1:2], " : ")
		p.expr(n.operands[2])
	case OpNegate, OpPlus, OpNot, OpBitNot:
		p.prefixed(op, n.operands[0])
	default:
		p.binary(n)
	}
}

// operand prints e, in parentheses if it binds less tightly than its place needs.
func (p *printer) operand(e *Expr, needs precedence) {
	if e.binds() >= needs {
		p.expr(e)
		return
	}
	p.write("(")
	p.expr(e)
	p.write(")")
}

func (p *printer) prefixed(op Op, operand *Expr) {
	p.condor(" ", "")
	p.write(op.String())
	start := len(p.out)
	p.operand(operand, precPrefix)
	if op == OpNegate && !p.lossy && start < len(p.out) && isDigit(p.out[start]) {
		p.out = slices.Insert(p.out, start, ' ') // or the minus would be read as the number's
	}
}

func (p *printer) binary(n *node) {
	symbol, left, right := n.op.String(), n.binds, n.binds+1
	switch {
	case n.binds == precConditional:
		symbol, left, right = "? :", precOr, precConditional
	case n.op == OpIs && p.style == StyleNew:
		symbol = "is"
	case n.op == OpIsnt && p.style == StyleNew:
		symbol = "isnt"
	}
	p.operand(n.operands[0], left)
	p.out = append(append(append(p.out, ' '), symbol...), ' ')
	p.operand(n.operands[1], right)
}

func (p *printer) sequence(opening string, items []*Expr, closing string) {
	p.write(opening)
	for i, item := range items {
		if i > 0 {
			p.condor(",", ", ")
		}
		p.expr(item)
	}
	p.write(closing)
}

func (p *printer) list(items []*Expr) {
	p.condor("{ ", "{")
	p.sequence("", items, "")
	p.condor(" }", "}")
}

func (p *printer) record(ad *Ad) {
	order := make([]int, ad.Len())
	for i := range order {
		order[i] = i
	}
	if p.style != StyleExact {
		slices.SortFunc(order, func(i, j int) int {
			a, b := ad.layout.names[i].String(), ad.layout.names[j].String()
			return cmp.Or(cmp.Compare(len(a), len(b)), compareFolded(a, b))
		})
	}
	p.condor("[ ", "[")
	for n, i := range order {
		if n > 0 {
			p.write("; ")
		}
		p.name(ad.layout.names[i])
		p.write(" = ")
		p.expr(ad.at(i))
	}
	p.condor(" ]", "]")
}
