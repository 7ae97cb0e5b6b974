package store

import (
	"iter"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/adtable"
	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
)

// pack adds attributes to a record's table. One without a definition is a removal.
func pack(ads *adtable.Writer, attrs iter.Seq2[classad.Name, *classad.Expr]) *storepb.Ad {
	row := ads.Add(attrs)
	return &storepb.Ad{Names: slices.Clone(row.Names), Definitions: slices.Clone(row.Definitions)}
}

// packAd takes nil for no ad.
func packAd(ads *adtable.Writer, ad *classad.Ad) *storepb.Ad {
	if ad == nil {
		return nil
	}
	return pack(ads, ad.All())
}

func unpackAd(ads *adtable.Table, in *storepb.Ad) (*classad.Ad, error) {
	if in == nil {
		return nil, nil
	}
	return ads.Ad(rowOf(in))
}

func rowOf(ad *storepb.Ad) adtable.Row {
	return adtable.Row{Names: ad.GetNames(), Definitions: ad.GetDefinitions()}
}
