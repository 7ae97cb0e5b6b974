package classad

import "strings"

// Policies that differ as wholes are often made of the same parts, and ANTLR is
// slow on a long list. So a text that is new is cut at its outermost parentheses
// and braces, and what is inside and what is left are parsed separately.

const (
	// maxPieceDepth bounds how often the same bytes are surveyed.
	maxPieceDepth = 4
	// hole stands for all that was between two brackets.
	hole = "_"
)

// parseByPieces returns nil for a text that is malformed or unusual, or that has no
// pieces, and the grammar decides. It reports whether some piece was at fault.
func parseByPieces(text string, marks []int, src source) (e *Expr, malformed bool) {
	if src.depth++; src.depth > maxPieceDepth {
		return nil, false
	}
	if ad := parseByAttribute(text, marks, src); ad != nil {
		return RecordExpr(ad), false
	}
	var rest strings.Builder
	var groups [][]*Expr
	copied := 0
	for i := 0; i < len(marks); i++ {
		first := i
		for i++; i < len(marks) && !strings.ContainsRune(")]}", rune(text[marks[i]])); {
			i++
		}
		if i == len(marks) {
			return nil, false
		}
		cuts := marks[first : i+1]
		// A sole string may be read by the parser, as in absTime("...").
		inside := trimSpace(text[cuts[0]+1 : marks[i]])
		if text[cuts[0]] == '[' || inside == "" || len(cuts) == 2 && strings.ContainsRune(`"/`, rune(inside[0])) {
			continue
		}
		pieces := parsePieces(text, cuts, src)
		if pieces == nil {
			return nil, true
		}
		groups = append(groups, pieces)
		rest.WriteString(text[copied:cuts[0]+1] + hole)
		copied = marks[i]
	}
	if len(groups) == 0 {
		return nil, false
	}
	outer, err := parseExpr(rest.String()+text[copied:], source{dialect: src.dialect, depth: maxPieceDepth})
	if err != nil {
		return nil, false
	}
	f := holeFiller{groups: groups}
	if e := f.fill(outer); !f.failed && len(f.groups) == 0 {
		return e, false
	}
	return nil, false
}

// parsePieces parses what lies between each offset and the next, which must be commas.
func parsePieces(text string, cuts []int, src source) []*Expr {
	pieces := make([]*Expr, len(cuts)-1)
	for i := range pieces {
		var err *SyntaxError
		if pieces[i], err = parseExpr(trimSpace(text[cuts[i]+1:cuts[i+1]]), src); err != nil || i > 0 && text[cuts[i]] != ',' {
			return nil
		}
	}
	return pieces
}

// A holeFiller puts the pieces back, in the order they were written.
type holeFiller struct {
	groups [][]*Expr
	failed bool
}

func (f *holeFiller) fill(e *Expr) *Expr {
	op, operands := e.Op(), e.Operands()
	bracketed := op == OpParens || op == OpCall || op == OpList
	if !bracketed || len(operands) != 1 || operands[0].Op() != OpReference || operands[0].Name().String() != hole {
		filled := make([]*Expr, len(operands))
		for i, operand := range operands {
			filled[i] = f.fill(operand)
		}
		return e.WithOperands(filled...)
	}
	if len(f.groups) == 0 || op == OpParens && len(f.groups[0]) > 1 {
		f.failed = true
		return e
	}
	pieces := f.groups[0]
	f.groups = f.groups[1:]
	switch op {
	case OpCall:
		return newCall(e.Name(), pieces)
	case OpList:
		return ListExpr(pieces...)
	default:
		return e.WithOperands(pieces...)
	}
}
