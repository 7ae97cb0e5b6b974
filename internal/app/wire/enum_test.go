package wire_test

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

func agree[Library interface {
	~uint8
	fmt.Stringer
}, API interface {
	~int32
	protoreflect.Enum
}](t *testing.T, last API) {
	for value := API(1); value <= last; value++ {
		if word := Library(value).String(); wire.Word(value) != word || wire.Enum[API](word) != value {
			t.Errorf("%v is %q in the library", value, word)
		}
	}
}

// The server converts by number, and the store keeps the library's numbers.
func TestTheLibraryAndTheAPIAgreeOnNumbersAndWords(t *testing.T) {
	agree[matchmaker.Kind](t, pb.Kind_KIND_REQUEST)
	agree[matchmaker.Cause](t, pb.Cause_CAUSE_MOVED)
	agree[matchmaker.ReasonKind](t, pb.Reason_KIND_GANG)
	agree[matchmaker.IntentState](t, pb.IntentState_INTENT_STATE_DEGRADED)
	agree[matchmaker.Occasion](t, pb.Repair_OCCASION_FREED)
	agree[matchmaker.Outcome](t, pb.Report_OUTCOME_OUT_OF_BUDGET)
}

func TestValuesThatAnEnumLacks(t *testing.T) {
	if none, later := wire.Word(pb.Cause(0)), wire.Word(pb.Cause(99)); none != "" || later != "99" {
		t.Errorf("got %q and %q", none, later)
	}
	if got := wire.Enum[pb.Cause]("bored"); got != pb.Cause_CAUSE_UNSPECIFIED {
		t.Errorf("got %v", got)
	}
}
