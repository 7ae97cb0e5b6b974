package history

import (
	"bytes"
	"encoding/base64"
	"errors"
	"iter"
	"slices"

	"github.com/klauspost/compress/snappy"
	"go.etcd.io/bbolt"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// ErrPageToken is the fault of a page token that no answer gave.
var ErrPageToken = errors.New("bad page token")

// scanEntries bounds the entries that one transaction reads, as it holds up a write that grows the file.
const scanEntries = 20_000

// scan yields the keys under a prefix, without it, from one up to but not including another.
func scan(in *bbolt.Bucket, prefix, from, until []byte, backwards bool) iter.Seq[[]byte] {
	from, until = slices.Concat(prefix, from), slices.Concat(prefix, until)
	return func(yield func([]byte) bool) {
		cursor := in.Cursor()
		key, _ := cursor.Seek(from)
		step := cursor.Next
		if backwards {
			step = cursor.Prev
			if key, _ = cursor.Seek(until); key == nil {
				key, _ = cursor.Last()
			} else {
				key, _ = cursor.Prev()
			}
		}
		for key != nil && bytes.Compare(key, from) >= 0 && bytes.Compare(key, until) < 0 && yield(key[len(prefix):]) {
			key, _ = step()
		}
	}
}

// List returns a page of at most pageSize entries. It leaves the answer's revision unset.
func (l *Log) List(req *pb.ListHistoryRequest, pageSize int) (*pb.ListHistoryResponse, error) {
	within := periodOf(req.Period)
	from, until := timeKey(within.From), timeKey(within.Until)
	// A token is the key of the next entry.
	switch next, err := base64.RawURLEncoding.DecodeString(req.PageToken); {
	case req.PageToken == "":
	case err != nil || len(next) != keyBytes:
		return nil, ErrPageToken
	case req.NewestFirst:
		until = slices.Concat(next, []byte{0})
	default:
		from = next
	}
	resp := &pb.ListHistoryResponse{}
	err := l.read(func(tx *bbolt.Tx) error {
		resp.Missing = l.missing(within)
		bucket, prefix := indexFor(req)
		size, scanned := 0, 0
		for key := range scan(tx.Bucket(bucket), prefix, from, until, req.NewestFirst) {
			if len(resp.Entries) == pageSize || size >= wire.PageBytes || scanned == scanEntries {
				resp.NextPageToken = base64.RawURLEncoding.EncodeToString(key)
				break
			}
			scanned++
			e, err := getEntry(tx.Bucket(entriesBucket), key)
			if err != nil {
				return err
			}
			if !selects(req, e) {
				continue
			}
			if e.RequestAd, err = getAd(tx, key, req.RequestAdFormat); err != nil {
				return err
			}
			resp.Entries, size = append(resp.Entries, e), size+proto.Size(e)
		}
		return nil
	})
	return resp, err
}

// indexFor returns where the fewest keys need to be read.
func indexFor(req *pb.ListHistoryRequest) (bucket, prefix []byte) {
	switch {
	case req.Request != "":
		return indexBucket, namePrefix(byRequest, req.Request)
	case req.Resource != "":
		return indexBucket, namePrefix(byResource, req.Resource)
	case req.Submitter != "":
		return indexBucket, namePrefix(bySubmitter, req.Submitter)
	}
	return entriesBucket, nil
}

func selects(req *pb.ListHistoryRequest, e *pb.HistoryEntry) bool {
	fits := func(wanted, name string) bool { return wanted == "" || wanted == name }
	return fits(req.Request, e.Request) && fits(req.Resource, e.Claim.GetResource()) && fits(req.Submitter, e.Submitter)
}

func getAd(tx *bbolt.Tx, key []byte, format pb.AdFormat) (*pb.Ad, error) {
	if format != pb.AdFormat_AD_FORMAT_TEXT && format != pb.AdFormat_AD_FORMAT_ATTRIBUTES {
		return nil, nil
	}
	text, err := snappy.Decode(nil, tx.Bucket(adsBucket).Get(key))
	stored := &pb.Ad{Text: string(text)}
	if err != nil || format == pb.AdFormat_AD_FORMAT_TEXT {
		return stored, err
	}
	ad, err := wire.DecodeAd(stored)
	if err != nil {
		return nil, err
	}
	return wire.EncodeAd(ad, format), nil
}
