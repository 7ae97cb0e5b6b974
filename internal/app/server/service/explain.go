package service

import (
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/wire"
	wiremessage "github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
)

func (s *service) Explain(ctx context.Context, req *pb.ExplainRequest) (*pb.ExplainResponse, error) {
	now, err := s.parseNow(req.Now)
	if err != nil {
		return nil, err
	}
	q := matchmaker.Question{Request: req.Request, Resource: req.Resource}
	if req.Ad != nil {
		if q.Ad, err = wire.DecodeAd(req.Ad); err != nil {
			return nil, fault.BadAd.InField("ad", "%v", err)
		}
	}
	if q == (matchmaker.Question{}) {
		return nil, fault.BadField.InField("request", "give a request, an ad or a resource")
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	if _, ok := view.Pool.Entry(state.ResourceID(q.Resource)); !ok && q.Resource != "" {
		return nil, errNoSuchAd(state.ResourceID(q.Resource))
	}
	if _, ok := view.Pool.Entry(state.RequestID(q.Request)); !ok && q.Request != "" && q.Ad == nil {
		return nil, s.errNoSuchRequest(view.Pool, q.Request)
	}
	var e matchmaker.Explanation
	err = s.workers.Do(ctx, func() (err error) {
		e, err = view.Pool.Explain(ctx, now, q)
		return err
	})
	if err != nil {
		return nil, err
	}
	resp := &pb.ExplainResponse{Revision: message.Revision(view.Revision), Explanation: wiremessage.EncodeExplanation(e)}
	// Suggestions are the only part whose size has no limit.
	for out := resp.Explanation; proto.Size(resp) > wire.MaxMessageBytes && len(out.Suggestions) > 0; {
		out.Suggestions = out.Suggestions[:len(out.Suggestions)-1]
	}
	return resp, nil
}
