package matchmaker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// The limits on an estimate of demand.
const (
	maxTemplates    = 100
	defaultMachines = 10_000
	maxMachines     = 100_000
	// An estimate stops once it has tried so many machines, or granted so many claims, in all.
	maxMachinesTried = 200_000
	maxClaimsTried   = 500_000
)

// A Demand says how many new machines the waiting requests would fill.
type Demand struct {
	// Templates has one for each template, in order.
	Templates []TemplateDemand
	// Waiting is how many requests wait once the pool has granted all that it can as it is.
	Waiting int
	// Unmet is the requests that would still wait with the new machines.
	Unmet QueueSummary
}

// A TemplateDemand is the part of a [Demand] for one kind of machine.
type TemplateDemand struct {
	// Name is the template's, or else "template N", from 1.
	Name string
	// Machines is how many would get a claim, and Claims how many those would get.
	Machines, Claims int
	// Capacity is what they would have together, and use.
	Capacity []Capacity
	// Limited says that the estimate stopped at a limit while something still waited, so that more might be filled.
	Limited bool
}

// EstimateDemand says how many machines of each template the waiting requests would fill, within the
// policy. A template is the ad that a new machine would have, but for its Name and Machine. There are at
// most 100, and at most limit machines of each, which is 10,000 if it is 0 and may be up to 100,000.
//
// It negotiates in a copy of the pool, to which it adds a machine whenever those before are full. Templates with the fewest
// named resources beyond Cpus, Memory and Disk go first, so that no GPUs are bought for requests that need none.
func (v *View) EstimateDemand(ctx context.Context, now time.Time, templates []*classad.Ad, limit int) (Demand, error) {
	switch {
	case len(templates) == 0 || len(templates) > maxTemplates:
		return Demand{}, fmt.Errorf("%w question: it has %d templates, and takes 1 to %d", ErrInvalid, len(templates), maxTemplates)
	case limit < 0 || limit > maxMachines:
		return Demand{}, fmt.Errorf("%w question: the most machines of a template must be from 1 to %d", ErrInvalid, maxMachines)
	}
	fleets := make([]*fleet, len(templates))
	for i, ad := range templates {
		f := &fleet{name: cmp.Or(NameOf(ad), fmt.Sprint("template ", i+1))}
		if err := f.setTemplate(v.state.Policy, ad); err != nil {
			return Demand{}, fmt.Errorf("%w template %d: %w", ErrInvalid, i+1, err)
		}
		fleets[i] = f
	}
	e := &estimate{pool: newPool(v.state.Policy), now: now, limit: cmp.Or(limit, defaultMachines)}
	for _, change := range v.Snapshot() {
		if err := ctx.Err(); err != nil {
			return Demand{}, err
		}
		change.apply(e.pool.state)
	}
	e.settle(ctx)
	d := Demand{Waiting: e.surveyQueue()}
	if err := e.fill(ctx, fleets); err != nil {
		return Demand{}, err
	}
	var err error
	if d.Unmet, err = e.pool.View().ExplainQueue(ctx, now); err != nil {
		return Demand{}, err
	}
	anyUnmet := d.Unmet.Waiting+d.Unmet.IntentCount > 0
	d.Templates = convert(fleets, func(f *fleet) TemplateDemand { return e.demandOf(f, anyUnmet) })
	return d, nil
}

// A fleet is the machines of one template.
type fleet struct {
	name     string
	template *classad.Ad
	// extras counts its named resources beyond Cpus, Memory and Disk.
	extras int
	// filled and empty name the machines that have had a claim, and those that have not.
	filled, empty []string
	// reachedLimit says that a request may have lacked more machines than the limit allows.
	reachedLimit bool
}

// setTemplate takes a slot that runs jobs in an HTCondor pool as it would be if it ran none.
func (f *fleet) setTemplate(policy *state.Policy, ad *classad.Ad) error {
	if ad.Lookup(pairing.Requirements) == nil {
		return errors.New("it has no Requirements, and so would match nothing")
	}
	if err := cmp.Or(ad.Validate(), capacity.Check(ad)); err != nil {
		return err
	}
	r := state.NewResource(policy, state.Entry{Ad: ad})
	if r.PassedOver {
		return fmt.Errorf("it %s, and so would get no claim", r.WhyPassedOver())
	}
	f.template = cmp.Or(r.Ledger.Drained(), ad)
	for _, a := range r.Ledger.Unclaimed().Stock() {
		if !slices.Contains([]string{"cpus", "memory", "disk", "swap"}, classad.NewName(a.Name).Key().String()) {
			f.extras++
		}
	}
	return nil
}

