package matchmaker_test

import (
	"testing"

	mm "github.com/symmatch/symmatch/matchmaker"
)

func TestReasonKindReadsItsOwnText(t *testing.T) {
	for kind := range mm.ReasonInGang + 1 {
		text, _ := kind.MarshalText()
		got := mm.ReasonBusy
		if err := got.UnmarshalText(text); err != nil || got != kind {
			t.Errorf("%q reads as %v, %v", text, got, err)
		}
	}
	if err := new(mm.ReasonKind).UnmarshalText([]byte("asleep")); err == nil {
		t.Error("an unknown reason was read")
	}
}
