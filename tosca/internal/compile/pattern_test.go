package compile

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"testing"

	"github.com/symmatch/symmatch/classad"
)

func TestBytePatternsMeanWhatGoMeans(t *testing.T) {
	atoms := []string{"a", "é", "世", "😀", ".", `[^a]`, `[à-世]`, `[^é]`, `\w`, `\pL`, `(?i:É)`, `(?i:k)`, `(a|é.)`, `(?s:.)`, `\n`, `(?:$)`, `(?m:^)`, `(?m:$)`, `(?:\b)`}
	letters := []string{"a", "é", "É", "世", "😀", "\n", "K", "ÿ", "ࠀ"}
	r := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		pattern, subject := "^", ""
		for range 1 + r.IntN(3) {
			pattern += atoms[r.IntN(len(atoms))] + []string{"", "", "*", "+", "?", "{2}"}[r.IntN(6)]
			subject += letters[r.IntN(len(letters))]
		}
		pattern += []string{"", "$"}[r.IntN(2)]
		tree, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := Constant(classad.Call("regexp", str(bytePattern(tree)), str(subject)))
		if want := regexp.MustCompile(pattern).MatchString(subject); !got.Equal(classad.Bool(want)) {
			t.Errorf("%q on %q: got %v, want %v", pattern, subject, got, want)
		}
	}
}
