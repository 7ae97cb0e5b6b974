package adtable

import (
	"hash/maphash"
	"sync"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
)

// A parser lets the tables that it reads share their definitions. Most lines are
// literals that occur in one ad only, so it remembers a literal once it has seen it twice.
type parser struct {
	// seen has a part of the hash of each recent literal, at a place that another part gives.
	seen [1 << 17]uint16
	// What was parsed lately is kept by its hash, in two generations.
	young, old map[uint64]parsed
	bytes      int // of young
}

type parsed struct {
	text string
	def  *classad.Expr
}

const (
	generationBytes = 4 << 20
	entryBytes      = 100 // besides the text
)

var (
	parsers  = sync.Pool{New: func() any { return new(parser) }}
	hashSeed = maphash.MakeSeed()
)

func (p *parser) parse(line []byte) (*classad.Expr, error) {
	hash := maphash.Bytes(hashSeed, line)
	if known, ok := p.young[hash]; ok && known.text == string(line) {
		return known.def, nil
	}
	if known, ok := p.old[hash]; ok && known.text == string(line) {
		return p.remember(hash, known), nil
	}
	def := eval.PlainLiteral(line)
	if seen := &p.seen[hash%uint64(len(p.seen))]; def != nil && *seen != uint16(hash>>48) {
		*seen = uint16(hash >> 48)
		return def, nil
	}
	text := string(line)
	if def == nil {
		var err error
		if def, err = classad.ParseExpr(text); err != nil {
			return nil, err
		}
	}
	return p.remember(hash, parsed{text, def}), nil
}

func (p *parser) remember(hash uint64, known parsed) *classad.Expr {
	if p.young == nil || p.bytes > generationBytes {
		p.young, p.old, p.bytes = map[uint64]parsed{}, p.young, 0
	}
	p.young[hash] = known
	p.bytes += len(known.text) + entryBytes
	return known.def
}
