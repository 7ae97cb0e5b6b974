package wire

import (
	"iter"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
)

// Batches yields ads as text, as many at a time as one call should carry. It
// prepares the next batch while the caller sends one.
func Batches(ads []*classad.Ad) iter.Seq[[]*pb.Ad] {
	return func(yield func([]*pb.Ad) bool) {
		next := make(chan []*pb.Ad, 1)
		next <- firstBatch(ads)
		for rest := ads; len(rest) > 0; {
			batch := <-next
			rest = rest[len(batch):]
			go func(ads []*classad.Ad) { next <- firstBatch(ads) }(rest)
			if !yield(batch) {
				return
			}
		}
	}
}

func firstBatch(ads []*classad.Ad) []*pb.Ad {
	var batch []*pb.Ad
	for size := 0; len(batch) < min(len(ads), MaxBatch) && size < 2*PageBytes; {
		text := printLines(ads[len(batch)])
		batch = append(batch, &pb.Ad{Text: text})
		size += len(text)
	}
	return batch
}
