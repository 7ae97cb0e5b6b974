package simulation

import (
	"fmt"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/matchmaker"
)

// A script is drawn before it runs, and each step makes sense in any pool, so any may be left out.
type script struct {
	mode
	steps []step
}

// A mode is how the replicas of one script are set up.
type mode struct {
	// manual has the pool negotiate only when a step asks, so that faults come between a write and its claims.
	manual bool
	// overlapped has the keeper negotiate while each write is being stored. It would not do that by
	// itself, as the writes are small and its time slices never end on the virtual clock.
	overlapped bool
}

type step struct {
	text string
	do   func(*run)
	// isFault says that it does not wait for the last write to be answered.
	isFault bool
}

const scriptLength = 150

// stepKinds has how often each kind of step is drawn, in a script that uses its feature.
var stepKinds = []struct {
	weight  int
	feature string
	draw    func(*chooser) step
}{
	{6, "", func(c *chooser) step { return c.advertise(matchmaker.Resource, c.resource(c.resourceName())) }},
	{18, "", func(c *chooser) step { return c.advertise(matchmaker.Request, c.job(c.jobName())) }},
	{4, "gangs", func(c *chooser) step { return c.advertise(matchmaker.Request, c.gang(pick(c, "g0", "g1"))...) }},
	{3, "patches", func(c *chooser) step { return patch(resourceID(c.resourceName()), c.resourcePatch()) }},
	{3, "patches", func(c *chooser) step { return patch(requestID(c.requestName()), c.requestPatch()) }},
	{1, "", func(c *chooser) step { return withdraw(resourceID(c.resourceName())) }},
	{3, "", func(c *chooser) step { return withdraw(requestID(c.requestName())) }},
	{10, "", func(c *chooser) step { return release(c.IntN(12)) }},
	{3, "refusals", func(c *chooser) step { return refuse(c.IntN(12)) }},
	{2, "refusals", func(c *chooser) step { return accept(c.IntN(12)) }},
	{3, "leases", func(*chooser) step { return renewAll() }},
	{2, "cordons", func(c *chooser) step { return cordon(c.resourceName(), c.IntN(2) == 0) }},
	{2, "windows", func(c *chooser) step { return addWindow(c.resourceName(), c.seconds(0, 8, 25), c.seconds(4, 20)) }},
	{1, "annotations", func(c *chooser) step { return annotate(c.resourceName(), c.IntN(3)) }},
	{1, "ceilings", func(c *chooser) step { return setCeiling(pick(c, submitters...), pick(c, 0., 3, 8)) }},
	{3, "intents", func(c *chooser) step { return applyIntent(c.gang(pick(c, "i0", "i1"))) }},
	{1, "intents", func(c *chooser) step { return deleteIntent(pick(c, "i0", "i1")) }},
	{2, "", func(c *chooser) step { return setPolicy(c.policy()) }},
	{12, "", func(c *chooser) step { return wait(c.seconds(1, 1, 2, 3, 5, 11)) }},
	{3, "", (*chooser).crash},
	{3, "", (*chooser).failOver},
	{6, "", (*chooser).failCommit},
	{1, "", (*chooser).failSnapshot},
}

func newScript(seed uint64) script {
	c := &chooser{Rand: rand.New(rand.NewPCG(seed, 0)), features: map[string]bool{"": true}}
	c.resources, c.requests = 2+c.IntN(6), 6+c.IntN(10)
	s := script{mode{manual: c.IntN(5) == 0, overlapped: seed%2 == 0}, []step{setPolicy(c.policy())}}
	for i := range c.resources {
		s.steps = append(s.steps, c.advertise(matchmaker.Resource, c.resource(fmt.Sprint("r", i))))
	}
	var draws []func(*chooser) step
	for _, kind := range stepKinds {
		for i := 0; i < kind.weight && c.uses(kind.feature); i++ {
			draws = append(draws, kind.draw)
		}
	}
	for len(s.steps) < scriptLength {
		s.steps = append(s.steps, pick(c, draws...)(c))
		if s.manual && c.IntN(3) == 0 {
			s.steps = append(s.steps, negotiate())
		}
	}
	return s
}

func (c *chooser) seconds(choices ...time.Duration) time.Duration {
	return pick(c, choices...) * time.Second
}

func (c *chooser) advertise(kind matchmaker.Kind, ads ...string) step {
	var ttl, acceptWithin time.Duration
	if c.uses("leases") {
		ttl = c.seconds(0, 0, 0, 15, 40)
	}
	if c.uses("refusals") && kind == matchmaker.Resource {
		acceptWithin = c.seconds(0, 0, 0, 0, 9)
	}
	return advertise(kind, ttl, acceptWithin, ads)
}

func (c *chooser) crash() step {
	gap := c.seconds(0, 0, 1, 4)
	return step{fmt.Sprint("crash, and restart after ", gap), func(r *run) { r.crash(gap) }, true}
}

func (c *chooser) failOver() step {
	gap := c.seconds(0, 0, 2)
	return step{fmt.Sprint("fail over after ", gap), func(r *run) { r.failOver(gap) }, true}
}

func (c *chooser) failCommit() step {
	f := failure{stored: c.IntN(2) == 0, outage: c.seconds(0, 0, 1)}
	return step{text: fmt.Sprintf("fail the next commit (stored: %v, outage: %v)", f.stored, f.outage), do: func(r *run) { r.store.arm(&r.store.nextCommit, f) }}
}

func (c *chooser) failSnapshot() step {
	f := failure{stored: c.IntN(2) == 0}
	return step{text: fmt.Sprintf("fail the next snapshot (stored: %v)", f.stored), do: func(r *run) { r.store.arm(&r.store.nextSnapshot, f) }}
}

func wait(d time.Duration) step {
	return step{text: fmt.Sprint("wait ", d), do: func(*run) { time.Sleep(d) }}
}

// succeeded takes the error of a call that only a fault of the store may fail.
func succeeded(err error) bool {
	serverKeepsGoing.require(err == nil || status.Code(err) == codes.Unavailable, "%v", err)
	return err == nil
}

func negotiate() step {
	return step{text: "negotiate", do: func(r *run) { r.negotiated = succeeded(r.leader.keeper.Negotiate(r.ctx)) }}
}

func setPolicy(text string) step {
	return step{text: "set the policy " + text, do: func(r *run) {
		if resp, err := r.leader.api.SetPolicy(r.ctx, &pb.SetPolicyRequest{Policy: text}); succeeded(err) {
			r.acknowledged = resp.Revision.Counter
		}
	}}
}

func renewAll() step {
	return step{text: "renew every lease", do: func(r *run) {
		for id, e := range r.model.entries {
			if _, err := r.leader.api.Renew(r.ctx, &pb.RenewRequest{Ids: []*pb.AdID{adID(id)}}); succeeded(err) {
				e.renewed = time.Now()
			}
		}
	}}
}
