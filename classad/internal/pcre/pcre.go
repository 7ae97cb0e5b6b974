// Package pcre matches PCRE2 patterns over bytes, as HTCondor does.
//
// A pattern is translated into a small syntax that two engines share. Go's runs
// in linear time and is used where it can be. A backtracking one, under a time
// limit, does the rest: lookaround, back-references, atomic groups and
// conditionals. Neither can do recursion.
package pcre

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2"
)

// Flags are a pattern's options.
type Flags uint8

// The options i, m, s and x, and U, n, J and xx, which only a pattern can set.
const (
	IgnoreCase Flags = 1 << iota
	Multiline
	DotAll
	Extended
	ungreedy
	noAutoCapture
	duplicateNames
	extendedMore
)

// ParseFlags reads option letters, and ignores any others.
func ParseFlags(letters string) Flags {
	var flags Flags
	for i := range len(letters) {
		if bit := strings.IndexByte("imsx", letters[i]); bit >= 0 {
			flags |= 1 << bit
		}
	}
	return flags
}

// TimeLimit bounds one search by the backtracking engine.
const TimeLimit = 100 * time.Millisecond

// ErrTimeLimit is the error of a search that passed [TimeLimit].
var ErrTimeLimit = errors.New("a regular expression ran out of time")

const (
	// maxLinearSize bounds the program that Go's engine is asked to compile.
	maxLinearSize = 100_000
	// maxLinearWork bounds its worst case, in instructions times bytes.
	maxLinearWork = 8_000_000
)

// A Regexp is a compiled pattern. Goroutines may share it.
type Regexp struct {
	translation
	linear       *regexp.Regexp // nil if Go's engine cannot run the pattern
	empties      empties
	backtracking func() (*regexp2.Regexp, error)
	// retry finds a match that starts just where the search does, and is not empty.
	retry func() (*regexp2.Regexp, error)
}

// Compile reads a pattern.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	t, err := translate(pattern, flags, false)
	if err != nil {
		return nil, err
	}
	lazily := func(before, after string) func() (*regexp2.Regexp, error) {
		return sync.OnceValues(func() (*regexp2.Regexp, error) {
			t, _ := translate(pattern, flags, true) // it fails for both engines or for neither
			compiled, err := regexp2.Compile(before+t.text+after, regexp2.None)
			if err == nil {
				compiled.MatchTimeout = TimeLimit
			}
			return compiled, err
		})
	}
	re := &Regexp{translation: t, backtracking: lazily("", ""), retry: lazily(`\G(?:`, `)(?!\G)`)}
	if !t.backtracks && t.size <= maxLinearSize {
		// What Go's engine refuses, such as a{1001}, is left to the other.
		re.linear, _ = regexp.Compile(t.text)
		if tree, err := syntax.Parse(t.text, syntax.Perl); err == nil {
			re.empties = emptiesOf(tree)
		}
	}
	if re.linear == nil {
		if _, err := re.backtracking(); err != nil {
			return nil, err
		}
	}
	return re, nil
}

// Size estimates the instructions of the compiled pattern.
func (re *Regexp) Size() int { return re.size }

// A Cost is what a search took.
type Cost struct {
	Work int           // instructions times bytes, in Go's engine
	Time time.Duration // in the backtracking engine
}

// suitsLinear reports whether Go's engine is right for so many passes over the subject.
func (re *Regexp) suitsLinear(subject string, passes int) bool {
	return re.linear != nil && (!re.mindsLastNewline || !strings.HasSuffix(subject, "\n")) &&
		float64(re.work(subject))*float64(passes) <= maxLinearWork
}

// work counts that each of the engine's threads has a copy of every group.
func (re *Regexp) work(subject string) int {
	const groupsPerInstruction = 16
	return re.size * (len(subject) + 1) * (1 + re.groups/groupsPerInstruction)
}

// Match reports whether the pattern is found in the subject.
func (re *Regexp) Match(subject string) (bool, Cost, error) {
	if re.suitsLinear(subject, 1) {
		return re.linear.MatchString(widen(subject)), Cost{Work: re.work(subject)}, nil
	}
	found, cost, err := re.backtrack(subject, false)
	return len(found) > 0, cost, err
}

