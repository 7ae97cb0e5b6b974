package message

import (
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker/answer"
	"github.com/symmatch/symmatch/tosca"
)

// Report converts the report on a gang.
func Report(r *answer.Report) *pb.Report {
	out := &pb.Report{Name: Text(r.Name), Outcome: wire.Enum[pb.Report_Outcome](r.Outcome), Reason: shortfallMessage(r.Reason)}
	for _, b := range r.Bindings {
		out.Bindings = append(out.Bindings, &pb.Binding{
			Node: Text(b.Node), Requirement: Text(b.Requirement), Target: Text(b.Target), Kind: wire.Enum[pb.Binding_Kind](string(b.Kind)),
			Capability: Text(b.Capability), Member: Text(b.Member), Place: placeMessage(b.Place),
			MappedTo: Text(b.MappedTo), MappedCapability: Text(b.MappedCapability),
		})
	}
	for _, reason := range r.Unbound {
		out.Unbound = append(out.Unbound, shortfallMessage(reason))
	}
	for _, reason := range r.OtherReasons {
		out.OtherReasons = append(out.OtherReasons, shortfallMessage(reason))
	}
	for _, reason := range r.PassedOver {
		out.PassedOver = append(out.PassedOver, shortfallMessage(reason))
	}
	for _, n := range r.Nodes {
		out.Nodes = append(out.Nodes, &pb.Node{Name: Text(n.Name), Type: Text(n.Type), Inside: Text(n.Inside)})
	}
	return out
}

func placeMessage(p answer.Place) *pb.Place {
	if p.File == "" {
		return nil
	}
	return &pb.Place{File: Text(p.File), Line: int32(p.Line)}
}

func shortfallMessage(r *answer.Shortfall) *pb.Shortfall {
	if r == nil {
		return nil
	}
	out := &pb.Shortfall{
		Message: Brief(r.Message), Node: Text(r.Node), Requirement: Text(r.Requirement), Clause: Brief(r.Clause), Place: placeMessage(r.Place),
	}
	for _, line := range r.Values {
		out.Values = append(out.Values, Brief(line))
	}
	for _, cause := range r.Causes {
		out.Causes = append(out.Causes, shortfallMessage(cause))
	}
	return out
}

// Firing describes a trigger that fired for a provider.
func Firing(t tosca.Trigger, provider string) *pb.Firing {
	out := &pb.Firing{Policy: Text(t.Policy), Trigger: Text(t.Name), Event: t.Event, Node: Text(t.Node), Provider: provider}
	for _, a := range t.Actions {
		out.Actions = append(out.Actions, &pb.Action{Kind: Text(a.Kind), Value: Text(a.Value)})
	}
	return out
}
