package state

import (
	"iter"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
)

// An Override is what an operator has set for a resource's name, which need not be in the
// pool. It is immutable. Package matchmaker describes the fields.
type Override struct {
	Resource            string
	Windows             []Window
	Attributes, Covered *classad.Ad
}

// A Window is a period in which a resource is cordoned. A zero time leaves it open at that end.
type Window struct {
	From, Until time.Time
	Reason      string
}

// IsIndefinite reports whether the window has neither a start nor an end.
func (w Window) IsIndefinite() bool { return w.From.IsZero() && w.Until.IsZero() }

// IsOver reports whether the window has ended at a time.
func (w Window) IsOver(t time.Time) bool { return !w.Until.IsZero() && !w.Until.After(t) }

// IsEmpty reports whether the override sets nothing.
func (o *Override) IsEmpty() bool { return len(o.Windows)+o.Attributes.Len() == 0 }

// Cordons reports whether the override has an indefinite window. It may be nil.
func (o *Override) Cordons() bool {
	return o != nil && slices.ContainsFunc(o.Windows, Window.IsIndefinite)
}

// Without returns a copy that lacks some windows.
func (o *Override) Without(drop func(Window) bool) Override {
	rest := *o
	rest.Windows = slices.DeleteFunc(slices.Clone(o.Windows), drop)
	return rest
}

// Override returns that of a resource's name, or nil.
func (s *State) Override(resource string) *Override {
	o, _ := s.overrides.Get(resource)
	return o
}

// OverrideCount returns how many names have one.
func (s *State) OverrideCount() int { return s.overrides.Len() }

// Overrides yields those of the names that come after one, in order.
func (s *State) Overrides(after string) iter.Seq[*Override] {
	return func(yield func(*Override) bool) {
		s.overrides.Ascend(after, func(name string, o *Override) bool { return name == after || yield(o) })
	}
}

// WindowsOn returns the windows of a resource, by their start.
func (s *State) WindowsOn(resource string) []Window {
	if o := s.Override(resource); o != nil {
		return o.Windows
	}
	return nil
}

// SetOverride replaces the override of a name, or removes it if the new one is empty. It leaves the resource's entry alone.
func (w *Writer) SetOverride(o Override) {
	before := w.WindowsOn(o.Resource)
	if o.IsEmpty() {
		w.overrides.Delete(o.Resource)
	} else {
		w.overrides.Set(o.Resource, &o)
	}
	w.Version++
	if !slices.Equal(before, o.Windows) {
		w.observer.WindowsChanged(o.Resource, before, o.Windows)
	}
}
