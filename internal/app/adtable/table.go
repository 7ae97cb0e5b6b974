package adtable

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/symmatch/symmatch/classad"
)

// A Table is the names and definitions that rows refer to. Any goroutine may read it.
type Table struct {
	names []classad.Name
	// Both of these are by the number of the line.
	definitions []*classad.Expr
	lineBytes   []uint32
}

// Parse reads what a [Writer] wrote, and keeps none of those bytes.
func Parse(names [][]byte, definitions []byte) (*Table, error) {
	lines := 1 + bytes.Count(definitions, []byte("\n"))
	t := &Table{names: make([]classad.Name, len(names)), definitions: make([]*classad.Expr, 1, lines), lineBytes: make([]uint32, 1, lines)}
	for i, name := range names {
		t.names[i] = classad.NewName(string(name))
	}
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	for line := range bytes.Lines(definitions) {
		def, err := p.parse(bytes.TrimSuffix(line, []byte("\n")))
		if err != nil {
			return nil, fmt.Errorf("definition %d: %w", len(t.definitions), err)
		}
		t.definitions, t.lineBytes = append(t.definitions, def), append(t.lineBytes, uint32(len(line)))
	}
	return t, nil
}

var errBadIndex = errors.New("an ad refers to a name or a definition that its table lacks")

func (t *Table) check(row Row) error {
	if len(row.Names) != len(row.Definitions) ||
		len(row.Names) > 0 && (int(slices.Max(row.Names)) >= len(t.names) || int(slices.Max(row.Definitions)) >= len(t.definitions)) {
		return errBadIndex
	}
	return nil
}

// ExpandedSize returns the bytes of a row's names and definitions, as if it shared none.
func (t *Table) ExpandedSize(row Row) (size int, err error) {
	if err := t.check(row); err != nil {
		return 0, err
	}
	for i, name := range row.Names {
		size += len(t.names[name].String()) + int(t.lineBytes[row.Definitions[i]])
	}
	return size, nil
}

// AppendAttributes appends those of a row.
func (t *Table) AppendAttributes(attrs []classad.Attribute, row Row) ([]classad.Attribute, error) {
	if err := t.check(row); err != nil {
		return attrs, err
	}
	for i, name := range row.Names {
		attrs = append(attrs, classad.Attribute{Name: t.names[name], Expr: t.definitions[row.Definitions[i]]})
	}
	return attrs, nil
}

var attributeBuffers = sync.Pool{New: func() any { return new([]classad.Attribute) }}

// Ad returns the ad in a row.
func (t *Table) Ad(row Row) (_ *classad.Ad, err error) {
	attrs := attributeBuffers.Get().(*[]classad.Attribute)
	defer attributeBuffers.Put(attrs)
	if *attrs, err = t.AppendAttributes((*attrs)[:0], row); err != nil {
		return nil, err
	}
	return classad.New(*attrs...), nil
}
