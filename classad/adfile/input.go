package adfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/symmatch/symmatch/classad"
)

const (
	bufferBytes = 64 << 10
	detectBytes = 4 << 10
	// maxMarkupBytes bounds the JSON or XML of one ad. It leaves room for the
	// markup and escapes of any ad that is within [classad.MaxAdBytes].
	maxMarkupBytes = 16 * classad.MaxAdBytes
	space          = " \t\r\n\v\f"
	byteOrderMark  = "\uFEFF"
)

// An input is buffered text that knows its position.
type input struct {
	buffer *bufio.Reader
	at     Position // of the next byte
	err    error    // the failure that ended the text, if any
}

func newInput(text io.Reader, file string) *input {
	in := &input{at: Position{file, 1, 1}}
	in.buffer = bufio.NewReaderSize(readerFunc(func(p []byte) (int, error) {
		if in.err != nil {
			return 0, in.err
		}
		n, err := text.Read(p)
		if !errors.Is(err, io.EOF) {
			in.err = err
		}
		return n, err
	}), bufferBytes)
	return in
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// peek returns the next n bytes, or fewer at the end of the text.
func (in *input) peek(n int) []byte {
	text, _ := in.buffer.Peek(n) // in.err has any failure
	return text
}

// available returns some of the next bytes, and none only at the end of the text.
func (in *input) available() []byte {
	in.peek(1)
	return in.peek(in.buffer.Buffered())
}

func (in *input) startsWith(prefix string) bool { return string(in.peek(len(prefix))) == prefix }

// skip passes bytes that have been peeked at.
func (in *input) skip(n int) {
	in.at = in.at.after(in.peek(n))
	_, _ = in.buffer.Discard(n) // they are in the buffer
}

// skipPast skips to the end of the next occurrence of closing, and reports whether there was one.
func (in *input) skipPast(closing string) bool {
	for !in.startsWith(closing) {
		text := in.available()
		if len(text) == 0 {
			return false
		}
		if i := bytes.IndexByte(text[1:], closing[0]); i >= 0 {
			text = text[:1+i]
		}
		in.skip(len(text))
	}
	in.skip(len(closing))
	return true
}

// skipLine stops at a lone carriage return too, or a file with no other line ends
// would be one comment.
func (in *input) skipLine() {
	for text := in.available(); len(text) > 0; text = in.available() {
		if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
			in.skip(end)
			return
		}
		in.skip(len(text))
	}
}

// skipPreamble skips white space, comment lines and banners, which any format
// may have before an ad, and the byte order mark of a file that was appended.
func (in *input) skipPreamble() {
	for {
		text := in.available()
		switch blanks := len(text) - len(bytes.TrimLeft(text, space)); {
		case blanks > 0:
			in.skip(blanks)
		case in.startsWith(byteOrderMark):
			in.skip(len(byteOrderMark))
		case in.startsWith("#") || in.startsWith("//") || isBanner(in.peek(3)):
			in.skipLine()
		default:
			return
		}
	}
}

// isBanner reports whether a line is one that condor_history or condor_q puts between ads.
func isBanner(line []byte) bool {
	return bytes.HasPrefix(line, []byte("***")) || bytes.HasPrefix(line, []byte("-- "))
}

// after returns the position at the end of a text that starts at p.
func (p Position) after(text []byte) Position {
	if last := bytes.LastIndexByte(text, '\n'); last >= 0 {
		p.Line, p.Column = p.Line+bytes.Count(text, []byte("\n")), 1
		text = text[last+1:]
	}
	for _, c := range text {
		if utf8.RuneStart(c) { // the text may end in the middle of a character
			p.Column++
		}
	}
	return p
}

// plus returns the position of a line and column of a text that starts at p.
func (p Position) plus(line, column int) Position {
	if line == 1 {
		column += p.Column - 1
	}
	return Position{p.File, p.Line + line - 1, column}
}

// Both new style and JSON start with either bracket. With nothing inside, "[]" and
// "{\n}" are lists of no ads, and "[ ]" and "{}" are empty ads.
var signatures = []struct {
	start  *regexp.Regexp
	format Format
}{
	{regexp.MustCompile(`^<`), XML},
	{regexp.MustCompile(`^\[(\s*\{|(\s*\n\s*)?\]\s*$)`), JSON},
	{regexp.MustCompile(`^\{(\s*"|\})`), JSONLines},
	{regexp.MustCompile(`^([\[{]|/\*)`), New},
}

func detect(start []byte) Format {
	for _, s := range signatures {
		if s.start.Match(start) {
			return s.format
		}
	}
	return Long
}
