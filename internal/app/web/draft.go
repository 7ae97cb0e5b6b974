package web

import (
	"fmt"
	"net/url"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
)

const (
	// maxEditorBytes is the largest ad that can be edited.
	maxEditorBytes = 100_000
	// maxEditBytes bounds the changes to an ad, as they travel in a page's address.
	maxEditBytes = 30_000
)

// A draft is an ad that someone is editing. It is never sent to the pool.
//
// The page's address holds only how the draft differs from its original, so a link to it is short.
// The parameter set has the new definitions as an ad, and unset the names of those removed, as a list.
type draft struct {
	// prefix starts the names of its parameters.
	prefix       string
	original, ad *classad.Ad
	// typed and Problem are set if the editor's text cannot be read.
	typed   string
	Problem *problem
}

func readDraft(query url.Values, prefix string, original *classad.Ad) (*draft, error) {
	var changes []classad.Attribute
	if text := query.Get(prefix + "set"); text != "" {
		set, err := classad.Parse(text)
		if err != nil {
			return nil, status.Errorf(codes.InvalidArgument, "The address's parameter %sset is not an ad: %v", prefix, err)
		}
		changes = attributesOf(set)
	}
	if text := query.Get(prefix + "unset"); text != "" {
		names, err := classad.ParseExpr(text)
		if err != nil {
			return nil, status.Errorf(codes.InvalidArgument, "The address's parameter %sunset is not a list: %v", prefix, err)
		}
		for _, name := range names.Operands() {
			if name.Op() == classad.OpReference {
				changes = append(changes, classad.Attribute{Name: name.Name()})
			}
		}
	}
	return &draft{prefix: prefix, original: original, ad: original.With(changes...)}, nil
}

func attributesOf(ad *classad.Ad) (all []classad.Attribute) {
	for name, def := range ad.All() {
		all = append(all, classad.Attribute{Name: name, Expr: def})
	}
	return all
}

// edit takes the editor's text from a form, if it has an editor for this draft.
func (d *draft) edit(form url.Values) {
	if !form.Has(d.Field()) {
		return
	}
	text := strings.ReplaceAll(form.Get(d.Field()), "\r\n", "\n")
	ad, err := client.DecodeAd(&pb.Ad{Text: text})
	if err == nil && len(strings.Join(d.changedTo(ad).parameters(), "")) > maxEditBytes {
		err = fmt.Errorf("the changes have more than %d bytes; put the ad in a file, and use the negotiator command", maxEditBytes)
	}
	if err != nil {
		d.typed, d.Problem = text, problemIn(text, err)
		return
	}
	d.ad = ad
}

func (d *draft) changedTo(ad *classad.Ad) *draft {
	return &draft{prefix: d.prefix, original: d.original, ad: ad}
}

// A change is one attribute that a draft sets or removes. Before or After is "" if there is no such definition.
type change struct {
	name          classad.Name
	def           *classad.Expr
	Before, After string
}

// Name is that of the attribute.
func (c change) Name() string { return c.name.Quoted() }

// Changes lists how the draft differs from its original.
func (d *draft) Changes() (all []change) {
	exact := func(e *classad.Expr) string {
		if e == nil {
			return ""
		}
		return string(e.Append(nil, classad.StyleExact))
	}
	for name, def := range d.ad.All() {
		if c := (change{name, def, exact(d.original.Lookup(name)), exact(def)}); c.Before != c.After {
			all = append(all, c)
		}
	}
	for name, def := range d.original.All() {
		if d.ad.Lookup(name) == nil {
			all = append(all, change{name: name, Before: exact(def)})
		}
	}
	return all
}

// parameters returns the draft's part of an address, as [link] takes it.
func (d *draft) parameters() []string {
	var set, unset []string
	for _, c := range d.Changes() {
		if c.def == nil {
			unset = append(unset, c.Name())
		} else {
			set = append(set, c.Name()+"="+c.After)
		}
	}
	enclose := func(opening string, items []string, between, closing string) string {
		if len(items) == 0 {
			return ""
		}
		return opening + strings.Join(items, between) + closing
	}
	return []string{d.prefix + "set", enclose("[", set, ";", "]"), d.prefix + "unset", enclose("{", unset, ",", "}")}
}

// Field is the name of the editor in its form.
func (d *draft) Field() string { return d.prefix + "ad" }

// Text is what the editor holds, or "" if the ad is too large for one.
func (d *draft) Text() string {
	text := d.typed
	if d.Problem == nil {
		text = client.EncodeAd(d.ad).Text
	}
	if len(text) > maxEditorBytes {
		return ""
	}
	return text
}
