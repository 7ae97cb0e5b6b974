package state

import (
	"slices"
	"time"
)

// A Reservation is room that is promised to a waiting request or gang from a future time. It is immutable.
type Reservation struct {
	// Owner names the request, or the gang's ad.
	Owner string
	Start time.Time
	// Duration is 0 if it is not known, and the room is then promised for ever.
	Duration time.Duration
	// Claims are those that are planned. They have no IDs.
	Claims []*Claim

	byResource map[string][]*Claim
}

// On returns the claims that are planned on a resource.
func (v *Reservation) On(resource string) []*Claim { return v.byResource[resource] }

// ReservationOf returns that of a request or a gang's ad, or nil.
func (s *State) ReservationOf(owner string) *Reservation {
	if i := slices.IndexFunc(s.Reservations, func(v *Reservation) bool { return v.Owner == owner }); i >= 0 {
		return s.Reservations[i]
	}
	return nil
}

// Reserve replaces the reservation of an owner. One with no claims cancels it.
func (w *Writer) Reserve(v Reservation) {
	w.cancelReservations(func(old *Reservation) bool { return old.Owner == v.Owner })
	if len(v.Claims) == 0 {
		return
	}
	v.byResource = map[string][]*Claim{}
	for _, c := range v.Claims {
		if r := w.Resource(c.Resource); r != nil {
			c.Quantities = w.Quantities(r.Ledger, c.Share)
		}
		v.byResource[c.Resource] = append(v.byResource[c.Resource], c)
	}
	later := slices.IndexFunc(w.Reservations, func(other *Reservation) bool { return other.Start.After(v.Start) })
	if later < 0 {
		later = len(w.Reservations)
	}
	w.Reservations = slices.Insert(slices.Clone(w.Reservations), later, &v)
	w.Version++
	w.observer.ReservationChanged(nil, &v)
}

func (w *Writer) cancelReservations(ends func(*Reservation) bool) {
	for i := len(w.Reservations) - 1; i >= 0; i-- {
		if v := w.Reservations[i]; ends(v) {
			w.Reservations = slices.Concat(w.Reservations[:i], w.Reservations[i+1:])
			w.Version++
			w.observer.ReservationChanged(v, nil)
		}
	}
}

// cancelReservationsFor is for a request that is granted a claim or leaves, which ends its gang's reservation too.
func (w *Writer) cancelReservationsFor(request string) {
	if len(w.Reservations) > 0 {
		gangs := w.GangsNaming(request)
		w.cancelReservations(func(v *Reservation) bool {
			return v.Owner == request || slices.Contains(gangs, v.Owner) && slices.ContainsFunc(v.Claims, func(c *Claim) bool { return c.Request == request })
		})
	}
}
