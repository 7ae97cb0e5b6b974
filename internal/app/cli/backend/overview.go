package backend

import (
	"context"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
)

// ExplainQueue implements [Pool].
func (l *Local) ExplainQueue(ctx context.Context) (matchmaker.QueueSummary, error) {
	view, err := l.negotiated()
	if err != nil {
		return matchmaker.QueueSummary{}, err
	}
	s, err := view.ExplainQueue(ctx, l.Now)
	removeSuffixesFromCauses(s.Causes)
	return s, err
}

func removeSuffixesFromCauses(causes []matchmaker.WaitCause) {
	for i := range causes {
		c := &causes[i]
		removeSuffixesFromTexts(&c.Subject, &c.Summary, &c.Example, &c.Advice, &c.Reason.Subject, &c.Reason.Detail)
	}
}

func removeSuffixesFromTexts(texts ...*string) {
	for _, text := range texts {
		*text = withoutSuffixes(*text)
	}
}

// ExplainQueue implements [Pool].
func (r *Remote) ExplainQueue(ctx context.Context) (matchmaker.QueueSummary, error) {
	resp, err := r.Client.ExplainQueue(ctx, &pb.ExplainQueueRequest{Now: r.Now})
	if err != nil {
		return matchmaker.QueueSummary{}, err
	}
	return message.DecodeQueueSummary(resp.Summary)
}

// ExplainIdle implements [Pool].
func (l *Local) ExplainIdle(ctx context.Context, resource string) (matchmaker.IdleSummary, error) {
	view, err := l.negotiated()
	if err != nil {
		return matchmaker.IdleSummary{}, err
	}
	s, err := view.ExplainIdle(ctx, l.Now, resource)
	for i := range s.Causes {
		removeSuffixesFromTexts(&s.Causes[i].Example, &s.Causes[i].Detail)
	}
	return s, err
}

// ExplainIdle implements [Pool].
func (r *Remote) ExplainIdle(ctx context.Context, resource string) (matchmaker.IdleSummary, error) {
	resp, err := r.Client.ExplainIdle(ctx, &pb.ExplainIdleRequest{Resource: resource, Now: r.Now})
	if err != nil {
		return matchmaker.IdleSummary{}, err
	}
	return message.DecodeIdleSummary(resp), nil
}

// EstimateDemand implements [Pool].
func (l *Local) EstimateDemand(ctx context.Context, templates []*classad.Ad, limit int) (matchmaker.Demand, error) {
	view, err := l.negotiated()
	if err != nil {
		return matchmaker.Demand{}, err
	}
	d, err := view.EstimateDemand(ctx, l.Now, templates, limit)
	removeSuffixesFromCauses(d.Unmet.Causes)
	return d, err
}

// EstimateDemand implements [Pool].
func (r *Remote) EstimateDemand(ctx context.Context, templates []*classad.Ad, limit int) (matchmaker.Demand, error) {
	req := &pb.EstimateDemandRequest{MaxMachines: int32(limit), Now: r.Now}
	for _, ad := range templates {
		req.Templates = append(req.Templates, wire.EncodeAd(ad, pb.AdFormat_AD_FORMAT_TEXT))
	}
	resp, err := r.Client.EstimateDemand(ctx, req)
	if err != nil {
		return matchmaker.Demand{}, err
	}
	return message.DecodeDemand(resp)
}
