package matchmaker_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

// windowOf takes seconds from the epoch.
func windowOf(from, until int) mm.Window {
	return mm.Window{From: epoch.Add(time.Duration(from) * time.Second), Until: epoch.Add(time.Duration(until) * time.Second), Reason: "firmware"}
}

func (p *testPool) setWindows(resource string, windows ...mm.Window) {
	p.t.Helper()
	p.must(p.SetOverride(p.now, mm.Override{Resource: resource, Windows: windows}))
}

func (p *testPool) wantReasonToSay(request, want string) {
	p.t.Helper()
	if got := p.why(request).String(); !strings.Contains(got, want) {
		p.t.Errorf("%s waits for %q, which lacks %q", request, got, want)
	}
}

func TestWindowAdmitsOnlyWhatEndsBeforeIt(t *testing.T) {
	p := newPool(t, easy(0))
	p.resource("n", tenCores)
	p.setWindows("n", windowOf(100, 200))
	p.timedRequest("long", 1, 101)
	p.request("endless", "")
	p.timedRequest("short", 1, 100)
	p.request("wide", "Runtime = 101; ArraySize = 2")
	p.request("member", "Runtime = 101")
	p.put(mm.Request, classad.MustParse(`[Name = "gang"; AllOf = {"member"}]`))
	p.wantGranted("short:n")
	equal(t, p.why("long").Kind, mm.ReasonWindow)
	for _, request := range []string{"long", "wide", "member"} {
		p.wantReasonToSay(request, `n is cordoned from 2026-07-05T21:21:40Z until 2026-07-05T21:23:20Z ("firmware")`)
	}
	e, _ := p.Explain(p.now, mm.Question{Request: "long"})
	equal(t, e.ExpectedStart, epoch.Add(200*time.Second))
	p.checkRecovery(easy(0))

	p.now = epoch.Add(150 * time.Second)
	p.timedRequest("during", 1, 1)
	p.wantGranted("")
	equal(t, p.Due(), epoch.Add(200*time.Second))
	p.now = p.Due()
	p.wantGranted("during:n endless:n long:n member:n wide:n")
	_, kept := p.Override("n")
	equal(t, kept, false)
}

func TestReservationMovesAroundAWindow(t *testing.T) {
	p := newPool(t, easy(1))
	p.resource("n", tenCores)
	p.timedRequest("running", 5, 100)
	p.timedRequest("wide", 10, 50)
	p.wantGranted("running:n")
	p.wantReservations("wide@100")
	p.setWindows("n", windowOf(120, 300))
	p.wantGranted("")
	p.wantReservations("wide@300")
	p.wantReasonToSay("wide", "firmware")
	p.setWindows("n")
	p.wantGranted("")
	p.wantReservations("wide@100")
}

func TestOverrideOutlastsTheAd(t *testing.T) {
	p, id := newPool(t, mm.Config{}), mm.ID{Kind: mm.Resource, Name: "n"}
	seen := func() string {
		e, _ := p.Entry(id)
		return fmt.Sprint(e.Cordoned, e.Ad.Value("Speed"), e.Ad.Value("Rack"))
	}
	override := mm.Override{Resource: "n", Windows: []mm.Window{{Reason: "bad fan"}}, Attributes: classad.MustParse("[Speed = 0; Rack = 7]")}
	p.resource("n", "Speed = 1")
	p.must(p.SetOverride(p.now, override))
	p.must(p.Expire(p.now, id))
	p.checkRecovery(mm.Config{})
	p.resource("n", "Speed = 2")
	p.must(p.Patch(p.now, id, classad.Attr("speed", classad.Int(3))))
	equal(t, seen(), "true 0 7")
	p.request("job", "Requirements = other.Speed != 2")
	p.wantGranted("")
	p.wantReasonToSay("job", `n is cordoned ("bad fan")`)
	p.checkRecovery(mm.Config{})

	p.setWindows("n")
	equal(t, seen(), "false 3 undefined")
	p.wantGranted("job:n")

	p.must(p.SetOverride(p.now, override))
	p.must(p.Withdraw(p.now, id))
	p.resource("n", "Speed = 4")
	equal(t, seen(), "false 4 undefined")
}

func TestOverridesAreBounded(t *testing.T) {
	p := newPool(t, mm.Config{})
	for _, o := range []mm.Override{
		{},
		{Resource: "n", Windows: make([]mm.Window, 17)},
		{Resource: "n", Windows: []mm.Window{{Reason: strings.Repeat("x", 257)}}},
		{Resource: "n", Attributes: classad.New(classad.Attr("A", classad.String(strings.Repeat("x", 4096))))},
	} {
		if _, err := p.SetOverride(p.now, o); !errors.Is(err, mm.ErrInvalid) {
			t.Errorf("%.80v: got %v", o, err)
		}
	}
	for i := range 100_000 {
		p.setWindows(fmt.Sprint(i), mm.Window{})
	}
	_, err := p.SetOverride(p.now, mm.Override{Resource: "n", Windows: []mm.Window{{}}})
	equal(t, errors.Is(err, mm.ErrInvalid), true)
}

func TestNoClaimOverlapsAWindowAndEveryRequestRuns(t *testing.T) {
	for seed := range uint64(30) {
		random, p := rand.New(rand.NewPCG(seed, 0)), newPool(t, easy(int(seed%3)))
		windows := map[string][]mm.Window{}
		for _, name := range []string{"a", "b", "c"} {
			for range random.IntN(4) {
				from := random.IntN(400)
				windows[name] = append(windows[name], windowOf(from, from+1+random.IntN(100)))
			}
			p.resource(name, tenCores)
			p.setWindows(name, windows[name]...)
		}
		for i := range 20 {
			p.timedRequest(fmt.Sprint("q", i), 1+random.IntN(10), 1+random.IntN(150))
		}
		for ; p.View().EntryCount(mm.Request) > 0; p.now = p.now.Add(time.Second) {
			for c := range p.View().Claims(0) {
				if !c.Granted.Add(c.Duration).After(p.now) {
					p.must(p.Release(p.now, c.ID))
				}
			}
			for request, resource := range p.settle() {
				for _, w := range windows[resource] {
					if p.now.Before(w.Until) && p.now.Add(p.claimOf(request).Duration).After(w.From) {
						t.Fatalf("seed %d: %s overlaps %v on %s", seed, request, w, resource)
					}
				}
			}
			if missed := p.Negotiate(p.now); len(p.granted(missed)) > 0 || p.now.Sub(epoch) > time.Hour {
				t.Fatalf("seed %d: at %v, stepping has missed %v, or a request never runs", seed, p.now.Sub(epoch), missed)
			}
		}
	}
}

func TestReservationFindsTheGapBeforeAWindow(t *testing.T) {
	p := newPool(t, easy(1))
	p.resource("n", tenCores)
	for i := range 8 {
		p.timedRequest(fmt.Sprint("running", i), 1, 10*(i+1))
	}
	p.setWindows("n", windowOf(85, 300))
	p.timedRequest("wide", 5, 50) // three must end first, and after the fourth it is too late
	p.settle()
	p.wantReservations("wide@30")
}

func TestAnIntentsSearchLeavesAResourceWithAWindowOnOffer(t *testing.T) {
	p := newPool(t, easy(0))
	p.resource("n", tenCores)
	p.intend("shop", "", simple("web", ""))
	p.wantShop("satisfied web:n")
	p.setWindows("n", windowOf(100, 200))
	p.intend("shop", "", simple("web", ""), simple("db", ""))
	p.wantShop("degraded web:n")
	p.timedRequest("short", 1, 50)
	p.wantGranted("short:n")
}
