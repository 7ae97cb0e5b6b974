package service

import (
	"context"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

func (s *service) Evaluate(ctx context.Context, req *pb.EvaluateRequest) (_ *pb.EvaluateResponse, err error) {
	var pair scope.Pair
	if pair.Now, err = s.parseNow(req.Now); err != nil {
		return nil, err
	}
	if pair.Left, err = wire.DecodeAd(req.Request); err != nil {
		return nil, fault.BadAd.InField("request", "%v", err)
	}
	if pair.Right, err = wire.DecodeAd(req.Resource); err != nil {
		return nil, fault.BadAd.InField("resource", "%v", err)
	}
	e, err := classad.ParseExpr(req.Expression)
	if err != nil {
		return nil, fault.BadField.InExpression("expression", err)
	}
	side := scope.Left
	if req.Side != pb.Kind_KIND_UNSPECIFIED {
		if kind, err := parseKind("side", req.Side); err != nil {
			return nil, err
		} else if kind == matchmaker.Resource {
			side = scope.Right
		}
	}
	var resp *pb.EvaluateResponse
	err = s.workers.Do(ctx, func() error {
		value, steps := pair.Trace(side, e)
		resp = &pb.EvaluateResponse{
			Value: message.Brief(value.String()), Type: value.Kind().String(),
			Matches: pair.Matches(), RequestRank: pair.LeftRank(), ResourceRank: pair.RightRank(),
		}
		(&stepList{ctx: ctx, resp: resp}).add(steps, 0)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return resp, nil
}

// A stepList fills in the steps of an answer. It stops at a batch of them, or once it has
// printed a page of text, as a trace may hold a large definition thousands of times.
type stepList struct {
	ctx     context.Context
	resp    *pb.EvaluateResponse
	printed int
}

func (l *stepList) add(steps []scope.Step, depth int32) {
	for _, step := range steps {
		if len(l.resp.Steps) == wire.MaxBatch || l.printed >= wire.PageBytes || l.ctx.Err() != nil {
			l.resp.MoreSteps = true
			return
		}
		out := &pb.EvaluationStep{Name: l.brief(step.Name.Quoted()), Depth: depth, Value: l.brief(step.Value.String())}
		if step.Def != nil {
			out.Definition = l.brief(step.Def.String())
			out.Side = [...]pb.Kind{scope.Left: pb.Kind_KIND_REQUEST, scope.Right: pb.Kind_KIND_RESOURCE}[step.Side]
		}
		l.resp.Steps = append(l.resp.Steps, out)
		l.add(step.Steps, depth+1)
	}
}

func (l *stepList) brief(text string) string {
	l.printed += len(text)
	return message.Brief(text)
}
