package index

import "github.com/symmatch/symmatch/classad"

// Most tests of whether a list has an item fail, and most of those can be seen to fail without
// reading the list. A signature is a Bloom filter of the words in a string, or in a list of strings.
// A list can have an item only if its signature has all the bits of the item's.
type signature uint64

// anyWord is the signature of what is too long, or is not made of strings.
const anyWord = ^signature(0)

// listTests are the functions that are false unless their second argument has the
// words of the first. Each has the kind that the second must be.
var listTests = map[classad.Key]classad.Kind{
	classad.NewName("member").Key():                 classad.KindList,
	classad.NewName("identicalMember").Key():        classad.KindList,
	classad.NewName("stringListMember").Key():       classad.KindString,
	classad.NewName("stringListIMember").Key():      classad.KindString,
	classad.NewName("stringListSubsetMatch").Key():  classad.KindString,
	classad.NewName("stringListISubsetMatch").Key(): classad.KindString,
}

// signatureOf returns that of a string or a list. It is [anyWord] for one of another kind than is wanted.
func signatureOf(v classad.Value, wanted classad.Kind) signature {
	if v.Kind() != wanted {
		return anyWord
	}
	if text, ok := v.AsString(); ok {
		return wordsIn(text)
	}
	const mostItems = 64
	items, _ := v.AsList()
	if len(items) > mostItems {
		return anyWord
	}
	var s signature
	for _, item := range items {
		s |= signatureOf(item, classad.KindString)
	}
	return s
}

// wordsIn ignores case, and parts words at every byte that may part or pad the items of a string list.
func wordsIn(text string) (s signature) {
	if len(text) > maxCompared {
		return anyWord
	}
	var hash uint64 // of the word so far, and 0 between words
	for i := range len(text) + 1 {
		if i < len(text) && text[i] > ' ' && text[i] != ',' {
			hash = (hash+uint64(text[i]|0x20))*0x9e3779b97f4a7c15 | 1
		} else if hash != 0 {
			s, hash = s|1<<(hash>>58)|1<<(hash>>52&63), 0
		}
	}
	return s
}

// signatures are those of a column's values, as strings or as lists.
type signatures struct {
	kind  classad.Kind
	byRow []signature
}

// signaturesOf returns a column's signatures, which are worked out at their first use.
// It returns nil if they were worked out for the other kind.
func (x *Searcher) signaturesOf(c *column, kind classad.Kind) []signature {
	if c.signatures.byRow == nil {
		c.signatures = signatures{kind, make([]signature, len(c.values.values))}
		x.columns.bytes += 8 * len(c.values.values)
		for row, v := range c.values.values {
			c.signatures.byRow[row] = signatureOf(v, kind)
		}
	}
	if c.signatures.kind != kind {
		return nil
	}
	return c.signatures.byRow
}

// mayPass returns the positions for which a call may be other than false, given its operands' results.
func (b *batch) mayPass(e *classad.Expr, operands []result, sel selection, buffer *[batchSize]uint8) selection {
	if len(operands) != 2 || operands[0].form != asOne || operands[1].column == nil {
		return sel
	}
	kind, tests := listTests[e.Name().Key()]
	wanted := signatureOf(operands[0].one, classad.KindString)
	if !tests || wanted == anyWord {
		return sel
	}
	byRow := b.index.signaturesOf(operands[1].column, kind)
	if byRow == nil {
		return sel
	}
	n := 0
	for _, i := range sel {
		buffer[uint8(n)] = i
		n += int(bit(wanted&^byRow[b.rows[i]] == 0))
	}
	return buffer[:n]
}
