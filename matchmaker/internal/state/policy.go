package state

import (
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A Policy is a pool's Config with its defaults filled in. Package matchmaker describes the fields.
type Policy struct {
	// InputOrder serves requests as they came, and not by fair share.
	InputOrder        bool
	PreRank, PostRank *classad.Expr
	Tick, BackOff     time.Duration
	Weight            *classad.Expr
	KeepDomains       bool
	// Consumption holds the Consumption<R> that a partitionable resource gets if it has none.
	Consumption []classad.Attribute
	Shares      share.Rules
	Preemption  Preemption
	Drain       Drain
	// Duration and RequestRank may be nil.
	Duration, RequestRank *classad.Expr
	EndOverruns           bool
	Backfill              Backfill

	IntentsWait, RefuseUnknownGroups bool
}

// Backfill says which waiting requests hold a start time.
type Backfill struct {
	Reservations int
	After        time.Duration
}

// Preemption says when a claim must give way.
type Preemption struct {
	ByRank        bool
	ByPriority    *classad.Expr
	Rank          *classad.Expr
	MinAge, Grace time.Duration
	Reclaim       bool
}

// Enabled reports whether any claim ever must.
func (p Preemption) Enabled() bool { return p.ByRank || p.ByPriority != nil || p.Reclaim }

// Drain says when a large request may hold a resource while that empties.
type Drain struct {
	After        time.Duration
	MaxResources int
}

// Clock returns the time that expressions read in a negotiation: the start of the tick, in Unix seconds.
func (p *Policy) Clock(now time.Time) int64 {
	return now.Unix() - now.Unix()%int64(p.Tick/time.Second)
}

// ledgerFor returns the ledger of a resource with no claims.
func (p *Policy) ledgerFor(ad *classad.Ad) *capacity.Ledger {
	l := capacity.New(ad)
	if len(p.Consumption) == 0 || l.Kind() != capacity.Partitionable {
		return l
	}
	var lacking []classad.Attribute
	for _, attr := range p.Consumption {
		if ad.Lookup(attr.Name) == nil {
			lacking = append(lacking, attr)
		}
	}
	return capacity.New(ad.With(lacking...))
}
