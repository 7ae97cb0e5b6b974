package message_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
)

func sendAndReceive(t *testing.T, e matchmaker.Explanation) matchmaker.Explanation {
	t.Helper()
	data, err := proto.Marshal(message.EncodeExplanation(e))
	if err != nil {
		t.Fatal(err)
	}
	var received pb.Explanation
	if err := proto.Unmarshal(data, &received); err != nil {
		t.Fatal(err)
	}
	decoded, err := message.DecodeExplanation(&received)
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestAnExplanationSurvivesTheWire(t *testing.T) {
	full := matchmaker.Explanation{
		Verdict: "verdict", Matches: 1, Total: 2, Examined: 3, OnceDrained: 4,
		Waits:       matchmaker.Reason{Kind: matchmaker.ReasonAtQuota, Subject: "physics", Detail: "detail"},
		Causes:      []matchmaker.Obstacle{{Kind: "clause", Summary: "cause", Clauses: []string{"a"}, Attributes: []string{"b"}, Details: []string{"c"}}},
		Suggestions: []matchmaker.Suggestion{{Summary: "try", Set: []classad.Attribute{classad.Attr("Hours", classad.Int(8))}, Matches: 5, Free: 2, RunsNow: true, Submit: []string{"+Hours = 8"}}},
		Funnel:      []matchmaker.Stage{{Side: matchmaker.Request, Path: []string{"Start"}, Clause: "x", Variants: 6, False: 7, Undefined: 8, Error: 9, Left: 10}},
		Findings:    []matchmaker.Finding{{Kind: "type", Attribute: "Rank", Message: "message"}},
	}
	asText := cmp.Transformer("text", func(a classad.Attribute) string { return classad.New(a).String() })
	for _, want := range []matchmaker.Explanation{{}, full} {
		if diff := cmp.Diff(want, sendAndReceive(t, want), asText); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestBytesThatAreNotUTF8AreReplaced(t *testing.T) {
	if got := sendAndReceive(t, matchmaker.Explanation{Verdict: "a\xffb"}).Verdict; got != "a\uFFFDb" {
		t.Errorf("got %q", got)
	}
}
