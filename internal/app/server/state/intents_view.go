package state

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/blueprint"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// IntentOwner returns who owns an intent, or false if the pool does not have it.
func (v *View) IntentOwner(name string) (string, bool) {
	intent, _, ok := v.Pool.Intent(name)
	return intent.Owner, ok
}

// IntentSource returns the gang of an intent as it was sent, or nil if the pool does not have it.
func (v *View) IntentSource(name string) *pb.Gang {
	record, ok := v.intents.Get(name)
	if !ok {
		return nil
	}
	source := proto.CloneOf(record.source)
	if source.Template == nil {
		intent, _, _ := v.Pool.Intent(name)
		for _, ad := range intent.Gang.Ads() {
			source.Ads = append(source.Ads, wire.EncodeAd(ad, pb.AdFormat_AD_FORMAT_TEXT))
		}
	}
	return source
}

// Intent describes an intent that is in the pool. If it lacks any member, it comes without
// a report and with false, and [View.ReviewIntent] finds the reasons.
func (v *View) Intent(name string) (_ *pb.Intent, complete bool) {
	record, _ := v.intents.Get(name)
	last := record.published
	_, standing, _ := v.Pool.Intent(name)
	intent := &pb.Intent{Name: name, Owner: last.Owner, State: last.State, Since: last.Since, LastRepair: last.LastRepair}
	for _, seat := range standing.Seats {
		if seat.Lost != 0 && intent.State == pb.IntentState_INTENT_STATE_SATISFIED {
			intent.State, intent.Since = pb.IntentState_INTENT_STATE_DEGRADED, message.Time(seat.LostAt)
		}
	}
	if intent.State == pb.IntentState_INTENT_STATE_SATISFIED && !standing.Partial {
		return last, true
	}
	return intent, false
}

// ReviewIntent searches the pool, and fills in the report that [View.Intent] left out.
func (v *View) ReviewIntent(ctx context.Context, now time.Time, intent *pb.Intent) error {
	found, err := v.Pool.Review(ctx, now, intent.Name)
	if err != nil {
		return err
	}
	intent.Report = intentReport(v.blueprintOf(intent.Name), intent.Name, intent.State == pb.IntentState_INTENT_STATE_SATISFIED, found, v.Pool)
	return nil
}

// A recoveredBlueprint is the result of [blueprint.Recover] with a library.
type recoveredBlueprint struct {
	blueprint *blueprint.Blueprint
	library   *blueprint.Library
}

func (v *View) blueprintOf(name string) *blueprint.Blueprint {
	record, _ := v.intents.Get(name)
	if record.blueprint != nil {
		return record.blueprint
	}
	// A template that once compiled to the intent's gang describes it whatever the library holds now.
	if r := record.recovered.Load(); r != nil && (r.library == v.Library || r.blueprint.Topology() != nil) {
		return r.blueprint
	}
	intent, _, _ := v.Pool.Intent(name)
	b := blueprint.Recover(intent, record.source, v.Library)
	record.recovered.Store(&recoveredBlueprint{b, v.Library})
	return b
}

// latestEvent returns an intent's latest event, as a snapshot has it.
func (v *View) latestEvent(name string) store.Change {
	record, _ := v.intents.Get(name)
	return store.Change{Owners: []string{record.published.Owner}, Intent: &pb.IntentEvent{Kind: pb.IntentEvent_KIND_APPLIED, Intent: record.published}}
}
