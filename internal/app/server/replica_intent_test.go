package server_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

const triggers = `
    - care:
        type: symmatch.policies.Placement
        targets: [ monitoring ]
        triggers:
          moved: { event: symmatch.provider_changed, action: [ { delegate: substitute } ] }
    - alarm:
        type: symmatch.policies.Placement
        targets: [ db ]
        triggers:
          page: { event: symmatch.degraded, action: [ { call_operation: Ops.page } ] }
`

// The first leader is cut off. The second has followed it from the start, and the
// third loads what the second left.
func TestATemplatesIntentOutlivesItsLeaders(t *testing.T) {
	config, ctx, dir := onEtcd(t), t.Context(), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../../examples/tosca/three-tier")); err != nil {
		t.Fatal(err)
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := os.WriteFile(in("shop.yaml"), append(st.Must(os.ReadFile(in("template.yaml")))(t), triggers...), 0o600); err != nil {
		t.Fatal(err)
	}
	linked, link := behindLink(t, config)
	startLeader(t, linked)
	s := st.Start(t, config)
	negotiator := func(args ...string) {
		t.Helper()
		if cli.Run(ctx, append(args, "--server", s.Addr()), nil, t.Output(), t.Output()) != 0 {
			t.Fatalf("negotiator %q failed", args)
		}
	}
	// settled returns the intent once the leader has nothing more to do about it.
	settled := func() *pb.GetIntentResponse {
		negotiator("negotiate", "--summary")
		st.Must(s.Renew(ctx, &pb.RenewRequest{}))(t) // for the leader's revision
		resp := st.Must(s.GetIntent(ctx, &pb.GetIntentRequest{Name: "shop"}))(t)
		resp.Revision = nil
		return resp
	}
	expect := func(state pb.IntentState, monitoring string, fired ...string) *pb.GetIntentResponse {
		t.Helper()
		resp := settled()
		var triggers []string
		for _, f := range resp.Intent.LastRepair.GetFirings() {
			triggers = append(triggers, f.Trigger)
		}
		substituted := func(b *pb.Binding) bool { return b.Node == "monitoring" && b.Target == monitoring }
		if resp.Intent.State != state || !slices.Equal(triggers, fired) || monitoring != "" && !slices.ContainsFunc(resp.Intent.Report.Bindings, substituted) {
			t.Fatalf("want %v with %q and the triggers %q, got %v", state, monitoring, fired, resp.Intent)
		}
		return resp
	}
	failOver := func(before *pb.GetIntentResponse, depose func()) {
		t.Helper()
		claims := fmt.Sprint(s.Claims())
		depose()
		st.Eventually(t, "the next replica leads", func() bool { return s.State().Leader == s.Addr() })
		if after := settled(); !proto.Equal(after, before) || fmt.Sprint(s.Claims()) != claims {
			t.Fatalf("the intent was %v\nwith %s\nand is %v\nwith %v", before, claims, after, s.Claims())
		}
	}
	const satisfied, degraded = pb.IntentState_INTENT_STATE_SATISFIED, pb.IntentState_INTENT_STATE_DEGRADED

	negotiator("advertise", "--inventory", in("inventory.yaml"), "--inventory", in("inventory-elk.yaml"), "--inventory", in("inventory-loki.yaml"))
	negotiator("intent", "apply", "shop", in("shop.yaml"))
	bound := expect(satisfied, "elk")
	if !strings.HasSuffix(string(bound.Gang.Template.Files["shop.yaml"]), triggers) {
		t.Errorf("the follower has the sources %v", bound.Gang)
	}
	failOver(bound, func() { t.Cleanup(link.Cut()) })

	st.Must(s.Patch(ctx, &pb.PatchRequest{Id: st.IDs(st.Resource, "eu-large")[0], Set: &pb.Ad{Text: "[Note = 1]"}}))(t)
	expect(satisfied, "loki", "moved")
	negotiator("withdraw", "--resource", "eu-1", "--resource", "eu-2", "--resource", "eu-large")
	failOver(expect(degraded, "", "page"), func() {
		s.Stop()
		s = st.Start(t, config)
	})

	// Only the stored sources can tell it what else may stand in for monitoring.
	negotiator("withdraw", "--resource", "loki")
	negotiator("advertise", "--inventory", in("inventory.yaml"))
	st.Eventually(t, "the intent has healed", func() bool { return settled().Intent.State == satisfied })
	expect(satisfied, "elk")
}
