package explain

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// The most bytes that are shown of a clause, of one inside a sentence, and of a name or a value.
const (
	maxClause = 1000
	maxQuoted = 120
	maxValue  = 60
)

var nouns = [...]string{pairing.Left: "request", pairing.Right: "resource"}

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	for most > 0 && !utf8.RuneStart(text[most]) {
		most--
	}
	return text[:most] + "…"
}

// Label returns an ad's or an attribute's name, fit to stand in a sentence.
func Label(name string) string {
	name = clip(name, maxQuoted)
	if quoted := strconv.QuoteToGraphic(name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

func label(name classad.Name) string { return Label(name.String()) }

func show(e *classad.Expr, most int) string { return clip(e.Unwrap().String(), most) }

func quote(e *classad.Expr) string { return "`" + show(e, maxQuoted) + "`" }

func showValue(v classad.Value) string {
	if !legible(v) {
		return "a " + v.Kind().String()
	}
	if s, ok := v.AsString(); ok {
		return classad.String(clip(s, maxValue)).String()
	}
	return clip(v.String(), maxValue)
}

// legible reports whether a value is worth showing: it is no record, and if a list, a short one of plain values.
func legible(v classad.Value) bool {
	if v.Kind() != classad.KindList || !eval.Closed(v) {
		return v.Kind() < classad.KindList
	}
	items, _ := v.AsList()
	return len(items) <= maxTallied && !slices.ContainsFunc(items, func(item classad.Value) bool {
		s, _ := item.AsString()
		return item.Kind() >= classad.KindList || len(s) > maxValue
	})
}

// Counted returns "1 resource" or "2 resources".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// listed returns "a, b and c".
func listed(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// Sentence returns a text that may have users' names in it, fit to be shown on one line.
func Sentence(text string) string { return strings.ToValidUTF8(clip(text, maxClause), "?") }
