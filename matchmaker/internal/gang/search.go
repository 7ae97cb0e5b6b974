package gang

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// A conflict says why a search failed: it would again, as long as these variables
// keep their values. A nil conflict is success.
type conflict struct {
	// read has a bit for each member whose resource matters only for what others
	// read of it. held has one for any other variable that matters.
	read, held big.Int
	failure    *Failure
}

func (c *conflict) blame(v *variable)     { c.held.SetBit(&c.held, v.id, 1) }
func (c *conflict) blameRead(v *variable) { c.read.SetBit(&c.read, v.id, 1) }

func (c *conflict) blames(v *variable) bool { return c.held.Bit(v.id)|c.read.Bit(v.id) != 0 }

func (c *conflict) clear(v *variable) {
	c.read.SetBit(&c.read, v.id, 0)
	c.held.SetBit(&c.held, v.id, 0)
}

func (c *conflict) add(other *conflict) {
	c.read.Or(&c.read, &other.read)
	c.held.Or(&c.held, &other.held)
}

// blameGuards blames the choices that make a variable active, or not.
func (c *conflict) blameGuards(v *variable) {
	for g := v.guard; g.choice != nil; g = g.choice.guard {
		c.blame(g.choice)
	}
}

// A frame is the search's state at one member.
type frame struct {
	conflict
	member *Member
	query  query
	// failed holds the resources that it has had, to no avail, and failedShowing what they showed.
	failed        map[*site]bool
	failedShowing map[string]bool
	// obstacle is the best account of why a resource was not even tried.
	obstacle *Failure
	// irregular says that its place depends on more than how many of its run a resource holds.
	irregular bool
}

const undecided = -1

// assign gives values to the variables from one place in the order on.
func (s *search) assign(from int) *conflict {
	for ; from < len(s.order); from++ {
		v := s.order[from]
		switch {
		case v.guard.choice != nil && s.chosen[v.guard.choice.id] != v.guard.index:
		case v.member != nil:
			return s.place(from, v.member)
		default:
			return s.choose(from, v)
		}
	}
	s.found = &solution{slices.Clone(s.placed), slices.Clone(s.chosen), slices.Clone(s.skipped), s.moves}
	return nil
}

// choose tries the branches of a OneOf or an Optional.
func (s *search) choose(at int, v *variable) *conflict {
	all := &conflict{failure: &Failure{Kind: NoAlternative}}
	defer func() { s.chosen[v.id], s.skipped[v.id] = undecided, nil }()
	for _, b := range s.branches(v) {
		s.chosen[v.id] = b.index
		c := s.infeasible(b)
		if c == nil {
			c = s.moving(v, s.heldOutside(b), func() *conflict { return s.assign(at + 1) })
		}
		if c == nil || s.halted() || !c.blames(v) {
			return c
		}
		all.add(c)
		all.clear(v)
		if c.failure != nil {
			all.failure.Causes = append(all.failure.Causes, c.failure)
		}
		if v.optional {
			s.skipped[v.id] = c
		}
	}
	if causes := all.failure.Causes; len(causes) == 0 {
		all.failure = nil
	} else if len(causes) == 1 || v.optional {
		all.failure = causes[len(causes)-1]
	}
	all.blameGuards(v)
	return all
}

// moving goes on, unless that would move more held members than are allowed.
func (s *search) moving(v *variable, moves int, next func() *conflict) *conflict {
	if moves == 0 {
		return next()
	}
	s.moves, s.movers = s.moves+moves, append(s.movers, v)
	defer func() { s.moves, s.movers = s.moves-moves, s.movers[:len(s.movers)-1] }()
	if s.moves <= s.mode.moves {
		return next()
	}
	c := &conflict{}
	for _, mover := range s.movers {
		c.blame(mover)
	}
	return c
}

// place tries the resources for a member.
func (s *search) place(at int, m *Member) *conflict {
	for _, c := range s.bounds.cohorts[m] {
		if short := s.lacksRoom(c); short != nil {
			return short
		}
	}
	f := &frame{member: m, query: s.query(m)}
	s.frames[m.id] = f
	defer func() {
		if f.failed != nil {
			s.failedFrames--
		}
	}()
	s.inheritHidden(f)
	h := s.holds[m.id]
	if h != nil {
		if c, over := s.try(at, f, h.site, h); over {
			return c
		}
	}
	if h != nil && s.moves >= s.mode.moves {
		f.add(s.moving(m.variable, 1, nil))
		f.clear(m.variable)
	} else {
		for candidate := range s.candidates(f.query.ad) {
			if h != nil && candidate == h.site {
				continue
			}
			if c, over := s.try(at, f, candidate, nil); over {
				return c
			}
			if f.obstacle != nil && f.obstacle.hopeless && len(s.tree.Own) == 0 {
				break
			}
		}
	}
	return s.exhausted(f)
}

