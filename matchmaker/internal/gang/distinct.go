package gang

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
)

// A Distinct of many members would have each compare itself with all the others, and pass
// again over every resource that they have ruled out. So the search keeps the values that are
// taken in a map, and withdraws such resources from the index until it next goes back.

// taken holds the placed members of a Distinct by the value that each has.
type taken struct {
	byValue map[string]*Member
	// others counts those whose values are not compared by their text alone.
	others int
}

// textual reports whether a value differs from another exactly if they are written differently.
func textual(v classad.Value) bool {
	return v.Kind() == classad.KindInt || v.Kind() == classad.KindString || v.Kind() == classad.KindBool || v.IsUndefined()
}

// bookValues notes the values that a placement takes, or with a sign of -1 gives up.
func (s *search) bookValues(p *Placement, sign int) {
	for _, r := range p.Member.rules {
		if r.clauses != nil {
			continue
		}
		if s.taken[r] == nil {
			s.taken[r] = &taken{byValue: map[string]*Member{}}
		}
		switch t, v := s.taken[r], s.advertised(p.site, r.attr); {
		case !textual(v):
			t.others += sign
		case sign > 0:
			t.byValue[v.String()] = p.Member
		default:
			delete(t.byValue, v.String())
		}
	}
}

// rivals returns the members that a rule may set against a value.
func (s *search) rivals(r *rule, v classad.Value) []*Member {
	switch t := s.taken[r]; {
	case t == nil || t.others > 0 || !textual(v):
		return r.others
	case t.byValue[v.String()] != nil:
		return []*Member{t.byValue[v.String()]}
	default:
		return nil
	}
}

// hidden is the resources that are withdrawn from the index, as a Distinct rules them out.
type hidden struct {
	by    *rule
	sites []*site
	// failure is why the first was.
	failure Failure
}

// hide withdraws a resource whose value under a Distinct is taken.
func (s *search) hide(at *site, r *rule, failure *Failure) {
	if len(r.others) <= backtrackLimit || s.hidden.by != nil && s.hidden.by != r || !at.index.Free(at.row) {
		return
	}
	if s.hidden.by == nil {
		s.hidden = hidden{by: r, failure: *failure}
	}
	s.hidden.sites = append(s.hidden.sites, at)
	at.index.SetFree(at.row, false)
}

// reveal offers the hidden resources again.
func (s *search) reveal() {
	for _, at := range s.hidden.sites {
		at.resetFree()
	}
	s.hidden = hidden{}
}

// inheritHidden lets a member go without the resources that are hidden, if the same Distinct binds it.
// It will not learn who has their values, so it blames all the members of the Distinct that are placed.
func (s *search) inheritHidden(f *frame) {
	if !slices.Contains(f.member.rules, s.hidden.by) {
		s.reveal()
		return
	}
	f.note(new(s.hidden.failure))
	s.spent += len(s.hidden.by.others) / comparisonsPerStep
	for _, other := range s.hidden.by.others {
		if s.placed[other.id] != nil {
			f.blameRead(other.variable)
			f.blameGuards(other.variable)
		}
	}
}
