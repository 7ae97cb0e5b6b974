package compile

import (
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// matches tests a string against a pattern in Go's syntax, which is about
// characters. The regexp function of ClassAds is PCRE about bytes, so the pattern
// is written out again in terms that mean the same in both.
func (v *env) matches(subject operand, pattern *model.Element, whole bool) *classad.Expr {
	tree, err := syntax.Parse(v.text(pattern), syntax.Perl)
	if err != nil {
		pattern.Fail("%v", err)
	}
	text := bytePattern(tree)
	if whole {
		text = `^(?:` + text + `)\z`
	}
	if value, _ := Constant(classad.Call("regexp", str(text), str(""))); value.IsError() {
		pattern.Fail("the pattern %s is too large", pattern)
	}
	return search(str(text), subject.as(model.StringSchema, asBound).expr)
}

var fixedPatterns = map[syntax.Op]string{
	syntax.OpNoMatch: `[^\x00-\xff]`, syntax.OpEmptyMatch: `(?:)`,
	syntax.OpBeginText: `^`, syntax.OpEndText: `\z`, syntax.OpBeginLine: `(?:^|(?<=\n))`, syntax.OpEndLine: `(?m:$)`,
	syntax.OpWordBoundary: `\b`, syntax.OpNoWordBoundary: `\B`,
}

var repetitions = map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}

func bytePattern(re *syntax.Regexp) string {
	parts := make([]string, len(re.Sub))
	for i, sub := range re.Sub {
		parts[i] = bytePattern(sub)
	}
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			ranges := []rune{r, r}
			for f := unicode.SimpleFold(r); re.Flags&syntax.FoldCase != 0 && f != r; f = unicode.SimpleFold(f) {
				ranges = append(ranges, f, f)
			}
			parts = append(parts, classPattern(ranges))
		}
		return strings.Join(parts, "")
	case syntax.OpCharClass:
		return classPattern(re.Rune)
	case syntax.OpAnyChar:
		return classPattern([]rune{0, unicode.MaxRune})
	case syntax.OpAnyCharNotNL:
		return classPattern([]rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune})
	case syntax.OpConcat, syntax.OpCapture:
		return strings.Join(parts, "")
	case syntax.OpAlternate:
		return "(?:" + strings.Join(parts, "|") + ")"
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest:
		return "(?:" + parts[0] + ")" + repetitions[re.Op]
	case syntax.OpRepeat:
		if re.Max < 0 {
			return fmt.Sprintf("(?:%s){%d,}", parts[0], re.Min)
		}
		return fmt.Sprintf("(?:%s){%d,%d}", parts[0], re.Min, re.Max)
	}
	return fixedPatterns[re.Op]
}

// classPattern matches the UTF-8 of a character in any of the ranges, given as pairs.
func classPattern(ranges []rune) string {
	var alternatives []string
	for i := 0; i < len(ranges); i += 2 {
		low, high := ranges[i], ranges[i+1]
		if low <= utf8.RuneSelf && high == unicode.MaxRune {
			alternatives = append(alternatives, `[\xc2-\xf4][\x80-\xbf]+`) // whatever is not ASCII
			high = utf8.RuneSelf - 1
		}
		alternatives = appendRange(alternatives, low, high)
	}
	switch len(alternatives) {
	case 0:
		return fixedPatterns[syntax.OpNoMatch]
	case 1:
		return alternatives[0]
	}
	return "(?:" + strings.Join(alternatives, "|") + ")"
}

// appendRange splits a range until each byte of its encoding varies on its own.
func appendRange(out []string, low, high rune) []string {
	const firstSurrogate, lastSurrogate = 0xd800, 0xdfff
	if low > high || low >= firstSurrogate && high <= lastSurrogate {
		return out
	}
	split := func(last rune) []string { return appendRange(appendRange(out, low, last), last+1, high) }
	for _, last := range []rune{0x7f, 0x7ff, firstSurrogate - 1, lastSurrogate, 0xffff} {
		if low <= last && last < high {
			return split(last)
		}
	}
	for n := 1; n < utf8.RuneLen(low); n++ {
		switch tail := rune(1)<<(6*n) - 1; {
		case low&^tail == high&^tail:
		case low&tail != 0:
			return split(low | tail)
		case high&tail != tail:
			return split(high&^tail - 1)
		}
	}
	var b strings.Builder
	from, to := string(low), string(high)
	for i := range len(from) {
		if from[i] == to[i] {
			b.WriteString(byteText(from[i]))
		} else {
			b.WriteString("[" + byteText(from[i]) + "-" + byteText(to[i]) + "]")
		}
	}
	return append(out, b.String())
}

func byteText(c byte) string {
	if c < utf8.RuneSelf && syntax.IsWordChar(rune(c)) {
		return string(rune(c))
	}
	return fmt.Sprintf(`\x%02x`, c)
}
