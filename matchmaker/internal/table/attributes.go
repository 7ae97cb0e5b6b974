package table

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/conjunct"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A poolAttribute is something that the pool knows about an ad, and that a query can read as if the ad had it.
type poolAttribute struct {
	name classad.Name
	// define returns nil if it is undefined for the item.
	define      func(*reader) *classad.Expr
	needsReason bool
}

var claimCount = poolAttribute{name: classad.NewName("ClaimCount"), define: func(r *reader) *classad.Expr {
	return classad.Literal(classad.Int(int64(r.claims())))
}}

var resourceAttributes = []poolAttribute{
	claimCount,
	{name: classad.NewName("Cordoned"), define: func(r *reader) *classad.Expr {
		_, started := r.State.CordonOn(r.Resource, r.Now)
		return classad.Literal(classad.Bool(started))
	}},
	{name: classad.NewName("Cordon"), define: func(r *reader) *classad.Expr { return text(r.cordon()) }},
	amounts("Capacity", func(c state.Capacity) float64 { return c.Total }),
	amounts("InUse", func(c state.Capacity) float64 { return c.InUse }),
	amounts("Free", func(c state.Capacity) float64 { return c.Free }),
}

var requestAttributes = []poolAttribute{
	claimCount,
	{name: classad.NewName("Submitter"), define: func(r *reader) *classad.Expr { return text(r.Request.Submitter) }},
	{name: classad.NewName("Waiting"), define: func(r *reader) *classad.Expr { return classad.Literal(classad.Bool(r.Request.Queued())) }},
	{name: classad.NewName("WaitReason"), needsReason: true, define: func(r *reader) *classad.Expr {
		if r.why().Kind == 0 {
			return nil
		}
		return text(r.why().Kind.String())
	}},
	{name: classad.NewName("WaitDetail"), needsReason: true, define: func(r *reader) *classad.Expr { return text(r.why().Detail) }},
}

func text(s string) *classad.Expr {
	if s == "" {
		return nil
	}
	return classad.Literal(classad.String(s))
}

// amounts returns an attribute that is a record, with a number for each named resource.
func amounts(name string, amount func(state.Capacity) float64) poolAttribute {
	return poolAttribute{name: classad.NewName(name), define: func(r *reader) *classad.Expr {
		attrs := make([]classad.Attribute, len(r.capacity()))
		for i, c := range r.capacity() {
			attrs[i] = classad.Attribute{Name: c.Name, Expr: classad.Literal(capacity.Number(amount(c)))}
		}
		return classad.RecordExpr(classad.New(attrs...))
	}}
}

// suppliedTo returns the attributes that some expressions mention.
func suppliedTo(exprs []*classad.Expr, attributes []poolAttribute) []poolAttribute {
	return slices.DeleteFunc(slices.Clone(attributes), func(a poolAttribute) bool {
		return !slices.ContainsFunc(exprs, func(e *classad.Expr) bool { return conjunct.Mentions(e, a.name) })
	})
}
