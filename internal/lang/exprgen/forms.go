package exprgen

import "strings"

// Kinds are letters: i integer, n number, s string, b boolean, l list, r record,
// T abstime, D reltime, v any of those, and P a pattern. The rest have only literals.
var literals = map[byte][]string{
	'i': strings.Fields(`0 1 1 2 3 5 7 10 64 100 -1 -2 -7 1024 86400 2147483647`),
	'n': strings.Fields(`0 1 2 -3 0.0 -0.0 0.5 1.0 1.5 2.5 -2.5 .25 1e3 3.75 1e-3 0.1 1e300 true`),
	's': {
		`""`, `"a"`, `"A"`, `"b"`, `"abc"`, `"ABC"`, `"a,b, c"`, `"a b"`, `" a "`, `"1"`, `"12"`, `"-1.5"`, `"1,2,3"`, `"true"`,
		`"1.10"`, `"1.9"`, `"8.09.1"`, `"x@y"`, `"a;b;;c"`, `"a\tb"`, `"say \"hi\""`, `"C:\\dir\\"`, `"A=1;B=2"`, `"it's"`, `"1 + 2"`,
	},
	'b': strings.Fields(`true false true false TRUE undefined`),
	'l': {`{}`, `{1, 2, 3}`, `{"a", "B"}`, `{1.5, 2}`, `{1, undefined}`, `{1, "a", error}`, `{{1}, {}}`, `{[u = 1], [u = 2; v = "a"]}`},
	'r': {`[]`, `[u = 1]`, `[u = 2; v = u + 1]`, `[v = "a"; w = [u = 3]]`},
	'T': {`absTime("2026-07-01T08:30:00+02:00")`, `absTime("1999-12-31T23:59:59Z")`, `absTime(86400)`, `currentTime()`},
	'D': {`relTime(90)`, `relTime(-3600)`, `relTime(100000)`, `dayTime()`},
	'u': {`undefined`, `undefined`, `error`, `missing`, `other.missing`},
	'c': {`","`, `";"`, `" "`, `", "`, `"."`},
	'f': {`""`, `"i"`, `"m"`, `"s"`, `"x"`, `"im"`},
	'k': strings.Fields(`0 0 1 2 3`),
	'o': strings.Fields(`< <= == != >= > =?= =!= is isnt`),
	'O': strings.Fields(`"<" "<=" "==" "!=" ">=" ">" "is" "isnt"`),
	'+': strings.Fields(`+ - * / + - * %`),
}

// In these forms, $_ stands for the kind that is wanted.
var anyKindForms = []string{
	`$b ? $_ : $_`, `ifThenElse($b, $_, $_)`, `($v) ?: ($_)`, `$u ? : $_`, `{$_, $v}[$k]`, `[u = $_].u`, `[u = $_; v = u].v`, `[u = $_]["U"]`,
	`($l)[$k]`, `($r).u`,
}

var forms = map[byte][]string{
	'i': {
		`$i $+ $i`, `$i $+ $i`, `$i $+ $i $+ $i`, `- $i`, `+$i`, `~$i`, `$i & $i`, `$i | $i ^ $i`, `$i << $k`, `$i >> $k`, `$i >>> 3`,
		`int($v)`, `floor($n)`, `ceiling($n)`, `round($n)`, `pow($i, $k)`, `quantize($i, $i)`, `size($v)`, `size($s)`, `sum($l)`,
		`strcmp($s, $v)`, `stricmp($s, $s)`, `versioncmp($s, $s) < 0 ? -1 : 1`, `stringListSize($s)`, `stringListSize($s, $c)`, `time()`,
		`countMatches(u > $k, $l)`, `getYear($T)`, `getMonth($T)`, `getDayOfYear($T)`, `getDayOfMonth($T)`, `getDayOfWeek($T)`,
		`getHours($T)`, `getMinutes($D)`, `getSeconds($T)`, `getDays($D)`,
	},
	'n': {
		`$n $+ $n`, `$n $+ $i`, `$i $+ $n $+ $n`, `- $n`, `real($v)`, `pow($n, $n)`, `quantize($n, $n)`, `quantize($n, $l)`, `avg($l)`,
		`min($l)`, `max($l)`, `stringListSum($s)`, `stringListAvg($s)`, `stringListMin($s)`, `stringListMax($s, $c)`, `eval($s)`,
	},
	's': {
		`strcat($s, $v)`, `strcat($v, $s, $v)`, `string($v)`, `join($c, $l)`, `join($s, $v, $v)`, `join($l)`, `toUpper($v)`, `toLower($s)`,
		`substr($s, $i)`, `substr($s, $i, $i)`, `interval($i)`, `regexps($P, $s, "\\0!")`, `replace($P, $s, $s)`, `listToArgs($l)`,
		`envV1ToV2($s)`, `mergeEnvironment($s, $s)`, `formatTime($T, "%Y-%m-%d %H:%M:%S %j %a")`, `formatTime($i)`,
	},
	'b': {
		`$b && $b`, `$b || $b`, `$b && $b || $b`, `$v || $b && $v`, `!$b`, `!$v`, `$i $o $i`, `$n $o $n`, `$s $o $s`, `$v $o $v`, `$T $o $T`,
		`$D $o $D`, `bool($v)`, `isUndefined($v)`, `isError($v)`, `isBoolean($v)`, `isInteger($v)`, `isReal($v)`, `isString($v)`,
		`isList($v)`, `isClassAd($v)`, `isAbsTime($v)`, `isRelTime($v)`, `member($v, $l)`, `identicalMember($v, $l)`,
		`anyCompare($O, $l, $v)`, `allCompare($O, $l, $i)`, `versionGE($s, $s)`, `version_in_range($s, $s, $s)`, `stringListMember($s, $s)`,
		`stringListIMember($s, $s, $c)`, `stringListSubsetMatch($s, $s)`, `stringListISubsetMatch($s, $s)`, `stringListsIntersect($s, $s)`,
		`regexp($P, $s)`, `regexp($P, $s, $f)`, `regexpMember($P, $l)`, `stringList_regexpMember($P, $s)`,
	},
	'l': {
		`{$v}`, `{$i, $i, $n}`, `{$s, $s}`, `{$r, $r}`, `{$v, $v, $v}`, `split($s)`, `split($s, $c)`, `splitUserName($s)`,
		`splitSlotName($s)`, `argsToList($s)`, `evalInEachContext(u + $k, $l)`, `{$r, $r}.u`,
	},
	'r': {`[u = $v]`, `[u = $i; v = u + $i]`, `[u = $v; w = [v = u]]`, `splitTime($T)`, `splitTime($D)`},
	// The inner parentheses keep a stray string from being read as a malformed time.
	'T': {`$T + $D`, `$T - $D`, `$D + $T`, `absTime(($i))`, `absTime($i, 3600)`},
	'D': {`$T - $T`, `$D + $D`, `$D - $D`, `$D * $n`, `$D / $n`, `- $D`, `relTime(($i))`},
}

var (
	patternAtoms = strings.Fields(`a a a b b c A 1 . . \. \d \D \w \W \s \S \n [ab] [^a] [a-c] [A-Z] [[:alpha:]] [\d_-] [^\s] \x61 \h \Qa.\E \1`)

	patternAssertions = strings.Fields(`^ ^ $ $ \b \B \A \z \Z (?<=a) (?<!b) (?i) (?s) (?m)`)
)
