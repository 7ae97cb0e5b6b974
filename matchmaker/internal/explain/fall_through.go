package explain

import (
	"fmt"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// An unqualified name that an ad lacks is sought in the other ad. That is how Memory > 1024
// works, but it is a surprise where the name was meant to be the ad's own.

// fallsThrough reports whether a reference in a leaf of the subject's gets its value from the other ad in the present pair.
func (p *probe) fallsThrough(l leaf, ref *classad.Expr) bool {
	if ref.Op() != classad.OpReference || l.in != p.own() {
		return false
	}
	def, at := p.resolve(l.in, ref)
	return def != nil && at == p.theirs()
}

// meantAsOwn reports whether a name describes a request, and the subject is one that lacks it.
func (p *probe) meantAsOwn(ref *classad.Expr) bool {
	return p.Side == pairing.Left && ref.Op() == classad.OpReference && jobAttributes.Lookup(ref.Name()) != nil && p.Subject.Lookup(ref.Name()) == nil
}

func (p *probe) fallThroughText(name classad.Name) string {
	return fmt.Sprintf("The %s lacks %s, so the name falls through to the %s and takes its value there", nouns[p.Side], label(name), nouns[p.Side.Opposite()])
}

// fallThroughs has a sentence for each name that falls through in what a leaf derives from.
// In the leaf itself that is usual, so there only a name that describes a request gets one.
func (p *probe) fallThroughs(l leaf, sources []source) []string {
	var lines []string
	note := func(at leaf, derived bool) {
		for _, ref := range p.mention(at.expr).refs {
			if (derived || p.meantAsOwn(ref)) && p.fallsThrough(at, ref) {
				lines = append(lines, p.fallThroughText(ref.Name())+".")
			}
		}
	}
	note(l, false)
	for _, from := range sources {
		note(from.leaf, true)
	}
	return lines
}

// lintFallThrough checks one of the subject's attributes for a name that describes a request, and that only the others have.
func (p *probe) lintFallThrough(name classad.Name, def *classad.Expr) *mistake {
	for _, ref := range p.mention(def).refs {
		if p.meantAsOwn(ref) && p.othersDefine(ref.Name()) {
			return newMistake(kindWrongAd, name, nil, "%s; set it, or write MY.%s", p.fallThroughText(ref.Name()), label(ref.Name()))
		}
	}
	return nil
}
