package gang

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// A run is members, adjacent in the order, that could swap resources with no one the wiser.
type run struct {
	members []*Member
	has     map[*Member]bool
	// apart holds the attributes by which they must all differ.
	apart map[classad.Key]bool
	// watched says that some other member reads one of them, and so would notice a swap.
	watched bool
}

// arrange orders the variables: what is held, then the rest of what is mandatory,
// then what is optional, each as written. But a variable follows its guard and
// the members that it reads, and in a thorough search like members come together.
func (s *search) arrange() {
	s.order, s.runs = s.order[:0], make([]*run, len(s.tree.variables))
	alike := map[string][]*Member{}
	for _, m := range s.tree.Members {
		if s.thorough {
			s.classKeys[m.id] = s.classKey(m)
			s.signatures[m.id] = s.signature(m)
			alike[s.signatures[m.id]] = append(alike[s.signatures[m.id]], m)
		}
	}
	done := make([]bool, len(s.tree.variables))
	var emit func(v *variable)
	emit = func(v *variable) {
		if v == nil || done[v.id] {
			return
		}
		emit(v.guard.choice)
		if v.member == nil {
			done[v.id], s.order = true, append(s.order, v)
			return
		}
		for _, m := range v.member.follows {
			emit(m.variable)
		}
		if done[v.id] {
			return // as one of a run
		}
		done[v.id], s.order = true, append(s.order, v)
		r := &run{members: []*Member{v.member}, has: map[*Member]bool{v.member: true}}
		for _, m := range alike[s.signatures[v.id]] {
			ready := !done[m.id] && !slices.ContainsFunc(m.follows, func(m *Member) bool { return !done[m.id] })
			if ready && r.admit(m) {
				done[m.id], s.order = true, append(s.order, m.variable)
			}
		}
		s.settle(r)
	}
	for _, pick := range []func(*variable) bool{
		func(v *variable) bool { return !v.late && s.holds[v.id] != nil },
		func(v *variable) bool { return !v.late },
		func(*variable) bool { return true },
	} {
		for _, v := range s.tree.variables {
			if pick(v) {
				emit(v)
			}
		}
	}
}

func (s *search) settle(r *run) {
	if len(r.members) == 1 {
		return
	}
	for _, m := range r.members {
		s.runs[m.id] = r
		r.watched = r.watched || slices.ContainsFunc(m.readers, func(reader *Member) bool { return !r.has[reader] })
	}
	for _, rule := range r.members[0].rules {
		if rule.clauses == nil {
			r.apart[rule.attr.Key()] = true
		}
	}
}

// admit adds a member of the same signature, if its rules keep it from the same
// outsiders as the first's do, and from all of the run or none.
func (r *run) admit(m *Member) bool {
	type from struct {
		attr  classad.Key
		op    classad.Op
		other *Member
	}
	outsiders := func(m *Member) (all map[from]bool, inside map[from]int) {
		all, inside = map[from]bool{}, map[from]int{}
		for _, rule := range m.rules {
			seen := map[*Member]bool{}
			for _, other := range rule.others[:len(rule.clauses)] {
				if !r.has[other] {
					all[from{rule.attr.Key(), rule.op, other}] = true
				} else if !seen[other] {
					seen[other] = true
					inside[from{attr: rule.attr.Key(), op: rule.op}]++
				}
			}
		}
		return all, inside
	}
	mine, inside := outsiders(m)
	first, _ := outsiders(r.members[0])
	_, last := outsiders(r.members[len(r.members)-1])
	if !maps.Equal(mine, first) || len(r.members) > 1 && len(inside) != len(last) {
		return false
	}
	apart := map[classad.Key]bool{}
	for key, count := range inside {
		if count != len(r.members) || len(r.members) > 1 && last[key] == 0 {
			return false
		}
		apart[key.attr] = true
	}
	r.members, r.has[m], r.apart = append(r.members, m), true, apart
	return true
}

// signature is the same for like members that also stand alike in the gang, so that they could swap resources.
func (s *search) signature(m *Member) string {
	if s.holds[m.id] != nil || slices.Contains(s.options.Omit, m.Name) {
		return fmt.Sprint(m.id)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%p %d %v %s", m.guard.choice, m.guard.index, m.conjuncts, s.classKeys[m.id])
	if avoided := s.options.Avoid[m.Name]; len(avoided) > 0 {
		fmt.Fprintf(&b, " %q", slices.Sorted(maps.Keys(avoided)))
	}
	for _, r := range m.rules {
		if r.clauses == nil {
			fmt.Fprintf(&b, " %p", r)
		}
	}
	return b.String()
}

// classKey is the same for members whose relaxed requests differ only in what nothing
// has read, such as their names, and in what they prefer.
func (s *search) classKey(m *Member) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%q %v", s.pool.Accounts.Submitter(m.Ad), m.ownConjuncts())
	for name, def := range m.Ad.All() {
		if s.matters(name) {
			fmt.Fprintf(&b, ";%v=%v", name.Key(), def)
		}
	}
	return b.String()
}

// matters reports whether any evaluation so far has read an attribute of a request.
func (s *search) matters(name classad.Name) bool {
	if name.Is(pairing.Requirements) || name.Is(pairing.Rank) || name.Is(attrPrefer) {
		return false
	}
	if !s.read[name.Key()] && (s.pool.Index.ReadsRequest(name) || s.own.ReadsRequest(name)) {
		s.read[name.Key()] = true
	}
	key := name.Key().String()
	return s.read[name.Key()] || s.read[classad.Key{}] || strings.HasPrefix(key, "request") || strings.HasPrefix(key, "require") ||
		name.Is(attrChoices) || name.Is(attrChoice)
}

// outdated reports whether something has since been read that tells like members apart.
func (s *search) outdated() bool {
	s.spent += len(s.tree.Members)
	return slices.ContainsFunc(s.tree.Members, func(m *Member) bool { return s.classKey(m) != s.classKeys[m.id] })
}
