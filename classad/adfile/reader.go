package adfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/symmatch/symmatch/classad"
)

// A Position is a place in a file. Lines and columns count from 1.
type Position struct {
	File         string
	Line, Column int
}

// String returns file:line:column.
func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// An Entry is an ad and where it starts.
type Entry struct {
	Ad *classad.Ad
	Position
	attributes map[classad.Key]Position
}

// PositionOf returns where an attribute is defined. Without
// [Reader.LocateAttributes], or if the ad lacks it, that is where the ad starts.
func (e Entry) PositionOf(attribute classad.Name) Position {
	if p, ok := e.attributes[attribute.Key()]; ok {
		return p
	}
	return e.Position
}

func (e *Entry) locate(attribute classad.Name, at Position) {
	if e.attributes == nil {
		e.attributes = map[classad.Key]Position{}
	}
	e.attributes[attribute.Key()] = at
}

// A Reader reads ads from text in UTF-8, or in UTF-16 with a byte order mark.
// It reads ahead of the ad that it returns. Set its fields before the first read.
type Reader struct {
	// Format is the format to expect. The first read replaces Auto with the one it finds.
	Format Format
	// LocateAttributes keeps what [Entry.PositionOf] needs, which takes time and memory.
	LocateAttributes bool

	in   *input
	next func() (Entry, error)
	err  error
}

// NewReader returns a reader of r. The file's name is used in positions and errors.
func NewReader(r io.Reader, file string) *Reader {
	text := transform.NewReader(bufio.NewReaderSize(r, bufferBytes), unicode.BOMOverride(transform.Nop))
	return &Reader{in: newInput(text, file)}
}

// Read returns the next ad, or [io.EOF] after the last. Malformed input, and
// input past a limit, gives a [*classad.SyntaxError]. Any error is final.
func (r *Reader) Read() (Entry, error) {
	if r.next == nil {
		r.start()
	}
	if r.err != nil {
		return Entry{}, r.err
	}
	entry, err := r.next()
	if err != nil && r.in.err != nil {
		// A failed read looks like the end of the text to a parser.
		err = fmt.Errorf("%s: %w", r.in.at.File, r.in.err)
	}
	if err == nil {
		if err = entry.Ad.Validate(); err != nil {
			err = faultAt(entry.Position, err)
		}
	}
	if r.err = err; err != nil {
		return Entry{}, err
	}
	return entry, nil
}

// All iterates over the remaining ads. An error, if there is one, comes last.
func (r *Reader) All() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for {
			entry, err := r.Read()
			if errors.Is(err, io.EOF) || !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

func (r *Reader) start() {
	r.in.skipPreamble()
	if r.Format == Auto {
		r.Format = detect(r.in.peek(detectBytes))
	}
	switch r.Format {
	case New:
		r.next = (&bracketReader{in: r.in, syntax: &newSyntax, locate: r.LocateAttributes}).next
	case JSON, JSONLines:
		r.next = (&bracketReader{in: r.in, syntax: &jsonSyntax, locate: r.LocateAttributes}).next
	case XML:
		r.next = newXMLReader(r.in, r.LocateAttributes).next
	default:
		r.next = newLongReader(r.in, r.LocateAttributes).next
	}
}

func faultAt(p Position, err error) *classad.SyntaxError {
	return &classad.SyntaxError{File: p.File, Line: p.Line, Column: p.Column, Err: err}
}

// faultIn places the parser's error about a text that starts at p.
func faultIn(p Position, err error) *classad.SyntaxError {
	if inner, ok := errors.AsType[*classad.SyntaxError](err); ok {
		return faultAt(p.plus(inner.Line, inner.Column), inner.Err)
	}
	return faultAt(p, err)
}

// faultOfValue reports the parser's error at p. It is for a value that had to be
// unescaped, so that the parser's columns are not the file's.
func faultOfValue(p Position, attribute classad.Name, err error) *classad.SyntaxError {
	if inner, ok := errors.AsType[*classad.SyntaxError](err); ok {
		err = inner.Err
	}
	return faultAt(p, fmt.Errorf("in %.40s: %w", attribute.Quoted(), err))
}
