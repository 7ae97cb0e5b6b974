package matchmaker_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

func TestConfigureWeighsClaimsAgainOnAPoolAndItsReplica(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	before := matchmaker.Config{Groups: []matchmaker.Group{{Name: "g", Quota: 8}}}
	pool, err := matchmaker.New(before)
	replica, replicaErr := matchmaker.New(before)
	if err := errors.Join(err, replicaErr); err != nil {
		t.Fatal(err)
	}
	replicate := func(changes []matchmaker.Change, err error) {
		t.Helper()
		if err := errors.Join(err, replica.Apply(changes...)); err != nil {
			t.Fatal(err)
		}
	}
	advertise := func(kind matchmaker.Kind, text string) {
		ad, err := classad.Parse(text)
		replicate(nil, err)
		replicate(pool.Advertise(now, matchmaker.Advert{ID: matchmaker.ID{Kind: kind}, Ad: ad}))
	}
	advertise(matchmaker.Resource, `[Name = "n"; PartitionableSlot = true; MachineResources = "Cpus Memory"; Cpus = 64; Memory = 64000; Requirements = true]`)
	for i := range 20 {
		advertise(matchmaker.Request, fmt.Sprintf(`[Name = "j%d"; AccountingGroup = "g.ada"; RequestCpus = 2; RequestMemory = 1000; Requirements = true]`, i))
	}
	replicate(pool.Negotiate(now), nil)
	now = now.Add(time.Hour)
	old := pool.View()

	replicate(pool.Configure(now, matchmaker.Config{Weight: classad.Reference("Memory"), Groups: []matchmaker.Group{{Name: "g", Quota: 6000}}}))
	replicate(pool.Negotiate(now), nil)
	was := old.Shares(now).Accounts[0]
	if was.Usage != 8 {
		t.Errorf("an earlier view has the usage %v", was.Usage)
	}
	for _, p := range []*matchmaker.Pool{pool, replica} {
		if got := p.View().Shares(now).Accounts[0]; got.Claims != 6 || got.Usage != 6000 || got.RealPriority != was.RealPriority {
			t.Errorf("the account was %+v, and is %+v", was, got)
		}
	}
}