// try goes on with a member on one resource. It reports whether the member's turn is over.
func (s *search) try(at int, f *frame, candidate *site, h *hold) (_ *conflict, over bool) {
	m := f.member
	if s.excluded(f, candidate) {
		return nil, false
	}
	ways := s.ways(f.query.ad, candidate.ledger)
	f.irregular = f.irregular || len(ways) > 1
	if h != nil {
		slices.SortStableFunc(ways, func(a, b way) int { return cmp.Compare(h.distance(a), h.distance(b)) })
	}
	for _, w := range ways {
		p := s.admit(f, candidate, w, h)
		if p == nil {
			continue
		}
		moves := 0
		if h == nil && s.holds[m.id] != nil {
			moves = 1
		}
		s.spent += placementCost
		undo := s.take(p)
		c := s.moving(m.variable, moves, func() *conflict { return s.assign(at + 1) })
		undo()
		if c == nil || !s.spend(0) || !c.blames(m.variable) {
			return c, true
		}
		s.backtracks++
		if f.failed == nil {
			s.failedFrames++
			f.failed, f.failedShowing = map[*site]bool{}, map[string]bool{}
		}
		f.failed[candidate] = true
		if f.failure == nil || f.failure.provisional() && c.failure != nil && !c.failure.provisional() {
			f.failure = c.failure
		}
		onlyRead := c.held.Bit(m.id) == 0 && !m.shownWhole
		f.add(c)
		f.clear(m.variable)
		if onlyRead {
			f.failedShowing[s.showing(m, candidate)] = true
			break
		}
	}
	return nil, false
}

// showing is all that other members would read of a member's resource.
func (s *search) showing(m *Member, at *site) string {
	var b strings.Builder
	for _, attr := range m.shown {
		b.WriteString(s.advertised(at, attr).String())
		b.WriteByte(0)
	}
	return b.String()
}

// excluded reports whether a resource is known to fail, from what has failed before.
func (s *search) excluded(f *frame, candidate *site) bool {
	m := f.member
	if s.options.Avoid[m.Name][candidate.name] && candidate.index != s.own || slices.Contains(s.options.Omit, m.Name) {
		f.note(&Failure{Kind: Avoided, Resource: candidate.name})
		return true
	}
	if len(f.failedShowing) > 0 && f.failedShowing[s.showing(m, candidate)] {
		return true
	}
	if r := s.runs[m.id]; r != nil && !r.watched && s.failedFrames > 0 {
		for _, sibling := range r.members {
			if sibling == m {
				break
			}
			if earlier := s.frames[sibling.id]; earlier.failed[candidate] {
				f.add(&earlier.conflict)
				return true
			}
		}
	}
	return false
}

// admit returns the claim that a member would have on a resource, or nil if it may have none.
func (s *search) admit(f *frame, at *site, w way, h *hold) *Placement {
	p := &Placement{Member: f.member, Resource: at.name, Own: at.index == s.own, Choice: w.choice, Request: w.ad, site: at}
	claimed := h != nil && h.Share != nil && h.distance(w) == 0
	ok := claimed && s.keeps(w.ad, h)
	if p.Kept = ok; !ok {
		p.Share, ok = s.fits(w.ad, at.ledger)
		p.Kept = ok && claimed && p.Share.SameAmounts(*h.Share) && at.ledger.HasDevicesFor(*h.Share)
	}
	if !ok || !at.available && !p.Kept || !s.apart(f, at) {
		return nil
	}
	p.Rank = pairing.RankOf(s.context.Attr(pairing.Right, pairing.Rank))
	if !p.Kept && p.Share.HasDevices() {
		p.Share = s.sparingHeld(p)
	}
	switch {
	case p.Own:
		return p
	case p.Kept:
		// A lowered ceiling ends no claim, but a new claim may not pass it.
		p.Share, p.Cost = *h.Share, h.Cost
		if !slices.ContainsFunc(s.placed, func(p *Placement) bool { return p != nil && !p.Own && !p.Kept }) {
			return p
		}
	default:
		p.Cost = s.pool.Accounts.Cost(s.context, at.row, p.Share)
	}
	reason := s.pool.Accounts.Forbids(p.Cost)
	if reason == "" {
		return p
	}
	s.forbidden, f.irregular = true, true
	f.note(&Failure{Kind: Forbidden, Detail: reason, hopeless: s.pool.Accounts.Forbids(leastCost(p.Cost, w.ad, 1)) != ""})
	for _, other := range s.placed {
		if other != nil && !other.Own {
			f.blame(other.Member.variable)
		}
	}
	return nil
}

