package pcre

import (
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

// FuzzPattern checks that the two engines agree on each pattern that both can run, and that
// every match lies in its subject.
func FuzzPattern(f *testing.F) {
	for _, pattern := range []string{
		`^(a|b)+c?$`, `(?i)[^\W\d]{1,2}?\b`, `(?<n>a)\k<n>(?=b)\K.`, `(?|(a)|(b))(?(1)c|d)`, `(?x) \Qa.\E* # c`, `[[:upper:]\xff-]\h\R\101`, `(?>a*+)(?<!b)\Z`,
	} {
		f.Add(pattern, "aAb c\xff\n", uint8(0))
	}
	f.Fuzz(func(t *testing.T, pattern, subject string, options uint8) {
		if len(pattern) > 100 || len(subject) > 30 {
			t.Skip("a search could be slow")
		}
		flags := Flags(options) & (IgnoreCase | Multiline | DotAll | Extended)
		checkQuoted(t, pattern, subject)
		re, err := Compile(pattern, flags)
		if err != nil {
			return
		}
		for _, all := range []bool{false, true} {
			found, _, findErr := re.Find(subject, all)
			want, _, backtrackErr := re.backtrack(subject, all)
			matches, _, matchErr := re.Match(subject)
			if err := errors.Join(findErr, backtrackErr, matchErr); errors.Is(err, ErrTimeLimit) {
				return
			} else if err != nil {
				t.Fatalf("%q compiled, and then: %v", pattern, err)
			}
			if !reflect.DeepEqual(found, want) || matches != (len(found) > 0) {
				t.Fatalf("%q in %q with flags %04b: Match gives %v, Find %v, and backtracking %v", pattern, subject, flags, matches, found, want)
			}
			checkOffsets(t, re, subject, found)
		}
	})
}

// checkQuoted checks that an escaped text matches only itself.
func checkQuoted(t *testing.T, text, subject string) {
	t.Helper()
	re, err := Compile(regexp.QuoteMeta(text), 0)
	if err != nil {
		t.Fatalf("%q, quoted: %v", text, err)
	}
	if found, _, err := re.Match(subject); err == nil && found != strings.Contains(subject, text) {
		t.Fatalf("%q, quoted, in %q: %v", text, subject, found)
	}
}

func checkOffsets(t *testing.T, re *Regexp, subject string, found [][]int) {
	t.Helper()
	for _, offsets := range found {
		if len(offsets) != 2*re.groups+2 || offsets[0] < 0 {
			t.Fatalf("%d groups have the offsets %v", re.groups, offsets)
		}
		for i := 0; i < len(offsets); i += 2 {
			if from, to := offsets[i], offsets[i+1]; from > to || to > len(subject) || (from < 0) != (to < 0) {
				t.Fatalf("%q has no offsets %v", subject, offsets)
			}
		}
	}
}
