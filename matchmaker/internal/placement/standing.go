package placement

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An account's standing is its priority, usage and group, as attributes that expressions
// can read. These are their names, in the order of the values in [standing].
var (
	submitterAttrs = names("SubmitterUserPrio", "SubmitterUserResourcesInUse",
		"SubmitterGroup", "SubmitterGroupResourcesInUse", "SubmitterGroupQuota", "SubmitterNegotiatingGroup", "SubmittorPrio")
	remoteAttrs = names("RemoteUserPrio", "RemoteUserResourcesInUse",
		"RemoteGroup", "RemoteGroupResourcesInUse", "RemoteGroupQuota", "RemoteNegotiatingGroup")
)

func names(texts ...string) []classad.Name {
	all := make([]classad.Name, len(texts))
	for i, text := range texts {
		all[i] = classad.NewName(text)
	}
	return all
}

// standing returns an account as attributes. Those of a group are undefined if it is in none.
func standing(s *state.State, now time.Time, submitter string, names []classad.Name) []classad.Attribute {
	a := s.Books.Account(submitter)
	priority := classad.Real(s.Books.Priority(a, now))
	values := [...]classad.Value{0: priority, 1: capacity.Number(a.Usage), 5: classad.String("<none>"), 6: priority}
	if g := a.Group; g.Parent != nil {
		values[2], values[3], values[4] = classad.String(g.Name), capacity.Number(s.Books.Usage(g)), capacity.Number(s.Books.Quota(g))
		values[5] = values[2]
	}
	attrs := make([]classad.Attribute, len(names))
	for i, name := range names {
		attrs[i] = classad.Attribute{Name: name, Expr: classad.Literal(values[i])}
	}
	return attrs
}

// submitterStanding is taken at the tick. Priorities move all the time, and no two requests could otherwise share an answer.
func submitterStanding(s *state.State, now time.Time, submitter string) []classad.Attribute {
	return standing(s, time.Unix(s.Policy.Clock(now), 0), submitter, submitterAttrs)
}

// WithStanding returns a request's ad as negotiation sees it: with its submitter's
// standing, over anything that the request says of that.
func (p *Planner) WithStanding(request *classad.Ad) *classad.Ad {
	return request.With(submitterStanding(p.State, p.Now, p.State.Policy.SubmitterOf(request))...)
}

// WithoutStanding undoes [Planner.WithStanding].
func WithoutStanding(request *classad.Ad) *classad.Ad {
	unset := make([]classad.Attribute, len(submitterAttrs))
	for i, name := range submitterAttrs {
		unset[i].Name = name
	}
	return request.With(unset...)
}

// MentionsStanding reports whether an ad names an attribute of a submitter's standing, or has one.
func MentionsStanding(ad *classad.Ad) bool {
	for name, def := range ad.All() {
		if slices.ContainsFunc(submitterAttrs, name.Is) || mentionsStanding(def) {
			return true
		}
	}
	return false
}

func mentionsStanding(e *classad.Expr) bool {
	if e.Op() == classad.OpLiteral {
		return false
	}
	return slices.ContainsFunc(submitterAttrs, e.Name().Is) || slices.ContainsFunc(e.Operands(), mentionsStanding) || MentionsStanding(e.Record())
}

// seeingStanding runs a search as if the query held its submitter's standing. That
// costs a copy of the ad, so it is added only if the search reads it, and the search then runs again.
func (p *Planner) seeingStanding(q *Query, search func()) {
	search()
	if !q.ReadsStanding && (q.remaining.ReadWatched || q.unclaimed.ReadWatched) {
		q.ReadsStanding = true
		q.setAd(p.WithStanding(q.Ad))
		search()
	}
}
