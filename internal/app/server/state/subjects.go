package state

import (
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// Subjects returns the ads that a change is about. It is empty for one that
// watches do not show.
func Subjects(change store.Change) []matchmaker.ID {
	switch c := change.What.(type) {
	case matchmaker.Advertised:
		return []matchmaker.ID{c.Entry.ID}
	case matchmaker.Patched:
		return []matchmaker.ID{c.ID}
	case matchmaker.Removed:
		return []matchmaker.ID{c.ID}
	case matchmaker.SetAside:
		return []matchmaker.ID{c.ID}
	case matchmaker.Cordoned:
		return []matchmaker.ID{ResourceID(c.Resource)}
	}
	if change.Intent != nil {
		return []matchmaker.ID{IntentID(change.Intent.Intent.Name)}
	}
	if change.Claim == nil {
		return nil
	}
	return []matchmaker.ID{RequestID(change.Claim.Request), ResourceID(change.Claim.Resource)}
}

// ResourceID returns the id of a resource.
func ResourceID(name string) matchmaker.ID {
	return matchmaker.ID{Kind: matchmaker.Resource, Name: name}
}

// RequestID returns the id of a request.
func RequestID(name string) matchmaker.ID { return matchmaker.ID{Kind: matchmaker.Request, Name: name} }

// kindIntent lets filters and the feed name an intent as they name an ad.
const kindIntent matchmaker.Kind = 255

// IntentID returns the id that stands for an intent.
func IntentID(name string) matchmaker.ID { return matchmaker.ID{Kind: kindIntent, Name: name} }
