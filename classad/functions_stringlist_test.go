package classad_test

import (
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
)

func TestSubsetMatchReadsALongListOnce(t *testing.T) {
	ad := classad.New(classad.Attr("all", classad.String(strings.Repeat("x,", classad.MaxSteps/3)+"a,b,c,d,e")))
	if got := ad.Eval(classad.MustParseExpr(`stringListSubsetMatch("a,b,c,d,e", all)`)); got != classad.Bool(true) {
		t.Errorf("got %v, want true", got)
	}
}
