package adfile

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

type xmlReader struct {
	decoder *xml.Decoder
	origin  Position // where the decoder began
	locate  bool

	at        Position // of the last token
	budget    int      // bytes that may yet be read for the present ad
	values    int
	entry     Entry
	attribute classad.Name
}

func newXMLReader(in *input, locate bool) *xmlReader {
	r := &xmlReader{origin: in.at, locate: locate}
	r.decoder = xml.NewDecoder(readerFunc(func(p []byte) (int, error) {
		if r.budget < 0 {
			return 0, classad.ErrAdBytes
		}
		n, err := in.buffer.Read(p)
		r.budget -= n
		return n, err
	}))
	// The declaration of a file saved as UTF-16 still says so after it was decoded.
	r.decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	return r
}

func (r *xmlReader) next() (Entry, error) {
	r.budget, r.values, r.attribute = maxMarkupBytes, 0, classad.Name{}
	err := r.readAd()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		r.at, err = r.position(), errors.New("malformed XML: "+syntax.Msg)
	}
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return r.entry, err
	case r.attribute.IsZero():
		return Entry{}, faultAt(r.at, err)
	default:
		return Entry{}, faultOfValue(r.at, r.attribute, err)
	}
}

func (r *xmlReader) position() Position {
	line, column := r.decoder.InputPos()
	return r.origin.plus(line, max(column, 1)) // it is 0 once the decoder has put back a newline
}

func (r *xmlReader) readAd() error {
	for lists := 0; lists <= classad.MaxNesting; {
		start, err := r.child()
		switch {
		case err != nil:
			return err
		case start == nil:
			lists--
		case start.Name.Local == "classads":
			lists++
		case start.Name.Local == "c":
			r.entry = Entry{Position: r.at}
			r.entry.Ad, err = r.record(1)
			return err
		default:
			return fmt.Errorf("unexpected <%.40s>; an ad is a <c> in <classads>", start.Name.Local)
		}
	}
	return classad.ErrNesting
}

// child returns the next element, or nil at the end of the one that is open.
func (r *xmlReader) child() (*xml.StartElement, error) {
	for {
		r.at = r.position()
		token, err := r.decoder.Token()
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			return &token, nil
		case xml.EndElement:
			return nil, nil
		case xml.CharData:
			if text := bytes.TrimLeft(token, space+byteOrderMark); len(text) > 0 {
				r.at = r.at.after(token[:len(token)-len(text)])
				return nil, fmt.Errorf("unexpected text %.40q", bytes.TrimSpace(text))
			}
		}
	}
}

// text returns what the open element holds.
func (r *xmlReader) text() (string, error) {
	var text []byte
	for {
		token, err := r.decoder.Token()
		if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.StartElement:
			return "", fmt.Errorf("unexpected <%.40s> inside a value", token.Name.Local)
		case xml.EndElement:
			return string(text), nil
		case xml.CharData:
			text = append(text, token...)
		}
	}
}

func xmlAttr(start *xml.StartElement, name string) string {
	for _, a := range start.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (r *xmlReader) record(depth int) (*classad.Ad, error) {
	var attrs []classad.Attribute
	for {
		start, err := r.child()
		if start == nil {
			return classad.New(attrs...), err
		}
		if start.Name.Local != "a" {
			return nil, fmt.Errorf(`unexpected <%.40s>; an attribute is <a n="Name">`, start.Name.Local)
		}
		name, err := attributeName(xmlAttr(start, "n"), len(attrs))
		if depth == 1 {
			if r.attribute = name; r.locate {
				r.entry.locate(name, r.at)
			}
		}
		if err != nil {
			return nil, err
		}
		values, err := r.valuesInside(depth)
		if err != nil {
			return nil, err
		}
		if len(values) != 1 {
			return nil, fmt.Errorf("%d values in one <a>", len(values))
		}
		attrs = append(attrs, classad.Attribute{Name: name, Expr: values[0]})
	}
}

func (r *xmlReader) valuesInside(depth int) ([]*classad.Expr, error) {
	if depth > classad.MaxNesting {
		return nil, classad.ErrNesting
	}
	var values []*classad.Expr
	for {
		start, err := r.child()
		if start == nil {
			return values, err
		}
		if r.values++; r.values > maxValues {
			return nil, classad.ErrAdBytes
		}
		value, err := r.value(start, depth+1)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

func (r *xmlReader) value(start *xml.StartElement, depth int) (*classad.Expr, error) {
	switch start.Name.Local {
	case "c":
		ad, err := r.record(depth)
		if err != nil {
			return nil, err
		}
		return classad.RecordExpr(ad), nil
	case "l":
		items, err := r.valuesInside(depth)
		return classad.ListExpr(items...), err
	}
	text, err := r.text()
	if err != nil {
		return nil, err
	}
	if start.Name.Local == "b" {
		text = xmlAttr(start, "v")
	}
	return xmlScalar(start.Name.Local, text)
}

// quoteXMLString makes a literal of the text of an <s>, which has escapes but bare quotes.
var quoteXMLString = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `"`, `\"`)

func xmlScalar(tag, text string) (*classad.Expr, error) {
	switch trimmed := strings.TrimSpace(text); tag {
	case "e":
		return classad.ParseExpr(text)
	case "s":
		return classad.ParseExpr(`"` + quoteXMLString.Replace(text) + `"`)
	case "un":
		return undefined, nil
	case "er":
		return classad.Literal(classad.Error()), nil
	case "at":
		return classad.ParseExpr("absTime(" + classad.Quote(trimmed) + ")")
	case "rt":
		return classad.ParseExpr("relTime(" + classad.Quote(trimmed) + ")")
	case "b":
		if b, err := strconv.ParseBool(trimmed); err == nil {
			return classad.Literal(classad.Bool(b)), nil
		}
	case "i":
		if i, err := strconv.ParseInt(trimmed, 10, 64); err == nil {
			return classad.Literal(classad.Int(i)), nil
		}
	case "r":
		if f, err := strconv.ParseFloat(trimmed, 64); err == nil || math.IsInf(f, 0) {
			return classad.Literal(classad.Real(f)), nil
		}
	default:
		return nil, fmt.Errorf("<%.40s> is not a kind of value", tag)
	}
	return nil, fmt.Errorf("<%s> cannot hold %.40q", tag, text)
}
