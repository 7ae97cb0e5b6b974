package adtable

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
)

func randomAd(random *rand.Rand) *classad.Ad {
	text := func() string {
		var b strings.Builder
		for range random.IntN(6) {
			b.WriteString([]string{`"`, `\`, "a", "A", "\n", "\xff", "é", "1"}[random.IntN(8)])
		}
		return b.String()
	}
	var attrs []classad.Attribute
	for _, name := range []string{"Cpus", "cpus2", "odd\nname\xff", "Rank", "true"} {
		choices := []*classad.Expr{
			nil, classad.Literal(classad.String(text())), classad.Literal(classad.Int(random.Int64N(20) - 10)), classad.Literal(classad.Real(random.NormFloat64())),
			classad.MustParseExpr(fmt.Sprintf("other.Cpus >= %d", random.IntN(3))), classad.MustParseExpr(`{"a" "b", [x = undefined]}`),
		}
		attrs = append(attrs, classad.Def(name, choices[random.IntN(len(choices))]))
	}
	if random.IntN(4) == 0 {
		slices.Reverse(attrs)
	}
	return classad.New(attrs...)
}

func TestAdsComeBackAsTheyWere(t *testing.T) {
	var w Writer
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		var ads []*classad.Ad
		var rows []Row
		w.Reset()
		for range random.IntN(60) {
			ads = append(ads, randomAd(random))
			row := w.Add(ads[len(ads)-1].All())
			rows = append(rows, Row{slices.Clone(row.Names), slices.Clone(row.Definitions)})
		}
		table, err := Parse(w.Names, w.Definitions)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		clear(w.Definitions) // the table has its own copy
		expanded := 0
		for i, want := range ads {
			if got, err := table.Ad(rows[i]); err != nil || got.String() != want.String() {
				t.Fatalf("seed %d: %v came back as %v, %v", seed, want, got, err)
			}
			size, _ := table.ExpandedSize(rows[i])
			expanded += size
		}
		if expanded != w.ExpandedSize() {
			t.Fatalf("seed %d: the reader expands it to %d bytes, and the writer to %d", seed, expanded, w.ExpandedSize())
		}
	}
}

func TestAnyLineMeansWhatItDoesToTheGrammar(t *testing.T) {
	pieces := []string{`"`, `"`, `\`, `\"`, "1", "0", "-", ".", "e", " ", "a", "\x00"}
	random, p := rand.New(rand.NewPCG(1, 0)), new(parser)
	for range 3000 {
		line := ""
		for range 1 + random.IntN(5) {
			line += pieces[random.IntN(len(pieces))]
		}
		// In parentheses, no literal bypasses the checks of the whole parser.
		want, wantErr := classad.ParseExpr("(" + line + ")")
		got, err := p.parse([]byte(line))
		if (err == nil) != (wantErr == nil) || err == nil && !got.Equal(want.Unwrap()) {
			t.Fatalf("%q gives %v, %v; want %v, %v", line, got, err, want, wantErr)
		}
	}
}

func TestALiteralIsSharedOnceItRepeats(t *testing.T) {
	p := new(parser)
	var defs [3]*classad.Expr
	for i := range defs {
		defs[i], _ = p.parse([]byte(`"LINUX"`))
	}
	if defs[1] == nil || defs[1] != defs[2] {
		t.Errorf("the second and third are at %p and %p", defs[1], defs[2])
	}
}
