package wire

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/adtable"
)

// MaxExpansion is how many times the bytes of a request the ads of its table may take when written out.
const MaxExpansion = 4

// Tables is [Batches] for ads in tables.
func Tables(ads []*classad.Ad) iter.Seq[*pb.AdTable] {
	var w adtable.Writer
	return preparedAhead(ads, func(ads []*classad.Ad) (*pb.AdTable, int) {
		w.Reset()
		var rows []*pb.AdRow
		for len(rows) < min(len(ads), MaxBatch) && w.Size() < 2*PageBytes && w.ExpandedSize() < MaxExpansion*MaxMessageBytes-2*classad.MaxAdBytes {
			row := w.Add(ads[len(rows)].All())
			rows = append(rows, &pb.AdRow{Names: slices.Clone(row.Names), Definitions: slices.Clone(row.Definitions)})
		}
		return &pb.AdTable{Names: slices.Clone(w.Names), Definitions: slices.Clone(w.Definitions), Ads: rows}, len(rows)
	})
}

// DecodeTable checks a table whose ads may take so many bytes when written out. It returns
// a function that does for each ad what [DecodeAd] does, and that any goroutine may call.
func DecodeTable(in *pb.AdTable, maxBytes int) (adAt func(int) (*classad.Ad, error), _ error) {
	for _, name := range in.Names {
		if len(name) == 0 || bytes.IndexByte(name, 0) >= 0 {
			return nil, fmt.Errorf("%.40q is not an attribute name", name)
		}
	}
	table, err := adtable.Parse(in.Names, in.Definitions)
	if err != nil {
		return nil, err
	}
	rowAt := func(i int) adtable.Row {
		return adtable.Row{Names: in.Ads[i].GetNames(), Definitions: in.Ads[i].GetDefinitions()}
	}
	total := 0
	for i := range in.Ads {
		size, err := table.ExpandedSize(rowAt(i))
		total += size
		switch {
		case err != nil:
			return nil, fmt.Errorf("ad %d: %w", i+1, err)
		case slices.Contains(rowAt(i).Definitions, 0):
			return nil, fmt.Errorf("ad %d: definitions count from 1, and it has 0", i+1)
		case total > maxBytes:
			return nil, fmt.Errorf("written out, its ads take more than %d bytes (%d times the limit max_request_bytes)", maxBytes, MaxExpansion)
		}
	}
	return func(i int) (*classad.Ad, error) {
		ad, err := table.Ad(rowAt(i))
		if err == nil {
			err = ad.Validate()
		}
		if err != nil {
			return nil, err
		}
		return ad, nil
	}, nil
}
