// Package message converts between the values of package matchmaker and the API's messages.
// It is apart from package wire so that a program that imports only the client does not link the matchmaker.
//
// Kinds of ad and of reason have the same numbers in the API as in package matchmaker.
package message

import (
	"fmt"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

// EncodeExplanation returns an explanation as the API sends it.
func EncodeExplanation(e matchmaker.Explanation) *pb.Explanation {
	out := &pb.Explanation{
		Verdict: ValidText(e.Verdict), Matches: int32(e.Matches), Total: int32(e.Total), Examined: int32(e.Examined),
		OnceDrained: int32(e.OnceDrained), Reason: EncodeReason(e.Waits),
	}
	if !e.ExpectedStart.IsZero() {
		out.ExpectedStart = timestamppb.New(e.ExpectedStart)
	}
	for _, c := range e.Causes {
		out.Causes = append(out.Causes, &pb.Obstacle{
			Kind: c.Kind, Summary: ValidText(c.Summary),
			Clauses: each(c.Clauses, ValidText), Attributes: each(c.Attributes, ValidText), Details: each(c.Details, ValidText),
		})
	}
	for _, s := range e.Suggestions {
		out.Suggestions = append(out.Suggestions, encodeSuggestion(s))
	}
	for _, s := range e.Funnel {
		out.Funnel = append(out.Funnel, &pb.Stage{
			Side: pb.Kind(s.Side), Path: each(s.Path, ValidText), Clause: ValidText(s.Clause), Variants: int32(s.Variants),
			FalseCount: int32(s.False), UndefinedCount: int32(s.Undefined), ErrorCount: int32(s.Error), Left: int32(s.Left),
		})
	}
	for _, f := range e.Findings {
		out.Findings = append(out.Findings, &pb.Finding{Kind: f.Kind, Attribute: ShortText(f.Attribute), Message: ValidText(f.Message)})
	}
	return out
}

// DecodeExplanation is the reverse of [EncodeExplanation].
func DecodeExplanation(in *pb.Explanation) (matchmaker.Explanation, error) {
	e := matchmaker.Explanation{
		Verdict: in.GetVerdict(), Matches: int(in.GetMatches()), Total: int(in.GetTotal()), Examined: int(in.GetExamined()),
		OnceDrained: int(in.GetOnceDrained()), Waits: DecodeReason(in.GetReason()),
	}
	if start := in.GetExpectedStart(); start != nil {
		e.ExpectedStart = start.AsTime()
	}
	for _, c := range in.GetCauses() {
		// The lists are never nil, so that they are [] in JSON.
		e.Causes = append(e.Causes, matchmaker.Obstacle{
			Kind: c.Kind, Summary: c.Summary,
			Clauses: append([]string{}, c.Clauses...), Attributes: append([]string{}, c.Attributes...), Details: append([]string{}, c.Details...),
		})
	}
	for _, s := range in.GetSuggestions() {
		suggestion, err := decodeSuggestion(s)
		if err != nil {
			return e, err
		}
		e.Suggestions = append(e.Suggestions, suggestion)
	}
	for _, s := range in.GetFunnel() {
		e.Funnel = append(e.Funnel, matchmaker.Stage{
			Side: matchmaker.Kind(s.Side), Path: s.Path, Clause: s.Clause, Variants: int(s.Variants),
			False: int(s.FalseCount), Undefined: int(s.UndefinedCount), Error: int(s.ErrorCount), Left: int(s.Left),
		})
	}
	for _, f := range in.GetFindings() {
		e.Findings = append(e.Findings, matchmaker.Finding{Kind: f.Kind, Attribute: f.Attribute, Message: f.Message})
	}
	return e, nil
}

func encodeSuggestion(s matchmaker.Suggestion) *pb.Suggestion {
	return &pb.Suggestion{
		Summary: ValidText(s.Summary), Set: wire.EncodeAd(classad.New(s.Set...), pb.AdFormat_AD_FORMAT_ATTRIBUTES),
		Matches: int32(s.Matches), Free: int32(s.Free), RunsNow: s.RunsNow, Submit: each(s.Submit, ValidText),
	}
}

func decodeSuggestion(in *pb.Suggestion) (matchmaker.Suggestion, error) {
	s := matchmaker.Suggestion{Summary: in.Summary, Matches: int(in.Matches), Free: int(in.Free), RunsNow: in.RunsNow, Submit: in.Submit}
	set, err := wire.DecodeAd(in.Set)
	if err != nil {
		return s, fmt.Errorf("the server's suggestion: %w", err)
	}
	for name, def := range set.All() {
		s.Set = append(s.Set, classad.Attribute{Name: name, Expr: def})
	}
	return s, nil
}

// EncodeReason returns why a request waits as the API sends it, or nil if it does not wait.
func EncodeReason(r matchmaker.Reason) *pb.Reason {
	if r.Kind == 0 {
		return nil
	}
	return &pb.Reason{Kind: pb.Reason_Kind(r.Kind), Subject: ShortText(r.Subject), Detail: ShortText(r.Detail)}
}

// DecodeReason is the reverse of [EncodeReason].
func DecodeReason(in *pb.Reason) matchmaker.Reason {
	return matchmaker.Reason{Kind: matchmaker.ReasonKind(in.GetKind()), Subject: in.GetSubject(), Detail: in.GetDetail()}
}

// each converts every item of a list. It returns nil for an empty one.
func each[From, To any](items []From, convert func(From) To) []To {
	var out []To
	for _, item := range items {
		out = append(out, convert(item))
	}
	return out
}
