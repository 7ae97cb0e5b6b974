package service

import (
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/matchmaker"
)

func errNotOwner(id matchmaker.ID, owner string) error {
	return fault.NotOwner.Errorf("%v belongs to %q", id, owner)
}

func errNoSuchAd(id matchmaker.ID) error { return fault.NoSuchAd.Errorf("the pool has no %v", id) }

// owners is a transaction or a view, either of which knows who owns what.
type owners interface {
	Owner(matchmaker.ID) (string, bool)
	IntentOwner(name string) (string, bool)
}

// checkOwner fails unless the ad is in the pool and the caller may change it.
func checkOwner(pool owners, caller *auth.Identity, id matchmaker.ID) error {
	switch owner, exists := pool.Owner(id); {
	case !exists:
		return errNoSuchAd(id)
	case !caller.MayChange(owner):
		return errNotOwner(id, owner)
	}
	return nil
}

// intentOwnerFor returns who owns an intent, or would if the caller applied it. It fails
// if the caller may not change it.
func intentOwnerFor(pool owners, caller *auth.Identity, name string) (string, error) {
	owner, exists := pool.IntentOwner(name)
	switch {
	case !exists:
		return caller.Name, nil
	case !caller.MayChange(owner):
		return "", fault.NotOwner.Errorf("intent %q belongs to %q", name, owner)
	}
	return owner, nil
}
