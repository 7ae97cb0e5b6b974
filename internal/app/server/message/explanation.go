package message

import (
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

// Explanation converts an explanation.
func Explanation(e matchmaker.Explanation) *pb.Explanation {
	out := &pb.Explanation{
		Verdict: Text(e.Verdict), Matches: int32(e.Matches), Total: int32(e.Total), Examined: int32(e.Examined), OnceDrained: int32(e.OnceDrained),
		Reason: Reason(e.Waits),
	}
	for _, c := range e.Causes {
		out.Causes = append(out.Causes, &pb.Obstacle{
			Kind: c.Kind, Summary: Text(c.Summary), Clauses: validTexts(c.Clauses), Attributes: validTexts(c.Attributes), Details: validTexts(c.Details),
		})
	}
	for _, s := range e.Suggestions {
		set := wire.EncodeAd(classad.New(s.Set...), pb.AdFormat_AD_FORMAT_ATTRIBUTES)
		out.Suggestions = append(out.Suggestions, &pb.Suggestion{Summary: Text(s.Summary), Set: set, Matches: int32(s.Matches)})
	}
	for _, s := range e.Funnel {
		out.Funnel = append(out.Funnel, &pb.Stage{
			Side: pb.Kind(s.Side), Path: validTexts(s.Path), Clause: Text(s.Clause), Variants: int32(s.Variants),
			FalseCount: int32(s.False), UndefinedCount: int32(s.Undefined), ErrorCount: int32(s.Error), Left: int32(s.Left),
		})
	}
	for _, f := range e.Findings {
		out.Findings = append(out.Findings, &pb.Finding{Kind: f.Kind, Attribute: Brief(f.Attribute), Message: Text(f.Message)})
	}
	return out
}

func validTexts(texts []string) []string {
	valid := make([]string, len(texts))
	for i, text := range texts {
		valid[i] = Text(text)
	}
	return valid
}