// apart applies a member's rules to the resource in the search's context.
func (s *search) apart(f *frame, at *site) bool {
	for _, r := range f.member.rules {
		advertised := s.advertised(at, r.attr)
		mine := advertised
		if r.clauses != nil && (!r.attr.Is(attrName) || at.base.Advertised().Lookup(attrName) != nil) {
			mine = s.context.Eval(pairing.Left, classad.Select(classad.Reference("other"), r.attr.String()))
		}
		f.irregular = f.irregular || !mine.Equal(advertised)
		rivals := s.rivals(r, mine)
		s.spent += len(rivals) / comparisonsPerStep
		for i, other := range rivals {
			p := s.placed[other.id]
			if p == nil && r.clauses == nil {
				continue
			}
			theirs := classad.Undefined()
			if p != nil {
				theirs = s.advertised(p.site, r.attr)
			}
			// Across kinds of value, != is not a matter of which values are taken.
			f.irregular = f.irregular || r.op == classad.OpNotEqual && (mine.Kind() != theirs.Kind() || mine.Kind() <= classad.KindError)
			if r.op.Apply(mine, theirs).IsTrue() {
				continue
			}
			f.blameRead(other.variable)
			f.blameGuards(other.variable)
			failure := &Failure{Kind: NotDistinct, Attribute: r.attr.String(), Others: []string{other.Name}}
			if r.clauses != nil {
				failure.Clause = r.clauses[i]
			} else {
				s.hide(at, r, failure)
			}
			f.note(failure)
			return false
		}
	}
	return true
}

// note keeps the obstacle that came closest to a claim.
func (f *frame) note(obstacle *Failure) {
	if f.obstacle == nil || obstacle.Kind > f.obstacle.Kind {
		obstacle.Member, f.obstacle = f.member.Name, obstacle
	}
}

// exhausted works out who is to blame when a member has no more resources to try.
func (s *search) exhausted(f *frame) *conflict {
	m := f.member
	f.blameGuards(m.variable)
	for _, other := range m.reads {
		f.blameRead(other.variable)
		f.blameGuards(other.variable)
	}
	for _, at := range s.touched {
		if !s.spend(0) {
			break
		}
		s.blameHolders(f, at)
	}
	if f.failure == nil {
		f.failure = cmp.Or(f.obstacle, &Failure{Member: m.Name, member: m, query: f.query})
	}
	s.lastFailure = f.failure
	if r := s.runs[m.id]; r != nil && f.failed == nil {
		s.clearRun(f, r)
	}
	return &f.conflict
}

// blameHolders blames the members that have claims on a resource, if it would have done without them.
func (s *search) blameHolders(f *frame, at *site) {
	h := s.holds[f.member.id]
	held := h != nil && h.site == at
	if !at.available && !held {
		return
	}
	for _, w := range s.ways(f.query.ad, at.base) {
		if _, would := s.fits(w.ad, at.base); !would && !held {
			continue
		}
		if _, does := s.fits(w.ad, at.ledger); does {
			continue
		}
		for _, p := range at.holders {
			f.blame(p.Member.variable)
		}
		// More room would not help on the resource of a member that it must differ from.
		forbidden := f.obstacle != nil && f.obstacle.Kind == NotDistinct &&
			slices.ContainsFunc(at.holders, func(p *Placement) bool { return slices.Contains(f.obstacle.Others, p.Member.Name) })
		if f.failure == nil && !forbidden && (f.obstacle == nil || f.obstacle.Kind < NoRoom) {
			f.note(s.crowded(w, at))
		}
		return
	}
}

// clearRun clears the earlier members of a run that has found too few places:
// however they moved, they would leave as few.
func (s *search) clearRun(f *frame, r *run) {
	siblings := r.members[:slices.Index(r.members, f.member)]
	if len(r.apart) > 1 || f.irregular || slices.ContainsFunc(siblings, func(m *Member) bool { return s.frames[m.id].irregular }) {
		return
	}
	// What a member has excluded holds only while those before it stay.
	staying := 0
	for i, sibling := range siblings {
		if earlier := s.frames[sibling.id]; earlier.failed != nil && !r.watched {
			f.add(&earlier.conflict)
			staying = i
		}
	}
	for _, sibling := range siblings[:staying] {
		f.blame(sibling.variable)
	}
	for _, sibling := range siblings[staying:] {
		f.clear(sibling.variable)
	}
}
