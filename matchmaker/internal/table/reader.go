package table

import (
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A reader evaluates a query's expressions in one item at a time.
type reader struct {
	Pool
	Item
	remaining bool
	context   *pairing.Context
	// supplied are the pool's attributes that the query mentions. They stand where the other ad of a
	// pair would, so that a name falls through to them only if the item lacks it.
	supplied []poolAttribute
	opposite eval.Scope

	// These are worked out when they are first needed for an item.
	capacities               []state.Capacity
	reason                   placement.Reason
	hasCapacities, hasReason bool
}

func newReader(pool Pool, q *Query) *reader {
	r := &reader{Pool: pool, remaining: q.Remaining, context: pairing.New()}
	r.context.Now = pool.Now.Unix()
	if pool.OfRequests {
		r.supplied = suppliedTo(q.expressions(), requestAttributes)
	} else {
		r.supplied = suppliedTo(q.expressions(), resourceAttributes)
	}
	return r
}

func (r *reader) suppliedNames() (names []classad.Name) {
	for _, a := range r.supplied {
		names = append(names, a.name)
	}
	return names
}

func (r *reader) moveTo(item Item) {
	r.Item, r.hasCapacities, r.hasReason = item, false, false
	ad := item.Entry().Ad
	if r.remaining && item.Resource != nil {
		ad = r.remainder()
	}
	r.context.Bind(ad, nil)
	if len(r.supplied) == 0 {
		return
	}
	attrs := make([]classad.Attribute, len(r.supplied))
	for i, a := range r.supplied {
		attrs[i] = classad.Attribute{Name: a.name, Expr: a.define(r)}
	}
	r.opposite.Ad = classad.New(attrs...)
	r.context.Scope(pairing.Left).Opposite = &r.opposite
}

// remainder returns the resource less what is in use. A ledger shows that only of a partitionable one.
func (r *reader) remainder() *classad.Ad {
	l := r.Resource.Ledger
	ad := r.Resource.Ad
	if len(r.Resource.Claims) > 0 || l.Kind() != capacity.Plain {
		ad = l.Ad()
	}
	if l.Kind() == capacity.Partitionable {
		return ad
	}
	var left []classad.Attribute
	for _, c := range r.capacity() {
		if c.InUse > 0 {
			left = append(left, classad.Attribute{Name: c.Name, Expr: classad.Literal(capacity.Number(c.Unused()))})
		}
	}
	if left == nil {
		return ad
	}
	return ad.With(left...)
}

func (r *reader) ad() *classad.Ad { return r.context.Ad(pairing.Left) }

func (r *reader) eval(e *classad.Expr) classad.Value {
	return r.context.Evaluator.Expand(r.context.Eval(pairing.Left, e))
}

// values evaluates some expressions, and returns about how many bytes the values take. As they can
// be far larger than the ad that they come from, those past half the limit on an ad are error.
func (r *reader) values(exprs []*classad.Expr) (values []classad.Value, bytes int) {
	for _, e := range exprs {
		v := classad.Error()
		if bytes <= classad.MaxAdBytes/2 {
			v = r.eval(e)
		}
		bytes += sizeOf(v)
		if bytes > classad.MaxAdBytes/2 {
			v = classad.Error()
		}
		values = append(values, v)
	}
	return values, bytes
}

func sizeOf(v classad.Value) int {
	const least = 16
	if s, ok := v.AsString(); ok {
		return least + len(s)
	}
	if v.Kind() >= classad.KindList {
		return least + len(v.String())
	}
	return least
}

func (r *reader) capacity() []state.Capacity {
	if !r.hasCapacities {
		r.capacities, r.hasCapacities = r.State.AppendCapacity(r.capacities[:0], r.Resource, r.Now), true
	}
	return r.capacities
}

func (r *reader) why() placement.Reason {
	if !r.hasReason {
		r.reason, r.hasReason = placement.Reason{}, true
		if r.Request.Queued() {
			r.reason = r.Why(r.Request)
		}
	}
	return r.reason
}

func (r *reader) claims() int {
	switch {
	case r.Resource != nil:
		return len(r.Resource.Claims)
	case r.Request.Job != nil:
		return r.Request.Job.Running
	case r.Request.HasClaim():
		return 1
	}
	return 0
}

func (r *reader) cordon() string {
	if w, _ := r.State.CordonOn(r.Resource, r.Now); w != nil {
		return strings.TrimPrefix(placement.WindowText(*w), "is ")
	}
	return ""
}

// row returns the item that the reader is at, and about how many bytes its values take.
func (r *reader) row(q *Query) (row Row, bytes int) {
	row = Row{Item: r.Item, Ad: r.ad(), Claims: r.claims()}
	row.Values, bytes = r.values(q.Columns)
	if r.Resource != nil {
		row.Capacity = slices.DeleteFunc(slices.Clone(r.capacity()), func(c state.Capacity) bool { return c.Total == 0 })
		row.Cordon = r.cordon()
	} else if q.Reasons {
		row.Reason = r.why()
	}
	return row, bytes
}
