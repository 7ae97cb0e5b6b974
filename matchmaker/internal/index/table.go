package index

import (
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/cow"
)

// A Row is a resource's place in a table. Once it is emptied, it may be used again.
type Row = int32

// A Resource is what a table has in a row. The zero Resource is an empty row.
type Resource struct {
	Name   string
	Ledger *capacity.Ledger
	// Free says that it may be offered.
	Free bool
}

// A Table is the resources that searchers share. It is copy-on-write, so a snapshot costs
// little, and a searcher gets from one snapshot to another by the rows in which they differ.
type Table struct {
	rows cow.Vector[Resource]
}

// At returns the resource in a row.
func (t *Table) At(row Row) Resource { return t.rows.At(int(row)) }

// Set puts a resource in a row.
func (t *Table) Set(row Row, r Resource) { t.rows.Set(int(row), r) }

// Snapshot returns the table as it is now. Any goroutine may read the snapshot, and none may set it.
func (t *Table) Snapshot() *Table { return &Table{t.rows.Snapshot()} }

// Follow brings a searcher from the table that it last followed to another, older or
// newer. A table that is still being set may be followed once, and then row by row
// with [Searcher.Set].
func (x *Searcher) Follow(t *Table) {
	if x.followed == t {
		return
	}
	x.reserve(t.rows.Len())
	for row, r := range t.rows.Differences(&x.followed.rows) {
		x.Set(Row(row), r)
	}
	x.followed = t
}
