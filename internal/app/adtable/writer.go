// Package adtable writes many ads so that what they share is printed and parsed once.
//
// A table lists the distinct names and definitions, and each ad is a row of indexes
// into those two lists. The store's records and the API's AdTable both hold one.
package adtable

import (
	"iter"

	"github.com/symmatch/symmatch/classad"
)

// A Row is the attributes of one ad. Names count from 0. Definitions count from 1, and 0 is none.
type Row struct {
	Names, Definitions []uint32
}

// A Writer builds a table. The zero Writer is empty.
type Writer struct {
	Names [][]byte
	// Definitions has one on each line.
	Definitions []byte

	nameBytes, attributes, expanded int

	nameIndex map[string]uint32
	// Ads that were read together share their trees, so trees are told apart by address.
	lines map[*classad.Expr]line
	// columns hold the latest definition of each name. Most attributes are as they
	// were in the ad before, and are then found without hashing.
	columns []column
	first   uint32 // the first name of the ad before
	row     Row
}

type line struct{ number, bytes uint32 }

type column struct {
	name string
	next uint32 // the name that last came after it
	def  *classad.Expr
	line line
}

// Reset empties the writer. It keeps the room that it has, so its fields must no longer be in use.
func (w *Writer) Reset() {
	clear(w.nameIndex)
	clear(w.lines)
	clear(w.columns)
	w.Names, w.Definitions, w.columns = w.Names[:0], w.Definitions[:0], w.columns[:0]
	w.nameBytes, w.attributes, w.expanded = 0, 0, 0
}

// Size returns about how many bytes the table and its rows take.
func (w *Writer) Size() int { return w.nameBytes + len(w.Definitions) + 4*w.attributes }

// ExpandedSize returns the sum of [Table.ExpandedSize] over the rows.
func (w *Writer) ExpandedSize() int { return w.expanded }

// Add returns the row of some attributes, which is good until the next call.
func (w *Writer) Add(attrs iter.Seq2[classad.Name, *classad.Expr]) Row {
	if w.nameIndex == nil {
		w.nameIndex, w.lines = map[string]uint32{}, map[*classad.Expr]line{}
	}
	row := &w.row
	row.Names, row.Definitions = row.Names[:0], row.Definitions[:0]
	for name, def := range attrs {
		w.add(name.String(), def)
	}
	w.attributes += len(row.Names)
	return *row
}

func (w *Writer) add(name string, def *classad.Expr) {
	var i uint32
	if row := w.row.Names; len(row) == 0 {
		i = w.indexOf(name, w.first)
		w.first = i
	} else {
		before := row[len(row)-1]
		i = w.indexOf(name, w.columns[before].next)
		w.columns[before].next = i
	}
	c := &w.columns[i]
	if c.def != def {
		c.def, c.line = def, w.lineOf(def)
	}
	w.row.Names, w.row.Definitions = append(w.row.Names, i), append(w.row.Definitions, c.line.number)
	w.expanded += len(name) + int(c.line.bytes)
}

func (w *Writer) indexOf(name string, guess uint32) uint32 {
	if int(guess) < len(w.columns) && w.columns[guess].name == name {
		return guess
	}
	i, ok := w.nameIndex[name]
	if !ok {
		i = uint32(len(w.Names))
		w.nameBytes += len(name) + 2
		w.nameIndex[name], w.Names, w.columns = i, append(w.Names, []byte(name)), append(w.columns, column{name: name})
	}
	return i
}

func (w *Writer) lineOf(def *classad.Expr) line {
	if def == nil {
		return line{}
	}
	l, ok := w.lines[def]
	if !ok {
		start := len(w.Definitions)
		w.Definitions = append(def.Append(w.Definitions, classad.StyleExact), '\n') // the style escapes newlines
		l = line{uint32(len(w.lines) + 1), uint32(len(w.Definitions) - start)}
		w.lines[def] = l
	}
	return l
}