// An estimate is a copy of a pool, to which machines are added.
type estimate struct {
	pool  *Pool
	now   time.Time
	limit int
	// together is the most claims that anything which waits must have at once.
	together int
	// hasGangs says that a gang or an intent waits, which may need machines of several templates at once.
	hasGangs                   bool
	machinesTried, claimsTried int
}

func (e *estimate) spent() bool {
	return e.machinesTried >= maxMachinesTried || e.claimsTried >= maxClaimsTried
}

// settle grants all that can be granted.
func (e *estimate) settle(ctx context.Context) {
	for more := true; more && e.claimsTried < maxClaimsTried && ctx.Err() == nil; {
		before := e.pool.state.LastClaim
		_, more = e.pool.Step(e.now)
		e.claimsTried += int(e.pool.state.LastClaim - before)
	}
}

// surveyQueue sets together and hasGangs, and returns how many requests wait.
func (e *estimate) surveyQueue() (waiting int) {
	s := &e.pool.state.State
	e.together = 1
	for r := range s.AllRequests() {
		if !r.Queued() {
			continue
		}
		waiting++
		if g := s.GangOf(r); g != nil {
			e.together, e.hasGangs = max(e.together, len(g.Names)), true
		} else if r.Job != nil {
			least, _ := r.Job.Wants()
			e.together = max(e.together, least)
		}
	}
	for in := range s.Intents("") {
		if in.Incomplete() {
			e.together, e.hasGangs = max(e.together, len(in.Gang.Members)), true
		}
	}
	return waiting
}

// fill grows each fleet in turn, and leaves no machine in the pool that has had no claim.
func (e *estimate) fill(ctx context.Context, fleets []*fleet) error {
	fleets = slices.SortedStableFunc(slices.Values(fleets), func(a, b *fleet) int { return a.extras - b.extras })
	for again := true; again; {
		before := e.claimsTried
		for _, f := range fleets {
			if err := e.grow(ctx, f); err != nil {
				return err
			}
			// An empty machine would add to the quotas that are fractions of the pool.
			if !e.hasGangs {
				e.trim(f)
			}
		}
		again = e.hasGangs && e.claimsTried > before
	}
	for _, f := range fleets {
		e.trim(f)
	}
	return ctx.Err()
}

// grow adds machines until so many stand empty that no request can be waiting for more.
func (e *estimate) grow(ctx context.Context, f *fleet) error {
	e.noteFilled(f)
	for len(f.empty) < e.together && !e.spent() && ctx.Err() == nil {
		// A large job is tried again at each step, so the steps grow.
		step := min(max(len(f.empty)/8, 1), e.limit-len(f.filled)-len(f.empty))
		if step == 0 {
			f.reachedLimit = true
			break
		}
		for range step {
			if err := e.add(f); err != nil {
				return err
			}
		}
		e.settle(ctx)
		e.noteFilled(f)
	}
	return nil
}

var attrMachine = classad.NewName("Machine")

func (e *estimate) add(f *fleet) error {
	var name string
	for name == "" || e.pool.state.Resource(name) != nil || e.pool.state.Override(name) != nil {
		e.machinesTried++
		name = fmt.Sprintf("%s-%d", f.name, e.machinesTried)
	}
	set := []classad.Attribute{classad.Attr("Name", classad.String(name))}
	if f.template.Lookup(attrMachine) != nil {
		set = append(set, classad.Attribute{Name: attrMachine, Expr: set[0].Expr})
	}
	f.empty = append(f.empty, name)
	_, err := e.pool.Advertise(e.now, Advert{ID: ID{Resource, name}, Ad: f.template.With(set...)})
	return err
}

func (e *estimate) noteFilled(f *fleet) {
	var empty []string
	for _, name := range f.empty {
		if len(e.pool.state.Resource(name).Claims) > 0 {
			f.filled = append(f.filled, name)
		} else {
			empty = append(empty, name)
		}
	}
	f.empty = empty
}

// trim takes out a fleet's empty machines.
func (e *estimate) trim(f *fleet) {
	e.noteFilled(f)
	for _, name := range f.empty {
		e.pool.proposer().RemoveResource(e.now, e.pool.state.Resource(name), state.CauseWithdrawn)
	}
	e.pool.done()
	f.empty = nil
}

func (e *estimate) demandOf(f *fleet, anyUnmet bool) TemplateDemand {
	machines := convert(f.filled, e.pool.state.Resource)
	d := TemplateDemand{
		Name: f.name, Machines: len(machines), Limited: anyUnmet && (f.reachedLimit || e.spent()),
		Capacity: capacitiesOf(e.pool.state.TotalCapacity(slices.Values(machines), e.now)),
	}
	for _, m := range machines {
		d.Claims += len(m.Claims)
	}
	return d
}
