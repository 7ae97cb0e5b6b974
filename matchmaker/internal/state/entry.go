package state

import (
	"time"

	"github.com/symmatch/symmatch/classad"
)

// An Entry is an ad in a pool. Package matchmaker describes the fields.
type Entry struct {
	Name              string
	Ad                *classad.Ad
	Owner             string
	TTL, AcceptWithin time.Duration
	Since             time.Time
	Place             uint64
	SetAside          string
	Cordoned          bool
}

// A Cause says why an ad was removed or a claim ended.
type Cause uint8

// The causes. Package matchmaker describes them.
const (
	CauseDone Cause = iota + 1
	CauseWithdrawn
	CauseExpired
	CauseRefused
	CausePreempted
	CauseMoved
	CauseIncomplete
	CauseOverran
)
