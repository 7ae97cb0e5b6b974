package store

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/symmatch/symmatch/internal/app/adtable"
	"github.com/symmatch/symmatch/matchmaker"
)

// Ads and grants come by the million, and a generated message for each costs more than
// placing it. So the usual ones, which fit the first format, are written and read directly.
// The numbers are those of record.proto. A test holds both directions to change.go.

// writeDirectly writes the fields of a Change, or returns false for one that is not usual.
func (w *fieldWriter) writeDirectly(change *Change, ads *adtable.Writer) bool {
	if change.Intent != nil || slices.ContainsFunc(change.Owners, func(owner string) bool { return !utf8.ValidString(owner) }) {
		return false
	}
	switch c := change.What.(type) {
	case matchmaker.Advertised:
		if change.Claim != nil || c.Entry.Kind > matchmaker.Request || !utf8.ValidString(c.Entry.Owner) {
			return false
		}
		w.texts(1, change.Owners)
		w.advertised(3, &c, ads.Add(c.Entry.Ad.All()))
	case matchmaker.Granted:
		if change.Claim == nil || change.Claim.Part != nil || change.Claim.Duration != 0 {
			return false
		}
		w.texts(1, change.Owners)
		w.claim(2, change.Claim)
		w.end(w.begin(8))
	default:
		return false
	}
	return true
}

func (w *fieldWriter) advertised(field protowire.Number, c *matchmaker.Advertised, row adtable.Row) {
	e, whole := &c.Entry, w.begin(field)
	id := w.begin(1)
	w.number(1, uint64(e.Kind))
	w.text(2, e.Name)
	w.end(id)
	ad := w.begin(2)
	w.indexes(1, row.Names)
	w.indexes(2, row.Definitions)
	w.end(ad)
	w.text(3, e.Owner)
	w.number(4, uint64(e.TTL))
	w.number(5, uint64(e.AcceptWithin))
	w.number(6, uint64(nanos(e.Since)))
	w.number(7, e.Place)
	w.number(8, protowire.EncodeBool(e.Cordoned))
	w.text(9, e.SetAside)
	w.number(10, uint64(nanos(c.At)))
	w.end(whole)
}

func (w *fieldWriter) claim(field protowire.Number, c *matchmaker.Claim) {
	whole := w.begin(field)
	w.number(1, uint64(c.ID))
	w.text(2, c.Request)
	w.text(3, c.Resource)
	w.number(4, protowire.EncodeBool(c.Whole))
	for _, a := range c.Amounts {
		w.amount(5, a)
	}
	w.text(6, c.Submitter)
	w.real(7, c.Weight)
	for _, charge := range c.Charges {
		w.amount(8, matchmaker.Amount{Name: charge.Limit, Quantity: charge.Amount})
	}
	w.real(9, c.Rank)
	w.number(10, uint64(nanos(c.Granted)))
	w.number(11, uint64(nanos(c.AcceptBy)))
	w.number(12, uint64(nanos(c.EndsAt)))
	w.text(13, c.PreemptedFor)
	w.end(whole)
}

func (w *fieldWriter) amount(field protowire.Number, a matchmaker.Amount) {
	whole := w.begin(field)
	w.text(1, a.Name)
	w.real(2, a.Quantity)
	w.texts(3, a.Devices)
	w.end(whole)
}

// A fieldWriter appends protobuf fields. As protobuf does, it leaves out a single field that is zero.
type fieldWriter struct{ data []byte }

func (w *fieldWriter) number(field protowire.Number, n uint64) {
	if n != 0 {
		w.data = protowire.AppendVarint(protowire.AppendTag(w.data, field, protowire.VarintType), n)
	}
}

func (w *fieldWriter) real(field protowire.Number, f float64) {
	if bits := math.Float64bits(f); bits != 0 {
		w.data = protowire.AppendFixed64(protowire.AppendTag(w.data, field, protowire.Fixed64Type), bits)
	}
}

func (w *fieldWriter) text(field protowire.Number, s string) {
	if s != "" {
		w.texts(field, []string{s})
	}
}

func (w *fieldWriter) texts(field protowire.Number, all []string) {
	for _, s := range all {
		w.data = protowire.AppendString(protowire.AppendTag(w.data, field, protowire.BytesType), s)
	}
}

func (w *fieldWriter) indexes(field protowire.Number, all []uint32) {
	if len(all) == 0 {
		return
	}
	start := w.begin(field)
	data := w.data
	for _, i := range all {
		data = binary.AppendUvarint(data, uint64(i))
	}
	w.data = data
	w.end(start)
}

// begin starts a field whose length is not yet known, and returns what to give to end.
func (w *fieldWriter) begin(field protowire.Number) (start int) {
	w.data = append(protowire.AppendTag(w.data, field, protowire.BytesType), 0)
	return len(w.data)
}

// end writes a field's length, for which begin left one byte.
func (w *fieldWriter) end(start int) {
	var buffer [binary.MaxVarintLen64]byte
	length := binary.AppendUvarint(buffer[:0], uint64(len(w.data)-start))
	w.data[start-1] = length[0]
	w.data = slices.Insert(w.data, start, length[1:]...)
}
