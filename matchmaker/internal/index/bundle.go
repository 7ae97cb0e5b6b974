package index

import "github.com/symmatch/symmatch/classad"

// Resources may each seek names of their own in a request, as they do those of their
// GPUs. A question for each would make the trees of memos as deep as the pool is large.
// So past some depth, the names that the request in hand lacks are put in a bundle: an
// attribute that stands for them all. Its definition is a record of those that a
// request has, and for nearly all it has none.
const maxSingleQuestions = 64

type bundles struct {
	// of is the request that the rest is about.
	of *classad.Ad
	// open may take more names, as no other request has been asked about it.
	open *attribute
	// defined holds the request's attributes that are in bundles.
	defined map[*attribute][]classad.Attribute
}

func (x *Searcher) bundlesInHand() *bundles {
	b := &x.columns.bundles
	if b.of != x.request.ad {
		*b = bundles{of: x.request.ad}
		for name, def := range b.of.All() {
			if a := x.columns.byKey[name.Key()]; a != nil && a.bundle != nil {
				if b.defined == nil {
					b.defined = map[*attribute][]classad.Attribute{}
				}
				b.defined[a.bundle] = append(b.defined[a.bundle], classad.Attribute{Name: name, Expr: def})
			}
		}
	}
	return b
}

// questionFor returns what to ask of requests to learn their definition of an attribute.
func (x *Searcher) questionFor(a *attribute) *attribute {
	deep := x.recording.depth[classLevel] > maxSingleQuestions
	if deep && !a.watched && a.within == nil && a.bundle == nil && a.noted[classLevel] == 0 && !a.name.IsZero() && x.definition(a) == nil {
		b := x.bundlesInHand()
		if b.open == nil {
			b.open = &attribute{isBundle: true}
		}
		a.bundle = b.open
	}
	if a.bundle != nil {
		return a.bundle
	}
	return a
}

func (x *Searcher) bundleDefinition(bundle *attribute) *classad.Expr {
	if attrs := x.bundlesInHand().defined[bundle]; attrs != nil {
		return classad.RecordExpr(classad.New(attrs...))
	}
	return nil
}
