package schedule

import (
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A gangSearch is the latest search for a gang. Its members wait in the queue like
// any other request, and the turn of one is the turn of all.
type gangSearch struct {
	waiter
	ad *state.GangAd
	// due says that something has changed which may help, and notBefore when a long search may be repeated.
	due       bool
	notBefore time.Time
	// classes holds the members that are blocked, by subqueue.
	classes map[string]*blockedClass
}

// tryGang grants a member's whole gang, or blocks the member. If the search is
// paused, the member stays first in the queue.
func (s *Scheduler) tryGang(ad *state.GangAd, r *state.Request) {
	g := s.gangs[ad.Name]
	if g == nil || g.ad != ad {
		s.forgetGang(ad.Name)
		g = &gangSearch{ad: ad, due: true, classes: map[string]*blockedClass{}}
		g.gang, s.gangs[ad.Name] = g, g
	}
	if g.due && !s.now.Before(g.notBefore) {
		s.searchGang(g)
	}
	if s.long.paused == nil && s.State.RequestAt(r.Row).Claim == 0 {
		c := s.queue.blockInGang(r, ad)
		g.classes[c.key.subqueue] = c
	}
}

func (s *Scheduler) searchGang(g *gangSearch) {
	ad := g.ad
	tree, fault := s.State.Assemble(ad)
	if fault != "" {
		s.liftGang(ad)
		g.due = false
		return
	}
	tick := s.tick
	search(s, &g.waiter, func(p *placement.Planner) placement.Resolution { return p.ResolveGangAd(ad, true) }, func(found placement.Resolution, outdated bool) {
		steps := found.Steps
		if (outdated || s.tick != tick) && found.Outcome == placement.Satisfied {
			found = s.planner.ConfirmGangAd(ad, found.Bindings)
			if found.Outcome != placement.Satisfied {
				return
			}
		}
		wantsReservation := found.Outcome != placement.Satisfied && s.reserveForGang(ad)
		makesRoom := found.Outcome == placement.Impossible && s.makeGangRoom(ad)
		if !makesRoom {
			s.liftGang(ad)
		}
		for _, b := range found.Bindings {
			if b.IsNew() {
				s.grant(s.now, s.State.Request(b.Member), new(b.Claim))
			}
		}
		g.due, g.notBefore = false, s.retryTime(steps)
		if found.Outcome == placement.Satisfied && len(found.Bindings) == len(tree.Members) {
			s.waits.clear(&g.waiter)
			return
		}
		d := placement.GangDependence(tree, found)
		d.Reservation = wantsReservation
		if makesRoom {
			d.Room, d.Submitter = true, s.State.Request(tree.Members[0].Name).Submitter
		}
		s.waits.set(&g.waiter, d)
		if outdated {
			s.wakeGang(g) // what has happened meanwhile may help
		}
	})
}

// wakeGang has a gang searched again, as soon as it may be.
func (s *Scheduler) wakeGang(g *gangSearch) {
	g.due = true
	s.long.noteWoken(&g.waiter)
	if s.now.Before(g.notBefore) {
		s.timers.add(timer{at: g.notBefore, kind: gangTimer, owner: g.ad.Name})
		return
	}
	for _, c := range g.classes {
		s.queue.startProbe(c)
	}
}

// forgetGang drops the search for a gang whose ad or members have changed, and gives the members another turn.
func (s *Scheduler) forgetGang(name string) {
	g := s.gangs[name]
	if g == nil {
		return
	}
	delete(s.gangs, name)
	s.long.abandonFor(&g.waiter)
	s.waits.clear(&g.waiter)
	for _, c := range g.classes {
		s.queue.startProbe(c)
	}
}
