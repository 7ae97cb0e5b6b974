package state

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/blueprint"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/matchmaker"
)

// An intentRecord is what the server knows about an intent beside the pool. Views share
// it, so a change replaces it with a copy.
type intentRecord struct {
	source *pb.Gang
	// adCount is what it counts against its owner's max_ads.
	adCount int
	// published is the intent as its latest event had it.
	published *pb.Intent
	// blueprint is nil for an intent that was read from the store, until a write needs it.
	blueprint *blueprint.Blueprint
	// recovered caches the blueprint that readers compile while there is no other.
	recovered *atomic.Pointer[recoveredBlueprint]
	// recompiledFor names the template whose change made the server apply the intent
	// again. The next repair clears it.
	recompiledFor string
}

// intentAdCount counts every member, as any of them may become an ad.
func intentAdCount(intent matchmaker.Intent) int { return max(len(intent.Gang.Members()), 1) }

// intent returns nil if the pool has no intent of that name.
func (s *State) intent(name string) *intentRecord {
	record, _ := s.intents.Get(name)
	return record
}

// editIntent replaces an intent's record with a copy, and returns that to be changed.
func (s *State) editIntent(name string) *intentRecord {
	record := new(*s.intent(name))
	s.intents.Set(name, record)
	return record
}

// isIntentMember reports whether an ad counts against max_ads through an intent, and not by itself.
func (s *State) isIntentMember(id matchmaker.ID) bool {
	intent, _, ok := strings.Cut(id.Name, "/")
	return ok && id.Kind == matchmaker.Request && s.intent(intent) != nil
}

func (s *State) addIntent(in matchmaker.Intent) {
	record := &intentRecord{
		source: &pb.Gang{}, adCount: intentAdCount(in), published: &pb.Intent{Name: in.Name, Owner: in.Owner},
		recovered: new(atomic.Pointer[recoveredBlueprint]),
	}
	if err := proto.Unmarshal(in.Source, record.source); err != nil {
		panic(fmt.Errorf("the source of intent %q: %w", in.Name, err))
	}
	if old := s.intent(in.Name); old != nil {
		record.published = old.published
		s.adCounts[old.published.Owner] -= old.adCount
	}
	s.adCounts[in.Owner] += record.adCount
	s.intents.Set(in.Name, record)
	if record.source.Template != nil {
		s.stale[in.Name] = ""
	}
}

func (s *State) removeIntent(name string) {
	old, _ := s.intents.Delete(name)
	s.adCounts[old.published.Owner] -= old.adCount
	delete(s.stale, name)
}

// keepEvent keeps an intent as an event has it. The event may be nil.
func (s *State) keepEvent(event *pb.IntentEvent) {
	if event != nil && s.intent(event.GetIntent().GetName()) != nil {
		s.editIntent(event.Intent.Name).published = event.Intent
	}
}

// updateLibrary takes note of an ad that has come, changed or gone. If that is a template,
// the intents that could use it become stale.
func (s *State) updateLibrary(id matchmaker.ID) {
	if id.Kind != matchmaker.Resource {
		return
	}
	entry, _ := s.pool.Entry(id)
	library := s.library.With(id.Name, entry.Ad)
	if library == s.library {
		return
	}
	s.library = library
	for name, record := range s.intents.Scan {
		if b := record.blueprint; record.source.Template != nil && (b == nil || b.Topology() == nil || b.Topology().Abstract()) {
			s.markStale(name, record, id.Name)
		}
	}
}

// markStale notes the template whose change makes an intent stale. Of several, it keeps one that the intent uses.
func (s *State) markStale(name string, record *intentRecord, template string) {
	inUse := func(b *pb.Binding) bool { return b.Kind == pb.Binding_KIND_TEMPLATE && b.Target == s.stale[name] }
	if !slices.ContainsFunc(record.published.Report.GetBindings(), inUse) {
		s.stale[name] = template
	}
}

// blueprintOf takes the name of an intent that is in the pool.
func (s *State) blueprintOf(name string) *blueprint.Blueprint {
	record := s.intent(name)
	if record.blueprint == nil {
		intent, _, _ := s.pool.Intent(name)
		record = s.editIntent(name)
		record.blueprint = blueprint.Recover(intent, record.source, s.library)
	}
	return record.blueprint
}

// intentReport is like the report on a gang, but has the bindings that hold even if the
// intent is not satisfied. The pool, whose values explain a failed filter, may be nil.
func intentReport(b *blueprint.Blueprint, name string, satisfied bool, r matchmaker.Resolution, pool *matchmaker.View) *pb.Report {
	report := b.Report(matchmaker.Resolution{Outcome: matchmaker.OutcomeSatisfied, Bindings: r.Bindings, Skipped: r.Skipped}, pool)
	if r.Outcome != matchmaker.OutcomeSatisfied && !satisfied {
		r.Bindings = nil
		failed := b.Report(r, pool)
		report.Outcome, report.Reason, report.OtherReasons = failed.Outcome, failed.Reason, failed.OtherReasons
	}
	report.Name = name
	out := message.Report(report)
	if r.Outcome == matchmaker.OutcomeSatisfied && !satisfied {
		out.Outcome, out.Reason = pb.Report_OUTCOME_WAITING, &pb.Shortfall{Message: "there is room for it at the next negotiation"}
	}
	return out
}
