package web

import (
	"net/http"
	"sync"
	"time"
)

const (
	// shortestRefresh is the least time between two renderings of an open view.
	shortestRefresh = time.Second
	// clockRefresh is how long a rendering lasts while the pool does not change, as ages and expressions read the clock.
	clockRefresh = 10 * time.Second
	// restFactor is how many times as long as a refresh took the server then rests from refreshing.
	restFactor = 15
	// costlyView is the time beyond which a new visitor takes a recent rendering in place of a current one.
	costlyView = 250 * time.Millisecond
	// keepUnused is how long a view is kept once no page shows it.
	keepUnused = 10 * time.Second
)

// sharedViews bounds what open pages cost the server, however many there are and however large the pool is.
//
// Pages that show the same view share one rendering. Views are refreshed one at a time, and each rests in
// proportion to its cost and to the number of views. So together they use at most a sixteenth of one core,
// and a costly view does not slow the cheap ones.
type sharedViews struct {
	// turn is held while a view is refreshed.
	turn chan struct{}

	mu    sync.Mutex
	views map[viewKey]*sharedView
}

// A viewKey has all that a rendering depends on, but for the pool and the time.
type viewKey struct {
	path, query string
	// identity and role are set only for a personal view.
	identity, role string
}

type sharedView struct {
	latest *timedRendering // nil until there is one
	// refreshed is closed when the refresh that is under way ends. It is nil if none is.
	refreshed chan struct{}
	used      time.Time
}

type timedRendering struct {
	rendering
	// epoch and counter are a revision that it includes.
	epoch, counter uint64
	at             time.Time
	took           time.Duration
}

func newSharedViews() sharedViews {
	return sharedViews{turn: make(chan struct{}, 1), views: map[viewKey]*sharedView{}}
}

func (v *visit) key(path string) viewKey {
	key := viewKey{path: path, query: v.query.Encode()}
	if views[path].personal {
		key.identity, key.role = v.status.Identity, v.status.Role.String()
	}
	return key
}

func (v *visit) renderView(path string) *timedRendering {
	start := time.Now()
	r := v.site.render(v.ask(views[path].show))
	return &timedRendering{r, v.status.Revision.GetEpoch(), v.status.Revision.GetCounter(), start, time.Since(start)}
}

// includes reports whether the pool has not changed between the rendering and a visit.
func (r *timedRendering) includes(v *visit) bool {
	return r.epoch == v.status.Revision.GetEpoch() && r.counter >= v.status.Revision.GetCounter()
}

// forVisit returns the rendering for a page that is being opened.
func (s *sharedViews) forVisit(v *visit, path string) rendering {
	s.mu.Lock()
	shared := s.find(v.key(path))
	r := shared.latest
	s.mu.Unlock()
	if r != nil {
		current := r.includes(v) && time.Since(r.at) < shortestRefresh
		if recent := r.took > costlyView && time.Since(r.at) < restFactor*r.took; current || recent {
			return r.rendering
		}
	}
	r = v.renderView(path)
	s.keep(v, shared, r)
	return r.rendering
}

// forStream returns the latest rendering, which may be nil, and starts a refresh if one is due.
// The channel, unless nil, is closed when there may be a later one.
func (s *sharedViews) forStream(v *visit, path string) (*timedRendering, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	shared := s.find(v.key(path))
	if shared.refreshed == nil && s.isDue(shared.latest, v) {
		shared.refreshed = make(chan struct{})
		go s.refresh(v, path, shared)
	}
	return shared.latest, shared.refreshed
}

func (s *sharedViews) isDue(r *timedRendering, v *visit) bool {
	if r == nil {
		return true
	}
	age, rest := time.Since(r.at), r.took*time.Duration((restFactor+1)*len(s.views))
	return age >= max(shortestRefresh, rest) && (!r.includes(v) || age >= clockRefresh)
}

// refresh renders a view with one visitor's credentials. If they leave, the stream of another starts again.
func (s *sharedViews) refresh(v *visit, path string, shared *sharedView) {
	select {
	case s.turn <- struct{}{}:
		s.keep(v, shared, v.renderView(path))
		<-s.turn
	case <-v.ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	close(shared.refreshed)
	shared.refreshed = nil
}

// keep shares a rendering, unless it says only that its own visitor has left or been refused.
func (s *sharedViews) keep(v *visit, shared *sharedView, r *timedRendering) {
	if v.ctx.Err() != nil || r.status == http.StatusUnauthorized || r.status == http.StatusServiceUnavailable {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if shared.latest == nil || r.at.After(shared.latest.at) {
		shared.latest = r
	}
	shared.used = time.Now()
}

// find returns a view's place. The caller holds the lock.
func (s *sharedViews) find(key viewKey) *sharedView {
	now := time.Now()
	for other, shared := range s.views {
		if now.Sub(shared.used) > keepUnused {
			delete(s.views, other)
		}
	}
	shared := s.views[key]
	if shared == nil {
		shared = &sharedView{}
		if len(s.views) < 2*maxStreams {
			s.views[key] = shared
		}
	}
	shared.used = now
	return shared
}

// forget drops every rendering, so that whoever has just changed the pool sees that.
func (s *sharedViews) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.views)
}
