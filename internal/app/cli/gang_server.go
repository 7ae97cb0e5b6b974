package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker/answer"
)

// gangMessage reads a TOSCA template with its imports, or ads that form a gang, to send to a server.
func (f *toscaFlags) gangMessage(file string) (*pb.Gang, error) {
	template, g, err := f.load(file)
	if err != nil {
		return nil, err
	}
	out := &pb.Gang{}
	if template != nil {
		bundle := template.Bundle()
		out.Template = &pb.Template{Main: bundle.Main, Files: bundle.Files}
		out.Inputs, err = f.inputValues()
		return out, err
	}
	for i, ad := range g.ads {
		out.Ads = append(out.Ads, client.EncodeAd(ad))
		out.Places = append(out.Places, &pb.Place{File: g.positions[i].File, Line: int32(g.positions[i].Line)})
	}
	return out, nil
}

// A templateError is a fault that a server found in a template. It starts with the file, line and column.
type templateError struct{ error }

// useForGang is use for calls that send a gang.
func (r *remote) useForGang(f func(*client.Client) error) error {
	return r.use(func(c *client.Client) error {
		err := f(c)
		if wire.Reason(err) == wire.ReasonBadTemplate {
			return templateError{errors.New(printable(status.Convert(err).Message()))}
		}
		return err
	})
}

func warnAll(cmd *cobra.Command, warnings []string) {
	for _, w := range warnings {
		warn(cmd, "%s", printable(w))
	}
}

func convertAll[From, To any](items []From, f func(From) To) []To {
	var out []To
	for _, item := range items {
		out = append(out, f(item))
	}
	return out
}

func reportOf(in *pb.Report) *answer.Report {
	out := &answer.Report{
		Name: in.GetName(), Resolved: in.GetOutcome() == pb.Report_OUTCOME_SATISFIED, Outcome: wire.Word(in.GetOutcome()), Bindings: []answer.Binding{},
		Reason: shortfallOf(in.GetReason()), Unbound: convertAll(in.GetUnbound(), shortfallOf),
		Nodes: convertAll(in.GetNodes(), func(n *pb.Node) answer.Node { return answer.Node{Name: n.Name, Type: n.Type, Inside: n.Inside} }),
	}
	for _, b := range in.GetBindings() {
		out.Bindings = append(out.Bindings, answer.Binding{
			Node: b.Node, Requirement: b.Requirement, Target: b.Target, Kind: answer.TargetKind(wire.Word(b.Kind)),
			Capability: b.Capability, Member: b.Member, Place: placeOf(b.Place),
		})
	}
	return out
}

func placeOf(p *pb.Place) answer.Place {
	return answer.Place{File: p.GetFile(), Line: int(p.GetLine())}
}

func shortfallOf(in *pb.Shortfall) *answer.Shortfall {
	if in == nil {
		return nil
	}
	return &answer.Shortfall{
		Message: in.Message, Node: in.Node, Requirement: in.Requirement, Clause: in.Clause,
		Place: placeOf(in.Place), Causes: convertAll(in.Causes, shortfallOf),
	}
}
