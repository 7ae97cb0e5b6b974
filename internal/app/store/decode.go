package store

import (
	"iter"
	"runtime"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/symmatch/symmatch/internal/app/adtable"
	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
)

var decompressed = sync.Pool{New: func() any { return new([]byte) }}

// Decode reads a record. Its error is [ErrDamaged] or [ErrNewer].
func Decode(data []byte) (_ *Record, err error) {
	format, frame := cutFormat(data)
	if err := checkFormat(format); err != nil {
		return nil, err
	}
	message := decompressed.Get().(*[]byte)
	defer decompressed.Put(message)
	var in storepb.Record
	var changes [][]byte
	if *message, err = decompressor.DecodeAll(frame, (*message)[:0]); err == nil {
		changes, err = unmarshalRecord(*message, &in)
	}
	if err != nil {
		return nil, damaged("a record cannot be read: %v", err)
	}
	r := &Record{Revision: Revision{in.Epoch, in.Counter}, Time: instant(in.Time), Departures: convert(in.Departures, decodeRemoved)}
	if in.Policy != nil {
		r.Policy = &Policy{Text: in.Policy.Text, Origin: in.Policy.Origin, Binding: in.PolicyIsBinding}
	}
	for _, stored := range in.Operations {
		op := Operation{Digest: stored.Digest, At: instant(stored.At), Answer: stored.Answer}
		copy(op.Key[:], stored.Key)
		r.Operations = append(r.Operations, op)
	}
	if r.Changes, err = decodeChanges(changes, &in); err != nil {
		return nil, damaged("record %v: %v", r.Revision, err)
	}
	return r, nil
}

// unmarshalRecord reads all of a record but its changes, which it returns as they are. They and the definitions are parts of data.
func unmarshalRecord(data []byte, r *storepb.Record) (changes [][]byte, _ error) {
	var rest, definitions []byte
	for len(data) > 0 {
		field, _, size := protowire.ConsumeField(data)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		f := fieldReader{data: data}
		switch {
		case field == changesField && f.has(field, protowire.BytesType):
			changes = append(changes, f.bytes(field))
		case field == definitionsField && f.has(field, protowire.BytesType):
			definitions = f.bytes(field)
		default:
			rest = append(rest, data[:size]...)
		}
		data = data[size:]
	}
	err := proto.Unmarshal(rest, r)
	r.Definitions = definitions
	return changes, err
}

func decodeChanges(stored [][]byte, r *storepb.Record) ([]Change, error) {
	ads, err := adtable.Parse(r.Names, r.Definitions)
	if err != nil {
		return nil, err
	}
	changes := make([]Change, len(stored))
	direct := directReader{ads: ads, words: map[string]string{}}
	for i, data := range stored {
		var ok bool
		if changes[i], ok = direct.read(data); ok {
			continue
		}
		var in storepb.Change
		if err := proto.Unmarshal(data, &in); err != nil {
			return nil, err
		}
		if changes[i], err = decodeChange(&in, ads); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// A Decoded is a record and the bytes that it took in the store.
type Decoded struct {
	*Record
	Size int
}

// DecodeAll yields records in order, up to the first error. Meanwhile it decodes the next few on other cores.
func DecodeAll(stored iter.Seq2[[]byte, error]) iter.Seq2[Decoded, error] {
	type result struct {
		Decoded
		err error
	}
	const mostAhead = 8
	return func(yield func(Decoded, error) bool) {
		var decoders sync.WaitGroup
		defer decoders.Wait()
		var ahead []chan result
		// yieldUntil leaves so many records ahead, and reports whether to go on.
		yieldUntil := func(left int) bool {
			for ; len(ahead) > left; ahead = ahead[1:] {
				if next := <-ahead[0]; !yield(next.Decoded, next.err) || next.err != nil {
					return false
				}
			}
			return true
		}
		for data, err := range stored {
			if err != nil {
				if yieldUntil(0) {
					yield(Decoded{}, err)
				}
				return
			}
			done := make(chan result, 1)
			ahead = append(ahead, done)
			decoders.Go(func() {
				r, err := Decode(data)
				done <- result{Decoded{r, len(data)}, err}
			})
			if !yieldUntil(min(2*runtime.GOMAXPROCS(0), mostAhead)) {
				return
			}
		}
		yieldUntil(0)
	}
}
