package matchmaker

import (
	"fmt"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Apply makes changes that a pool in the same state has returned. It stops at one
// that does not fit, such as the end of a claim that the pool lacks, and returns
// [ErrInvalid]. The changes before that one stay made.
func (p *Pool) Apply(changes ...Change) error {
	for i, c := range changes {
		if c == nil {
			return fmt.Errorf("%w change %d: it is nil", ErrInvalid, i)
		}
		if err := c.check(&p.state.State); err != nil {
			return fmt.Errorf("%w change %d, a %T: %w", ErrInvalid, i, c, err)
		}
		c.apply(p.state)
		if _, rebuilt := c.(Configured); rebuilt {
			p.forgetSearches()
		}
	}
	return nil
}

func (c Advertised) apply(w *state.Writer) {
	e := c.Entry.internal()
	// An ad that was read from a store is a copy. If only its terms have changed, it must not count as new.
	if old, ok := findEntry(&w.State, c.Entry.ID); ok && old.Ad.Equal(e.Ad) {
		e.Ad = old.Ad
	}
	putEntry(w, c.Entry.Kind, e, c.At)
}

func putEntry(w *state.Writer, kind Kind, e state.Entry, at time.Time) {
	if kind == Resource {
		w.PutResource(e, at)
	} else {
		w.PutRequest(e)
	}
}

func (c Patched) apply(w *state.Writer) {
	e, _ := findEntry(&w.State, c.ID)
	e.Ad, e.SetAside = e.Ad.With(c.Set...), ""
	putEntry(w, c.ID.Kind, e, c.At)
}

func (c SetAside) apply(w *state.Writer) {
	e, _ := findEntry(&w.State, c.ID)
	e.SetAside = c.Reason
	putEntry(w, c.ID.Kind, e, time.Time{})
}

func (c Cordoned) apply(w *state.Writer) {
	e := w.Resource(c.Resource).Entry
	e.Cordoned = c.On
	w.PutResource(e, time.Time{})
	if o := w.Override(c.Resource); !c.On && o.Cordons() {
		w.SetOverride(o.Without(state.Window.IsIndefinite))
	}
}

func (c Removed) apply(w *state.Writer) {
	if c.ID.Kind == Resource {
		w.RemoveResource(c.ID.Name, c.At)
		if c.Cause == CauseWithdrawn && w.Override(c.ID.Name) != nil {
			w.SetOverride(state.Override{Resource: c.ID.Name})
		}
	} else {
		w.RemoveRequest(c.ID.Name)
	}
}

func (c Granted) apply(w *state.Writer)   { w.Grant(c.Claim.internal()) }
func (c Accepted) apply(w *state.Writer)  { w.Accept(state.ClaimID(c.Claim)) }
func (c Preempted) apply(w *state.Writer) { w.Preempt(state.ClaimID(c.Claim), c.For, c.EndsAt) }
func (c Ended) apply(w *state.Writer)     { w.End(state.ClaimID(c.Claim), state.Cause(c.Cause), c.At) }
func (c Held) apply(w *state.Writer)      { w.SetHold(state.Hold(c)) }
func (c Numbered) apply(w *state.Writer)  { w.Number(state.ClaimID(c.Claim), c.Place) }

func (c BackedOff) apply(w *state.Writer) {
	w.BackOff(c.Request, state.BackOff{Resource: c.Resource, Until: c.Until})
}

func (c AccountSet) apply(w *state.Writer) {
	w.SetAccount(c.Name, share.Terms(c.Terms), c.RealPriority, c.At)
}

func (c IntentApplied) apply(w *state.Writer)  { w.ApplyIntent(c.Intent.internal(), c.Place, c.At) }
func (c IntentRepaired) apply(w *state.Writer) { w.SetIntentStatus(c.Intent, c.Status.internal()) }
func (c IntentDeleted) apply(w *state.Writer)  { w.DeleteIntent(c.Intent) }
