package state

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// runRandomCommand ignores the errors of commands, which then change nothing.
func runRandomCommand(random *rand.Rand, tx *Tx) {
	id := matchmaker.ID{Kind: matchmaker.Kind(1 + random.IntN(2)), Name: fmt.Sprint(random.IntN(5))}
	var claim matchmaker.ClaimID
	if claims := tx.Pool.ClaimsOf(id); len(claims) > 0 {
		claim = claims[0].ID
	}
	switch random.IntN(8) {
	case 0, 1, 2:
		advert := matchmaker.Advert{ID: id, Ad: classad.New(classad.Attr("Requirements", classad.Bool(true)), classad.Attr("N", classad.Int(random.Int64N(3))))}
		if id.Kind == matchmaker.Resource {
			advert.AcceptWithin = time.Hour
		}
		var exists bool
		if advert.Owner, exists = tx.Owner(id); !exists {
			advert.Owner = fmt.Sprint("user", random.IntN(3))
		}
		_ = tx.Do(tx.Pool.Advertise(tx.Now, advert))
	case 3:
		_ = tx.Do(tx.Pool.Withdraw(tx.Now, id))
	case 4:
		_ = tx.Do(tx.Pool.Accept(claim))
	case 5:
		_ = tx.Do(tx.Pool.Release(tx.Now, claim))
	default:
		tx.Add(tx.Pool.Negotiate(tx.Now))
	}
}

// A transaction describes its changes from the previous view and its own notes. A follower
// that applies them one at a time can simply look each subject up.
func TestARecordDescribesEachChangeAsThePoolWasThen(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		leader, _ := newState(Policy{Config: matchmaker.Config{}}, nil)
		follower, _ := newState(Policy{Config: matchmaker.Config{}}, nil)
		leader.takeView()
		for turn := range 40 {
			tx := leader.Begin(time.Unix(int64(1e9+turn), 0), nil)
			for range random.IntN(12) {
				runRandomCommand(random, tx)
			}
			leader.Advance(tx.Record)
			for _, change := range tx.Record.Changes {
				checkAndReplay(t, follower, change)
			}
			want := map[string]int{}
			for _, change := range leader.View().AsEvents(Filter{}, false) {
				if change.Claim == nil {
					want[change.Owners[0]]++
				}
			}
			for owner, count := range leader.adCounts {
				if count != want[owner] || count != follower.adCounts[owner] {
					t.Fatalf("seed %d: the leader counts %v and the follower %v, want %v", seed, leader.adCounts, follower.adCounts, want)
				}
			}
		}
	}
}

func checkAndReplay(t *testing.T, follower *State, change store.Change) {
	t.Helper()
	owners := ownersOf(change, follower.Owner)
	var claim matchmaker.Claim
	if change.Claim != nil {
		claim, _ = follower.pool.Claim(change.Claim.ID)
	}
	if err := follower.replay(&store.Record{Changes: []store.Change{change}}); err != nil {
		t.Fatal(err)
	}
	switch change.What.(type) {
	case matchmaker.Advertised:
		owners = ownersOf(change, follower.Owner)
	case matchmaker.Granted, matchmaker.Accepted:
		claim, _ = follower.pool.Claim(change.Claim.ID)
	}
	if !slices.Equal(change.Owners, owners) || change.Claim != nil && !reflect.DeepEqual(*change.Claim, claim) {
		t.Fatalf("%+v is described by %q and %+v, want %q and %+v", change.What, change.Owners, change.Claim, owners, claim)
	}
}
