package server

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// An intentBook is what the server knows about intents beside the pool.
type intentBook struct {
	intents map[string]*knownIntent
	library *library
	// stale holds the intents to compile again, each with the template whose change calls for it.
	stale map[string]string
}

type knownIntent struct {
	source *pb.Gang
	quota  int
	// told is the intent as its latest event had it. Records share it, so it is never changed.
	told *pb.Intent
	// blueprint is nil until it is needed.
	blueprint *blueprint
	// recompiledFor names the template for which the server has applied it again, until it is mended.
	recompiledFor string
}

func newIntentBook() intentBook {
	return intentBook{intents: map[string]*knownIntent{}, library: &library{}, stale: map[string]string{}}
}

// noteIntent is the part of note that is about intents and their templates.
func (s *state) noteIntent(what matchmaker.Change) {
	switch c := what.(type) {
	case matchmaker.Advertised:
		s.shelve(c.Entry.ID)
	case matchmaker.Patched:
		s.shelve(c.ID)
	case matchmaker.Removed:
		s.shelve(c.ID)
	case matchmaker.IntentApplied:
		name, known := c.Intent.Name, &knownIntent{source: &pb.Gang{}, quota: quotaOf(c.Intent)}
		if err := proto.Unmarshal(c.Intent.Source, known.source); err != nil {
			panic(fmt.Errorf("the source of intent %q: %w", name, err))
		}
		known.told = &pb.Intent{Name: name, Owner: c.Intent.Owner}
		if old := s.intents[name]; old != nil {
			known.told = old.told
			s.owned[old.told.Owner] -= old.quota
		}
		s.owned[c.Intent.Owner] += known.quota
		if s.intents[name] = known; known.source.Template != nil {
			s.stale[name] = ""
		}
	case matchmaker.IntentDeleted:
		s.owned[s.intents[c.Intent].told.Owner] -= s.intents[c.Intent].quota
		delete(s.intents, c.Intent)
		delete(s.stale, c.Intent)
	}
}

// hear keeps an intent as an event has it.
func (s *state) hear(event *pb.IntentEvent) {
	if known := s.intents[event.GetIntent().GetName()]; known != nil {
		known.told = event.Intent
	}
}

// shelve brings the library up to an ad that has come, changed or gone.
func (s *state) shelve(id matchmaker.ID) {
	if id.Kind != matchmaker.Resource {
		return
	}
	entry, _ := s.pool.Entry(id)
	before := s.library
	if s.library = before.with(id.Name, entry.Ad); s.library == before {
		return
	}
	for name, known := range s.intents {
		if b := known.blueprint; known.source.Template != nil && (b == nil || b.topology == nil || b.topology.Abstract()) {
			s.stale[name] = id.Name
		}
	}
}

// blueprintOf takes the name of an intent that is in the pool. If its template no longer
// compiles to the gang that the pool has, the blueprint knows only the members' names.
func (s *state) blueprintOf(name string) *blueprint {
	known := s.intents[name]
	if known.blueprint != nil {
		return known.blueprint
	}
	intent, _, _ := s.pool.Intent(name)
	known.blueprint = &blueprint{gang: intent.Gang, source: known.source}
	if known.source.Template != nil {
		if b, err := newBlueprint(name, intent.Owner, known.source, s.library, nil); err == nil && b.gang.Equal(intent.Gang) {
			known.blueprint = b
		}
	}
	return known.blueprint
}

// applyIntent applies a caller's intent or, for a template that has changed, the server's.
func (t *turn) applyIntent(intent matchmaker.Intent, b *blueprint, template string) error {
	changes, err := t.pool.ApplyIntent(t.now, intent)
	if err := t.do(changes, err); err != nil {
		return err
	}
	known := t.intents[intent.Name]
	known.blueprint = b
	if delete(t.stale, intent.Name); len(changes) > 0 {
		known.recompiledFor = template
	}
	return nil
}

// announce tells of the intent that a caller has just applied.
func (t *turn) announce(name string) {
	told := t.intents[name].told
	_, footing, _ := t.pool.Intent(name)
	since := footing.AppliedAt
	if footing.State == matchmaker.IntentPending {
		since = footing.Since
	}
	t.tell(pb.IntentEvent_KIND_APPLIED, &pb.Intent{
		Name: name, Owner: told.Owner, State: pb.IntentState_INTENT_STATE_PENDING, Since: timeMessage(since), LastRepair: told.LastRepair,
		Report: &pb.Report{Name: name, Outcome: pb.Report_OUTCOME_WAITING, Bindings: told.Report.GetBindings(), Nodes: told.Report.GetNodes()},
	})
}

// tell gives the latest change of the record its event.
func (t *turn) tell(kind pb.IntentEvent_Kind, intent *pb.Intent) {
	change := &t.record.Changes[len(t.record.Changes)-1]
	change.Intent, change.Owners = &pb.IntentEvent{Kind: kind, Intent: intent}, []string{intent.Owner}
	t.hear(change.Intent)
}

