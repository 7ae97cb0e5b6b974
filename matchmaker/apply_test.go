package matchmaker_test

import (
	"errors"
	"strings"
	"testing"

	mm "github.com/symmatch/symmatch/matchmaker"
)

func (p *testPool) apply(changes ...mm.Change) {
	p.t.Helper()
	p.must(nil, p.Apply(changes...))
}

func TestApplyRefusesWhatDoesNotFit(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("slot", "")
	p.request("runs", "")
	p.negotiate()
	p.request("waits", "")
	before, claim := p.Snapshot(), p.claimOf("runs").ID
	absent := mm.ID{Kind: mm.Resource, Name: "absent"}
	for _, c := range []struct {
		change mm.Change
		want   string
	}{
		{nil, "nil"},
		{mm.Advertised{}, "needs a kind"},
		{mm.Patched{ID: absent}, `no resource "absent"`},
		{mm.SetAside{ID: absent}, `no resource "absent"`},
		{mm.Removed{ID: absent}, `no resource "absent"`},
		{mm.Removed{ID: mm.ID{Kind: mm.Resource, Name: "slot"}}, "still has a claim"},
		{mm.Removed{ID: mm.ID{Kind: mm.Request, Name: "runs"}}, "still has a claim"},
		{mm.Cordoned{Resource: "absent"}, `no resource "absent"`},
		{mm.Held{Resource: "absent"}, `no resource "absent"`},
		{mm.Held{Resource: "slot", Request: "absent"}, `no request "absent"`},
		{mm.BackedOff{Request: "waits", Resource: "absent"}, `no resource "absent"`},
		{mm.Granted{Claim: mm.Claim{ID: 9, Request: "absent", Resource: "slot"}}, `no request "absent"`},
		{mm.Granted{Claim: mm.Claim{ID: 9, Request: "runs", Resource: "slot"}}, "already has"},
		{mm.Granted{Claim: mm.Claim{ID: claim, Request: "waits", Resource: "slot"}}, "does not come after"},
		{mm.Accepted{Claim: 9}, "no claim 9"},
		{mm.Preempted{Claim: 9}, "no claim 9"},
		{mm.Ended{Claim: 9}, "no claim 9"},
		{mm.IntentApplied{}, "needs a name"},
		{mm.IntentRepaired{Intent: "absent"}, `no intent "absent"`},
		{mm.IntentRepaired{Status: mm.IntentStatus{Seats: []mm.Seat{{Claim: 9}}}}, "no claim 9"},
		{mm.IntentDeleted{Intent: "absent"}, `no intent "absent"`},
	} {
		err := p.Apply(c.change, mm.Cordoned{Resource: "slot", On: true})
		if !errors.Is(err, mm.ErrInvalid) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%#v: got %v, want %q", c.change, err, c.want)
		}
		equal(t, p.Snapshot(), before)
	}
}

func TestACopyOfAnAdWithNewTermsEndsNoBackOff(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("n", "")
	p.request("job", "")
	p.wantGranted("job:n")
	p.must(p.Refuse(p.now, p.claimOf("job").ID))
	for _, id := range []mm.ID{{Kind: mm.Resource, Name: "n"}, {Kind: mm.Request, Name: "job"}} {
		stored, _ := p.Entry(id)
		stored.Ad, stored.TTL = simple(id.Name, ""), 1
		p.apply(mm.Advertised{Entry: stored, At: p.now})
		p.wantGranted("")
	}
}
