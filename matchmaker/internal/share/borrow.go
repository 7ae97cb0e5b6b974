package share

import "slices"

// Two submitters' claims are weighed against each other where their groups part: at the
// lowest group that contains both. A claim is within quota or not by the same test whether it is
// asked for or held. Only one that is within quota takes room back, and only from one that
// is not, so no two can take the same room from each other in turn.

// A Party is a group, or with Own only the submitters that are in no group below it.
type Party struct {
	*Group
	Own bool
}

// A Position is where a party stands against its quota in one dimension.
type Position struct {
	Party
	Dimension Dimension
	// Used leaves out the claims that have had notice, and counts those that room is being made for.
	Used, Quota float64
}

// partiesOf returns the parties that a group's submitters are in and those of another are not, the
// smallest first, and the group in which they part. There are none if the two are the same.
func partiesOf(g, other *Group) (parties []Party, common *Group) {
	if g == other {
		return nil, g
	}
	if len(g.Children) > 0 {
		parties = append(parties, Party{g, true})
	}
	for ; !g.Contains(other); g = g.Parent {
		parties = append(parties, Party{Group: g})
	}
	return parties, g
}

func (t *Tentative) position(p Party, d Dimension) Position {
	t.books.divide()
	totals, change := t.books.totalsOf(p.Group, d), t.groups[t.books.place(p.Group, d)]
	switch {
	case !p.Own:
		return Position{p, d, Sum(totals.staying, change.staying), totals.quota}
	case p.Parent == nil: // those who are in no group borrow all that they have
		return Position{p, d, Sum(totals.ownStaying, change.ownStaying), 0}
	}
	return Position{p, d, Sum(totals.ownStaying, change.ownStaying), totals.ownQuota}
}

func (t *Tentative) groupOf(submitter string) *Group { return t.books.Account(submitter).Group }

// Entitled reports whether a new claim would be within quota, as against the claims of a rival submitter.
func (t *Tentative) Entitled(c Cost, rival string) bool { return t.withinQuota(c, 1, t.groupOf(rival)) }

// EntitledAtAll reports whether a new claim would be within quota as against some group.
func (t *Tentative) EntitledAtAll(c Cost) bool {
	return slices.ContainsFunc(t.books.groups.all, func(rival *Group) bool { return t.withinQuota(c, 1, rival) })
}

// Protected reports whether a claim that is in the books is within quota, as against the requests of a rival submitter.
func (t *Tentative) Protected(c Cost, rival string) bool {
	return t.withinQuota(c, 0, t.groupOf(rival))
}

// withinQuota counts the cost so many more times than the books do. The largest of its parties must have
// a quota for something that it takes, and for each such device that is shared out by quota. Then it is enough
// that one of its parties has all those quotas, and passes none.
func (t *Tentative) withinQuota(c Cost, times float64, rival *Group) bool {
	parties, common := partiesOf(t.groupOf(c.Submitter), rival)
	if len(parties) == 0 {
		return false
	}
	largest, guaranteed := parties[len(parties)-1], false
	for d := range c.Each {
		hasQuota := func(g *Group) bool { return t.books.QuotaIn(g, d) > 0 }
		if t.position(largest, d).Quota > 0 {
			guaranteed = true
		} else if t.books.groups.dimensions[d].device && slices.ContainsFunc(common.Children, hasQuota) {
			return false
		}
	}
	return guaranteed && slices.ContainsFunc(parties, func(p Party) bool {
		for d, amount := range c.Each {
			at := t.position(p, d)
			if (at.Quota > 0 || t.position(largest, d).Quota > 0) && Sum(at.Used, times*amount) > at.Quota {
				return false
			}
		}
		return true
	})
}

// Borrowed reports whether a claim that is in the books holds something on loan which another has a
// quota for and needs. If both take a device, then it is that device which must be on loan.
func (t *Tentative) Borrowed(held, needed Cost) bool {
	borrower, lender := t.groupOf(held.Submitter), t.groupOf(needed.Submitter)
	if borrower == lender || t.withinQuota(held, 0, lender) {
		return false
	}
	borrowers, _ := partiesOf(borrower, lender)
	lenders, _ := partiesOf(lender, borrower)
	sharesDevice, device, other := false, false, false
	for d := range held.Each {
		if needed.In(d) == 0 || t.position(lenders[len(lenders)-1], d).Quota == 0 {
			continue
		}
		over := !slices.ContainsFunc(borrowers, func(p Party) bool { return !t.position(p, d).over() })
		if t.books.groups.dimensions[d].device {
			sharesDevice, device = true, device || over
		} else {
			other = other || over
		}
	}
	return device || other && !sharesDevice
}

func (p Position) over() bool { return p.Used > p.Quota }

// Borrowers returns the parties that have passed their quotas in something of which a submitter's
// group, or one above it, has not used all its own. Only from those could it take anything back.
func (t *Tentative) Borrowers(submitter string) (borrowers []Position) {
	for d := range Dimension(len(t.books.groups.dimensions)) {
		hasRoom := false
		for own := (Party{t.groupOf(submitter), true}); ; {
			at, parent := t.position(own, d), own.Parent
			if own.Own {
				parent = own.Group
			}
			if parent == nil {
				break
			}
			hasRoom = hasRoom || at.Used < at.Quota
			note := func(rival Party) {
				if theirs := t.position(rival, d); hasRoom && at.Quota > 0 && rival != own && theirs.over() {
					borrowers = append(borrowers, theirs)
				}
			}
			for _, child := range parent.Children {
				note(Party{Group: child})
			}
			note(Party{parent, true})
			own = Party{Group: parent}
		}
	}
	return borrowers
}

// AnyLeaving reports whether some claim has had notice.
func (b *Books) AnyLeaving() bool {
	totals := b.totalsOf(b.Root(), ByWeight)
	return totals.staying < totals.load
}

// Positions returns where the submitter of a cost stands in what that takes: in each dimension,
// by the smallest group around it that has a quota.
func (t *Tentative) Positions(c Cost) (positions []Position) {
	for d := range c.Each {
		for g := t.groupOf(c.Submitter); g.Parent != nil; g = g.Parent {
			if at := t.position(Party{Group: g}, d); at.Quota > 0 {
				positions = append(positions, at)
				break
			}
		}
	}
	return positions
}