// recompile applies again the intents whose templates have changed. It reports whether
// it got to the end, before which a repair could choose a template that has gone.
func (k *keeper) recompile(t *turn) bool {
	start := time.Now()
	for _, name := range slices.Sorted(maps.Keys(t.stale)) {
		if time.Since(start) > slice {
			return false
		}
		intent, _, _ := t.pool.Intent(name)
		b, err := newBlueprint(name, intent.Owner, t.intents[name].source, t.library, nil)
		if err == nil {
			intent, err = b.intent(name, intent.Owner)
		}
		if err == nil {
			err = t.applyIntent(intent, b, t.stale[name])
		}
		if err != nil {
			k.log.Warn("an intent does not compile with the pool's templates, and stays as it was", "intent", name, "error", err)
			delete(t.stale, name)
		}
	}
	return true
}

// tellRepair tells of the change that has just been added to the record, if it is news.
func (t *turn) tellRepair(c matchmaker.IntentRepaired) {
	known, r := t.intents[c.Intent], c.Repair
	repair := &pb.Repair{Occasion: pb.Repair_Occasion(r.Occasion), Cause: pb.Cause(r.Cause), Resource: r.Resource, Started: timeMessage(r.At)}
	for _, m := range r.Moves {
		repair.Moves = append(repair.Moves, &pb.Move{Member: m.Member, From: m.From, To: m.To, Claim: uint64(m.Claim)})
	}
	for _, reaction := range r.Reactions {
		repair.Firings = append(repair.Firings, firingMessage(t.blueprintOf(c.Intent).topology.Triggers[reaction.Rule], reaction.Resource))
	}
	intent := &pb.Intent{
		Name: c.Intent, Owner: known.told.Owner, State: pb.IntentState(c.Status.State), Since: timeMessage(c.Status.Since),
		Report: t.intentReport(c.Intent, c.Status.State == matchmaker.IntentSatisfied, r.Resolution), LastRepair: repair,
	}
	template := known.recompiledFor
	if known.recompiledFor = ""; template != "" && r.Occasion == matchmaker.OccasionApplied {
		if len(repair.Moves) == 0 && intent.State == known.told.State && proto.Equal(intent.Report, known.told.Report) {
			return
		}
		repair.Occasion, repair.Resource = pb.Repair_OCCASION_CHANGED, template
	}
	repair.Took = durationpb.New(max(time.Since(r.At), 0))
	t.tell(pb.IntentEvent_KIND_REPAIRED, intent)
}

// intentReport differs from a gang's in that it has bindings even if it is not satisfied.
func (s *state) intentReport(name string, satisfied bool, r matchmaker.Resolution) *pb.Report {
	b := s.blueprintOf(name)
	report := b.report(matchmaker.Resolution{Outcome: matchmaker.OutcomeSatisfied, Bindings: r.Bindings, Skipped: r.Skipped})
	if r.Outcome != matchmaker.OutcomeSatisfied && !satisfied {
		r.Bindings = nil
		failed := b.report(r)
		report.Outcome, report.Reason = failed.Outcome, failed.Reason
	}
	report.Name = name
	out := reportMessage(report)
	if r.Outcome == matchmaker.OutcomeSatisfied && !satisfied {
		out.Outcome, out.Reason = pb.Report_OUTCOME_WAITING, &pb.Shortfall{Message: "there is room for it at the next negotiation"}
	}
	return out
}

// review returns an intent that is in the pool, with its reasons as things stand.
func (t *turn) review(name string) *pb.Intent {
	told := t.intents[name].told
	_, footing, _ := t.pool.Intent(name)
	intent := &pb.Intent{Name: name, Owner: told.Owner, State: told.State, Since: told.Since, LastRepair: told.LastRepair}
	for _, seat := range footing.Seats {
		if seat.Lost != 0 && intent.State == pb.IntentState_INTENT_STATE_SATISFIED {
			intent.State, intent.Since = pb.IntentState_INTENT_STATE_DEGRADED, timeMessage(seat.LostAt)
		}
	}
	satisfied := intent.State == pb.IntentState_INTENT_STATE_SATISFIED
	if satisfied && !footing.Partial {
		return told
	}
	r, _ := t.pool.Review(t.now, name) // it fails only for one that is not
	intent.Report = t.intentReport(name, satisfied, r)
	return intent
}

// toldChange returns an intent's latest event, as a snapshot has it.
func (s *state) toldChange(what matchmaker.Change, name string) store.Change {
	told := s.intents[name].told
	return store.Change{What: what, Owners: []string{told.Owner}, Intent: &pb.IntentEvent{Kind: pb.IntentEvent_KIND_APPLIED, Intent: told}}
}
