package classad_test

import (
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/symmatch/symmatch/classad"
)

func TestAdDoesNotKeepALargeDefinitionOfItsModel(t *testing.T) {
	large := classad.Attr("OnceLarge", classad.String(strings.Repeat("x", 1000)))
	held, model := weak.Make(large.Expr), classad.New(large)
	ad := classad.New(classad.Attr("OnceLarge", classad.Int(1)))
	runtime.KeepAlive(model)
	if runtime.GC(); held.Value() != nil {
		t.Errorf("%v keeps a definition of an ad that is gone", ad)
	}
	runtime.KeepAlive(ad)
}
