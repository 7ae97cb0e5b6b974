package explain

import (
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
)

// An attempt tries a value for an operand of a leaf or of one of its derivations.
// It reports whether the leaf then holds.
type attempt func(at leaf, operand *classad.Expr, to classad.Value) bool

const (
	// maxGuesses bounds the values that are taken from a leaf, and the steps to either side of a number.
	maxGuesses = 8
	// maxGrowth is how many times larger a number may be made.
	maxGrowth = 1 << 10
)

// guess tries values for the subject's attributes in a leaf that cannot be solved for
// them, such as quantize(RequestMemory, 1024) <= Memory or member(Site, Sites).
func (p *probe) guess(l leaf, try attempt) {
	parts := []leaf{l}
	for _, d := range p.derivations(l) {
		parts = append(parts, d.leaf)
	}
	values := p.valuesIn(parts)
	for _, at := range parts {
		refs := p.mention(at.expr).refs
		for _, ref := range refs[:min(len(refs), maxTerms)] {
			if p.changer(at, ref) == nil {
				continue
			}
			offer := func(to classad.Value) bool { return try(at, ref, to) }
			from := p.eval(at.in, ref)
			for _, to := range values {
				if to.Kind() == from.Kind() || from.IsUndefined() {
					offer(to)
				}
			}
			if n, ok := from.AsInt(); ok {
				guessNumber(n, func(to int64) bool { return offer(classad.Int(to)) })
			} else if x, ok := number(from); ok && x < 1<<30 {
				guessNumber(int64(x*100), func(cents int64) bool { return offer(classad.Real(float64(cents) / 100)) })
			} else if items, ok := from.AsList(); ok && len(items) <= maxTallied && eval.Closed(from) {
				guessList(items, values, offer)
			} else if from.IsUndefined() && !offer(classad.Int(1)) {
				guessList(nil, values, offer)
			}
		}
	}
}

// valuesIn returns the numbers and strings that some leaves mention, those in their lists,
// the names in their records, and a string for each of their patterns.
func (p *probe) valuesIn(parts []leaf) []classad.Value {
	var values []classad.Value
	add := func(v classad.Value) {
		s, _ := v.AsString()
		if _, isNumber := number(v); (isNumber || s != "" && len(s) <= maxValue) && len(values) < 2*maxGuesses && !slices.ContainsFunc(values, v.Equal) {
			values = append(values, v)
		}
	}
	for _, at := range parts {
		p.walk(at.expr, func(e *classad.Expr) bool {
			if e.Op() == classad.OpCall && e.Name().Is(nameRegexp) && len(e.Operands()) > 1 {
				if pattern, ok := p.eval(at.in, e.Operands()[0]).AsString(); ok && len(pattern) <= maxQuoted {
					p.budget -= 20 * len(pattern)
					add(classad.String(sample(pattern)))
				}
			}
			if isReference(e) || e.Op() == classad.OpLiteral {
				v := p.eval(at.in, e)
				add(v)
				for i := 0; v.Kind() == classad.KindList && i < maxGuesses; i++ {
					add(p.eval(at.in, classad.Subscript(e, classad.Literal(classad.Int(int64(i))))))
				}
				if table, ok := v.AsRecord(); ok && table.Len() <= maxTallied {
					for key := range table.All() {
						add(classad.String(key.String()))
					}
				}
			}
			return !isReference(e) && !p.spent()
		})
	}
	return values
}

// guessNumber tries the neighbours of n, and then bisects towards 1 or a far larger number.
func guessNumber(n int64, holds func(int64) bool) {
	if n < 1 || n > 1<<40 {
		return
	}
	for step := range int64(maxGuesses) {
		if n-step > 1 && holds(n-step-1) || holds(n+step+1) {
			return
		}
	}
	for _, good := range []int64{1, n * maxGrowth} {
		if !holds(good) {
			continue
		}
		for bad := n; max(good-bad, bad-good) > 1; {
			if middle := (good + bad) / 2; holds(middle) {
				good = middle
			} else {
				bad = middle
			}
		}
	}
}

// guessList tries a list with one more item, with one fewer, and cut short.
func guessList(items, values []classad.Value, holds func(classad.Value) bool) {
	for _, v := range values {
		if (len(items) == 0 || v.Kind() == items[0].Kind()) && holds(classad.List(append(slices.Clip(items), v)...)) {
			return
		}
	}
	for i := len(items) - 1; i >= 0; i-- {
		if holds(classad.List(slices.Concat(items[:i], items[i+1:])...)) {
			return
		}
	}
	for keep := len(items) - 2; keep > 0; keep-- {
		if holds(classad.List(items[:keep]...)) {
			return
		}
	}
}

var nameRegexp = classad.NewName("regexp")

// sample returns a short string that a pattern is likely to match.
func sample(pattern string) string {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	var text strings.Builder
	var write func(re *syntax.Regexp)
	write = func(re *syntax.Regexp) {
		switch re.Op {
		case syntax.OpLiteral:
			text.WriteString(string(re.Rune))
		case syntax.OpCharClass:
			if len(re.Rune) > 0 {
				text.WriteRune(min(max(re.Rune[0], '0'), re.Rune[1]))
			}
		case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
			text.WriteByte('x')
		case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
			write(re.Sub[0])
		case syntax.OpRepeat:
			for i := 0; i < re.Min && text.Len() <= maxValue; i++ {
				write(re.Sub[0])
			}
		case syntax.OpConcat:
			for _, sub := range re.Sub {
				write(sub)
			}
		}
	}
	write(tree)
	return text.String()
}
