package state

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/blueprint"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/tosca"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// threeTier returns a file of that example, with the types that it imports.
func threeTier(t *testing.T, main string) tosca.Bundle {
	bundle := tosca.Bundle{Main: main, Files: map[string][]byte{}}
	for _, name := range []string{main, "types.yaml"} {
		text, err := os.ReadFile(filepath.Join("../../../../examples/tosca/three-tier", name))
		succeed(t, err)
		bundle.Files[name] = text
	}
	return bundle
}

// boundShop returns a pool with the intent "shop" of that example, after a negotiation.
func boundShop(t *testing.T, now time.Time) *State {
	s, err := newState(Policy{}, nil)
	succeed(t, err)
	s.takeView()
	tx := s.Begin(now, nil)
	for _, name := range []string{"inventory.yaml", "inventory-elk.yaml", "inventory-loki.yaml"} {
		template, err := threeTier(t, name).Load()
		succeed(t, err)
		ads := []*classad.Ad{template.Ad()}
		if !template.Substitutes() {
			ads, _, err = template.Providers()
			succeed(t, err)
		}
		for _, ad := range ads {
			succeed(t, tx.Do(tx.Pool.Advertise(now, matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Resource}, Ad: ad})))
		}
	}
	source := threeTier(t, "template.yaml")
	b, err := blueprint.New("shop", "", &pb.Gang{Template: &pb.Template{Main: source.Main, Files: source.Files}}, s.library, nil)
	succeed(t, err)
	intent, err := b.Intent("shop", "")
	succeed(t, err)
	succeed(t, tx.ApplyIntent(intent, b, s.library))
	tx.Add(tx.Pool.Negotiate(now))
	s.Advance(tx.Record)
	return s
}

func TestAStoredIntentLeavesASubstituteThatIsNowRefused(t *testing.T) {
	wantSubstitute := func(s *State, template string) {
		t.Helper()
		in := s.intent("shop").published
		if in.State != pb.IntentState_INTENT_STATE_SATISFIED ||
			!slices.ContainsFunc(in.Report.Bindings, func(b *pb.Binding) bool { return b.Node == "monitoring" && b.Target == template }) {
			t.Fatalf("want it satisfied with %s, got %v", template, in)
		}
	}
	now := time.Unix(1e9, 0)
	earlier := boundShop(t, now)
	wantSubstitute(earlier, "elk")

	// An earlier version is taken to have stored elk with a text that this one does not read.
	snapshot := earlier.View().Snapshot()
	for i, change := range snapshot.Changes {
		if c, ok := change.What.(matchmaker.Advertised); ok && c.Entry.Name == "elk" {
			c.Entry.Ad = c.Entry.Ad.With(classad.Def("ToscaFiles", classad.MustParseExpr(`{{"inventory-elk.yaml", "tosca_definitions_version: none"}}`)))
			snapshot.Changes[i].What = c
		}
	}
	s, err := newState(Policy{}, nil)
	succeed(t, err)
	succeed(t, s.replay(snapshot))
	s.takeView()
	wantSubstitute(s, "elk")

	tx := s.Begin(now, nil)
	for _, name := range tx.StaleIntents() {
		succeed(t, tx.Recompile(name))
	}
	tx.Add(tx.Pool.Negotiate(now))
	wantSubstitute(s, "loki")
}
