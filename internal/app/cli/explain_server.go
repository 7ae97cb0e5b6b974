package cli

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

// explain asks about the server's own ads, or about requests in files.
func (r *remote) explain(flags *poolFlags, q matchmaker.Question) (inquiries []inquiry, loaded time.Time, err error) {
	if err := flags.refuseOnServer("config"); err != nil {
		return nil, loaded, err
	}
	if inquiries = []inquiry{{Question: q}}; len(*flags.requests) > 0 {
		requests, err := flags.files.load(*flags.requests)
		if err != nil {
			return nil, loaded, err
		}
		if inquiries, err = questionsFor(q, requests); err != nil {
			return nil, loaded, err
		}
	}
	loaded = time.Now()
	err = r.use(func(c *client.Client) error {
		for i, in := range inquiries {
			call := &pb.ExplainRequest{Request: printable(in.Request), Resource: in.Resource}
			if in.Ad != nil {
				call.Ad = wire.EncodeAd(in.Ad, pb.AdFormat_AD_FORMAT_TEXT)
			} else {
				call.Request = in.Request
			}
			if flags.now.given {
				call.Now = timestamppb.New(flags.now.Time)
			}
			resp, err := c.Explain(flags.cmd.Context(), call)
			if err != nil {
				return err
			}
			if inquiries[i].Explanation, err = explanationOf(resp.GetExplanation()); err != nil {
				return err
			}
		}
		return nil
	})
	return inquiries, loaded, err
}

func explanationOf(from *pb.Explanation) (matchmaker.Explanation, error) {
	e := matchmaker.Explanation{
		Verdict: from.GetVerdict(), Matches: int(from.GetMatches()), Total: int(from.GetTotal()), Examined: int(from.GetExamined()),
		OnceDrained: int(from.GetOnceDrained()),
	}
	if r := from.GetReason(); r != nil {
		e.Waits = matchmaker.Reason{Kind: matchmaker.ReasonKind(r.Kind), Subject: r.Subject, Detail: r.Detail}
	}
	for _, c := range from.GetCauses() {
		e.Causes = append(e.Causes, matchmaker.Obstacle{
			Kind: c.Kind, Summary: c.Summary,
			Clauses: append([]string{}, c.Clauses...), Attributes: append([]string{}, c.Attributes...), Details: append([]string{}, c.Details...),
		})
	}
	for _, s := range from.GetSuggestions() {
		suggestion := matchmaker.Suggestion{Summary: s.Summary, Matches: int(s.Matches)}
		set, err := client.DecodeAd(s.Set)
		if err != nil {
			return e, fmt.Errorf("the server's suggestion: %w", err)
		}
		for name, def := range set.All() {
			suggestion.Set = append(suggestion.Set, classad.Attribute{Name: name, Expr: def})
		}
		e.Suggestions = append(e.Suggestions, suggestion)
	}
	for _, s := range from.GetFunnel() {
		e.Funnel = append(e.Funnel, matchmaker.Stage{
			Side: matchmaker.Kind(s.Side), Path: s.Path, Clause: s.Clause, Variants: int(s.Variants),
			False: int(s.FalseCount), Undefined: int(s.UndefinedCount), Error: int(s.ErrorCount), Left: int(s.Left),
		})
	}
	for _, f := range from.GetFindings() {
		e.Findings = append(e.Findings, matchmaker.Finding{Kind: f.Kind, Attribute: f.Attribute, Message: f.Message})
	}
	return e, nil
}
