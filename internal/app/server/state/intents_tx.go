package state

import (
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/blueprint"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/matchmaker"
)

// IntentOwner returns who owns an intent, or false if the pool does not have it.
func (tx *Tx) IntentOwner(name string) (string, bool) {
	intent, _, ok := tx.Pool.Intent(name)
	return intent.Owner, ok
}

// AdCountWith returns what an intent's owner would have against max_ads once it was applied.
func (tx *Tx) AdCountWith(intent matchmaker.Intent) int {
	count := tx.AdCount(intent.Owner) + intentAdCount(intent)
	if old := tx.state.intent(intent.Name); old != nil {
		count -= old.adCount
	}
	return count
}

// ApplyIntent applies a caller's intent, whose blueprint was compiled with the given library.
func (tx *Tx) ApplyIntent(intent matchmaker.Intent, b *blueprint.Blueprint, library *blueprint.Library) error {
	before := len(tx.Record.Changes)
	if err := tx.applyIntent(intent, b, ""); err != nil {
		return err
	}
	if len(tx.Record.Changes) > before {
		tx.announceApplied(intent.Name)
	}
	if library != tx.state.library {
		tx.state.stale[intent.Name] = ""
	}
	return nil
}

// applyIntent takes the name of the template whose change is the reason, or "".
func (tx *Tx) applyIntent(intent matchmaker.Intent, b *blueprint.Blueprint, template string) error {
	changes, err := tx.Pool.ApplyIntent(tx.Now, intent)
	if err := tx.Do(changes, err); err != nil {
		return err
	}
	delete(tx.state.stale, intent.Name)
	record := tx.state.editIntent(intent.Name)
	record.blueprint = b
	if len(changes) > 0 {
		record.recompiledFor = template
	}
	return nil
}

// DeleteIntent removes an intent and ends its claims. It fails if the pool does not have it.
func (tx *Tx) DeleteIntent(name string) error {
	owner, _ := tx.IntentOwner(name)
	changes, err := tx.Pool.DeleteIntent(tx.Now, name)
	if err != nil {
		return err
	}
	tx.Add(changes)
	tx.announce(pb.IntentEvent_KIND_DELETED, &pb.Intent{Name: name, Owner: owner})
	return nil
}

// StaleIntents returns in order the intents whose templates may have changed.
func (tx *Tx) StaleIntents() []string { return slices.Sorted(maps.Keys(tx.state.stale)) }

// Recompile applies a stale intent again, with the pool's templates as they are now.
// If that fails, the intent stays as it was, and is no longer stale.
func (tx *Tx) Recompile(name string) error {
	s := tx.state
	defer delete(s.stale, name)
	owner, _ := tx.IntentOwner(name)
	b, err := blueprint.New(name, owner, s.intent(name).source, s.library, nil)
	if err != nil {
		return err
	}
	intent, err := b.Intent(name, owner)
	if err != nil {
		return err
	}
	return tx.applyIntent(intent, b, s.stale[name])
}

// announce attaches an event to the last change in the record.
func (tx *Tx) announce(kind pb.IntentEvent_Kind, intent *pb.Intent) {
	change := &tx.Record.Changes[len(tx.Record.Changes)-1]
	change.Intent, change.Owners = &pb.IntentEvent{Kind: kind, Intent: intent}, []string{intent.Owner}
	tx.state.keepEvent(change.Intent)
}

func (tx *Tx) announceApplied(name string) {
	last := tx.state.intent(name).published
	_, standing, _ := tx.Pool.Intent(name)
	since := standing.AppliedAt
	if standing.State == matchmaker.IntentPending {
		since = standing.Since
	}
	tx.announce(pb.IntentEvent_KIND_APPLIED, &pb.Intent{
		Name: name, Owner: last.Owner, State: pb.IntentState_INTENT_STATE_PENDING, Since: message.Time(since), LastRepair: last.LastRepair,
		Report: &pb.Report{Name: name, Outcome: pb.Report_OUTCOME_WAITING, Bindings: last.Report.GetBindings(), Nodes: last.Report.GetNodes()},
	})
}

// announceRepair makes an event of a repair, unless it only follows a change of templates
// that made no difference to the intent.
func (tx *Tx) announceRepair(c matchmaker.IntentRepaired) {
	b, r := tx.state.blueprintOf(c.Intent), c.Repair
	record := tx.state.editIntent(c.Intent)
	repair := &pb.Repair{Occasion: pb.Repair_Occasion(r.Occasion), Cause: pb.Cause(r.Cause), Resource: r.Resource, Started: message.Time(r.At)}
	for _, m := range r.Moves {
		repair.Moves = append(repair.Moves, &pb.Move{Member: m.Member, From: m.From, To: m.To, Claim: uint64(m.Claim)})
	}
	for _, reaction := range r.Reactions {
		repair.Firings = append(repair.Firings, message.Firing(b.Topology().Triggers[reaction.Rule], reaction.Resource))
	}
	intent := &pb.Intent{
		Name: c.Intent, Owner: record.published.Owner, State: pb.IntentState(c.Status.State), Since: message.Time(c.Status.Since),
		Report: intentReport(b, c.Intent, c.Status.State == matchmaker.IntentSatisfied, r.Resolution, nil), LastRepair: repair,
	}
	template := record.recompiledFor
	record.recompiledFor = ""
	if template != "" && r.Occasion == matchmaker.OccasionApplied {
		if len(repair.Moves) == 0 && intent.State == record.published.State && proto.Equal(intent.Report, record.published.Report) {
			return
		}
		repair.Occasion, repair.Resource = pb.Repair_OCCASION_CHANGED, template
	}
	repair.Took = durationpb.New(max(time.Since(r.At), 0))
	tx.announce(pb.IntentEvent_KIND_REPAIRED, intent)
}
