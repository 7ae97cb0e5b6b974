package store

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/adtable"
	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
	"github.com/symmatch/symmatch/matchmaker"
)

func TestOnlyAPlainCordonKeepsTheFirstFormat(t *testing.T) {
	for _, c := range []struct {
		override matchmaker.Override
		format   uint64
	}{
		{matchmaker.Override{Resource: "n"}, 1},
		{matchmaker.Override{Resource: "n", Windows: []matchmaker.Window{{}}}, 1},
		{matchmaker.Override{Resource: "n", Windows: []matchmaker.Window{{From: time.Unix(1e9, 0)}}}, 2},
		{matchmaker.Override{Resource: "n", Attributes: classad.MustParse("[A = 1]")}, 2},
	} {
		want := matchmaker.Overridden{Override: c.override}
		stored, err := encodeChange(Change{What: want}, new(adtable.Writer))
		check(t, err)
		if got := formatOfFields(&storepb.Record{Changes: []*storepb.Change{stored}}); got != c.format {
			t.Errorf("%v has format %d, want %d", c.override, got, c.format)
		}
		if c.override.Attributes == nil {
			got, err := decodeChange(stored, nil)
			check(t, err)
			if diff := cmp.Diff(matchmaker.Change(want), got.What); diff != "" {
				t.Error(diff)
			}
		}
	}
}
