package backend

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
)

// A Negotiation is the result of a cycle.
type Negotiation struct {
	// Outcomes has one for each request, in order of arrival, or for each claim of one that has several.
	Outcomes []Outcome
	// PassedOver is [matchmaker.View.PassedOver]. A server does not report it.
	PassedOver struct{ Resources, Requests int }
}

// An Outcome says what a request was granted, or why it waits.
type Outcome struct {
	Request string
	// Resource is empty if the request waits.
	Resource string
	Amounts  []matchmaker.Amount
	// Index is nil unless the claim is for a part of an array or a multi-host job.
	Index  *int
	Reason matchmaker.Reason
}

// negotiated runs a cycle, and returns the pool after it.
func (l *Local) negotiated() (*matchmaker.View, error) {
	if err := l.OpenWithRequests(); err != nil {
		return nil, err
	}
	l.warnOfEqualPriorities()
	changes := l.pool.Negotiate(l.Now)
	for _, change := range changes {
		if s, ok := change.(matchmaker.SetAside); ok {
			l.reportSetAside(s)
		}
	}
	return l.pool.View(), nil
}

// Negotiate implements [Pool].
func (l *Local) Negotiate(ctx context.Context, withReasons bool) (Negotiation, error) {
	view, err := l.negotiated()
	if err != nil {
		return Negotiation{}, err
	}
	n := Negotiation{Outcomes: make([]Outcome, 0, len(l.requests))}
	n.PassedOver.Resources, n.PassedOver.Requests = view.PassedOver()
	for i, request := range l.requests {
		o, name := Outcome{Request: request.Name}, uniqueName(request, i)
		claims := view.ClaimsOf(matchmaker.ID{Kind: matchmaker.Request, Name: name})
		for _, c := range claims {
			o.Resource, o.Amounts = withoutSuffixes(c.Resource), c.Amounts
			if c.Part != nil {
				o.Index = new(c.Part.Index)
			}
			n.Outcomes = append(n.Outcomes, o)
		}
		if len(claims) > 0 {
			continue
		}
		if withReasons {
			reason, err := view.Why(ctx, l.Now, name)
			if err != nil {
				return Negotiation{}, err
			}
			o.Reason = reasonWithoutSuffixes(reason)
		}
		n.Outcomes = append(n.Outcomes, o)
	}
	return n, nil
}

func reasonWithoutSuffixes(r matchmaker.Reason) matchmaker.Reason {
	r.Subject, r.Detail = withoutSuffixes(r.Subject), withoutSuffixes(r.Detail)
	return r
}

// Negotiate implements [Pool]. It starts over if the server is lost in mid-cycle.
// The claims that were granted by then stay, and are among the outcomes.
func (r *Remote) Negotiate(ctx context.Context, withReasons bool) (Negotiation, error) {
	const mostAttempts = 3
	for attempt := 1; ; attempt++ {
		stream, err := r.Client.Negotiate(ctx, &pb.NegotiateRequest{OmitReasons: !withReasons})
		if err != nil {
			return Negotiation{}, err
		}
		outcomes, err := receiveOutcomes(stream)
		if status.Code(err) != codes.Unavailable || attempt == mostAttempts {
			return Negotiation{Outcomes: outcomes}, err
		}
	}
}

func receiveOutcomes(stream pb.MatchmakerService_NegotiateClient) ([]Outcome, error) {
	var outcomes []Outcome
	for {
		part, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return outcomes, nil
		} else if err != nil {
			return nil, err
		}
		for _, o := range part.Outcomes {
			var index *int
			if o.Claim != nil && o.Claim.Index != nil {
				index = new(int(*o.Claim.Index))
			}
			outcomes = append(outcomes, Outcome{
				Request: o.Request, Resource: o.Claim.GetResource(), Index: index,
				Amounts: message.DecodeAmounts(o.Claim.GetAmounts()), Reason: message.DecodeReason(o.Reason),
			})
		}
	}
}
