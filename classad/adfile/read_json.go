package adfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/symmatch/symmatch/classad"
)

// An expression is a JSON string whose raw text has these around it.
const exprOpen, exprClose = `"\/Expr(`, `)\/"`

var jsonSyntax = bracketSyntax{
	ad: "{}", list: "[]", maxBytes: maxMarkupBytes, between: ',', parse: parseJSON,
	name: func(text []byte) classad.Name {
		w := jsonWalker{text: text}
		return classad.NewName(unquoteJSON(w.token()))
	},
}

// parseJSON leaves the syntax to encoding/json, and then walks the text itself:
// decoding would erase the difference between "\/" and "/", the order of
// attributes, and bytes that are not UTF-8.
func parseJSON(text []byte, at Position) (*classad.Ad, error) {
	if !json.Valid(text) {
		err := json.Unmarshal(text, new(json.RawMessage))
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at = at.after(text[:max(syntax.Offset-1, 0)])
		}
		if strings.Contains(err.Error(), "exceeded max depth") {
			err = classad.ErrNesting
		}
		return nil, faultAt(at, err)
	}
	w := jsonWalker{text: text}
	e, err := w.value(w.token(), 1)
	if err != nil && w.attribute.IsZero() {
		return nil, faultAt(at.after(text[:w.start]), err)
	} else if err != nil {
		return nil, faultOfValue(at.after(text[:w.start]), w.attribute, err)
	}
	return e.Record(), nil
}

// A jsonWalker reads JSON that is known to be valid.
type jsonWalker struct {
	text       []byte
	start, end int // of the last token
	attribute  classad.Name
	values     int
}

// token returns the next bracket or scalar.
func (w *jsonWalker) token() []byte {
	text, i := w.text, w.end
	for text[i] <= ' ' || text[i] == ',' || text[i] == ':' {
		i++
	}
	w.start = i
	switch text[i] {
	case '{', '}', '[', ']':
		i++
	case '"':
		for i++; text[i] != '"'; i++ {
			if text[i] == '\\' {
				i++
			}
		}
		i++
	default:
		for text[i] > ' ' && text[i] != ',' && text[i] != ']' && text[i] != '}' {
			i++
		}
	}
	w.end = i
	return text[w.start:i]
}

// maxValues is more values than an ad can hold, as each prints with a separator.
const maxValues = classad.MaxAdBytes / 2

func (w *jsonWalker) value(token []byte, depth int) (*classad.Expr, error) {
	if w.values++; w.values > maxValues {
		return nil, classad.ErrAdBytes
	}
	switch {
	case depth > classad.MaxNesting+1:
		return nil, classad.ErrNesting
	case token[0] == '{':
		return w.record(depth)
	case token[0] == '[':
		return w.list(depth)
	case token[0] == 'n':
		return undefined, nil
	case bytes.IndexByte(token, '\\') < 0:
		// Numbers, booleans and plain strings are written alike in both languages.
		return classad.ParseExpr(string(token))
	}
	text := unquoteJSON(token)
	if bytes.HasPrefix(token, []byte(exprOpen)) && bytes.HasSuffix(token, []byte(exprClose)) {
		return classad.ParseExpr(text[len("/Expr(") : len(text)-len(")/")])
	}
	return classad.ParseExpr(classad.Quote(text))
}

var undefined = classad.Literal(classad.Undefined())

func (w *jsonWalker) list(depth int) (*classad.Expr, error) {
	var items []*classad.Expr
	for token := w.token(); token[0] != ']'; token = w.token() {
		item, err := w.value(token, depth+1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return classad.ListExpr(items...), nil
}

func (w *jsonWalker) record(depth int) (*classad.Expr, error) {
	var attrs []classad.Attribute
	for token := w.token(); token[0] != '}'; token = w.token() {
		name, err := attributeName(unquoteJSON(token), len(attrs))
		if depth == 1 {
			w.attribute = name
		}
		if err != nil {
			return nil, err
		}
		def, err := w.value(w.token(), depth+1)
		if err != nil {
			return nil, err
		}
		attrs = append(attrs, classad.Attribute{Name: name, Expr: def})
	}
	return classad.RecordExpr(classad.New(attrs...)), nil
}

// attributeName checks the name of a record's attribute that has so many before it.
func attributeName(text string, before int) (classad.Name, error) {
	switch {
	case before >= classad.MaxAttributes:
		return classad.Name{}, classad.ErrAttributes
	case text == "":
		return classad.Name{}, errors.New("an attribute with no name")
	case strings.Contains(text, "\x00"):
		return classad.Name{}, errors.New("a zero byte in a name")
	}
	return classad.NewName(text), nil
}

// unquoteJSON decodes a valid string, keeping bytes that are not UTF-8.
func unquoteJSON(token []byte) string {
	body := token[1 : len(token)-1]
	if bytes.IndexByte(body, '\\') < 0 {
		return string(body)
	}
	var out strings.Builder
	for len(body) > 0 {
		ascii := 0
		for ascii < len(body) && body[ascii] < utf8.RuneSelf {
			ascii++
		}
		if ascii == 0 {
			out.WriteByte(body[0])
			body = body[1:]
			continue
		}
		var piece string
		_ = json.Unmarshal([]byte(`"`+string(body[:ascii])+`"`), &piece) // no escape spans two pieces
		out.WriteString(piece)
		body = body[ascii:]
	}
	return out.String()
}
