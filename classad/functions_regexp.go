package classad

import (
	"errors"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad/internal/cache"
	"github.com/symmatch/symmatch/classad/internal/pcre"
)

func init() {
	define(map[string]*function{
		"regexp":                  strict(2, 3, onStrings(regexpMatch)),
		"regexps":                 substitution(""),
		"replace":                 substitution("f"),
		"replaceAll":              substitution("fg"),
		"regexpMember":            strict(2, 3, regexpMember),
		"stringList_regexpMember": takesAll(2, 4, onStrings(stringListRegexpMember)),
	})
}

// The prices of regexps, set so that a step is about as long as any other.
const (
	stepsPerPatternByte = 4
	linearWorkPerStep   = 16
	timePerStep         = pcre.TimeLimit / MaxSteps
)

type compiledPattern struct {
	pattern string
	flags   pcre.Flags
	re      *pcre.Regexp // nil if the pattern is bad
}

var patterns = cache.New[compiledPattern](8)

// maxRememberedPattern bounds the text and the program of a remembered pattern.
const maxRememberedPattern = 20_000

// compile returns nil for a bad pattern. The price is the same whether or not
// the pattern is remembered, so that no answer depends on what ran before.
func (ev *evaluator) compile(pattern, options string) *pcre.Regexp {
	if !ev.spend(len(pattern) * stepsPerPatternByte) {
		return nil
	}
	flags := pcre.ParseFlags(options)
	hash := maphash.String(hashSeed, pattern) + uint64(flags)
	c := patterns.Find(hash, func(c *compiledPattern) bool { return c.flags == flags && c.pattern == pattern })
	if c == nil {
		c = &compiledPattern{pattern: strings.Clone(pattern), flags: flags}
		c.re, _ = pcre.Compile(c.pattern, flags) // the language has no place for the reason
		if len(pattern) <= maxRememberedPattern && (c.re == nil || c.re.Size() <= maxRememberedPattern) {
			patterns.Add(hash, c)
		}
	}
	if c.re != nil && c.re.Size() > maxRememberedPattern {
		ev.spend(min(c.re.Size(), MaxSteps/10))
	}
	return c.re
}

// paySearch counts a search's work, and reports whether its result holds.
func (ev *evaluator) paySearch(cost pcre.Cost, err error) bool {
	if errors.Is(err, pcre.ErrTimeLimit) {
		return ev.spend(MaxSteps)
	}
	return ev.spend(cost.Work/linearWorkPerStep+int(cost.Time/timePerStep)) && err == nil
}

func (ev *evaluator) matchPattern(re *pcre.Regexp, subject string) Value {
	if re == nil {
		return Error()
	}
	found, cost, err := re.Match(subject)
	return orError(Bool(found), ev.paySearch(cost, err))
}

func regexpMatch(ev *evaluator, args []Value, _ *scope) Value {
	return ev.matchPattern(ev.compile(args[0].str(), optionalString(args, 2, "")), args[1].str())
}

// substitution is regexps, with some options always on.
func substitution(always string) *function {
	return strict(3, 4, onStrings(func(ev *evaluator, args []Value, _ *scope) Value {
		subject, options := args[1].str(), always+optionalString(args, 3, "")
		re := ev.compile(args[0].str(), options)
		if re == nil {
			return Error()
		}
		found, cost, err := re.Find(subject, strings.Contains(options, "g"))
		if !ev.paySearch(cost, err) {
			return Error()
		}
		keepRest := strings.Contains(options, "f")
		var out []byte
		end := 0
		for _, groups := range found {
			if keepRest {
				out = append(out, subject[end:max(end, groups[0])]...)
			}
			var ok bool
			if out, ok = ev.fillIn(out, args[2].str(), subject, groups); !ok {
				return Error()
			}
			end = groups[1]
		}
		if keepRest {
			out = append(out, subject[end:]...)
		}
		return String(string(out))
	}))
}

// fillIn appends a template with \0 to \9 replaced by the groups of a match.
func (ev *evaluator) fillIn(out []byte, template, subject string, groups []int) ([]byte, bool) {
	for groups[len(groups)-1] < 0 {
		groups = groups[:len(groups)-2]
	}
	for i := 0; i < len(template); i++ {
		if template[i] != '\\' || i+1 == len(template) || !isDigit(template[i+1]) {
			out = append(out, template[i])
			continue
		}
		i++
		at := 2 * int(template[i]-'0')
		if at >= len(groups) || !ev.spendBytes(groups[at+1]-groups[at]) {
			return nil, false
		}
		if groups[at] >= 0 {
			out = append(out, subject[groups[at]:groups[at+1]]...)
		}
	}
	return out, ev.spend(1 + len(template)/bytesPerStep)
}

func regexpMember(ev *evaluator, args []Value, caller *scope) Value {
	if args[0].kind != KindString || args[1].kind != KindList || !allStrings(args[2:]) {
		return Error()
	}
	re, result := ev.compile(args[0].str(), optionalString(args, 2, "")), Bool(false)
	for v := range ev.elements(args[1], caller) {
		switch {
		case v.kind == KindUndefined:
			result = v
		case v.kind != KindString:
			return Error()
		case ev.matchPattern(re, v.str()).IsTrue():
			return Bool(true)
		}
	}
	return result
}

func stringListRegexpMember(ev *evaluator, args []Value, _ *scope) Value {
	items := slices.Collect(ev.items(args[1].str(), optionalString(args, 2, listSeparators)))
	re := ev.compile(args[0].str(), lower(optionalString(args, 3, "")))
	if len(items) == 0 {
		return orError(Undefined(), re != nil)
	}
	for _, item := range items {
		if result := ev.matchPattern(re, item); result.kind == KindError || result.IsTrue() {
			return result
		}
	}
	return Bool(false)
}
