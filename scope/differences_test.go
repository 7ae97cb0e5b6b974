package scope_test

import (
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/scope"
)

// Each row of docs/differences.md that concerns expressions has cases here. A wanted
// value is as it prints, or "syntax".
var differences = map[string][][2]string{
	"malformed numbers": {
		{`9223372036854775808`, "syntax"}, {`-010`, "syntax"}, {`-0x10`, "syntax"}, {`..5`, "syntax"}, {`a..b`, "syntax"},
	},
	"malformed expressions": {
		{`(1`, "syntax"}, {`{1}[0`, "syntax"}, {`true ? 1 + : 2`, "syntax"}, {`true ? 1 : 2 3`, "syntax"}, {"1\x00 + 1", "syntax"}, {"\"a\x00\"", "syntax"},
	},
	"spare semicolon": {{`size([;])`, "0"}},
	"overflow": {
		{`9223372036854775807 + 1`, "-9223372036854775808"}, {`-9223372036854775808 - 1`, "9223372036854775807"},
		{`4611686018427387904 * 4`, "0"}, {`-(-9223372036854775808)`, "-9223372036854775808"},
	},
	"shifts": {{`1 << 64`, "error"}, {`1 >> -1`, "error"}, {`1 >>> 64`, "error"}, {`-5 >>> 0`, "-5"}},
	"conversion to integer": {
		{`int(real("NaN"))`, "error"}, {`floor(1e19)`, "error"}, {`ceiling(-1e19)`, "error"}, {`round(real("INF"))`, "error"},
	},
	"exact integers": {
		{`pow(-2, 3)`, "-8"}, {`pow(3, 39)`, "4052555153018976267"}, {`pow(2, 64)`, "0"}, {`int("9007199254740993")`, "9007199254740993"},
	},
	"64 bits": {
		{`{1}[4294967296]`, "error"}, {`substr("abc", 4294967296)`, `""`}, {`interval(4294967296)`, `"49710+06:28:16"`},
		{`int(absTime(4294967296))`, "4294967296"}, {`int(relTime(4294967296))`, "4294967296"},
	},
	"quantize": {{`quantize(-4, 2)`, "-4"}, {`quantize(-3, 2)`, "-2"}, {`quantize(3, -2)`, "2"}},
	"lists": {
		{`stringListMax("-3,-2")`, "-2"}, {`stringListMax("1e-120") == 1e-120`, "true"}, {`stringListMin("1e300") == 1e300`, "true"},
		{`stringListSubsetMatch(" ", "a")`, "true"}, {`sum({true})`, "1"},
		{`{"a"} is split("a")`, "error"}, {`evalInEachContext(1, split(""))`, "{}"},
	},
	"versions": {{`versioncmp("a", "z")`, "-1"}, {`versioncmp("1.30", "1.4")`, "1"}, {`VERSIONGT("2", "1")`, "true"}},
	"times from strings": {
		{`int(absTime(strcat("1970-01-", "02")))`, "86400"}, {`absTime("1970-01-02", 3600)`, `absTime("1970-01-02T01:00:00+01:00")`},
		{`relTime(strcat("1:", "02"))`, "62.0"}, {`absTime(strcat("20", "20"))`, "error"}, {`absTime("2020")`, "syntax"},
		{`absTime("2020-13-01")`, "syntax"}, {`formatTime([], "%Y-%m-%d")`, `"1900-01-01"`},
	},
	"empty matches": {
		{`replaceAll("x*", "ab", "-")`, `"-a-b-"`}, {`replaceAll("a*", "baa", "-")`, `"-b--"`}, {`replaceAll("(?=b)|a", "abab", "#")`, `"##b##b"`},
	},
	"costly patterns":    {{`regexp("(.+){0,}[ab]{1,2}", "1999-12-31 23:59:59 365 Fri", "s")`, "false"}},
	"recursive patterns": {{`regexp("^(a(?1)?b)$", "aabb")`, "error"}},
	"parents are kept": {
		{`[x = 1; r = [a = [b = x]]; v = r["a"].b].v`, "1"}, {`[x = 1; l = {[a = [b = x]]}; v = l.a[0].b].v`, "1"},
	},
	"the current record stays": {
		{`[Need = u > 1; r = [x = 5; v = countMatches(Need, {[u = 2]}) + x]].r.v`, "6"},
		{`[x = 2; v = countMatches(u > 1, {[u = x]})].v`, "1"},
	},
	"an undefined condition": {{`[a = a; v = undefined ? a : a].v`, "undefined"}},
	"cycles": {
		{`isError([a = true ? a : 1].a)`, "error"}, {`isError([l = {l[0]}].l[0])`, "error"}, {`isError([l = {[n = l.n]}].l.n)`, "error"},
		{`isError([n = countMatches(n > 0, {[]})].n)`, "error"}, {`isError(random(0))`, "true"},
	},
	"unparse": {{`[a = {1, [b = c.'d e']}; v = unparse(a)].v`, `"{ 1,[ b = c.'d e' ] }"`}},
	"the host": {
		{`userHome("root")`, "undefined"}, {`userHome("root", "/")`, `"/"`}, {`userMap("m", "u", "p")`, "undefined"},
		{`userMap("m", "u", "p", "d")`, `"d"`}, {`int(timeZoneOffset())`, "0"},
	},
	"random":            {{`random(1)`, "0"}, {`isReal(random()) && random(2.0) < 2`, "true"}},
	"strings are bytes": {{`toUpper("a\377")`, `"A\377"`}, {`size("é")`, "2"}},
}

// What comparing random expressions with HTCondor's library showed it to do.
var likenesses = [][2]string{
	{`max({undefined, true})`, "true"}, {`max({false, true})`, "1"}, {`envV1ToV2("|B=2|A=1;")`, `"A=1; B=2"`},
	{`stringList_regexpMember("(", "")`, "error"}, {`regexps("([^a]|a??)*", "ba12", "\\0")`, `"b"`},
	{`replaceAll("^1*?|b", "bAab", "#")`, `"##Aa#"`}, {`replaceAll("(?=b)|b", "bb-", "#")`, `"###-"`},
	{`quantize(1, 1e-8)`, "1"}, {`string(relTime(-3600) / 7200)`, `"00"`}, {`string(relTime(-3) / 2)`, `"-01"`},
}

func checkValues(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		got := "syntax"
		if e, err := classad.ParseExpr(c[0]); err == nil {
			got = scope.Pair{Now: caseTime}.Eval(scope.Left, e).String()
		}
		if got != c[1] {
			t.Errorf("%s is %s, want %s", c[0], got, c[1])
		}
	}
}

func TestDifferencesFromHTCondor(t *testing.T) {
	for name, cases := range differences {
		t.Run(name, func(t *testing.T) { checkValues(t, cases) })
	}
}

func TestLikenessesToHTCondor(t *testing.T) { checkValues(t, likenesses) }
