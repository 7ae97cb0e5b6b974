package simulation

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A transcript has the steps of a run, each with what the pool decided. Another goroutine may print it.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) add(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fmt.Fprintf(&t.text, format+"\n", args...)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func clockText(t time.Time) string { return t.UTC().Format("04:05.99") }

func (t *transcript) addCommit(r *store.Record) {
	add := func(format string, args ...any) { t.add("       "+clockText(r.Time)+" "+format, args...) }
	for _, change := range r.Changes {
		switch c := change.What.(type) {
		case matchmaker.Granted:
			add("%v: %s has %s", c.Claim.ID, c.Claim.Request, c.Claim.Resource)
		case matchmaker.Ended:
			add("%v ends: %v", c.Claim, c.Cause)
		case matchmaker.Preempted:
			add("%v is to give way to %q at %s", c.Claim, c.For, clockText(c.EndsAt))
		case matchmaker.Removed:
			add("%s leaves: %v", c.ID.Name, c.Cause)
		case matchmaker.Held:
			add("%s is held for %q, with weight %v", c.Resource, c.Request, c.Weight)
		case matchmaker.BackedOff:
			add("%s backs off from %s", c.Request, c.Resource)
		case matchmaker.Reserved:
			var resources []string
			for _, planned := range c.Reservation.Claims {
				resources = append(resources, planned.Resource)
			}
			add("%s reserves %v from %s", c.Reservation.Request, resources, clockText(c.Reservation.Start))
		}
	}
}
