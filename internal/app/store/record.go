package store

import (
	"iter"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
	"github.com/symmatch/symmatch/matchmaker"
)

// A Record is one commit, or one part of a snapshot.
type Record struct {
	Revision   Revision
	Time       time.Time
	Changes    []Change
	Operations []Operation
	// Departures are ads that left the pool lately. Only a snapshot has them.
	Departures []matchmaker.Removed
	// Policy, unless nil, comes into force before the changes.
	Policy *Policy
}

// A Policy is the section "policy" of a config file. It is stored as text, so that a new key needs no new field.
type Policy struct {
	Text string
	// Origin is the address of the replica whose file it came from, or "".
	Origin string
	// Binding gives the record format 2, so that a version which would follow its own file instead stops.
	Binding bool
}

// A Change is a change to the pool, with what a watch must know about its subject.
// By the time that a watch reads it, the pool may know none of that.
type Change struct {
	What matchmaker.Change
	// Owners own the ad that it is about, or the two ads of the claim.
	Owners []string
	// Claim is the claim as the change left it, if it is about one.
	Claim *matchmaker.Claim
	// Intent is the event that tells of it, if it is about an intent and there is news.
	Intent *pb.IntentEvent
	// Result is what was reported with the end of a claim, or nil.
	Result *pb.ClaimResult
}

// An Operation is a write that had an operation id, and its answer.
type Operation struct {
	Key    OperationKey
	Digest uint32 // of the request
	At     time.Time
	Answer []byte
}

// An OperationKey is a hash of an operation id and of who gave it.
type OperationKey [16]byte

// maxRecordBytes keeps a damaged length from being believed.
const maxRecordBytes = 1 << 30

// Neither constructor fails with these options. Each frame has a checksum.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxRecordBytes))
)

// Encode returns a record as it is stored.
func Encode(r *Record) ([]byte, error) {
	e := newEncoder(r)
	e.setPolicy(r.Policy)
	for _, c := range r.Changes {
		if err := e.addChange(c); err != nil {
			return nil, err
		}
	}
	for _, op := range r.Operations {
		e.addOperation(op)
	}
	for _, gone := range r.Departures {
		e.addDeparture(gone)
	}
	return e.finish()
}

// partBytes is about the size of one part of a snapshot before it is compressed.
const partBytes = 1 << 20

// EncodeParts returns a large record as several, to be applied in order.
func EncodeParts(r *Record) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		e := newEncoder(r)
		e.setPolicy(r.Policy)
		// cut reports whether to go on.
		cut := func() bool {
			if e.size() < partBytes {
				return true
			}
			part, err := e.finish()
			e = newEncoder(r)
			return yield(part, err) && err == nil
		}
		for _, gone := range r.Departures {
			if e.addDeparture(gone); !cut() {
				return
			}
		}
		for _, op := range r.Operations {
			if e.addOperation(op); !cut() {
				return
			}
		}
		for _, c := range r.Changes {
			if err := e.addChange(c); err != nil {
				yield(nil, err)
				return
			}
			if !cut() {
				return
			}
		}
		yield(e.finish())
	}
}

// A scratch is the large buffers of one encoder, which the next can use again.
type scratch struct{ definitions, message []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

type encoder struct {
	record    *storepb.Record
	ads       packer
	scratch   *scratch
	bytes     int // of all but the ads
	adsFormat uint64
}

func newEncoder(r *Record) *encoder {
	e := &encoder{
		record:  &storepb.Record{Epoch: r.Revision.Epoch, Counter: r.Revision.Counter, Time: nanos(r.Time)},
		scratch: scratches.Get().(*scratch),
	}
	e.ads.definitions = e.scratch.definitions[:0]
	return e
}

// itemBytes is about what an item takes besides its ad or its answer.
const itemBytes = 100

func (e *encoder) size() int { return e.bytes + e.ads.size() }

func (e *encoder) setPolicy(p *Policy) {
	if p != nil {
		e.record.Policy, e.record.PolicyIsBinding = &storepb.Policy{Text: p.Text, Origin: p.Origin}, p.Binding
	}
}

func (e *encoder) addChange(c Change) error {
	change, err := encodeChange(c, &e.ads)
	e.record.Changes, e.bytes = append(e.record.Changes, change), e.bytes+itemBytes
	e.adsFormat = max(e.adsFormat, formatOfAds(c.What))
	e.bytes += len(change.GetApplied().GetSource()) + itemBytes*len(change.GetMended().GetSeats()) + proto.Size(c.Intent)
	return err
}

func (e *encoder) addOperation(op Operation) {
	e.record.Operations = append(e.record.Operations, &storepb.Operation{Key: op.Key[:], Digest: op.Digest, At: nanos(op.At), Answer: op.Answer})
	e.bytes += itemBytes + len(op.Answer)
}

func (e *encoder) addDeparture(gone matchmaker.Removed) {
	e.record.Departures, e.bytes = append(e.record.Departures, encodeRemoved(gone)), e.bytes+itemBytes
}

func (e *encoder) finish() ([]byte, error) {
	e.record.Names, e.record.Definitions = e.ads.names, e.ads.definitions
	data, err := proto.MarshalOptions{}.MarshalAppend(e.scratch.message[:0], e.record)
	*e.scratch = scratch{e.ads.definitions, data}
	defer scratches.Put(e.scratch)
	if err != nil {
		return nil, err
	}
	format := max(e.adsFormat, formatOfFields(e.record))
	return compressor.EncodeAll(data, appendFormat(make([]byte, 0, len(data)/4), format)), nil
}

// A Decoder reads records. Those that it reads one after another share their
// expressions. The zero Decoder is ready, and serves one goroutine at a time.
type Decoder struct {
	known expressions
}

// Decode reads a record. Its error is [ErrDamaged] or [ErrNewer].
func (d *Decoder) Decode(data []byte) (*Record, error) {
	format, frame := cutFormat(data)
	if err := checkFormat(format); err != nil {
		return nil, err
	}
	data, err := decompressor.DecodeAll(frame, nil)
	var in storepb.Record
	if err == nil {
		err = proto.Unmarshal(data, &in)
	}
	if err != nil {
		return nil, damaged("a record cannot be read: %v", err)
	}
	r := &Record{Revision: Revision{in.Epoch, in.Counter}, Time: instant(in.Time)}
	if in.Policy != nil {
		r.Policy = &Policy{Text: in.Policy.Text, Origin: in.Policy.Origin, Binding: in.PolicyIsBinding}
	}
	ads, err := newUnpacker(&in, &d.known)
	if err != nil {
		return nil, damaged("record %v: %v", r.Revision, err)
	}
	r.Changes = make([]Change, len(in.Changes))
	for i, c := range in.Changes {
		if r.Changes[i], err = decodeChange(c, ads); err != nil {
			return nil, damaged("record %v: %v", r.Revision, err)
		}
	}
	for _, stored := range in.Operations {
		op := Operation{Digest: stored.Digest, At: instant(stored.At), Answer: stored.Answer}
		copy(op.Key[:], stored.Key)
		r.Operations = append(r.Operations, op)
	}
	r.Departures = convert(in.Departures, decodeRemoved)
	return r, nil
}

func nanos(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixNano()
}

func instant(nanos int64) time.Time {
	if nanos == 0 {
		return time.Time{}
	}
	return time.Unix(0, nanos)
}

func convert[To, From any](items []From, f func(From) To) []To {
	var out []To
	for _, item := range items {
		out = append(out, f(item))
	}
	return out
}
