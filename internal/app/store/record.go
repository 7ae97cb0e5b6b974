package store

import (
	"bytes"
	"iter"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/adtable"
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
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2), zstd.WithWindowSize(1<<20))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxRecordBytes))
)

// Encode returns a record as it is stored.
func Encode(r *Record) ([]byte, error) {
	e := newEncoder(r)
	e.setPolicy(r.Policy)
	for i := range r.Changes {
		if err := e.addChange(&r.Changes[i]); err != nil {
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
		for i := range r.Changes {
			if err := e.addChange(&r.Changes[i]); err != nil {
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

// These fields are nearly all of a Record, and are read without its generated message.
const definitionsField, changesField = 5, 6

// buffers are the large parts of one encoder, which the next can use again.
type buffers struct {
	ads        adtable.Writer
	changes    fieldWriter
	compressed []byte
}

var spareBuffers = sync.Pool{New: func() any { return new(buffers) }}

type encoder struct {
	*buffers
	// rest is all of the record but its changes and their ads.
	rest      *storepb.Record
	restBytes int
	format    uint64
}

func newEncoder(r *Record) *encoder {
	return &encoder{
		buffers: spareBuffers.Get().(*buffers),
		rest:    &storepb.Record{Epoch: r.Revision.Epoch, Counter: r.Revision.Counter, Time: nanos(r.Time)},
	}
}

// itemBytes is about what an operation or a departure takes, besides an answer.
const itemBytes = 100

func (e *encoder) size() int { return e.restBytes + len(e.changes.data) + len(e.ads.Definitions) }

func (e *encoder) setPolicy(p *Policy) {
	if p != nil {
		e.rest.Policy, e.rest.PolicyIsBinding = &storepb.Policy{Text: p.Text, Origin: p.Origin}, p.Binding
	}
}

func (e *encoder) addChange(c *Change) error {
	e.format = max(e.format, formatOfAds(c.What))
	defer e.changes.end(e.changes.begin(changesField))
	if e.changes.writeDirectly(c, &e.ads) {
		return nil
	}
	change, err := encodeChange(*c, &e.ads)
	if err != nil {
		return err
	}
	e.format = max(e.format, formatOfFields(&storepb.Record{Changes: []*storepb.Change{change}}))
	e.changes.data, err = proto.MarshalOptions{}.MarshalAppend(e.changes.data, change)
	return err
}

func (e *encoder) addOperation(op Operation) {
	e.rest.Operations = append(e.rest.Operations, &storepb.Operation{Key: op.Key[:], Digest: op.Digest, At: nanos(op.At), Answer: op.Answer})
	e.restBytes += itemBytes + len(op.Answer)
}

func (e *encoder) addDeparture(gone matchmaker.Removed) {
	e.rest.Departures, e.restBytes = append(e.rest.Departures, encodeRemoved(gone)), e.restBytes+itemBytes
}

// finish returns the record, and ends the use of the encoder. Protobuf takes fields in any order.
func (e *encoder) finish() ([]byte, error) {
	e.rest.Names, e.rest.Definitions = e.ads.Names, e.ads.Definitions
	data, err := proto.MarshalOptions{}.MarshalAppend(e.changes.data, e.rest)
	if err != nil {
		return nil, err
	}
	e.compressed = compressor.EncodeAll(data, appendFormat(e.compressed[:0], max(e.format, formatOfFields(e.rest))))
	record := bytes.Clone(e.compressed)
	e.changes.data = data[:0]
	e.ads.Reset()
	spareBuffers.Put(e.buffers)
	return record, nil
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
