// Package blueprint compiles the gangs that callers send, as ads or as a TOSCA template.
package blueprint

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
	"github.com/symmatch/symmatch/tosca"
)

// A Blueprint is a compiled gang, with what is needed to report on it in its author's
// names. It is immutable.
type Blueprint struct {
	gang *matchmaker.Gang
	// source is the gang as it was sent, but for its ads.
	source   *pb.Gang
	topology *tosca.Topology // nil for a gang of ads
}

// New compiles a gang, and charges the owner for each member that names no one.
// Unless caller is nil, the gang's ads must be ones that it may advertise.
func New(name, owner string, in *pb.Gang, l *Library, caller *auth.Identity) (*Blueprint, error) {
	b := &Blueprint{source: &pb.Gang{Places: in.GetPlaces(), Template: in.GetTemplate(), Inputs: in.GetInputs()}}
	var ads []*classad.Ad
	var err error
	switch {
	case (in.GetTemplate() == nil) == (len(in.GetAds()) == 0):
		return nil, fault.BadField.InField("gang", "give either ads or a template")
	case in.Template == nil && len(in.Inputs) > 0:
		return nil, fault.BadField.InField("gang.inputs", "only a template has inputs")
	case len(in.Places) > 0 && len(in.Places) != len(in.Ads):
		return nil, fault.BadField.InField("gang.places", "give one for each ad, or none")
	case in.Template == nil:
		ads, err = b.decode(in.Ads, caller)
	default:
		ads, err = b.compile(name, l)
	}
	if err != nil {
		return nil, err
	}
	for i, ad := range ads {
		if stamp := (&auth.Identity{Name: owner}).Stamp(matchmaker.Request, ad); stamp != nil && !matchmaker.IsGangAd(ad) {
			ads[i] = ad.With(stamp...)
		}
	}
	b.gang, err = matchmaker.NewGang(ads...)
	if bad, ok := errors.AsType[*matchmaker.GangError](err); ok {
		return nil, b.faultIn(bad.Ad, err)
	}
	return b, err
}

func (b *Blueprint) faultIn(ad int, err error) error {
	if b.topology != nil {
		return fault.BadTemplate.Errorf("%v", err)
	}
	return fault.BadAd.InField(fmt.Sprintf("gang.ads[%d]", ad), "%v", err)
}

func (b *Blueprint) decode(in []*pb.Ad, caller *auth.Identity) ([]*classad.Ad, error) {
	ads := make([]*classad.Ad, len(in))
	for i := range in {
		var err error
		if ads[i], err = wire.DecodeAd(in[i]); err != nil {
			return nil, b.faultIn(i, err)
		}
		if caller == nil {
			continue
		}
		if err := message.CheckClaimNames(matchmaker.Request, ads[i]); err != nil {
			return nil, b.faultIn(i, err)
		}
		if ads[i], err = caller.Vet(matchmaker.Request, ads[i]); err != nil {
			return nil, err
		}
	}
	return ads, nil
}

func (b *Blueprint) compile(name string, l *Library) ([]*classad.Ad, error) {
	template, err := tosca.Bundle{Main: b.source.Template.Main, Files: b.source.Template.Files}.Load()
	if err == nil {
		b.topology, err = template.Compile(tosca.Options{Name: name, Inputs: b.source.Inputs, Substitutes: l.templates()})
	}
	if err != nil {
		return nil, fault.BadTemplate.Errorf("%v", err)
	}
	return b.topology.Ads(), nil
}

// Intent returns the gang as an intent for the pool.
func (b *Blueprint) Intent(name, owner string) (matchmaker.Intent, error) {
	for _, member := range b.gang.Members() {
		if err := message.CheckName(name + "/" + member); err != nil {
			return matchmaker.Intent{}, fault.BadAd.Errorf("the member %.60q cannot be a request of this intent: %v", member, err)
		}
	}
	source, err := proto.MarshalOptions{Deterministic: true}.Marshal(b.source)
	return matchmaker.Intent{
		Name: name, Gang: b.gang, Owner: owner, Source: source, Supervised: b.topology != nil && len(b.topology.Triggers) > 0,
	}, err
}

// Warnings returns the first warnings about a template, a line each, with its policies checked
// against the pool's providers. If strict, it returns the first as an error instead.
func (b *Blueprint) Warnings(pool *matchmaker.View, strict bool) ([]string, error) {
	const most = 100
	if b.topology == nil {
		return nil, nil
	}
	var lines []string
	warnings := slices.Concat(b.topology.Warnings, b.topology.Lint(tosca.ProvidersIn(pool)))
	if strict && len(warnings) > 0 {
		return nil, fault.BadTemplate.Errorf("%v", warnings[0])
	}
	for _, w := range warnings[:min(len(warnings), most)] {
		lines = append(lines, message.Brief(fmt.Sprintf("%v: warning: %s", w.Position, w.Message)))
	}
	return lines, nil
}

// Report describes the outcome of a search for the gang. Where a template's filter
// fails, it shows the values in the pool, unless that is nil.
func (b *Blueprint) Report(r matchmaker.Resolution, pool *matchmaker.View) *answer.Report {
	switch {
	case b.topology != nil && pool != nil:
		return b.topology.Explain(r, tosca.ProvidersIn(pool))
	case b.topology != nil:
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

// Recover returns the blueprint of an intent that was read from the store. If its template
// no longer compiles to the same gang, the blueprint knows only the members' names.
func Recover(intent matchmaker.Intent, source *pb.Gang, l *Library) *Blueprint {
	if source.Template != nil {
		if b, err := New(intent.Name, intent.Owner, source, l, nil); err == nil && b.gang.Equal(intent.Gang) {
			return b
		}
	}
	return &Blueprint{gang: intent.Gang, source: source}
}

// Gang returns the compiled gang.
func (b *Blueprint) Gang() *matchmaker.Gang { return b.gang }

// Topology returns the compiled template, or nil if there is none.
func (b *Blueprint) Topology() *tosca.Topology { return b.topology }
