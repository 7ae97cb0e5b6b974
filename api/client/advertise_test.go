package client_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/api/client"
	"github.com/symmatch/symmatch/classad"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

func TestAdvertisingInOneLine(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		b.Start(st.Config(t), nil)
		c := b.Dial(client.Options{})
		plain := func(name string) *classad.Ad { return classad.MustParse(st.Plain(name, "")) }
		if err := c.AdvertiseRequests(t.Context(), plain("job")); err != nil {
			t.Fatal(err)
		}
		err := c.AdvertiseResources(t.Context(), plain("a"), classad.MustParse("[Cpus = 1]"), plain("b"))
		if client.Reason(err) != client.ReasonBadAd || !strings.HasPrefix(err.Error(), "ad 2 of 3: ") {
			t.Errorf("an ad without a name gives %v", err)
		}
		if got := slices.Concat(c.Names(st.Request), c.Names(st.Resource)); !slices.Equal(got, []string{"job", "a", "b"}) {
			t.Errorf("the pool has %v", got)
		}
	})
}

func TestSessionsPatchOutlivesAnExpiry(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		b.Start(st.Config(t), nil)
		c := b.Dial(client.Options{})
		worker, cut := cuttable(b)
		s, _, _ := keep(t, worker, st.Resource, "a")
		for _, patch := range [][]classad.Attribute{
			{classad.Attr("Load", classad.Int(1)), classad.Attr("Draining", classad.Bool(true))},
			{classad.Attr("Load", classad.Int(2)), {Name: classad.NewName("Draining")}},
		} {
			if err := s.Patch(t.Context(), "a", patch...); err != nil {
				t.Fatal(err)
			}
		}
		if err := s.Patch(t.Context(), "b", classad.Attr("Load", classad.Int(1))); client.Reason(err) != client.ReasonNoSuchAd {
			t.Errorf("patching another ad gives %v", err)
		}
		isPatched := func() {
			t.Helper()
			ad := st.Must(client.DecodeAd(c.Entries(st.Resource)[0].Ad))(t)
			if !ad.Eval(classad.MustParseExpr("Load == 2 && Draining =?= undefined")).IsTrue() {
				t.Errorf("the ad is %v", ad)
			}
		}
		isPatched()
		cut.Store(true)
		time.Sleep(3 * ttl)
		if left := c.Names(st.Resource); len(left) != 0 {
			t.Fatalf("%v has not expired", left)
		}
		cut.Store(false)
		st.Eventually(t, "the ad is back", func() bool { return len(c.Names(st.Resource)) == 1 })
		isPatched()
	})
}

func TestEveryReasonHasAConstant(t *testing.T) {
	reasons := func(files ...string) (found []string) {
		for _, file := range files {
			found = append(found, regexp.MustCompile(`"[A-Z_]{6,}"`).FindAllString(string(st.Must(os.ReadFile(file))(t)), -1)...)
		}
		return slices.Compact(slices.Sorted(slices.Values(found)))
	}
	got, want := reasons("reasons.go"), reasons("../../internal/app/server/fault/fault.go", "../../internal/app/wire/reason.go")
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("reasons.go has\n%v, and the server\n%v", got, want)
	}
}
