package classad

import (
	"hash/maphash"
	"strings"
	"unique"

	"github.com/symmatch/symmatch/classad/internal/cache"
)

// A Name is the name of an attribute or a function. It remembers its spelling,
// but names that differ only in ASCII case are the same name: compare them with
// [Name.Is] or by their [Name.Key], never with ==. The zero Name names nothing.
type Name struct {
	_ [0]func()
	s *spelling
}

// A Key is comparable, and equal for every spelling of a [Name].
type Key struct{ folded unique.Handle[string] }

type spelling struct {
	text    string
	key     Key
	hash    uint64 // of the key
	builtin builtin
}

var (
	hashSeed  = maphash.MakeSeed()
	spellings = cache.New[spelling](13)
)

// maxInternedBytes bounds what one entry of an intern table keeps alive.
const maxInternedBytes = 1024

// NewName returns the name with this spelling.
func NewName(text string) Name {
	hash := maphash.String(hashSeed, text)
	if s := spellings.Find(hash, func(s *spelling) bool { return s.text == text }); s != nil {
		return Name{s: s}
	}
	folded := lower(text)
	s := &spelling{
		text:    strings.Clone(text),
		key:     Key{unique.Make(folded)},
		hash:    maphash.String(hashSeed, folded),
		builtin: builtins[folded],
	}
	if len(text) <= maxInternedBytes {
		spellings.Add(hash, s)
	}
	return Name{s: s}
}

// String returns the name as it was spelled, without quotes.
func (n Name) String() string {
	if n.s == nil {
		return ""
	}
	return n.s.text
}

// Quoted returns the name as an expression has it: in single quotes if it needs them.
func (n Name) Quoted() string {
	if isPlainName(n.String()) {
		return n.String()
	}
	var p printer
	p.name(n)
	return string(p.out)
}

// Key returns the name's identity.
func (n Name) Key() Key {
	if n.s == nil {
		return Key{}
	}
	return n.s.key
}

// Is reports whether two names are the same apart from case.
func (n Name) Is(other Name) bool { return n.Key() == other.Key() }

// IsZero reports whether n is the zero Name.
func (n Name) IsZero() bool { return n.s == nil }

// String returns the name in lower case.
func (k Key) String() string {
	if k == (Key{}) {
		return ""
	}
	return k.folded.Value()
}
