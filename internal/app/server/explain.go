package server

import (
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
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
			return nil, badAd.inField("ad", "%v", err)
		}
	}
	if q == (matchmaker.Question{}) {
		return nil, badField.inField("request", "give a request, an ad or a resource")
	}
	resp := &pb.ExplainResponse{}
	var e matchmaker.Explanation
	err = s.keeper.read(ctx, func(t *turn) (err error) {
		resource := matchmaker.ID{Kind: matchmaker.Resource, Name: q.Resource}
		if _, ok := t.pool.Entry(resource); !ok && q.Resource != "" {
			return errNoSuchAd(resource)
		}
		if _, ok := t.pool.Entry(requestID(q.Request)); !ok && q.Request != "" && q.Ad == nil {
			return errNoSuchAd(requestID(q.Request))
		}
		resp.Revision = revisionMessage(t.revision)
		e, err = t.pool.Explain(now, q)
		return err
	})
	if err != nil {
		return nil, err
	}
	// Only suggestions hold expressions uncut.
	resp.Explanation = explanationMessage(e)
	for out := resp.Explanation; proto.Size(resp) > wire.MaxMessageBytes && len(out.Suggestions) > 0; {
		out.Suggestions = out.Suggestions[:len(out.Suggestions)-1]
	}
	return resp, nil
}

func explanationMessage(e matchmaker.Explanation) *pb.Explanation {
	out := &pb.Explanation{
		Verdict: validText(e.Verdict), Matches: int32(e.Matches), Total: int32(e.Total), Examined: int32(e.Examined), OnceDrained: int32(e.OnceDrained),
		Reason: reasonMessage(e.Waits),
	}
	for _, c := range e.Causes {
		out.Causes = append(out.Causes, &pb.Obstacle{
			Kind: c.Kind, Summary: validText(c.Summary), Clauses: validTexts(c.Clauses), Attributes: validTexts(c.Attributes), Details: validTexts(c.Details),
		})
	}
	for _, s := range e.Suggestions {
		set := wire.EncodeAd(classad.New(s.Set...), pb.AdFormat_AD_FORMAT_ATTRIBUTES)
		out.Suggestions = append(out.Suggestions, &pb.Suggestion{Summary: validText(s.Summary), Set: set, Matches: int32(s.Matches)})
	}
	for _, s := range e.Funnel {
		out.Funnel = append(out.Funnel, &pb.Stage{
			Side: pb.Kind(s.Side), Path: validTexts(s.Path), Clause: validText(s.Clause), Variants: int32(s.Variants),
			FalseCount: int32(s.False), UndefinedCount: int32(s.Undefined), ErrorCount: int32(s.Error), Left: int32(s.Left),
		})
	}
	for _, f := range e.Findings {
		out.Findings = append(out.Findings, &pb.Finding{Kind: f.Kind, Attribute: brief(f.Attribute), Message: validText(f.Message)})
	}
	return out
}

func validTexts(texts []string) []string {
	valid := make([]string, len(texts))
	for i, text := range texts {
		valid[i] = validText(text)
	}
	return valid
}
