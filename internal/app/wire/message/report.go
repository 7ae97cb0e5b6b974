package message

import (
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker/answer"
)

// DecodeReport returns the bindings of a gang or an intent, and why it lacks the rest.
func DecodeReport(in *pb.Report) *answer.Report {
	out := &answer.Report{
		Name: in.GetName(), Resolved: in.GetOutcome() == pb.Report_OUTCOME_SATISFIED, Outcome: wire.Word(in.GetOutcome()), Bindings: []answer.Binding{},
		Reason: decodeShortfall(in.GetReason()), Unbound: each(in.GetUnbound(), decodeShortfall),
		OtherReasons: each(in.GetOtherReasons(), decodeShortfall), PassedOver: each(in.GetPassedOver(), decodeShortfall),
		Nodes: each(in.GetNodes(), func(n *pb.Node) answer.Node { return answer.Node{Name: n.Name, Type: n.Type, Inside: n.Inside} }),
	}
	for _, b := range in.GetBindings() {
		out.Bindings = append(out.Bindings, answer.Binding{
			Node: b.Node, Requirement: b.Requirement, Target: b.Target, Kind: answer.TargetKind(wire.Word(b.Kind)),
			Capability: b.Capability, Member: b.Member, Place: decodePlace(b.Place), MappedTo: b.MappedTo, MappedCapability: b.MappedCapability,
		})
	}
	return out
}

func decodePlace(p *pb.Place) answer.Place {
	return answer.Place{File: p.GetFile(), Line: int(p.GetLine())}
}

func decodeShortfall(in *pb.Shortfall) *answer.Shortfall {
	if in == nil {
		return nil
	}
	return &answer.Shortfall{
		Message: in.Message, Node: in.Node, Requirement: in.Requirement, Clause: in.Clause, Values: in.Values,
		Place: decodePlace(in.Place), Causes: each(in.Causes, decodeShortfall),
	}
}
