package classad

import (
	"hash/maphash"
	"slices"
	"strings"
	"unsafe"
	"weak"

	"github.com/symmatch/symmatch/classad/internal/cache"
)

// ANTLR reads a few megabytes a second, so it must see each distinct expression
// once. Two tables remember what it made: by text, which also lets ads share one
// tree, and by skeleton, for texts that differ only in their literals.
var (
	treesByText     = [...]*cache.Table[parsed]{newStyle: cache.New[parsed](10), longForm: cache.New[parsed](10)}
	treesBySkeleton = cache.New[parsed](13)
)

// maxRememberedBytes bounds the key that one entry keeps alive.
const maxRememberedBytes = 8192

// parsed refers to its tree weakly, as a tree is many times the size of its text.
type parsed struct {
	key  string
	tree weak.Pointer[Expr]
}

func recall(table *cache.Table[parsed], key string) *Expr {
	var tree *Expr
	table.Find(maphash.String(hashSeed, key), func(p *parsed) bool {
		if p.key == key {
			tree = p.tree.Value()
		}
		return tree != nil
	})
	return tree
}

func remember(table *cache.Table[parsed], key string, tree *Expr) {
	if len(key) <= maxRememberedBytes && tree.node != nil {
		table.Add(maphash.String(hashSeed, key), &parsed{strings.Clone(key), weak.Make(tree)})
	}
}

// key returns the skeleton without copying it.
func (o *outline) key() string { return unsafe.String(unsafe.SliceData(o.skeleton), len(o.skeleton)) }

// fromTemplate returns the tree of an outlined text if one like it has been parsed.
func (o *outline) fromTemplate() *Expr {
	if !o.regular {
		return nil
	}
	template := recall(treesBySkeleton, o.key())
	if template == nil {
		return nil
	}
	rest := o.literals
	return mapLiterals(template, func(*Expr) *Expr {
		next := rest[0]
		rest = rest[1:]
		return next
	})
}

// keepAsTemplate remembers a tree if its literals are those of the outline, one
// for one. They are not where strings join, a name is repeated in a record, or
// the parser reads a time.
func (o *outline) keepAsTemplate(tree *Expr) {
	if !o.regular {
		return
	}
	found := make([]*Expr, 0, len(o.literals))
	mapLiterals(tree, func(e *Expr) *Expr {
		found = append(found, e)
		return e
	})
	if equalExprs(found, o.literals) {
		remember(treesBySkeleton, o.key(), tree)
	}
}

// mapLiterals replaces each number and string, in the order they were written.
func mapLiterals(e *Expr, replace func(*Expr) *Expr) *Expr {
	switch {
	case e.node == nil && KindInt <= e.value.kind && e.value.kind <= KindString:
		return replace(e)
	case e.node == nil || e.node.op == OpCall && e.node.constant:
		return e
	case e.node.op == OpRecord:
		attrs := make([]Attribute, 0, e.node.record.Len())
		for name, def := range e.node.record.All() {
			attrs = append(attrs, Attribute{name, mapLiterals(def, replace)})
		}
		return RecordExpr(New(attrs...))
	}
	var few [4]*Expr
	operands := slices.Grow(few[:0], len(e.node.operands))
	for _, operand := range e.node.operands {
		operands = append(operands, mapLiterals(operand, replace))
	}
	return e.WithOperands(operands...)
}
