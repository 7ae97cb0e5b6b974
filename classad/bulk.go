package classad

import "math"

// A bulk bounds from above how large something prints, and gives the height of
// its tree. It lets nearly every ad pass the limits without being printed.
type bulk struct {
	bytes, height uint32
}

const (
	bytesPerEscape    = 4  // \377
	bytesPerSeparator = 8  // an operator, its spaces, and parentheses
	bytesPerScalar    = 48 // absTime("...")
)

func saturate(n uint64) uint32 { return uint32(min(n, math.MaxUint32)) }

func bulkOfText(text string) bulk {
	return bulk{bytes: saturate(uint64(len(text))*bytesPerEscape + bytesPerSeparator)}
}

func bulkOfName(name Name) bulk { return bulkOfText(name.String()) }

// include adds a child.
func (b *bulk) include(child bulk) {
	b.bytes = saturate(uint64(b.bytes) + uint64(child.bytes) + bytesPerSeparator)
	b.height = max(b.height, child.height+1)
}

func (e *Expr) bulk() bulk {
	switch {
	case e.node != nil:
		return e.node.bulk
	case e.value.kind == KindString:
		return bulkOfText(e.value.str())
	default:
		return bulk{bytes: bytesPerScalar}
	}
}

// Validate returns a [LimitError] if the ad is too large or too deep for [Parse]
// to read back from [Ad.String].
func (ad *Ad) Validate() error {
	switch {
	case ad == nil:
		return nil
	case ad.Len() > MaxAttributes:
		return ErrAttributes
	case ad.bulk.bytes <= MaxAdBytes && ad.bulk.height < MaxNesting/2:
		// A node adds at most itself and a pair of parentheses to the nesting,
		// and a chain is as high as it is long.
		return nil
	}
	p := printer{limit: MaxAdBytes}
	p.record(ad)
	if len(p.out) > MaxAdBytes {
		return ErrAdBytes
	}
	if _, err := survey(string(p.out), newStyle); err != nil {
		return err.Err
	}
	return nil
}
