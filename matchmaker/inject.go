package matchmaker

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// The attributes by which expressions see an account, in the order of standing's values.
var (
	submitterAttrs = names("SubmitterUserPrio", "SubmitterUserResourcesInUse",
		"SubmitterGroup", "SubmitterGroupResourcesInUse", "SubmitterGroupQuota", "SubmitterNegotiatingGroup", "SubmittorPrio")
	remoteAttrs = names("RemoteUserPrio", "RemoteUserResourcesInUse",
		"RemoteGroup", "RemoteGroupResourcesInUse", "RemoteGroupQuota", "RemoteNegotiatingGroup")
)

func names(texts ...string) []classad.Name { return convert(texts, classad.NewName) }

// standing returns an account as attributes. Those of a group are undefined if it is in none.
func (p *Pool) standing(now time.Time, a *share.Account, names []classad.Name) []classad.Attribute {
	priority := classad.Real(p.shares.Priority(a, now))
	values := [...]classad.Value{0: priority, 1: capacity.Number(a.Usage), 5: classad.String("<none>"), 6: priority}
	if g := a.Group; g.Parent != nil {
		values[2], values[3], values[4] = classad.String(g.Name), capacity.Number(g.Usage), capacity.Number(p.shares.Quota(g))
		values[5] = values[2]
	}
	attrs := make([]classad.Attribute, len(names))
	for i, name := range names {
		attrs[i] = classad.Attribute{Name: name, Expr: classad.Literal(values[i])}
	}
	return attrs
}

// injected runs f with a request's query holding its submitter's standing, over
// anything that the request says of it. As that costs a copy of the ad, it is not
// done until something reads those attributes, and then f runs again.
func (p *Pool) injected(now time.Time, r *request, f func()) {
	if !p.injecting {
		f()
		p.injecting = slices.ContainsFunc(submitterAttrs, func(name classad.Name) bool {
			return p.left.ReadsRequest(name) || p.whole != nil && p.whole.ReadsRequest(name)
		})
	}
	if p.injecting {
		// Priorities move all the time. Read at each tick, they let answers be shared.
		tick := time.Unix(p.clock(now), 0)
		r.query = index.NewRequest(r.Ad.With(p.standing(tick, p.shares.Peek(r.submitter), submitterAttrs)...))
		f()
	}
}
