package adfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/symmatch/symmatch/classad"
)

// blockBytes is about how much of a file one goroutine parses at a time.
const blockBytes = 128 << 10

// A longReader cuts the long form into blocks of whole ads, has several parsed at
// once, and hands out the results in order. Each goroutine ends with its block,
// so a reader that is dropped needs no closing.
type longReader struct {
	in         *input
	locate     bool
	blockBytes int
	parsers    chan *lineParser // those that are idle

	rest    []byte // read, but not yet in a block
	ended   bool
	ahead   []*block
	current *block
	taken   int // entries of current
	dryRun  dryRunCheck
}

type block struct {
	text    []byte
	start   Position
	done    chan struct{}
	entries []Entry
	err     error // what follows the entries
}

func newLongReader(in *input, locate bool) *longReader {
	const mostParsers = 8 // more would wait for the one goroutine that reads
	r := &longReader{in: in, locate: locate, blockBytes: blockBytes, current: &block{}}
	r.parsers = make(chan *lineParser, min(runtime.GOMAXPROCS(0), mostParsers))
	for range cap(r.parsers) {
		r.parsers <- &lineParser{}
	}
	return r
}

func (r *longReader) next() (Entry, error) {
	for r.taken == len(r.current.entries) {
		if r.current.err != nil {
			return Entry{}, r.current.err
		}
		for spare := r.current.text; !r.ended && len(r.ahead) < 4*cap(r.parsers); spare = nil {
			b := r.cut(spare)
			r.ahead = append(r.ahead, b)
			go r.parse(b)
		}
		if len(r.ahead) == 0 {
			return Entry{}, io.EOF
		}
		r.current, r.ahead, r.taken = r.ahead[0], r.ahead[1:], 0
		<-r.current.done
	}
	entry := r.current.entries[r.taken]
	r.taken++
	return entry, r.dryRun.check(entry)
}

// cut reads the next block into a buffer that is no longer needed.
func (r *longReader) cut(buffer []byte) *block {
	text, end := buffer[:0], 0
	text = append(text, r.rest...)
	for end == 0 && !r.ended {
		more := max(r.blockBytes, len(text)/2)
		text = slices.Grow(text, more)
		n, err := io.ReadFull(r.in.buffer, text[len(text):len(text)+more])
		text = text[:len(text)+n]
		end = endOfLastAd(text)
		if r.ended = err != nil || end == 0 && len(text) > classad.MaxAdBytes; r.ended && r.in.err == nil {
			end = len(text) // if it is too long, the parser will say so
		}
	}
	b := &block{text: text[:end], start: r.in.at, done: make(chan struct{})}
	r.rest = append(r.rest[:0], text[end:]...)
	r.in.at = r.in.at.after(b.text)
	return b
}

// endOfLastAd returns the offset after the last whole line that ends an ad, or 0.
func endOfLastAd(text []byte) int {
	for end := bytes.LastIndexByte(text, '\n') + 1; end > 0; {
		start := bytes.LastIndexByte(text[:end-1], '\n') + 1
		if endsAd(trimStart(text[start : end-1])) {
			return end
		}
		end = start
	}
	return 0
}

func trimStart(line []byte) []byte {
	return bytes.TrimLeft(bytes.TrimPrefix(line, []byte(byteOrderMark)), space)
}

func endsAd(trimmed []byte) bool { return len(trimmed) == 0 || isBanner(trimmed) }

func (r *longReader) parse(b *block) {
	p := <-r.parsers
	b.entries, b.err = p.parseAds(b.text, b.start, r.locate)
	r.parsers <- p
	close(b.done)
}

// A lineParser is what one goroutine keeps from block to block.
type lineParser struct {
	classad.LongParser
	attrs []classad.Attribute
}

func (p *lineParser) parseAds(text []byte, at Position, locate bool) ([]Entry, error) {
	var entries []Entry
	var entry Entry
	attrs, size := p.attrs[:0], 0
	defer func() { p.attrs = attrs }()
	finish := func() error {
		if len(attrs) > 0 {
			entry.Ad = classad.New(attrs...)
			if err := checkSeparated(entry, attrs); err != nil {
				return err
			}
			entries = append(entries, entry)
		}
		attrs, size = attrs[:0], 0
		return nil
	}
	for ; len(text) > 0; at.Line, at.Column = at.Line+1, 1 {
		line := text
		if end := bytes.IndexByte(text, '\n'); end >= 0 {
			line = text[:end+1]
		}
		text = text[len(line):]
		size += len(line)
		if c := line[0] | 0x20; c < 'a' || c > 'z' {
			trimmed := trimStart(line)
			if endsAd(trimmed) && len(line) <= classad.MaxAdBytes {
				if err := finish(); err != nil {
					return entries, err
				}
				continue
			}
			at, line = at.after(bytes.TrimSuffix(line[:len(line)-len(trimmed)], []byte("\n"))), trimmed
		}
		if len(attrs) == 0 {
			entry = Entry{Position: at}
		}
		if size > classad.MaxAdBytes {
			return entries, faultAt(entry.Position, classad.ErrAdBytes)
		}
		if line[0] == '#' {
			continue
		}
		if len(attrs) == classad.MaxAttributes {
			return entries, faultAt(entry.Position, classad.ErrAttributes)
		}
		attr, err := p.ParseLine(line)
		if err != nil {
			return entries, faultIn(at, explainLine(line, err))
		}
		attrs = append(attrs, attr)
		if locate {
			entry.locate(attr.Name, at)
		}
	}
	err := finish()
	return entries, err
}

var identifying = []classad.Name{classad.NewName("Name"), classad.NewName("GlobalJobId"), clusterID, procID}

// checkSeparated spots ads that have run together, as cat leaves them, of which only
// the last would remain. One ad may redefine an attribute, even its name, but not
// both its name and another.
func checkSeparated(e Entry, lines []classad.Attribute) error {
	if len(lines) < e.Ad.Len()+2 {
		return nil
	}
	for _, line := range lines {
		if last := e.Ad.Lookup(line.Name); slices.ContainsFunc(identifying, line.Name.Is) && !last.Equal(line.Expr) {
			return faultAt(e.Position, fmt.Errorf("this ad has both %s = %.40s and %.40s; put a blank line between ads", line.Name, line.Expr, last))
		}
	}
	return nil
}

var errDryRun = errors.New("this looks like the output of condor_submit -dry-run, " +
	"which is not a file of whole ads; write one with -dry-run:full FILE")

// explainLine replaces the parser's error if the file is of a kind that is often given by mistake.
func explainLine(line []byte, err error) error {
	switch {
	case bytes.HasPrefix(line, []byte("Dry-Run job")):
		return errDryRun
	case bytes.IndexByte(line, 0) >= 0:
		return errors.New("a zero byte: the file is compressed, binary, or UTF-16 with no byte order mark")
	case bytes.IndexByte(bytes.TrimRight(line, space), '\r') >= 0:
		return errors.New("a carriage return inside a line; end lines with LF or CRLF")
	default:
		return err
	}
}

// A dryRunCheck spots the ads of condor_submit -dry-run that list only how they
// differ from the first of their cluster. Taken as they are, they would be wrong.
type dryRunCheck struct{ sawJob bool }

var clusterID, procID = classad.NewName("ClusterId"), classad.NewName("ProcId")

func (d *dryRunCheck) check(e Entry) error {
	switch {
	case e.Ad.Lookup(procID) == nil:
	case e.Ad.Lookup(clusterID) != nil:
		d.sawJob = true
	case d.sawJob:
		return faultAt(e.Position, errDryRun)
	}
	return nil
}
