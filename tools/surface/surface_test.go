package main

import (
	"strings"
	"testing"
)

const help = `Count.

Usage:
  tool count [flags]

Flags:
  -o, --output word   how to print (default table)
      --stats         add figures
      --top int       how many (default 1)
`

func TestFlagsMayOnlyBeAdded(t *testing.T) {
	released := strings.Join(flagsIn("tool count", help), "\n")
	for _, c := range []struct {
		from, to string
		breaks   bool
	}{
		{"--stats ", "--sums  ", true},
		{"-o, ", "    ", true},
		{"--top int", "--top float", true},
		{"--stats ", "--stats file", true},
		{"(default 1)", "(default 2)", true},
		{"add figures", "add figures (default true)", true},
		{"how many", "the number to list", false},
		{"    --top", "-t, --top", false},
		{"Flags:\n", "Flags:\n      --new   another\n", false},
	} {
		if err := compare(released, flagsIn("tool count", strings.Replace(help, c.from, c.to, 1))); (err != nil) != c.breaks {
			t.Errorf("%q to %q: %v", c.from, c.to, err)
		}
	}
}

func TestRoutes(t *testing.T) {
	lines, err := routesIn([]byte(`http: {rules: [{selector: S.Query, post: /q, body: "*", additional_bindings: [{get: /q}]}]}`))
	want := `GET /q S.Query body="" response=""; POST /q S.Query body="*" response=""`
	if got := strings.Join(lines, "; "); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}
