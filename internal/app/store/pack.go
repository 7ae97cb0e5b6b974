package store

import (
	"bytes"
	"errors"
	"iter"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
)

// A packer gathers the names and definitions of a record's ads in two tables, so
// that each is stored and parsed once.
type packer struct {
	names       [][]byte
	definitions []byte
	attributes  int

	nameIndex map[string]uint32
	// Ads that were read together share their trees, so trees are told apart by address.
	defIndex map[*classad.Expr]uint32
	// columns hold the latest definition of each name. Most attributes are as they
	// were in the ad before, and are then found without hashing.
	columns []column
	first   uint32 // the first name of the ad before
}

type column struct {
	name  string
	next  uint32 // the name that last came after it
	def   *classad.Expr
	index uint32
}

func (p *packer) size() int { return len(p.definitions) + 4*p.attributes }

// pack takes n attributes. One without a definition is a removal.
func (p *packer) pack(n int, attrs iter.Seq2[classad.Name, *classad.Expr]) *storepb.Ad {
	if p.nameIndex == nil {
		p.nameIndex, p.defIndex = make(map[string]uint32, n), make(map[*classad.Expr]uint32, n)
	}
	ad := &storepb.Ad{Names: make([]uint32, 0, n), Definitions: make([]uint32, 0, n)}
	guess := p.first
	for name, def := range attrs {
		i := p.name(name.String(), guess)
		if len(ad.Names) == 0 {
			p.first = i
		} else {
			p.columns[ad.Names[len(ad.Names)-1]].next = i
		}
		c := &p.columns[i]
		if c.def != def {
			c.def, c.index = def, p.definition(def)
		}
		ad.Names, ad.Definitions, guess = append(ad.Names, i), append(ad.Definitions, c.index), c.next
	}
	p.attributes += n
	return ad
}

func (p *packer) name(name string, guess uint32) uint32 {
	if int(guess) < len(p.columns) && p.columns[guess].name == name {
		return guess
	}
	i, ok := p.nameIndex[name]
	if !ok {
		i = uint32(len(p.names))
		p.nameIndex[name], p.names, p.columns = i, append(p.names, []byte(name)), append(p.columns, column{name: name})
	}
	return i
}

func (p *packer) definition(def *classad.Expr) uint32 {
	if def == nil {
		return 0
	}
	i, ok := p.defIndex[def]
	if !ok {
		i = uint32(len(p.defIndex) + 1)
		p.defIndex[def] = i
		p.definitions = append(def.Append(p.definitions, classad.StyleExact), '\n') // the style escapes newlines
	}
	return i
}

// expressions remembers what was parsed lately, in two generations.
type expressions struct {
	young, old map[string]*classad.Expr
	bytes      int // of young
}

const generationBytes = 4 << 20

func (x *expressions) parse(line []byte) (*classad.Expr, error) {
	if e := x.young[string(line)]; e != nil {
		return e, nil
	}
	text := string(line)
	e := x.old[text]
	if e == nil {
		var err error
		if e, err = classad.ParseExpr(text); err != nil {
			return nil, err
		}
	}
	if x.young == nil || x.bytes > generationBytes {
		x.young, x.old, x.bytes = map[string]*classad.Expr{}, x.young, 0
	}
	x.young[text] = e
	x.bytes += len(text) + itemBytes
	return e, nil
}

type unpacker struct {
	names       []classad.Name
	definitions []*classad.Expr
	attrs       []classad.Attribute
}

func newUnpacker(r *storepb.Record, known *expressions) (*unpacker, error) {
	u := &unpacker{
		names:       convert(r.Names, func(name []byte) classad.Name { return classad.NewName(string(name)) }),
		definitions: []*classad.Expr{nil},
	}
	for line := range bytes.Lines(r.Definitions) {
		def, err := known.parse(line[:len(line)-1])
		if err != nil {
			return nil, err
		}
		u.definitions = append(u.definitions, def)
	}
	return u, nil
}

var errBadIndex = errors.New("an ad refers to what its record lacks")

// unpack returns attributes that are good until its next call.
func (u *unpacker) unpack(ad *storepb.Ad) ([]classad.Attribute, error) {
	if len(ad.GetNames()) != len(ad.GetDefinitions()) {
		return nil, errBadIndex
	}
	u.attrs = u.attrs[:0]
	for i, name := range ad.GetNames() {
		def := ad.Definitions[i]
		if int(name) >= len(u.names) || int(def) >= len(u.definitions) {
			return nil, errBadIndex
		}
		u.attrs = append(u.attrs, classad.Attribute{Name: u.names[name], Expr: u.definitions[def]})
	}
	return u.attrs, nil
}
