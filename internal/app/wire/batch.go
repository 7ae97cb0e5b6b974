package wire

import (
	"iter"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
)

// Batches yields ads as text, as many at a time as one call should carry. It
// prepares the next batch while the caller sends one.
func Batches(ads []*classad.Ad) iter.Seq[[]*pb.Ad] {
	return preparedAhead(ads, func(ads []*classad.Ad) (batch []*pb.Ad, taken int) {
		for size := 0; len(batch) < min(len(ads), MaxBatch) && size < 2*PageBytes; {
			text := printLines(ads[len(batch)])
			batch = append(batch, &pb.Ad{Text: text})
			size += len(text)
		}
		return batch, len(batch)
	})
}

// preparedAhead yields what firstBatch makes of the ads that it has not yet taken, one call at a time.
func preparedAhead[Batch any](ads []*classad.Ad, firstBatch func([]*classad.Ad) (batch Batch, taken int)) iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		if len(ads) == 0 {
			return
		}
		rest, next := ads, make(chan Batch, 1)
		prepare := func() {
			batch, taken := firstBatch(rest)
			rest = rest[taken:]
			next <- batch
		}
		prepare()
		for more := true; more; {
			batch := <-next
			if more = len(rest) > 0; more {
				go prepare()
			}
			if !yield(batch) {
				return
			}
		}
	}
}
