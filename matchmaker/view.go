package matchmaker

import (
	"context"
	"iter"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A View is a pool at one moment. It never changes, and any number of goroutines may
// ask it questions while the pool goes on. No question has any effect on the pool, or
// on the answer to another, but for how far a search gets within its budget: see [Resolution.Steps].
//
// A question that takes a context gives up soon after that ends, and returns its error.
type View struct {
	state   *state.State
	readers *placement.Readers
}

// View returns the pool as it is now. That takes next to no time or memory, as the
// two share all that has not changed since.
func (p *Pool) View() *View {
	if p.view == nil || p.view.state.Version != p.state.Version {
		p.view = &View{p.state.Snapshot(), p.readers}
	}
	return p.view
}

// ask gives a question a planner of its own. The answer is zero if there is an error.
func ask[Answer any](ctx context.Context, v *View, now time.Time, question func(*placement.Planner) Answer) (Answer, error) {
	var answer, none Answer
	if err := v.readers.Ask(ctx, v.state, now, func(p *placement.Planner) { answer = question(p) }); err != nil {
		return none, err
	}
	return answer, nil
}

// Entry returns an ad as it was advertised, with the attributes of its [Override].
func (v *View) Entry(id ID) (Entry, bool) {
	if e, ok := findEntry(v.state, id); ok {
		return entryOf(id.Kind, e), true
	}
	return Entry{}, false
}

// Remaining returns a resource as expressions see it, less what its claims hold, or nil.
func (v *View) Remaining(resource string) *classad.Ad {
	if r := v.state.Resource(resource); r != nil {
		return r.Ledger.Ad()
	}
	return nil
}

// EntryCount returns how many ads of a kind the pool has.
func (v *View) EntryCount(kind Kind) int {
	if kind == Resource {
		return v.state.ResourceCount()
	}
	return v.state.RequestCount()
}

// Entries yields the ads of a kind whose names come after one, in order.
func (v *View) Entries(kind Kind, after string) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		if kind == Resource {
			v.state.Resources(after)(func(r *state.Resource) bool { return yield(entryOf(Resource, r.Entry)) })
		} else {
			v.state.Requests(after)(func(r *state.Request) bool { return yield(entryOf(Request, r.Entry())) })
		}
	}
}

// PassedOver counts the ads that negotiation leaves out, as would the HTCondor pool that
// they came from: slots that are claimed, matched, preempting, drained or offline, the ads
// of daemons, and jobs that are not idle or are of a universe that needs no slot.
func (v *View) PassedOver() (resources, requests int) {
	for r := range v.state.AllResources() {
		if r.PassedOver {
			resources++
		}
	}
	for r := range v.state.AllRequests() {
		if r.PassedOver {
			requests++
		}
	}
	return resources, requests
}

// Claim returns a claim that has not ended.
func (v *View) Claim(id ClaimID) (Claim, bool) {
	if c := v.state.Claim(state.ClaimID(id)); c != nil {
		return claimOf(c), true
	}
	return Claim{}, false
}

// ClaimCount returns how many claims have not ended.
func (v *View) ClaimCount() int { return v.state.ClaimCount() }

// Claims yields the claims after an id, in order.
func (v *View) Claims(after ClaimID) iter.Seq[Claim] {
	return func(yield func(Claim) bool) {
		v.state.Claims(state.ClaimID(after))(func(c *state.Claim) bool { return yield(claimOf(c)) })
	}
}

// ClaimsOf returns an ad's claims, in order. A request has at most one, unless it is an array or a multi-host job.
func (v *View) ClaimsOf(id ID) []Claim {
	return convert(v.ClaimIDsOf(id), func(id ClaimID) Claim { return claimOf(v.state.Claim(state.ClaimID(id))) })
}

// ClaimIDsOf returns the ids of an ad's claims, the lowest first. It costs far less than [View.ClaimsOf].
func (v *View) ClaimIDsOf(id ID) []ClaimID {
	var ids []state.ClaimID
	switch id.Kind {
	case Resource:
		if r := v.state.Resource(id.Name); r != nil {
			ids = r.Claims
		}
	case Request:
		if r := v.state.Request(id.Name); r != nil {
			for c := range v.state.ClaimsOf(r) {
				ids = append(ids, c.ID)
			}
		}
	}
	return convert(ids, func(id state.ClaimID) ClaimID { return ClaimID(id) })
}

// Intent returns an intent as it was applied, and where it stands.
func (v *View) Intent(name string) (Intent, IntentStatus, bool) {
	if in := v.state.Intent(name); in != nil {
		return intentOf(in), statusOf(in.IntentStatus), true
	}
	return Intent{}, IntentStatus{}, false
}

// Intents yields the intents whose names come after one, in order.
func (v *View) Intents(after string) iter.Seq[Intent] {
	return func(yield func(Intent) bool) {
		v.state.Intents(after)(func(in *state.Intent) bool { return yield(intentOf(in)) })
	}
}

// IntentCount returns how many intents their latest negotiation left in a state.
func (v *View) IntentCount(in IntentState) int { return v.state.IntentCount(state.IntentState(in)) }
