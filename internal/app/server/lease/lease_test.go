package lease

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/symmatch/symmatch/matchmaker"
)

func advertise(table *Table, name string, ttl time.Duration) matchmaker.ID {
	id := matchmaker.ID{Kind: matchmaker.Resource, Name: name}
	table.Apply(matchmaker.Advertised{Entry: matchmaker.Entry{Advert: matchmaker.Advert{ID: id, TTL: ttl}}})
	return id
}

func checkNextDeadline(t *testing.T, table *Table, want time.Duration) {
	t.Helper()
	if deadline, _ := table.NextDeadline(); time.Until(deadline) != want {
		t.Errorf("the next lease has %v left, want %v", time.Until(deadline), want)
	}
}

func TestALeaseThatWasTakenAsExpiredCannotBeRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var table Table
		id := advertise(&table, "node", time.Second)
		time.Sleep(time.Second - time.Nanosecond)
		if _, ok := table.TakeExpired(); ok {
			t.Error("it expired early")
		}
		time.Sleep(time.Nanosecond)
		if got, _ := table.TakeExpired(); got != id || table.Renew(id) {
			t.Errorf("%v expired, or it could still be renewed", got)
		}
	})
}

func TestAnExtensionGivesNoLeaseMoreThanItsTTL(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var table Table
		id := advertise(&table, "node", 10*time.Second)
		time.Sleep(7 * time.Second)
		table.Extend(5 * time.Second)
		checkNextDeadline(t, &table, 8*time.Second)
		table.Renew(id)
		table.Extend(5 * time.Second)
		checkNextDeadline(t, &table, 10*time.Second)
	})
}

func TestOnlyAPauseOfTheProcessExtendsLeases(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var table Table
		ctx, stop := context.WithCancel(t.Context())
		go table.WatchForPauses(ctx)
		advertise(&table, "node", 10*time.Second)
		time.Sleep(6 * time.Second)
		stop()
		synctest.Wait()
		checkNextDeadline(t, &table, 4*time.Second)

		table.lastRunning = time.Now() // as if the watcher were frozen from here on
		time.Sleep(time.Minute)
		if id, ok := table.TakeExpired(); ok {
			t.Errorf("%v expired during the pause", id)
		}
		checkNextDeadline(t, &table, 4*time.Second)
	})
}
