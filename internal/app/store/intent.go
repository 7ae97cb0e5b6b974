package store

import (
	"cmp"
	"errors"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/adtable"
	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

func encodeApplied(c matchmaker.IntentApplied, ads *adtable.Writer) *storepb.Applied {
	in := c.Intent
	return &storepb.Applied{
		Name: []byte(in.Name), Owner: in.Owner, Ads: convert(in.Gang.Ads(), func(ad *classad.Ad) *storepb.Ad { return packAd(ads, ad) }),
		Source: in.Source, Supervised: in.Supervised, Place: c.Place, At: nanos(c.At),
	}
}

func decodeApplied(c *storepb.Applied, ads *adtable.Table) (matchmaker.Change, error) {
	members := make([]*classad.Ad, len(c.Ads))
	var err error
	for i, ad := range c.Ads {
		if members[i], err = unpackAd(ads, ad); err != nil {
			return nil, err
		}
	}
	gang, err := matchmaker.NewGang(members...)
	return matchmaker.IntentApplied{Place: c.Place, At: instant(c.At), Intent: matchmaker.Intent{
		Name: string(c.Name), Gang: gang, Owner: c.Owner, Source: c.Source, Supervised: c.Supervised,
	}}, err
}

const attrChoice = "Choice"

func encodeMended(c matchmaker.IntentRepaired, ads *adtable.Writer) *storepb.Mended {
	f := c.Status
	return &storepb.Mended{
		Intent: []byte(c.Intent), State: uint32(f.State), Since: nanos(f.Since), AppliedAt: nanos(f.AppliedAt), Partial: f.Partial,
		Seats: convert(f.Seats, func(s matchmaker.Seat) *storepb.Seat {
			seat := &storepb.Seat{
				Member: []byte(s.Member), Resource: []byte(s.Resource), Own: s.Own, Claim: uint64(s.Claim),
				Lost: uint32(s.Lost), LostAt: nanos(s.LostAt), Changed: s.Changed, LostAd: packAd(ads, s.LostAd),
			}
			// One too large to be read back is left undefined, which stands for any.
			if choice := classad.New(classad.Attr(attrChoice, s.Choice)); !s.Choice.IsUndefined() && choice.Validate() == nil {
				seat.Choice = packAd(ads, choice)
			}
			return seat
		}),
		Shuns: convert(f.Shuns, func(s matchmaker.Shun) *storepb.Shun {
			return &storepb.Shun{Resource: []byte(s.Resource), Until: nanos(s.Until), Losses: int64(s.Losses), Refused: s.Refused}
		}),
	}
}

func decodeMended(c *storepb.Mended, ads *adtable.Table) (matchmaker.Change, error) {
	f := matchmaker.IntentStatus{
		State: matchmaker.IntentState(c.State), Since: instant(c.Since), AppliedAt: instant(c.AppliedAt), Partial: c.Partial,
		Shuns: convert(c.Shuns, func(s *storepb.Shun) matchmaker.Shun {
			return matchmaker.Shun{Resource: string(s.Resource), Until: instant(s.Until), Losses: int(s.Losses), Refused: s.Refused}
		}),
	}
	if f.State < matchmaker.IntentPending || f.State > matchmaker.IntentDegraded {
		return nil, errors.New("an intent in an unknown state")
	}
	for _, s := range c.Seats {
		lostAd, badAd := unpackAd(ads, s.LostAd)
		choice, badChoice := unpackAd(ads, s.Choice)
		if err := cmp.Or(badAd, badChoice); err != nil {
			return nil, err
		}
		seat := matchmaker.Seat{
			Member: string(s.Member), Resource: string(s.Resource), Own: s.Own, Claim: matchmaker.ClaimID(s.Claim),
			Lost: matchmaker.Cause(s.Lost), LostAt: instant(s.LostAt), Changed: s.Changed, LostAd: lostAd,
		}
		if choice != nil {
			seat.Choice = scope.Pair{Left: choice}.Eval(scope.Left, classad.Reference(attrChoice))
		}
		f.Seats = append(f.Seats, seat)
	}
	return matchmaker.IntentRepaired{Intent: string(c.Intent), Status: f}, nil
}
