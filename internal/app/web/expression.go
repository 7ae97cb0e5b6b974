package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// A field is an input for expressions, with what is wrong in it.
type field struct {
	Name, Label, Hint, Text string
	Problem                 *problem
	exprs                   []*classad.Expr
}

// A problem is an error in what someone typed. If it has a place, the line is split there.
type problem struct{ Message, Before, At, After string }

// maxFieldBytes bounds what is repeated in each link of a list.
const maxFieldBytes = 2000

// readField parses a parameter that holds one expression, or none.
func readField(query url.Values, name, label, hint string) *field {
	f := &field{Name: name, Label: label, Hint: hint, Text: strings.TrimSpace(query.Get(name))}
	if e := f.parse("", ""); e != nil {
		f.exprs = []*classad.Expr{e}
	}
	return f
}

// readListField parses a parameter that holds up to so many expressions, with commas between.
func readListField(query url.Values, name, label, hint string, most int) *field {
	f := &field{Name: name, Label: label, Hint: hint, Text: strings.TrimSpace(query.Get(name))}
	switch list := f.parse("{", "\n}"); {
	case list == nil:
	case list.Op() != classad.OpList:
		f.Problem = &problem{Message: "write expressions with commas between"}
	case len(list.Operands()) > most:
		f.Problem = &problem{Message: fmt.Sprintf("give at most %d expressions", most)}
	default:
		f.exprs = list.Operands()
	}
	return f
}

// parse returns the field's text between two brackets as an expression, or nil if it is empty or has a problem.
func (f *field) parse(opening, closing string) *classad.Expr {
	if f.Text == "" {
		return nil
	}
	if len(f.Text) > maxFieldBytes {
		f.Text, f.Problem = "", &problem{Message: fmt.Sprintf("it had more than %d bytes", maxFieldBytes)}
		return nil
	}
	e, err := classad.ParseExpr(opening + f.Text + closing)
	if syntax, ok := errors.AsType[*classad.SyntaxError](err); ok && opening != "" {
		if syntax.Line > 1+strings.Count(f.Text, "\n") {
			syntax.Err = errors.New("the expression is not finished")
		} else if syntax.Line == 1 {
			syntax.Column -= len(opening)
		}
	}
	if err == nil {
		err = e.CheckCalls()
	}
	if err != nil {
		f.Problem = problemIn(f.Text, err)
		return nil
	}
	return e
}

// texts returns each expression as the API takes it.
func (f *field) texts() []string {
	texts := make([]string, len(f.exprs))
	for i, e := range f.exprs {
		texts[i] = e.String()
	}
	return texts
}

// problemIn shows where in a text an error is.
func problemIn(text string, err error) *problem {
	const around = 60 // characters
	syntax, ok := errors.AsType[*classad.SyntaxError](err)
	if !ok {
		return &problem{Message: err.Error()}
	}
	lines := strings.Split(text, "\n")
	line := []rune(lines[min(max(syntax.Line, 1), len(lines))-1])
	at := min(max(syntax.Column-1, 0), len(line))
	if syntax.Line > len(lines) {
		at = len(line)
	}
	p := &problem{Message: syntax.Err.Error(), Before: string(line[max(0, at-around):at]), At: cmp.Or(string(first(line[at:], 1)), " ")}
	if at < len(line) {
		p.After = string(first(line[at+1:], around))
	}
	if len(lines) > 1 {
		p.Message = fmt.Sprintf("line %d: %s", syntax.Line, p.Message)
	}
	return p
}

func anyProblem(fields ...*field) bool {
	for _, f := range fields {
		if f.Problem != nil {
			return true
		}
	}
	return false
}

// exprOf returns a value of the API as an expression.
func exprOf(v *pb.Value) *classad.Expr {
	value, _ := wire.DecodeValue(v) // one that cannot be read is the value error
	return classad.Literal(value)
}

// valueText writes a value for people: a string has no quotes.
func valueText(v *pb.Value) string {
	if text := v.GetString_(); text != "" {
		return text
	}
	return exprOf(v).String()
}

// numberOf returns 1 for true, and 0 for what is not a number.
func numberOf(v *pb.Value) float64 {
	if v.GetBool() {
		return 1
	}
	return v.GetReal() + float64(v.GetInt())
}

// narrowed returns a constraint that also asks for some expressions to have given values. It is built as
// a tree, so a value stays a value whatever it holds. It is "" if a value cannot be compared, or is too long.
func narrowed(constraint *field, exprs []*classad.Expr, values []*pb.Value) string {
	var all *classad.Expr
	if len(constraint.exprs) > 0 {
		all = constraint.exprs[0]
	}
	for i, e := range first(exprs, len(values)) {
		value := exprOf(values[i])
		if value.Op() == classad.OpList || value.Op() == classad.OpRecord {
			return ""
		}
		if same := classad.Binary(classad.OpIs, e, value); all == nil {
			all = same
		} else {
			all = classad.Binary(classad.OpAnd, all, same)
		}
	}
	if all == nil || len(all.String()) > maxFieldBytes {
		return ""
	}
	return all.String()
}

// whereIs returns the constraint that an attribute is a given string.
func whereIs(attribute, text string) string {
	return classad.Binary(classad.OpIs, classad.Reference(attribute), classad.Literal(classad.String(text))).String()
}
