package store

import (
	"errors"

	"github.com/symmatch/symmatch/internal/app/adtable"
	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
	"github.com/symmatch/symmatch/matchmaker"
)

// encodeOverridden fills in a change. The first format had admins cordon resources too, so a cordon
// with no time and no reason must not stop its readers. They skip it, and act on the Cordoned that follows.
func encodeOverridden(out *storepb.Change, c matchmaker.Overridden, ads *adtable.Writer) {
	o := c.Override
	stored := &storepb.Overridden{Resource: []byte(o.Resource), Attributes: packAd(ads, o.Attributes), Covered: packAd(ads, c.Covered)}
	plain := o.Attributes.Len() == 0
	for _, w := range o.Windows {
		stored.Windows = append(stored.Windows, &storepb.Window{From: nanos(w.From), Until: nanos(w.Until), Reason: []byte(w.Reason)})
		plain = plain && w == matchmaker.Window{}
	}
	if plain {
		out.Kind, out.PlainOverride = &storepb.Change_Numbered{Numbered: &storepb.Numbered{}}, stored
	} else {
		out.Kind = &storepb.Change_Overridden{Overridden: stored}
	}
}

func decodeOverridden(c *storepb.Overridden, ads *adtable.Table) (matchmaker.Change, error) {
	attributes, attributesErr := unpackAd(ads, c.Attributes)
	covered, coveredErr := unpackAd(ads, c.Covered)
	windows := convert(c.Windows, func(w *storepb.Window) matchmaker.Window {
		return matchmaker.Window{From: instant(w.From), Until: instant(w.Until), Reason: string(w.Reason)}
	})
	o := matchmaker.Override{Resource: string(c.Resource), Windows: windows, Attributes: attributes}
	return matchmaker.Overridden{Override: o, Covered: covered}, errors.Join(attributesErr, coveredErr)
}
