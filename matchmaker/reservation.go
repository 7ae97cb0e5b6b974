package matchmaker

import (
	"errors"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Backfill lets waiting requests hold a start time. It needs [Config.Duration].
type Backfill struct {
	// Reservations is how many may hold one at once, up to [MaxReservations].
	Reservations int
	// After, unless zero, is how long a request waits before it may. It then also goes before
	// its submitter's requests that have not waited as long, or in input order before all such.
	After time.Duration
}

// MaxReservations bounds [Backfill.Reservations], as each is planned again whenever room comes free.
const MaxReservations = 1000

// A Reservation is room that is promised to a waiting request from a future time. Another
// request may use that room only if it is expected to end by then, or leaves enough.
type Reservation struct {
	// Request may be a gang's ad.
	Request string
	Start   time.Time
	// Duration is zero if it is not known.
	Duration time.Duration
	// Claims are those that are planned, and have no IDs. The request takes any others that come free sooner.
	Claims []Claim
}

// Reservations returns them all, the earliest first.
func (v *View) Reservations() []Reservation { return convert(v.state.Reservations, reservationOf) }

// Reservations is [View.Reservations].
func (p *Pool) Reservations() []Reservation { return p.current().Reservations() }

func reservationOf(v *state.Reservation) Reservation {
	return Reservation{v.Owner, v.Start, v.Duration, convert(v.Claims, claimOf)}
}

func (p proposals) Reserve(v state.Reservation) { p.pool.do(Reserved{reservationOf(&v)}) }

func (c Reserved) apply(w *state.Writer) {
	v := c.Reservation
	claims := convert(v.Claims, func(c Claim) *state.Claim { return c.internal() })
	w.Reserve(state.Reservation{Owner: v.Request, Start: v.Start, Duration: v.Duration, Claims: claims})
}

func (c Reserved) check(s *state.State) error {
	v := c.Reservation
	for _, planned := range v.Claims {
		if err := needPair(s, planned.Request, planned.Resource); err != nil {
			return err
		}
		if planned.Request != v.Request && s.GangAd(v.Request) == nil {
			return errors.New("it plans a claim for another request")
		}
	}
	return needAd(s, ID{Request, v.Request})
}
