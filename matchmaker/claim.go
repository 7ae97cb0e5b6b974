package matchmaker

import (
	"strconv"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A ClaimID is greater than that of every claim before it, so it can serve as a fencing token.
type ClaimID uint64

func (id ClaimID) String() string { return "claim " + strconv.FormatUint(uint64(id), 10) }

// A Claim is a match that was granted. Its slices and its Part must not be changed.
type Claim struct {
	ID                ClaimID
	Request, Resource string
	// Whole says that it holds all of a plain resource. Otherwise it holds the Amounts.
	Whole   bool
	Amounts []Amount

	// Submitter is charged the Weight, and the concurrency limits the Charges.
	Submitter string
	Weight    float64
	Charges   []Charge
	// Rank is the resource's Rank of the request when it was granted.
	Rank float64

	Granted time.Time
	// Duration, unless zero, is how long after that it is expected to end.
	Duration time.Duration
	// AcceptBy, unless zero, is when it counts as refused if it has not been accepted.
	AcceptBy time.Time
	// EndsAt, unless zero, is when it gives way to the request PreemptedFor.
	EndsAt       time.Time
	PreemptedFor string

	// Part is nil unless the request is an array or a multi-host job.
	Part *Part
}

// An Amount is how much of one of a resource's MachineResources a claim holds.
type Amount struct {
	Name     string
	Quantity float64
	// Devices holds the Id of each device, where the resource lists them in Available<Name>.
	// If Name is among its DivisibleResources, the fraction in Quantity is a part of the last device.
	Devices []string
}

// A Charge is what a claim counts against one concurrency limit.
type Charge struct {
	Limit  string // in lower case
	Amount float64
}

func convert[To, From any](items []From, f func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func claimOf(c *state.Claim) Claim {
	if c.Terms == nil { // of a binding that has no claim
		return Claim{ID: ClaimID(c.ID)}
	}
	return Claim{
		ID: ClaimID(c.ID), Request: c.Request, Resource: c.Resource,
		Whole: c.Whole, Amounts: convert(c.Amounts, func(a capacity.Amount) Amount { return Amount(a) }),
		Submitter: c.Submitter, Weight: c.Weight, Charges: convert(c.Charges, func(c share.Charge) Charge { return Charge(c) }),
		Rank: c.Rank, Granted: c.Granted, Duration: c.Duration, AcceptBy: c.AcceptBy, EndsAt: c.EndsAt, PreemptedFor: c.PreemptedFor, Part: (*Part)(c.Part),
	}
}

func (c *Claim) internal() *state.Claim {
	return &state.Claim{ID: state.ClaimID(c.ID), Request: c.Request, Resource: c.Resource, Part: (*state.Part)(c.Part), Terms: &state.Terms{
		Share: capacity.Share{Whole: c.Whole, Amounts: convert(c.Amounts, func(a Amount) capacity.Amount { return capacity.Amount(a) })},
		Cost:  share.Cost{Submitter: c.Submitter, Weight: c.Weight, Charges: convert(c.Charges, func(c Charge) share.Charge { return share.Charge(c) })},
		Rank:  c.Rank, Granted: c.Granted, Duration: c.Duration, AcceptBy: c.AcceptBy, EndsAt: c.EndsAt, PreemptedFor: c.PreemptedFor,
	}}
}

// Accept confirms a claim on a resource that asked to. It changes nothing otherwise.
func (p *Pool) Accept(id ClaimID) ([]Change, error) {
	c := p.state.Claim(state.ClaimID(id))
	if c == nil {
		return nil, notFound(id)
	}
	if !c.AcceptBy.IsZero() {
		p.do(Accepted{id})
	}
	return p.done(), nil
}

// Release ends a claim as done, and removes its request. An array or a multi-host job leaves with its last part.
func (p *Pool) Release(now time.Time, id ClaimID) ([]Change, error) {
	c := p.state.Claim(state.ClaimID(id))
	if c == nil {
		return nil, notFound(id)
	}
	p.proposer().Release(now, c)
	return p.done(), nil
}

// Refuse ends a claim. Its request waits again in its old place, and is not
// offered that resource until either ad changes or the back-off passes.
func (p *Pool) Refuse(now time.Time, id ClaimID) ([]Change, error) {
	c := p.state.Claim(state.ClaimID(id))
	if c == nil {
		return nil, notFound(id)
	}
	p.proposer().Refuse(now, c)
	return p.done(), nil
}
