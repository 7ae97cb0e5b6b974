package matchmaker_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

// TestWeek runs a full pool for a week. Each user wants all they can get, between
// coming and going. Usage is averaged over the last day.
func TestWeek(t *testing.T) {
	const slots, step = 600, 10 * time.Minute
	type user struct {
		name        string
		factor      float64
		from, until time.Duration
	}
	users := []user{
		{"physics.ada", 1000, 0, 7 * day},
		{"physics.bo", 4000, day / 2, 7 * day},
		{"physics.cy", 9000, day, 7 * day},
		{"physics.di", 500, 0, 2 * day},
		{"biology.ed", 1000, 0, 3 * day},
		{"biology.flo", 1000, day, 7 * day},
		{"biology.gus", 2000, 2 * day, 7 * day},
		{"arts.hal", 1000, 3 * day, 7 * day},
		{"visitor", 1000, 0, 4 * day},
	}
	config := mm.Config{Accounts: map[string]mm.Terms{}, Groups: []mm.Group{
		{Name: "physics", Fraction: 0.6, AcceptSurplus: true},
		{Name: "biology", Fraction: 0.4, AcceptSurplus: true},
		{Name: "arts", Quota: 50},
	}}
	for _, u := range users {
		config.Accounts[u.name] = mm.Terms{Factor: u.factor}
	}
	p, random := newPool(t, config), rand.New(rand.NewPCG(1, 2))
	p.many(mm.Resource, "r", slots, "Cpus = 1")
	usage, submitted, model := map[string]float64{}, 0, simple("", "")
	for elapsed := time.Duration(0); elapsed < 7*day; elapsed += step {
		p.now, p.log = epoch.Add(elapsed), nil
		for _, c := range slices.Collect(p.Claims(0)) {
			if random.IntN(12) == 0 { // a job takes two hours on average
				p.must(p.Release(p.now, c.ID))
			}
		}
		queued := map[string]int{}
		for _, a := range p.Shares(p.now).Accounts {
			queued[a.Name] = a.Waiting
		}
		for _, u := range users {
			for waiting := queued[u.name]; waiting < 100 && u.from <= elapsed && elapsed < u.until; waiting++ {
				submitted++
				p.put(mm.Request, model.With(classad.Attr("Name", classad.String(fmt.Sprint(submitted))), classad.Attr("Owner", classad.String(u.name))))
			}
		}
		if p.settle(); elapsed >= 6*day {
			for name, used := range p.usage() {
				usage[name] += used * float64(step) / float64(day)
			}
		}
	}
	near := func(name string, got, want float64) {
		t.Logf("%s has %.1f of %.1f, off by %.2f%%", name, got, want, 100*(got/want-1))
		if !(math.Abs(got/want-1) <= 0.02) {
			t.Errorf("%s is off by more than 2%%", name)
		}
	}
	for _, g := range p.Shares(p.now).Groups {
		var used, parts float64
		stayed := slices.DeleteFunc(slices.Clone(users), func(u user) bool { return u.until < 7*day || p.account(u.name).Group != g.Name })
		for _, u := range stayed {
			used, parts = used+usage[u.name], parts+1/math.Sqrt(u.factor)
		}
		near(g.Name, used, g.Quota)
		for _, u := range stayed {
			near(u.name, usage[u.name], g.Quota/math.Sqrt(u.factor)/parts)
		}
	}
}
