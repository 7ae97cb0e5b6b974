package backend

import (
	"context"
	"slices"

	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
)

// Explain implements [Pool]. The requests are put in the pool only if some question
// brings no ad of its own, as one about a resource does.
func (l *Local) Explain(ctx context.Context, questions []matchmaker.Question) ([]matchmaker.Explanation, error) {
	open := l.open
	if slices.ContainsFunc(questions, func(q matchmaker.Question) bool { return q.Ad == nil }) {
		open = l.OpenWithRequests
	}
	if err := open(); err != nil {
		return nil, err
	}
	explanations := make([]matchmaker.Explanation, len(questions))
	for i, q := range questions {
		e, err := l.pool.View().Explain(ctx, l.Now, q)
		if err != nil {
			return nil, err
		}
		explanations[i] = explanationWithoutSuffixes(e)
		l.reportSetAside(e.Costly...)
	}
	return explanations, nil
}

func explanationWithoutSuffixes(e matchmaker.Explanation) matchmaker.Explanation {
	e.Verdict, e.Waits = withoutSuffixes(e.Verdict), reasonWithoutSuffixes(e.Waits)
	for i, c := range e.Causes {
		e.Causes[i].Summary = withoutSuffixes(c.Summary)
		for j, detail := range c.Details {
			c.Details[j] = withoutSuffixes(detail)
		}
	}
	for i, s := range e.Suggestions {
		e.Suggestions[i].Summary = withoutSuffixes(s.Summary)
	}
	for i, f := range e.Findings {
		e.Findings[i].Message = withoutSuffixes(f.Message)
	}
	return e
}

// Explain implements [Pool].
func (r *Remote) Explain(ctx context.Context, questions []matchmaker.Question) ([]matchmaker.Explanation, error) {
	explanations := make([]matchmaker.Explanation, len(questions))
	for i, q := range questions {
		req := &pb.ExplainRequest{Request: q.Request, Resource: q.Resource, Now: r.Now}
		if q.Ad != nil {
			// Beside an ad the name is only a label. A name from a file may not be UTF-8, as a message needs.
			req.Request = terminal.Printable(q.Request)
			req.Ad = wire.EncodeAd(q.Ad, pb.AdFormat_AD_FORMAT_TEXT)
		}
		resp, err := r.Client.Explain(ctx, req)
		if verdict, left := howItLeft(err); left {
			explanations[i] = matchmaker.Explanation{Verdict: verdict}
			continue
		}
		if err != nil {
			return nil, err
		}
		if explanations[i], err = message.DecodeExplanation(resp.GetExplanation()); err != nil {
			return nil, err
		}
	}
	return explanations, nil
}

// howItLeft reads the error for a request that is only in the server's history.
func howItLeft(err error) (verdict string, left bool) {
	for _, detail := range status.Convert(err).Details() {
		if _, ok := detail.(*pb.HistoryEntry); ok {
			return status.Convert(err).Message(), true
		}
	}
	return "", false
}
