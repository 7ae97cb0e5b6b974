// Package simulate replays a trace through a [matchmaker.Pool] on a virtual clock.
// The pool decides everything. This package only tells it when jobs arrive and end, and keeps the figures.
package simulate

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/symmatch/symmatch/internal/app/simulate/trace"
	"github.com/symmatch/symmatch/matchmaker"
)

const (
	// maxIdle is how long the clock goes on once nothing runs and nothing is left to arrive.
	// A pool whose ads read the time is always due again, so it would never stop by itself.
	maxIdle = 7 * 24 * time.Hour
	// maxEvictions is how often a job may start over. Some policies evict a long job for ever.
	maxEvictions = 1000
)

// A Simulation is a trace and the resources that it runs on. It can be run under any number of policies.
type Simulation struct {
	Trace     *trace.Trace
	Resources []matchmaker.Advert
	// OnProgress, unless nil, is told how many of the trace's jobs have left the pool.
	OnProgress func(jobs int)
}

// A job is one of the trace's, while it is in the pool.
type job struct {
	*trace.Job
	request matchmaker.ID
	// tasks counts the runs that it has yet to finish: one, unless it is an array.
	tasks   int
	isArray bool
	// current is its run, if it has one and is no array.
	current *run
	// evictions counts the runs that it has lost since one last finished.
	evictions int
	left      bool
}

// A replay is the state of one call of [Simulation.Run].
type replay struct {
	pool  *matchmaker.Pool
	now   time.Time
	books books
	// arrivals are the jobs that are yet to come, and arrived those that have, in order.
	arrivals []trace.Job
	arrived  []*job
	byName   map[string]*job
	names    uniqueNames
	byClaim  map[matchmaker.ClaimID]*run
	ends     runsByEnd
	// lastActive is when a job last arrived, or a claim ended.
	lastActive time.Time
	// hopeless holds the jobs that have reached maxEvictions, and are still to be withdrawn.
	hopeless []*job
}

// Run replays the trace in a pool that has a policy, and no ads yet.
func (s Simulation) Run(ctx context.Context, pool *matchmaker.Pool) (*Result, error) {
	r := &replay{
		pool: pool, now: s.Trace.Start(), arrivals: s.Trace.Jobs, books: books{start: s.Trace.Start()},
		byName: map[string]*job{}, names: uniqueNames{}, byClaim: map[matchmaker.ClaimID]*run{},
	}
	if err := r.advertiseResources(s.Resources); err != nil {
		return nil, err
	}
	r.books.capacity = pool.Shares(r.now).Weight
	for more := true; more; r.now, more = r.nextInstant() {
		if err := r.endRuns(); err != nil {
			return nil, err
		}
		r.admitArrivals()
		if err := r.negotiate(ctx); err != nil {
			return nil, err
		}
		if s.OnProgress != nil {
			s.OnProgress(len(r.arrived) - len(r.byName))
		}
	}
	if err := r.noteStranded(ctx); err != nil {
		return nil, err
	}
	return r.books.result(), nil
}

func (r *replay) advertiseResources(resources []matchmaker.Advert) error {
	names := uniqueNames{}
	for _, resource := range resources {
		ad := emptied(resource.Ad)
		if ad == nil {
			continue
		}
		id := matchmaker.ID{Kind: matchmaker.Resource, Name: names.take(resource.Name)}
		if _, err := r.pool.Advertise(r.now, matchmaker.Advert{ID: id, Ad: ad}); err != nil {
			return err
		}
	}
	if len(names) == 0 {
		return errors.New("the pool has no resources to run the jobs on; a dynamic slot counts only through its partitionable slot")
	}
	return nil
}

// nextInstant returns the first of the next end, the next arrival and the pool's own next timer.
// When there is none, it returns the present and false.
func (r *replay) nextInstant() (time.Time, bool) {
	times := make([]time.Time, 0, 3)
	if len(r.ends) > 0 {
		times = append(times, r.ends[0].end)
	}
	if len(r.arrivals) > 0 {
		times = append(times, r.arrivals[0].Submit)
	}
	if due := r.pool.Due(); !due.IsZero() && (len(times) > 0 || len(r.byName) > 0 && due.Sub(r.lastActive) <= maxIdle) {
		if !due.After(r.now) {
			due = r.now.Add(time.Second) // the pool has had its turn at this instant
		}
		times = append(times, due)
	}
	if len(times) == 0 {
		return r.now, false
	}
	return slices.MinFunc(times, time.Time.Compare), true
}

