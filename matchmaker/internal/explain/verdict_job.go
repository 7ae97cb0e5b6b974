package explain

import (
	"fmt"

	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// placed answers for a gang's ad or a job that has its claims. What it would match now is beside the point.
func placed(p *placement.Planner, r *state.Request) (Answer, bool) {
	a := Answer{Total: p.State.ResourceCount()}
	if r.Job != nil && !r.WantsClaim() {
		a.Matches = p.Match(r.Ad, 0).Count
		a.say("%s is running.", Label(r.Name))
		a.sayProgress(p, r)
		return a, true
	}
	if !r.IsGangAd {
		return a, false
	}
	g := p.State.GangAd(r.Name)
	tree, fault := p.State.Assemble(g)
	members, bound, example := p.State.MembersOf(g), 0, ""
	for _, m := range members {
		if c := p.State.Claim(m.Claim); c != nil {
			bound, example = bound+1, fmt.Sprintf("%s on %s", Label(m.Name), Label(c.Resource))
		}
	}
	if bound == 0 {
		return a, false
	}
	a.Matches, a.Waits = bound, p.Why(r)
	if fault != "" {
		a.say("%s is a gang with %s, such as %s.", Label(r.Name), Counted(bound, "claim"), example)
	} else {
		a.say("%s is a gang with claims for %d of its %s, such as %s.", Label(r.Name), bound, Counted(len(tree.Members), "member"), example)
	}
	if bound < len(members) {
		a.say("For the rest (%v): %s.", a.Waits.Kind, Sentence(a.Waits.Detail))
	}
	return a, true
}

// sayProgress says how far an array or a multi-host job has got.
func (a *Answer) sayProgress(p *placement.Planner, r *state.Request) {
	job := r.Job
	if job.IsArray() {
		a.say("Of its %s, %d running, %d done and %d waiting.", Counted(job.Tasks, "task"), job.Running, job.Done(), job.Tasks-job.Running-job.Done())
		return
	}
	for c := range p.State.ClaimsOf(r) {
		where := ""
		if c.Part != nil && c.Part.Within != "" {
			where = " in one " + Label(c.Part.Within)
		}
		a.say("It has %s%s, such as on %s.", Counted(job.Running, "claim"), where, Label(c.Resource))
		break
	}
	if job.Done() > 0 {
		a.say("It has released %d as done.", job.Done())
	}
}

// sayJob says why a job that wants more claims gets none.
func (a *Answer) sayJob(p *placement.Planner, r *state.Request) {
	if r.Job.IsArray() || r.HasClaim() {
		a.sayProgress(p, r)
	}
	a.Waits = p.Why(r)
	switch kind := a.Waits.Kind; {
	case kind == placement.NoMatch || kind == placement.Pending || r.Job.MinHosts == 1 && !r.Job.HasTopology():
		a.sayWait(p, r)
	case kind != 0:
		// The clauses that fail on what is left of the resources are not why it waits.
		a.Causes, a.Suggestions = nil, nil
		a.say("It waits (%v): %s.", kind, Sentence(a.Waits.Detail))
	}
}