// Find returns the first match, or all of them. Each is a pair of offsets a
// group, which are -1 for a group that took no part.
func (re *Regexp) Find(subject string, all bool) ([][]int, Cost, error) {
	limit, passes := 1, 1
	if all {
		// The search for each match may read to the end of the subject.
		limit, passes = -1, len(subject)+1
	}
	if !re.suitsLinear(subject, passes) || re.empties.repeated || all && re.empties.whole {
		return re.backtrack(subject, all)
	}
	wide := widen(subject)
	found := re.linear.FindAllStringSubmatchIndex(wide, limit)
	if len(wide) != len(subject) {
		narrowOffsets(wide, found)
	}
	return found, Cost{Work: re.work(subject) * max(len(found), 1)}, nil
}

func (re *Regexp) backtrack(subject string, all bool) ([][]int, Cost, error) {
	return repeatedIfSlow(func() ([][]int, Cost, error) { return re.backtrackOnce(subject, all) })
}

// repeatedIfSlow gives a slow search a second run, which then counts. The first may have been slow
// only because the process was paused, as on a busy machine, and that must not change an answer.
func repeatedIfSlow(search func() ([][]int, Cost, error)) ([][]int, Cost, error) {
	found, cost, err := search()
	if errors.Is(err, ErrTimeLimit) || cost.Time > TimeLimit/10 {
		return search()
	}
	return found, cost, err
}

func (re *Regexp) backtrackOnce(subject string, all bool) ([][]int, Cost, error) {
	start := time.Now()
	compiled, err := re.backtracking()
	if err != nil {
		return nil, Cost{}, err
	}
	var found [][]int
	text := []rune(widen(subject))
	m, err := compiled.FindRunesMatch(text)
	for retried := false; m != nil && time.Since(start) <= TimeLimit; m, retried, err = re.after(m, retried, text) {
		found = append(found, re.offsets(m))
		if !all {
			return found, Cost{Time: time.Since(start)}, nil
		}
	}
	if err != nil || m != nil {
		return nil, Cost{}, ErrTimeLimit // a search has no other way to fail
	}
	return found, Cost{Time: time.Since(start)}, nil
}

// after returns the next match. After an empty one, HTCondor takes longer ones from
// the same place for as long as they follow each other, and then skips a byte.
func (re *Regexp) after(m *regexp2.Match, retried bool, text []rune) (next *regexp2.Match, byRetry bool, err error) {
	from := m.Index + m.Length
	if m.Length == 0 || retried {
		retry, err := re.retry()
		if err != nil || from == len(text) {
			return nil, false, err
		}
		if longer, err := retry.FindRunesMatchStartingAt(text, from); longer != nil || err != nil {
			return longer, true, err
		}
		from++
	}
	compiled, _ := re.backtracking() // it found m
	next, err = compiled.FindRunesMatchStartingAt(text, from)
	return next, false, err
}

func (re *Regexp) offsets(m *regexp2.Match) []int {
	offsets := make([]int, 0, 2*re.groups+2)
	for i := 0; i <= re.groups; i++ {
		if g := m.GroupByNumber(i); g != nil && len(g.Captures) > 0 {
			offsets = append(offsets, g.Index, g.Index+g.Length)
		} else {
			offsets = append(offsets, -1, -1)
		}
	}
	if keep := m.GroupByName(keepGroup); keep != nil && len(keep.Captures) > 0 {
		offsets[0] = min(keep.Index, offsets[1])
	}
	return offsets
}

// Both engines read characters. Each byte above ASCII becomes a character of
// the private use area, where nothing is a letter or has a case.
const privateUse = 0xE000

func runeOf(b byte) rune {
	if b < utf8.RuneSelf {
		return rune(b)
	}
	return privateUse + rune(b)
}

func widen(s string) string {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			wide := []byte(s[:i])
			for ; i < len(s); i++ {
				wide = utf8.AppendRune(wide, runeOf(s[i]))
			}
			return string(wide)
		}
	}
	return s
}

// narrowOffsets turns offsets into a widened subject into offsets into the subject.
func narrowOffsets(wide string, found [][]int) {
	narrow := make([]int, len(wide)+1)
	count := 0
	for i := range wide {
		narrow[i] = count
		count++
	}
	narrow[len(wide)] = count
	for _, offsets := range found {
		for i, offset := range offsets {
			if offset >= 0 {
				offsets[i] = narrow[offset]
			}
		}
	}
}
