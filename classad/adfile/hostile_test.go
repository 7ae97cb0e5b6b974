package adfile

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/scope"
)

var fullSizes = flag.Bool("full", false, "run the hostile inputs at sizes up to a million")

// A hostile is a file of size n, and what attribute x of its ad is if no limit stops it.
type hostile func(n int) (file, want string)

func repeat(s string, n int) string { return strings.Repeat(s, n) }

// nested is x inside n pairs of brackets.
func nested(before, opening, inner, closing, after, want string) hostile {
	return func(n int) (string, string) {
		return before + repeat(opening, n) + inner + repeat(closing, n) + after, want
	}
}

// linked defines a0, and each further attribute by the one before, which is @.
func linked(first, next, x, want string) hostile {
	return func(n int) (string, string) {
		var file strings.Builder
		for i := range n {
			fmt.Fprintf(&file, "a%d = %s\n", i+1, strings.ReplaceAll(next, "@", fmt.Sprint("a", i)))
		}
		return file.String() + strings.ReplaceAll("a0 = "+first+"\nx = "+x, "@", fmt.Sprint("a", n)), want
	}
}

// matching searches n letters for a pattern that is not there.
func matching(call, want string) hostile { return nested(`s = "`, "a", "", "", "!\"\nx = "+call, want) }

var hostiles = map[string]hostile{
	"parentheses":      nested("x = ", "(", "1", ")", "", "1"),
	"lists":            nested("x = size(", "{", "1", "}", ")", "1"),
	"records":          nested("[x = ", "[a=", "1", "].a", "]", "1"),
	"calls":            nested("x = ", "int(", "1", ")", "", "1"),
	"prefixes":         nested("x = ", "!!", "true", "", "", "true"),
	"conditionals":     nested("x = ", "1?", "1", ":0", "", "1"),
	"JSON nesting":     nested(`{"x": 1, "y": `, "[", "", "]", "}", "1"),
	"XML nesting":      nested(`<c><a n="x"><i>1</i></a><a n="y">`, "<l>", "", "</l>", "</a></c>", "1"),
	"JSON list":        nested(`{"x": 1, "y": [`, "1,", "1", "", "]}", "1"),
	"XML list":         nested(`<c><a n="x"><i>1</i></a><a n="y"><l>`, "<un/>", "", "", "</l></a></c>", "1"),
	"sum":              nested("x = ", "0+", "1", "", "", "1"),
	"conjunction":      nested("x = ", "1&&", "1", "", "", "true"),
	"else chain":       nested("x = ", "0?0:", "1", "", "", "1"),
	"fallbacks":        nested("x = ", "u?:", "1", "", "", "1"),
	"selections":       nested("x = u", ".a", "", "", "", "undefined"),
	"subscripts":       nested("x = u", "[0]", "", "", "", "undefined"),
	"long list":        nested("x = {", "1,", "1", "", "}[0]", "1"),
	"many arguments":   nested("x = isString(strcat(", "u,", "1", "", "))", "false"),
	"joined strings":   nested("[x = ", `""`, "", "", "]", `""`),
	"escaped quotes":   nested(`x = isString("`, `\\\"`, "", "", `a")`, "true"),
	"open comments":    nested("x = 1 ", "/* ", "", "", "*/", "1"),
	"references":       linked("1", "@", "@", "1"),
	"cycle":            linked("@", "@", "@", "error"),
	"cycle by eval":    linked("@", `eval("@")`, "@", "error"),
	"cycle by list":    linked("@", "{@}[0]", "@", "error"),
	"cycle by select":  linked("@", "{[v = @]}.v", "@", "error"),
	"cycle by count":   linked("@", "countMatches(v, {[v = @]})", "@", "error"),
	"cycle by sum":     linked("@", "sum({@})", "@", "error"),
	"fan-out":          linked("0", "@ + @", "@", "0"),
	"fan-out of lists": linked("0", "{@, @}", "@", ""),
	"fan-out of self":  linked("0", "self", "@", ""),
	"string doubling":  linked(`"ab"`, "strcat(@, @)", "isString(@)", "true"),
	"string squaring":  linked(`"aaaa"`, `replaceAll("a", @, "\0\0\0\0\0\0\0\0")`, "isString(@)", "true"),
	"quote doubling":   linked(`"\"a"`, "string(split(@))", "isString(@)", "true"),
	"eval of doubling": linked(`"0"`, `strcat(@, "+", @)`, "eval(@)", "0"),
	"eval of nesting":  linked(`"1"`, `strcat("(((", @, ")))")`, "eval(@) is 1 || isError(eval(@))", "true"),
	"shared list": func(n int) (string, string) {
		return "r = [l = {" + repeat("1,", n) + "1}]\nx = {" + repeat("r,", n) + "r}.l", ""
	},
	"nested repeats":   matching(`regexp("^(a+)+$", s)`, "false"),
	"with lookahead":   matching(`regexp("^(?=a)(a+)+$", s)`, "false"),
	"with a reference": matching(`regexp("^(a*)*\1b", s)`, "false"),
	"counted repeats":  matching(`regexp("((a{1000}){1000}){1000}b", s)`, "false"),
	"empty loops":      matching(`regexp("(((?=a)|){60000}){60000}b", s)`, "false"),
	"many searches":    matching(`isString(replaceAll("a*b|a", s, s))`, "true"),
	"long pattern":     matching(`regexp(strcat(s, "b"), s)`, "false"),
	"pattern of loops": nested(`x = regexp("`, "(a*)*", "", "", `b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa")`, "false"),
	"pattern nesting":  nested(`x = regexp("`, "(", "a", ")", `", "a")`, "true"),
}

// Each input ends with the right answer, error, or a refusal that names a limit.
// "make hostile" runs the full sizes under a cap on memory, and prints the times.
func TestHostile(t *testing.T) {
	sizes := []int{3, 30, 300, 11_000}
	if *fullSizes {
		sizes = append(sizes, 15, 190, 3_000, 9_000, 100_000, 200_000, 500_000, 1_000_000)
		slices.Sort(sizes)
	}
	for name, input := range hostiles {
		for _, n := range sizes {
			t.Run(fmt.Sprint(name, "/", n), func(t *testing.T) {
				file, want := input(n)
				small := n == sizes[0]
				ads, err := readAll(file, Auto)
				if _, refused := errors.AsType[*classad.LimitError](err); refused && !small {
					return
				} else if err != nil {
					t.Fatal(err)
				}
				got := scope.Pair{Left: ads[0], Right: ads[0]}.Eval(scope.Left, classad.Reference("x")).String()
				if len(got) > 16*classad.MaxSteps || want != "" && got != want && (got != "error" || small && name != "empty loops") {
					t.Errorf("got %.40s (%d bytes), want %s", got, len(got), want)
				}
			})
		}
	}
}
