package server

import (
	"errors"
	"fmt"
	"maps"
	"sync"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
	"github.com/symmatch/symmatch/tosca"
)

// A library is the substituting templates in a pool. It is immutable, so that a
// gang can be compiled away from the keeper.
type library struct{ byName map[string]shelved }

type shelved struct {
	ad   *classad.Ad
	load func() (*tosca.Template, error)
}

// with returns the library with a resource as it is now, which is nil if it has gone.
func (l *library) with(name string, ad *classad.Ad) *library {
	if ad != nil && !tosca.IsTemplateAd(ad) {
		ad = nil
	}
	if l.byName[name].ad == ad {
		return l
	}
	next := &library{map[string]shelved{}}
	maps.Copy(next.byName, l.byName)
	if delete(next.byName, name); ad != nil {
		next.byName[name] = shelved{ad, sync.OnceValues(func() (*tosca.Template, error) { return tosca.LoadAd(ad) })}
	}
	return next
}

// templates leaves out any that another version stored, and that this one refuses.
func (l *library) templates() []*tosca.Template {
	var all []*tosca.Template
	for _, s := range l.byName {
		if t, err := s.load(); err == nil {
			all = append(all, t)
		}
	}
	return all
}

// A blueprint is a gang with what it takes to speak of it in its author's names.
type blueprint struct {
	gang *matchmaker.Gang
	// source is the gang as it was sent, but for its ads.
	source   *pb.Gang
	topology *tosca.Topology // nil for a gang of ads
}

type vetter func(matchmaker.Kind, *classad.Ad) (*classad.Ad, error)

// newBlueprint compiles a gang, and charges the owner for each member that names no one.
func newBlueprint(name, owner string, in *pb.Gang, l *library, vet vetter) (*blueprint, error) {
	b := &blueprint{source: &pb.Gang{Places: in.GetPlaces(), Template: in.GetTemplate(), Inputs: in.GetInputs()}}
	var ads []*classad.Ad
	var err error
	switch {
	case (in.GetTemplate() == nil) == (len(in.GetAds()) == 0):
		return nil, badField.inField("gang", "give either ads or a template")
	case in.Template == nil && len(in.Inputs) > 0:
		return nil, badField.inField("gang.inputs", "only a template has inputs")
	case len(in.Places) > 0 && len(in.Places) != len(in.Ads):
		return nil, badField.inField("gang.places", "give one for each ad, or none")
	case in.Template == nil:
		ads, err = b.decode(in.Ads, vet)
	default:
		ads, err = b.compile(name, l)
	}
	if err != nil {
		return nil, err
	}
	for i, ad := range ads {
		if stamp := (&Identity{Name: owner}).stamp(matchmaker.Request, ad); stamp != nil && !matchmaker.IsGangAd(ad) {
			ads[i] = ad.With(stamp...)
		}
	}
	b.gang, err = matchmaker.NewGang(ads...)
	if fault, ok := errors.AsType[*matchmaker.GangError](err); ok {
		return nil, b.faultIn(fault.Ad, err)
	}
	return b, err
}

func (b *blueprint) faultIn(ad int, err error) error {
	if b.topology != nil {
		return badTemplate.errorf("%v", err)
	}
	return badAd.inField(fmt.Sprintf("gang.ads[%d]", ad), "%v", err)
}

func (b *blueprint) decode(in []*pb.Ad, vet vetter) ([]*classad.Ad, error) {
	ads := make([]*classad.Ad, len(in))
	for i := range in {
		var err error
		if ads[i], err = wire.DecodeAd(in[i]); err != nil {
			return nil, b.faultIn(i, err)
		}
		if vet == nil {
			continue
		}
		if ads[i], err = vet(matchmaker.Request, ads[i]); err != nil {
			return nil, err
		}
	}
	return ads, nil
}

func (b *blueprint) compile(name string, l *library) ([]*classad.Ad, error) {
	template, err := tosca.Bundle{Main: b.source.Template.Main, Files: b.source.Template.Files}.Load()
	if err == nil {
		b.topology, err = template.Compile(tosca.Options{Name: name, Inputs: b.source.Inputs, Substitutes: l.templates()})
	}
	if err != nil {
		return nil, badTemplate.errorf("%v", err)
	}
	return b.topology.Ads(), nil
}

func (b *blueprint) intent(name, owner string) (matchmaker.Intent, error) {
	for _, member := range b.gang.Members() {
		if err := checkName(name + "/" + member); err != nil {
			return matchmaker.Intent{}, badAd.errorf("the member %.60q cannot be a request of this intent: %v", member, err)
		}
	}
	source, err := proto.MarshalOptions{Deterministic: true}.Marshal(b.source)
	return matchmaker.Intent{
		Name: name, Gang: b.gang, Owner: owner, Source: source, Supervised: b.topology != nil && len(b.topology.Triggers) > 0,
	}, err
}

func (b *blueprint) warnings() []string {
	const most = 100
	if b.topology == nil {
		return nil
	}
	var lines []string
	for _, w := range b.topology.Warnings[:min(len(b.topology.Warnings), most)] {
		lines = append(lines, brief(fmt.Sprintf("%v: warning: %s", w.Position, w.Message)))
	}
	return lines
}

func (b *blueprint) report(r matchmaker.Resolution) *answer.Report {
	if b.topology != nil {
		return b.topology.Report(r)
	}
	places, ads := map[string]answer.Place{}, b.gang.Ads()
	members := b.gang.Members()
	for i, at := range b.source.Places {
		if !matchmaker.IsGangAd(ads[i]) {
			places[members[0]], members = answer.Place{File: at.File, Line: int(at.Line)}, members[1:]
		}
	}
	return answer.OfGang(b.gang, r, places)
}

func reportMessage(r *answer.Report) *pb.Report {
	out := &pb.Report{Name: validText(r.Name), Outcome: wire.Enum[pb.Report_Outcome](r.Outcome), Reason: shortfallMessage(r.Reason)}
	for _, b := range r.Bindings {
		out.Bindings = append(out.Bindings, &pb.Binding{
			Node: validText(b.Node), Requirement: validText(b.Requirement), Target: validText(b.Target), Kind: wire.Enum[pb.Binding_Kind](string(b.Kind)),
			Capability: validText(b.Capability), Member: validText(b.Member), Place: placeMessage(b.Place),
		})
	}
	for _, reason := range r.Unbound {
		out.Unbound = append(out.Unbound, shortfallMessage(reason))
	}
	for _, n := range r.Nodes {
		out.Nodes = append(out.Nodes, &pb.Node{Name: validText(n.Name), Type: validText(n.Type), Inside: validText(n.Inside)})
	}
	return out
}

func placeMessage(p answer.Place) *pb.Place {
	if p.File == "" {
		return nil
	}
	return &pb.Place{File: validText(p.File), Line: int32(p.Line)}
}

func shortfallMessage(r *answer.Shortfall) *pb.Shortfall {
	if r == nil {
		return nil
	}
	out := &pb.Shortfall{
		Message: brief(r.Message), Node: validText(r.Node), Requirement: validText(r.Requirement), Clause: brief(r.Clause), Place: placeMessage(r.Place),
	}
	for _, cause := range r.Causes {
		out.Causes = append(out.Causes, shortfallMessage(cause))
	}
	return out
}
