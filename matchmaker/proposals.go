package matchmaker

import (
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/schedule"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// proposals makes each change that package schedule proposes, as part of the command in progress.
type proposals struct{ pool *Pool }

func (p *Pool) proposer() schedule.Proposer {
	return schedule.Proposer{State: &p.state.State, Changes: proposals{p}}
}

// Grant does what applying the change would, without converting the claim back.
func (p proposals) Grant(c *state.Claim) {
	p.pool.state.Grant(c)
	p.pool.changes = append(p.pool.changes, Granted{claimOf(c)})
}

func (p proposals) End(id state.ClaimID, cause state.Cause, at time.Time) {
	p.pool.do(Ended{ClaimID(id), Cause(cause), at})
}

func (p proposals) Preempt(id state.ClaimID, request string, endsAt time.Time) {
	p.pool.do(Preempted{ClaimID(id), request, endsAt})
}

func (p proposals) Hold(h state.Hold) { p.pool.do(Held(h)) }

func (p proposals) BackOff(request string, b state.BackOff) {
	p.pool.do(BackedOff{request, b.Resource, b.Until})
}

func (p proposals) SetAsideResource(name, reason string) {
	p.pool.do(SetAside{ID{Resource, name}, reason})
}

func (p proposals) SetAsideRequest(name, reason string) {
	p.pool.do(SetAside{ID{Request, name}, reason})
}

func (p proposals) PutRequest(e state.Entry, at time.Time) {
	p.pool.do(Advertised{entryOf(Request, e), at})
}

func (p proposals) RemoveResource(name string, cause state.Cause, at time.Time) {
	p.pool.do(Removed{ID{Resource, name}, Cause(cause), at})
}

func (p proposals) RemoveRequest(name string, cause state.Cause, at time.Time) {
	p.pool.do(Removed{ID{Request, name}, Cause(cause), at})
}

func (p proposals) RepairIntent(name string, status state.IntentStatus, repair *schedule.Repair) {
	p.pool.do(IntentRepaired{name, statusOf(status), repairOf(repair)})
}
