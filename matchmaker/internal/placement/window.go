package placement

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// windowDuring returns the first of a resource's windows that a period overlaps, or nil.
func (p *Planner) windowDuring(s claimPeriod, resource string) *state.Window {
	windows := p.State.WindowsOn(resource)
	for i, w := range windows {
		if !w.IsOver(s.from) && s.lastsUntil(w.From) {
			return &windows[i]
		}
	}
	return nil
}

// windowsFor returns the windows of the resources that an applicant may match.
func (p *Planner) windowsFor(a Applicant) (windows []state.Window) {
	for o := range p.State.Overrides("") {
		r := p.State.Resource(o.Resource)
		if r == nil {
			continue
		}
		if _, matches := slices.BinarySearch(a.matches, r.Row); !matches && a.matches != nil {
			continue
		}
		windows = append(windows, o.Windows...)
	}
	return windows
}

// startsBeforeWindows returns for each window, in order, how many of some sorted start times let an applicant end before it.
func (p *Planner) startsBeforeWindows(a Applicant, times []time.Time) (counts []int) {
	for _, w := range p.windowsFor(a) {
		counts = append(counts, sort.Search(len(times), func(i int) bool { return claimPeriod{from: times[i], duration: a.duration}.lastsUntil(w.From) }))
	}
	slices.Sort(counts)
	return counts
}

// WindowText says when a resource is cordoned and why, in words that follow its name.
func WindowText(w state.Window) string {
	text := "is cordoned"
	if !w.From.IsZero() {
		text += " from " + timeText(w.From)
	}
	if !w.Until.IsZero() {
		text += " until " + timeText(w.Until)
	}
	if w.Reason != "" {
		text += fmt.Sprintf(" (%q)", w.Reason)
	}
	return text
}

func (p *Planner) windowReason(resource string, w *state.Window) Reason {
	detail := resource + " " + WindowText(*w)
	if w.From.After(p.Now) {
		detail += ", and it is not known to end before then"
	}
	return Reason{Window, resource, detail}
}

// windowNote returns words to add to a reason if a window keeps a period off a resource.
func (p *Planner) windowNote(s claimPeriod, resource string) string {
	if w := p.windowDuring(s, resource); w != nil && *w != (state.Window{}) {
		return "; " + resource + " " + WindowText(*w)
	}
	return ""
}

// bestWindowNote returns the first [Planner.windowNote] among the resources that a request would like best.
func (p *Planner) bestWindowNote(q *Query) string {
	if p.State.OverrideCount() == 0 {
		return ""
	}
	seen := 0
	for c := range p.Unclaimed().Offers(&q.unclaimed) {
		seen++
		if note := p.windowNote(p.periodOf(q.Name, q.Duration), c.Name); note != "" || seen == shortlist {
			return note
		}
	}
	return ""
}

// gangWindowNote is [Planner.windowNote] for the resource that a sound gang has found unavailable.
func (p *Planner) gangWindowNote(g *state.GangAd, f *gang.Failure) string {
	if f.Kind != gang.Unavailable || p.State.OverrideCount() == 0 {
		return ""
	}
	tree, _ := p.State.Assemble(g)
	return p.windowNote(p.periodOf(g.Name, p.gangDuration(tree)), f.Resource)
}

// windowAwaited returns words to add to a reservation's reason if it starts when a window ends.
func (p *Planner) windowAwaited(v *state.Reservation) string {
	for _, c := range v.Claims {
		for _, w := range p.State.WindowsOn(c.Resource) {
			if w.Until.Equal(v.Start) {
				return ", as " + c.Resource + " " + WindowText(w)
			}
		}
	}
	return ""
}
