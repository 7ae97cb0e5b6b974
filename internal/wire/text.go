package wire

import (
	"errors"
	"hash/maphash"
	"io"
	"strings"
	"sync"
	"sync/atomic"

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
	text := append((*buffer)[:0], linesStart...)
	for name, def := range ad.All() {
		text = append(append(text, name.Quoted()...), " = "...)
		text = append(def.Append(text, classad.StyleExact), lineEnd...)
	}
	*buffer = append(text, linesEnd...)
	return string(*buffer)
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

// parseLines returns nil for text in any other layout, or with any fault.
func parseLines(text string) *classad.Ad {
	rest, ok := strings.CutPrefix(text, linesStart)
	if !ok {
		return nil
	}
	attrs := make([]classad.Attribute, 0, min(strings.Count(rest, "\n"), classad.MaxAttributes))
	for line := range strings.Lines(rest) {
		if line == linesEnd {
			return classad.New(attrs...)
		}
		attr, ok := parseLine(line)
		if !ok || len(attrs) == classad.MaxAttributes {
			break
		}
		attrs = append(attrs, attr)
	}
	return nil
}

type knownLine struct {
	text string
	attr classad.Attribute
}

// knownLines is a lossy table of lines that were parsed before. A line that has
// been found again is safe from the stream of those that are seen only once.
var (
	knownLines [1 << 13]struct{ proven, recent atomic.Pointer[knownLine] }
	lineSeed   = maphash.MakeSeed()
)

// maxKnownLineBytes bounds what one entry of knownLines keeps alive.
const maxKnownLineBytes = 1 << 10

func parseLine(line string) (classad.Attribute, bool) {
	slot := &knownLines[maphash.String(lineSeed, line)%uint64(len(knownLines))]
	proven := slot.proven.Load()
	if proven != nil && proven.text == line {
		return proven.attr, true
	}
	if recent := slot.recent.Load(); recent != nil && recent.text == line {
		slot.proven.Store(recent)
		slot.recent.Store(proven)
		return recent.attr, true
	}
	body, ended := strings.CutSuffix(line, lineEnd)
	left, right, defined := strings.Cut(body, " = ")
	if !ended || !defined {
		return classad.Attribute{}, false
	}
	name := classad.NewName(left)
	if left == "" || name.Quoted() != left {
		return classad.Attribute{}, false
	}
	def, err := classad.ParseExpr(right)
	if err != nil {
		return classad.Attribute{}, false
	}
	attr := classad.Attribute{Name: name, Expr: def}
	if len(line) <= maxKnownLineBytes {
		slot.recent.Store(&knownLine{strings.Clone(line), attr})
	}
	return attr, true
}
