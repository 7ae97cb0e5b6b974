package web

import (
	"strings"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/chart"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// An explanation is the API's answer, cut to what a page can hold.
type explanation struct {
	*pb.Explanation
	// Opposite is the kind of the ads opposite, as a word.
	Opposite  string
	Obstacles []obstacle
	Mistakes  []*pb.Finding
	Sides     []funnelSide
}

// An obstacle has no summary if the verdict has already given that.
type obstacle struct {
	Summary string
	Details []string
}

// A funnelSide is the clauses of one side's Requirements.
type funnelSide struct {
	Heading string
	Stages  []stage
	More    int
}

type stage struct {
	*pb.Stage
	// Through is the attribute that holds the clause, unless that is Requirements.
	Through  string
	Pass     int32
	Failures string
	// Bar is solid for the pairs that are left, and pale for the others that pass this clause.
	Bar chart.Bar
	// Last is true for the clause that leaves no pair.
	Last bool
}

func explanationOf(e *pb.Explanation, own pb.Kind) explanation {
	const mostCauses, mostStages = 5, 30
	opposite := pb.Kind_KIND_RESOURCE
	if own == opposite {
		opposite = pb.Kind_KIND_REQUEST
	}
	shown := explanation{Explanation: e, Opposite: wire.Word(opposite), Mistakes: first(e.Findings, mostCauses)}
	for _, c := range first(e.Causes, mostCauses) {
		o := obstacle{c.Summary, first(c.Details, mostCauses)}
		if strings.Contains(e.Verdict, c.Summary) {
			o.Summary = ""
		}
		shown.Obstacles = append(shown.Obstacles, o)
	}
	if e.Examined == 0 {
		return shown
	}
	shown.Sides = []funnelSide{{Heading: "The " + wire.Word(own) + "'s Requirements"}, {Heading: "The " + shown.Opposite + "s' Requirements"}}
	before := e.Examined
	for _, s := range e.Funnel {
		side := &shown.Sides[0]
		if s.Side != own {
			side = &shown.Sides[1]
		}
		if last := s.Left == 0 && before > 0; len(side.Stages) < mostStages || last {
			side.Stages = append(side.Stages, stageOf(s, e.Examined, last))
		} else {
			side.More++
		}
		before = s.Left
	}
	return shown
}

func stageOf(s *pb.Stage, examined int32, last bool) stage {
	shown := stage{Stage: s, Pass: examined - s.FalseCount - s.UndefinedCount - s.ErrorCount, Last: last}
	if len(s.Path) > 0 {
		shown.Through = s.Path[len(s.Path)-1]
	}
	var failures []string
	for i, count := range []int32{s.FalseCount, s.UndefinedCount, s.ErrorCount} {
		if count > 0 {
			failures = append(failures, number(float64(count))+" "+[]string{"false", "undefined", "error"}[i])
		}
	}
	if s.Variants > 0 {
		failures = append(failures, "in "+counted(float64(s.Variants+1), "wording"))
	}
	shown.Failures = strings.Join(failures, ", ")
	shown.Bar = chart.Bar{Whole: float64(examined), Parts: []chart.Part{{Class: "used", Value: float64(s.Left)}, {Class: "pale", Value: float64(shown.Pass - s.Left)}}}
	return shown
}

// A passage is a stretch of a sentence, which may be code.
type passage struct {
	Text string
	Code bool
}

// passages splits an explanation's sentence at the backquotes that it has around expressions.
func passages(text string) []passage {
	parts := strings.Split(visible(text, 1500), "`")
	if len(parts)%2 == 0 {
		return []passage{{Text: strings.Join(parts, "`")}}
	}
	all := make([]passage, len(parts))
	for i, part := range parts {
		all[i] = passage{part, i%2 == 1}
	}
	return all
}
