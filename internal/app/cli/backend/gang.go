package backend

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
	"github.com/symmatch/symmatch/tosca"
)

// A Gang is what a file gives to be bound: a TOSCA template with its inputs, or else ads.
type Gang struct {
	Template *tosca.Template
	Inputs   map[string]string
	// Strict has a server refuse the template for any warning.
	Strict bool

	Ads []adfile.Entry
}

// An Inventory is what TOSCA files offer to a gang.
type Inventory struct {
	Providers []*classad.Ad
	// Substitutes are templates that can realise an abstract node.
	Substitutes []*tosca.Template
}

// A CompiledGang is a [Gang] as a pool takes it.
type CompiledGang struct {
	*matchmaker.Gang
	topology *tosca.Topology         // nil for a gang of ads
	places   map[string]answer.Place // of the members of a gang of ads
}

// Warnings returns those of a template, whose policies are checked against the providers.
func (g CompiledGang) Warnings(providers iter.Seq[*classad.Ad]) []*tosca.Error {
	if g.topology == nil {
		return nil
	}
	return slices.Concat(g.topology.Warnings, g.topology.Lint(providers))
}

// report puts a resolution in the terms of the gang's file.
func (g CompiledGang) report(r matchmaker.Resolution, providers iter.Seq[*classad.Ad]) *answer.Report {
	if g.topology == nil {
		return answer.OfGang(g.Gang, r, g.places)
	}
	return g.topology.Explain(r, providers)
}

// Compile turns a template into requests, or checks that ads form a gang.
func (g *Gang) Compile(substitutes []*tosca.Template) (CompiledGang, error) {
	if g.Template == nil {
		return g.compileAds()
	}
	topology, err := g.Template.Compile(tosca.Options{Inputs: g.Inputs, Substitutes: substitutes})
	if err != nil {
		return CompiledGang{}, err
	}
	gang, err := matchmaker.NewGang(topology.Ads()...)
	return CompiledGang{Gang: gang, topology: topology}, err
}

func (g *Gang) compileAds() (CompiledGang, error) {
	ads := make([]*classad.Ad, len(g.Ads))
	places := map[string]answer.Place{}
	for i, entry := range g.Ads {
		ads[i] = entry.Ad
		member := cmp.Or(matchmaker.NameOf(entry.Ad), fmt.Sprint("#", i+1))
		places[member] = answer.Place{File: entry.File, Line: entry.Line}
	}
	gang, err := matchmaker.NewGang(ads...)
	if fault, ok := errors.AsType[*matchmaker.GangError](err); ok {
		at := g.Ads[fault.Ad]
		return CompiledGang{}, &classad.SyntaxError{File: at.File, Line: at.Line, Column: at.Column, Err: fault}
	}
	return CompiledGang{Gang: gang, places: places}, err
}

// Message returns the gang as the API sends it. A template goes with its imports, for the
// server to compile. Ads are checked first, so that an error can give their line and column.
func (g *Gang) Message() (*pb.Gang, error) {
	if g.Template != nil {
		bundle := g.Template.Bundle()
		return &pb.Gang{Template: &pb.Template{Main: bundle.Main, Files: bundle.Files}, Inputs: g.Inputs, Strict: g.Strict}, nil
	}
	if _, err := g.compileAds(); err != nil {
		return nil, err
	}
	out := &pb.Gang{}
	for _, entry := range g.Ads {
		out.Ads = append(out.Ads, client.EncodeAd(entry.Ad))
		out.Places = append(out.Places, &pb.Place{File: entry.File, Line: int32(entry.Line)})
	}
	return out, nil
}
