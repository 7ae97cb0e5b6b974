package state

import (
	"iter"
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A ClaimID is greater than that of every claim before it. It is 0 in a claim that is
// only proposed, and in a foreign one.
type ClaimID uint64

// A Claim is a match that was granted. Package matchmaker describes the fields.
type Claim struct {
	ID                ClaimID
	Request, Resource string
	Part              *Part
	// Terms are the claim's own while it is only proposed. Once it is granted, like claims share them.
	*Terms
}

// Terms are all about a claim but which it is.
type Terms struct {
	capacity.Share
	share.Cost
	Rank                      float64
	Granted, AcceptBy, EndsAt time.Time
	PreemptedFor              string
	// Duration is 0 if it is not known.
	Duration time.Duration
}

// clone returns a copy that may be changed.
func (c *Claim) clone() *Claim {
	copied := *c
	copied.Terms = new(*c.Terms)
	return &copied
}

// Claim returns a claim that has not ended, or nil.
func (s *State) Claim(id ClaimID) *Claim {
	c, _ := s.claims.Get(id)
	return c
}

// ClaimCount returns how many claims have not ended.
func (s *State) ClaimCount() int { return s.claims.Len() }

// NewestClaim returns the highest id of a claim that has not ended, or 0.
func (s *State) NewestClaim() ClaimID {
	id, _, _ := s.claims.Max()
	return id
}

// NoClaimBefore returns a time before which no claim was granted, if the clock has never been set back.
func (s *State) NoClaimBefore() time.Time {
	if _, oldest, ok := s.claims.Min(); ok && s.foreignClaims == 0 {
		return oldest.Granted
	}
	return time.Time{}
}

// Claims yields the claims after an id, in order.
func (s *State) Claims(after ClaimID) iter.Seq[*Claim] {
	return func(yield func(*Claim) bool) {
		s.claims.Ascend(after, func(id ClaimID, c *Claim) bool { return id == after || yield(c) })
	}
}

// ClaimsOn yields a resource's claims, in order. A foreign claim is not among them.
func (s *State) ClaimsOn(r *Resource) iter.Seq[*Claim] {
	return func(yield func(*Claim) bool) {
		for _, id := range r.Claims {
			if !yield(s.Claim(id)) {
				return
			}
		}
	}
}

// Grant adds a claim, which the caller must leave as it is.
func (w *Writer) Grant(c *Claim) {
	request, resource := w.Request(c.Request), w.Resource(c.Resource)
	c.Request, c.Resource = request.Name, resource.Name // to keep one copy of each
	c.Quantities, c.Stage = w.Quantities(resource.Ledger, c.Share), c.stage()
	c.Terms = w.sharedTerms(c.Terms)
	w.LastClaim = max(w.LastClaim, c.ID)
	w.claims.Load(c.ID, c)
	w.cancelReservationsFor(c.Request)

	claimed := *resource
	// Appending in place is safe: earlier versions of the resource never read past their own length.
	claimed.Claims, claimed.Ledger = append(claimed.Claims, c.ID), claimed.Ledger.Take(c.Share)
	w.dropForeignClaim(&claimed, c.Granted)
	w.setResource(resource, &claimed)
	if request.Job != nil {
		w.startPart(request, c)
	} else {
		w.setClaimOf(request, c.ID)
	}
	w.charge(c.Cost, 1, c.Granted)
	w.claimChanged(nil, c)
}

// End ends a claim.
func (w *Writer) End(id ClaimID, cause Cause, at time.Time) {
	c, _ := w.claims.Delete(id)
	request, resource := w.Request(c.Request), w.Resource(c.Resource)
	w.claimChanged(c, nil)
	w.charge(c.Cost, -1, at)

	freed := *resource
	i, _ := slices.BinarySearch(freed.Claims, id)
	freed.Claims, freed.Ledger = slices.Concat(freed.Claims[:i], freed.Claims[i+1:]), freed.Ledger.Return(c.Share)
	w.addForeignClaim(&freed, at)
	w.setResource(resource, &freed)
	if request.Job != nil {
		w.endPart(request, c, cause)
	} else {
		w.setClaimOf(request, 0)
	}
	if request.InIntent {
		w.vacateSeat(c, cause, at)
	}
}

func (w *Writer) setClaimOf(r *Request, id ClaimID) {
	after := *r
	after.Claim = id
	if r.PassedOver || r.SetAside != "" {
		w.resetGangsNaming(r.Name) // such a member spoils its gang unless it has a claim
	}
	w.setRequest(r, &after)
}

// Accept lifts a claim's deadline for being accepted.
func (w *Writer) Accept(id ClaimID) {
	c := w.Claim(id).clone()
	c.AcceptBy = time.Time{}
	w.replaceClaim(c)
}

// Preempt gives notice that a claim will end for a request. With neither, it takes the notice back.
func (w *Writer) Preempt(id ClaimID, request string, endsAt time.Time) {
	c := w.Claim(id).clone()
	c.PreemptedFor, c.EndsAt = request, endsAt
	c.Stage = c.stage()
	w.Books.Recount(w.Claim(id).Cost, c.Cost)
	w.replaceClaim(c)
	if w.Policy.Preemption.Reclaim {
		w.observer.AccountChanged(c.Submitter, 0) // less may count against its groups' limits
	}
}

func (c *Claim) stage() share.Stage {
	if c.EndsAt.IsZero() {
		return share.InUse
	}
	return share.Leaving
}

func (w *Writer) replaceClaim(c *Claim) {
	before, _ := w.claims.Set(c.ID, c)
	w.claimChanged(before, c)
}

func (w *Writer) claimChanged(before, after *Claim) {
	if before != nil && !before.EndsAt.IsZero() {
		w.Books.Leave(before.Submitter, -before.Weight)
		w.linkNotice(before, false)
	}
	if after != nil && !after.EndsAt.IsZero() {
		w.Books.Leave(after.Submitter, after.Weight)
		w.linkNotice(after, true)
	}
	w.updateExpectedEnds(before, after)
	w.Version++
	w.observer.ClaimChanged(before, after)
}