func (r *replay) endRuns() error {
	for len(r.ends) > 0 && !r.ends[0].end.After(r.now) {
		ended := heap.Pop(&r.ends).(*run)
		ended.job.tasks--
		ended.job.current, ended.job.evictions = nil, 0
		r.books.finish(ended)
		for _, c := range ended.claims {
			r.closeClaim(c)
		}
		for _, c := range ended.claims {
			changes, err := r.pool.Release(r.now, c.id)
			if err != nil {
				return fmt.Errorf("ending job %q: %w", ended.job.Name, err)
			}
			r.observe(changes)
		}
	}
	return nil
}

func (r *replay) admitArrivals() {
	for ; len(r.arrivals) > 0 && !r.arrivals[0].Submit.After(r.now); r.arrivals = r.arrivals[1:] {
		j := &job{Job: &r.arrivals[0], tasks: 1}
		j.request = matchmaker.ID{Kind: matchmaker.Request, Name: r.names.take(j.Name)}
		if size, ok := j.Ad.Value("ArraySize").AsNumber(); ok {
			j.tasks, j.isArray = int(size), true
		}
		r.arrived, r.byName[j.request.Name], r.lastActive = append(r.arrived, j), j, r.now
		changes, err := r.pool.Advertise(r.now, matchmaker.Advert{ID: j.request, Ad: j.Ad})
		if err != nil {
			r.giveUp(j, err.Error())
		}
		r.observe(changes)
	}
}

// negotiate steps the pool until it has nothing more to grant.
func (r *replay) negotiate(ctx context.Context) error {
	for more := true; more; {
		if err := ctx.Err(); err != nil {
			return err
		}
		var changes []matchmaker.Change
		changes, more = r.pool.Step(r.now)
		r.observe(changes)
		for len(r.hopeless) > 0 {
			j := r.hopeless[0]
			r.hopeless = r.hopeless[1:]
			if j.left {
				continue
			}
			r.giveUp(j, fmt.Sprintf("it was evicted %d times", j.evictions))
			changes, err := r.pool.Withdraw(r.now, j.request)
			if err != nil {
				return err
			}
			r.observe(changes)
			more = true
		}
	}
	return nil
}

// observe follows what the pool has done.
func (r *replay) observe(changes []matchmaker.Change) {
	for _, change := range changes {
		switch c := change.(type) {
		case matchmaker.Granted:
			r.addClaim(c.Claim)
		case matchmaker.Ended:
			if running := r.byClaim[c.Claim]; running != nil {
				r.loseClaim(running, c.Claim)
			}
		case matchmaker.Removed:
			j := r.byName[c.ID.Name]
			if j != nil && j.tasks > 0 {
				r.giveUp(j, "the pool removed it: "+c.Cause.String())
			} else if j != nil {
				r.remove(j)
			}
		case matchmaker.SetAside:
			if c.ID.Kind == matchmaker.Resource {
				r.books.setAside = append(r.books.setAside, c)
			}
		}
	}
}

func (r *replay) remove(j *job) {
	j.left = true
	delete(r.byName, j.request.Name)
}

func (r *replay) giveUp(j *job, reason string) {
	r.remove(j)
	r.books.unfinished = append(r.books.unfinished, Unfinished{j.Name, j.Line, reason})
}

// noteStranded asks the pool why each job that is left could not run, even with nothing else running.
func (r *replay) noteStranded(ctx context.Context) error {
	view := r.pool.View()
	for _, j := range r.arrived {
		if j.left {
			continue
		}
		reason, err := view.Why(ctx, r.now, j.request.Name)
		if err != nil {
			return err
		}
		r.giveUp(j, reason.String())
	}
	return nil
}

// uniqueNames counts the uses of each name. A pool holds one ad of a name, and a file may hold several.
type uniqueNames map[string]int

// take returns the name, or if that is taken, one such as "name (2)".
func (u uniqueNames) take(name string) string {
	u[name]++
	if u[name] == 1 {
		return name
	}
	return u.take(fmt.Sprintf("%s (%d)", name, u[name]))
}
