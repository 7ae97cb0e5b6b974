package wire

import (
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
)

// We write an ad in new style with one attribute on each line. Any ClassAd parser
// reads that, and ours can read it a line at a time, which lets the ads of a pool
// share the lines that they have in common.
const (
	linesStart = "[\n"
	lineEnd    = ";\n"
	linesEnd   = "]"
)

var printBuffers = sync.Pool{New: func() any { return new([]byte) }}

func printLines(ad *classad.Ad) string {
	buffer := printBuffers.Get().(*[]byte)
	defer printBuffers.Put(buffer)
	text := (*buffer)[:0]
	text = append(text, linesStart...)
	for name, def := range ad.All() {
		text = append(append(text, name.Quoted()...), " = "...)
		text = append(def.Append(text, classad.StyleExact), lineEnd...)
	}
	text = append(text, linesEnd...)
	*buffer = text
	return string(text)
}

func parseText(text string) (*classad.Ad, error) {
	if ad := parseLines(text); ad != nil {
		return ad, nil
	}
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "":
		return classad.New(), nil
	case trimmed[0] == '[':
		return classad.Parse(text)
	}
	reader := adfile.NewReader(strings.NewReader(text), "")
	first, err := reader.Read()
	if errors.Is(err, io.EOF) {
		return classad.New(), nil
	} else if err != nil {
		return nil, err
	}
	switch second, err := reader.Read(); {
	case err == nil:
		return nil, &classad.SyntaxError{Line: second.Line, Column: second.Column, Err: errors.New("a second ad; send each by itself")}
	case !errors.Is(err, io.EOF):
		return nil, err
	}
	return first.Ad, nil
}

// A lineParser remembers the lines of the ads before.
type lineParser struct {
	long  classad.LongParser
	line  []byte
	attrs []classad.Attribute
}

var lineParsers = sync.Pool{New: func() any { return new(lineParser) }}

// parseLines returns nil for text in any other layout, or with any fault.
func parseLines(text string) *classad.Ad {
	rest, ok := strings.CutPrefix(text, linesStart)
	if !ok || len(text) > classad.MaxAdBytes {
		return nil
	}
	p := lineParsers.Get().(*lineParser)
	defer lineParsers.Put(p)
	p.attrs = p.attrs[:0]
	for line := range strings.Lines(rest) {
		if line == linesEnd {
			return classad.New(p.attrs...)
		}
		if body, ok := strings.CutSuffix(line, lineEnd); !ok || !p.add(body) {
			break
		}
	}
	return nil
}

func (p *lineParser) add(line string) bool {
	if !escapesOnlyQuotes(line) {
		ad, err := classad.Parse("[" + line + "]")
		for name, def := range ad.All() {
			p.attrs = append(p.attrs, classad.Attribute{Name: name, Expr: def})
		}
		return err == nil
	}
	p.line = append(p.line[:0], line...)
	attr, err := p.long.ParseLine(p.line)
	p.attrs = append(p.attrs, attr)
	return err == nil
}

// escapesOnlyQuotes reports whether a line means the same in the long form, where
// \" is the one escape, and is none at the end.
func escapesOnlyQuotes(line string) bool {
	for {
		i := strings.IndexByte(line, '\\')
		if i < 0 {
			return true
		}
		if i+2 >= len(line) || line[i+1] != '"' {
			return false
		}
		line = line[i+2:]
	}
}
