package simulation

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/matchmaker"
)

// checkRebuilt compares the leader's pool with the follower's, and with one that is loaded from the store.
// If the leader has nothing left to grant, neither may the loaded pool, whose scheduler tries every request afresh.
func (r *run) checkRebuilt(leader *state.View, settled bool) {
	loaded, err := state.Load(r.ctx, defaultPolicy(), r.store.Store, nil)
	rebuiltIsSame.require(err == nil, "it does not load: %v", err)
	at := loaded.View().Revision
	nothingLost.require(at.Counter >= r.acknowledged, "the store ends at %v, and %d was acknowledged", at, r.acknowledged)
	want := describe(leader)
	requireSame("the loaded pool", describe(loaded.View()), want)
	if r.store.outageLeft() <= 0 {
		r.follower.follow(r.ctx)
		requireSame("the follower", describe(must(r.follower.feed.View())), want)
	}
	if !settled {
		return
	}
	for _, change := range loaded.Begin(time.Now(), nil).Pool.Negotiate(time.Now()) {
		switch c := change.(type) {
		case matchmaker.Granted:
			nothingWaits.require(false, "a new scheduler grants %s to %s", c.Claim.Resource, c.Claim.Request)
		case matchmaker.Held, matchmaker.Reserved:
			return // priorities and ages move between ticks, so it may make room sooner than the leader
		}
	}
}

func requireSame(what string, got, want []string) {
	lacks := func(lines, others []string) []string {
		return slices.DeleteFunc(slices.Clone(others), func(line string) bool { return slices.Contains(lines, line) })
	}
	if !slices.Equal(got, want) {
		rebuiltIsSame.require(false, "%s has\n%q\nin place of\n%q", what, lacks(want, got), lacks(got, want))
	}
}

// describe returns a line for each thing in a pool, and for what is worked out from those.
func describe(v *state.View) []string {
	inForce, _ := v.Policy()
	lines := []string{v.Revision.String(), string(inForce.Text)}
	add := func(value any) { lines = append(lines, string(appendValue(nil, reflect.ValueOf(value)))) }
	for _, change := range v.Pool.Snapshot() {
		// Equal priorities may be stored as of different times, so they are compared in the shares.
		if _, isAccount := change.(matchmaker.AccountSet); !isAccount {
			add(change)
		}
	}
	shares := v.Pool.Shares(time.Now())
	for _, account := range shares.Accounts {
		add(account)
	}
	shares.Accounts = nil
	add(shares)
	for e := range v.Pool.Entries(matchmaker.Resource, "") {
		add(v.Pool.Remaining(e.Name))
	}
	for e := range v.Pool.Entries(matchmaker.Request, "") {
		if progress, isJob := v.Pool.Progress(e.Name); isJob {
			add(progress)
		}
	}
	return lines
}

// appendValue prints every field, so that a new one is compared too.
func appendValue(text []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.String:
		return append(text, v.String()...)
	case reflect.Float64:
		return strconv.AppendFloat(text, v.Float(), 'g', 6, 32)
	case reflect.Slice:
		for i := range v.Len() {
			text = append(appendValue(text, v.Index(i)), ',')
		}
		return text
	case reflect.Pointer:
		if v.IsNil() {
			return text
		}
	}
	switch value := v.Interface().(type) {
	case time.Time:
		return strconv.AppendInt(text, value.UnixMilli(), 10)
	case *matchmaker.Gang:
		return fmt.Append(text, value.Ads())
	case *classad.Ad, classad.Value:
		return fmt.Append(text, value)
	}
	if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
		return fmt.Append(text, v.Interface())
	}
	text = append(append(text, v.Type().Name()...), '{')
	for i := range v.NumField() {
		text = append(appendValue(text, v.Field(i)), ' ')
	}
	return append(text, '}')
}
