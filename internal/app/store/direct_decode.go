package store

import (
	"math"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/symmatch/symmatch/internal/app/adtable"
	"github.com/symmatch/symmatch/matchmaker"
)

// A directReader reads the changes of one record that [fieldWriter.writeDirectly] could have written.
type directReader struct {
	ads *adtable.Table
	row adtable.Row
	// words holds the text that changes repeat, such as the names of resources, so that they share it.
	words map[string]string
}

// read returns false for a change that is of another kind, has any other field, or is damaged.
func (d *directReader) read(data []byte) (change Change, ok bool) {
	f := fieldReader{data: data}
	for f.has(1, protowire.BytesType) {
		change.Owners = append(change.Owners, d.owner(&f, 1))
	}
	switch {
	case f.has(3, protowire.BytesType):
		change.What = d.advertised(&f, 3)
	case f.has(2, protowire.BytesType):
		change.Claim = d.claim(&f, 2)
		change.What = matchmaker.Granted{Claim: *change.Claim}
		if !f.has(8, protowire.BytesType) || len(f.bytes(8)) > 0 {
			return change, false
		}
	}
	return change, change.What != nil && f.done()
}

func (d *directReader) advertised(from *fieldReader, field protowire.Number) (c matchmaker.Advertised) {
	e, f := &c.Entry, from.begin(field)
	id := f.begin(1)
	e.Kind = matchmaker.Kind(id.number(1))
	name := id.bytes(2)
	f.end(id)
	ad := f.begin(2)
	d.row.Names = ad.indexes(1, d.row.Names[:0])
	d.row.Definitions = ad.indexes(2, d.row.Definitions[:0])
	f.end(ad)
	e.Owner = d.owner(&f, 3)
	e.TTL = time.Duration(f.number(4))
	e.AcceptWithin = time.Duration(f.number(5))
	e.Since = instant(int64(f.number(6)))
	e.Place = f.number(7)
	e.Cordoned = f.number(8) != 0
	e.SetAside = string(f.bytes(9))
	c.At = instant(int64(f.number(10)))
	from.end(f)

	var err error
	if e.Ad, err = d.ads.Ad(d.row); err != nil {
		from.failed = true
	} else if e.Name = matchmaker.NameOf(e.Ad); e.Name != string(name) { // the ad's own copy will mostly do
		e.Name = string(name)
	}
	return c
}

func (d *directReader) claim(from *fieldReader, field protowire.Number) *matchmaker.Claim {
	c, f := new(matchmaker.Claim), from.begin(field)
	c.ID = matchmaker.ClaimID(f.number(1))
	c.Request = string(f.bytes(2))
	c.Resource = d.word(f.bytes(3))
	c.Whole = f.number(4) != 0
	amounts := make([]matchmaker.Amount, 0, 4)
	for f.has(5, protowire.BytesType) {
		amounts = append(amounts, d.amount(&f, 5))
	}
	c.Amounts = append(c.Amounts, amounts...)
	c.Submitter = d.word(f.bytes(6))
	c.Weight = f.real(7)
	for f.has(8, protowire.BytesType) {
		a := d.amount(&f, 8)
		c.Charges = append(c.Charges, matchmaker.Charge{Limit: a.Name, Amount: a.Quantity})
	}
	c.Rank = f.real(9)
	c.Granted = instant(int64(f.number(10)))
	c.AcceptBy = instant(int64(f.number(11)))
	c.EndsAt = instant(int64(f.number(12)))
	c.PreemptedFor = string(f.bytes(13))
	from.end(f)
	return c
}

func (d *directReader) amount(from *fieldReader, field protowire.Number) (a matchmaker.Amount) {
	f := from.begin(field)
	a.Name = d.word(f.bytes(1))
	a.Quantity = f.real(2)
	for f.has(3, protowire.BytesType) {
		a.Devices = append(a.Devices, string(f.bytes(3)))
	}
	from.end(f)
	return a
}

func (d *directReader) owner(f *fieldReader, field protowire.Number) string {
	text := f.bytes(field)
	f.failed = f.failed || !utf8.Valid(text)
	return d.word(text)
}

func (d *directReader) word(text []byte) string {
	if len(text) == 0 {
		return ""
	}
	word, ok := d.words[string(text)]
	if !ok {
		word = string(text)
		d.words[word] = word
	}
	return word
}

// A fieldReader reads protobuf fields that are numbered below 16, in their order. One that does
// not come next reads as zero. So a message with anything unexpected is never done.
type fieldReader struct {
	data   []byte
	failed bool
}

func (f *fieldReader) done() bool { return !f.failed && len(f.data) == 0 }

func (f *fieldReader) has(field protowire.Number, kind protowire.Type) bool {
	return len(f.data) > 0 && uint64(f.data[0]) == protowire.EncodeTag(field, kind)
}

// consume reads the next field with one of protowire's functions.
func consume[T any](f *fieldReader, read func([]byte) (T, int)) T {
	value, n := read(f.data[1:])
	if n < 0 {
		f.data, f.failed = nil, true
	} else {
		f.data = f.data[1+n:]
	}
	return value
}

func (f *fieldReader) number(field protowire.Number) uint64 {
	if !f.has(field, protowire.VarintType) {
		return 0
	}
	return consume(f, protowire.ConsumeVarint)
}

func (f *fieldReader) real(field protowire.Number) float64 {
	if !f.has(field, protowire.Fixed64Type) {
		return 0
	}
	return math.Float64frombits(consume(f, protowire.ConsumeFixed64))
}

func (f *fieldReader) bytes(field protowire.Number) []byte {
	if !f.has(field, protowire.BytesType) {
		return nil
	}
	return consume(f, protowire.ConsumeBytes)
}

func (f *fieldReader) indexes(field protowire.Number, all []uint32) []uint32 {
	for data := f.bytes(field); len(data) > 0; {
		i, n := protowire.ConsumeVarint(data)
		if n < 0 {
			f.failed = true
			break
		}
		all, data = append(all, uint32(i)), data[n:]
	}
	return all
}

// begin returns a reader of the message in a field. Give it to end once its fields are read.
func (f *fieldReader) begin(field protowire.Number) fieldReader {
	return fieldReader{data: f.bytes(field)}
}

func (f *fieldReader) end(inner fieldReader) { f.failed = f.failed || !inner.done() }
