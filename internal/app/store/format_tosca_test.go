package store

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

func TestATemplateWithALaterFormNeedsTheSecondFormat(t *testing.T) {
	for _, c := range []struct {
		key, text string
		want      uint64
	}{
		{"app.yaml", "description: see https://example.org/", 1},
		{"app.yaml", "properties: {spread_by: Name}", 2},
		{"https://example.org/types.yaml", "", 2},
		{"profiles:1/profile.yaml", "", 2},
		{"TOSCA-Metadata/TOSCA.meta", "", 2},
	} {
		source, err := proto.Marshal(&pb.Gang{Template: &pb.Template{Files: map[string][]byte{c.key: []byte(c.text)}}})
		check(t, err)
		if got := formatOfAds(matchmaker.IntentApplied{Intent: matchmaker.Intent{Source: source}}); got != c.want {
			t.Errorf("an intent with %+v has format %d", c, got)
		}
		ad := classad.MustParse(fmt.Sprintf("[ToscaFiles = {{%q, %q}}]", c.key, c.text))
		if got := formatOfAds(matchmaker.Advertised{Entry: matchmaker.Entry{Advert: matchmaker.Advert{Ad: ad}}}); got != c.want {
			t.Errorf("an ad with %+v has format %d", c, got)
		}
	}
}
