package matchmaker

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An Override is what an operator has set for a resource's name. It stays when the resource is
// advertised again or expires. [Pool.Withdraw] removes it.
type Override struct {
	Resource string
	// Windows are by their start. Each is dropped once it is over.
	Windows []Window
	// Attributes take the place of the resource's own in its [Entry]. They may be nil.
	Attributes *classad.Ad
}

// A Window is a period in which a resource is cordoned. No claim is granted that is not known to
// end before it. A zero time leaves it open at that end. With both zero, the [Entry] is Cordoned.
type Window struct {
	From, Until time.Time
	Reason      string
}

// The limits on overrides.
const (
	maxOverrides       = 100_000
	maxWindows         = 16
	maxReasonBytes     = 256
	maxAnnotationBytes = 4096
	// A window's times lie in these years.
	firstWindowYear, lastWindowYear = 1971, 2200
)

// Override returns that of a resource's name. It is empty but for the name if there is none.
func (v *View) Override(resource string) (Override, bool) {
	if o := v.state.Override(resource); o != nil {
		return overriddenOf(o).Override, true
	}
	return Override{Resource: resource}, false
}

// Override is [View.Override].
func (p *Pool) Override(resource string) (Override, bool) { return p.current().Override(resource) }

// Overrides yields those of the names that come after one, in order.
func (v *View) Overrides(after string) iter.Seq[Override] {
	return func(yield func(Override) bool) {
		v.state.Overrides(after)(func(o *state.Override) bool { return yield(overriddenOf(o).Override) })
	}
}

// SetOverride replaces the override of a name, which need not be in the pool. One with no windows
// and no attributes removes it. No claim ends. The definitions that are no longer overridden come back.
//
// A pool has at most 100,000 overrides, each with up to 16 windows and 4,096 bytes of attributes.
func (p *Pool) SetOverride(now time.Time, o Override) ([]Change, error) {
	id, old := ID{Resource, o.Resource}, p.state.Override(o.Resource)
	if err := o.validate(); err != nil {
		return nil, fmt.Errorf("%w override of %v: %w", ErrInvalid, id, err)
	}
	next := Overridden{Override: o}.internal()
	slices.SortStableFunc(next.Windows, func(a, b state.Window) int { return a.From.Compare(b.From) })
	switch {
	case old == nil && next.IsEmpty():
		return nil, nil
	case old == nil && p.state.OverrideCount() >= maxOverrides:
		return nil, fmt.Errorf("%w override of %v: the pool has %d, which is the most", ErrInvalid, id, maxOverrides)
	}
	r := p.state.Resource(o.Resource)
	if r == nil {
		p.do(overriddenOf(&next))
		return p.done(), nil
	}
	own := ownAd(r.Ad, old)
	ad, err := p.annotated(own, &next)
	if err != nil {
		return nil, err
	}
	next.Covered = covered(own, &next)
	p.do(overriddenOf(&next))
	if set := differences(r.Ad, ad); set != nil {
		p.do(Patched{id, set, now})
	}
	if cordons := next.Cordons(); cordons != r.Cordoned && (cordons || old.Cordons()) {
		p.do(Cordoned{o.Resource, cordons})
	}
	return p.done(), nil
}

func (o Override) validate() error {
	size := 0
	for name, def := range o.Attributes.All() {
		size += len(name.String()) + len(def.String())
	}
	switch {
	case o.Resource == "":
		return errors.New("it needs a name")
	case len(o.Windows) > maxWindows:
		return fmt.Errorf("it has more than %d windows", maxWindows)
	case size > maxAnnotationBytes:
		return fmt.Errorf("its attributes take more than %d bytes", maxAnnotationBytes)
	case o.Attributes.Get("Name") != nil:
		return errors.New("it may not set Name")
	}
	for _, w := range o.Windows {
		if err := w.validate(); err != nil {
			return err
		}
	}
	return nil
}

func (w Window) validate() error {
	for _, t := range []time.Time{w.From, w.Until} {
		if year := t.UTC().Year(); !t.IsZero() && (year < firstWindowYear || year > lastWindowYear) {
			return fmt.Errorf("a window has a time in %d, and must lie between %d and %d", year, firstWindowYear, lastWindowYear)
		}
	}
	switch {
	case !w.Until.IsZero() && !w.Until.After(w.From):
		return errors.New("a window must end after it starts")
	case len(w.Reason) > maxReasonBytes:
		return fmt.Errorf("a window's reason has more than %d bytes", maxReasonBytes)
	}
	return nil
}

func overriddenOf(o *state.Override) Overridden {
	windows := convert(o.Windows, func(w state.Window) Window { return Window(w) })
	return Overridden{Override{o.Resource, windows, o.Attributes}, o.Covered}
}

func (c Overridden) internal() state.Override {
	o := c.Override
	windows := convert(o.Windows, func(w Window) state.Window { return state.Window(w) })
	return state.Override{Resource: o.Resource, Windows: windows, Attributes: o.Attributes, Covered: c.Covered}
}

func (p proposals) Override(o state.Override) { p.pool.do(overriddenOf(&o)) }

func (c Overridden) apply(w *state.Writer) { w.SetOverride(c.internal()) }

func (c Overridden) check(*state.State) error {
	if c.Override.Resource == "" {
		return errors.New("it needs a name")
	}
	return nil
}
