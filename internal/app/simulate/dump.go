package simulate

import (
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// emptied returns a slot from a dump of an HTCondor pool as it would be with no jobs. It returns
// nil for a dynamic slot, whose room goes back to its parent. Other resources stay as they are.
func emptied(ad *classad.Ad) *classad.Ad {
	if ad.Value("DynamicSlot").IsTrue() {
		return nil
	}
	var edits []classad.Attribute
	state, _ := ad.Value("State").AsString()
	if slices.Contains([]string{"claimed", "matched", "preempting", "drained"}, strings.ToLower(state)) {
		edits = append(edits, classad.Attr("State", classad.String("Unclaimed")), classad.Attr("Activity", classad.String("Idle")))
		for _, name := range []string{"RemoteUser", "RemoteOwner", "AccountingGroup", "ConcurrencyLimits", "CurrentRank"} {
			edits = append(edits, classad.Def(name, nil))
		}
	}
	if ad.Value("PartitionableSlot").IsTrue() {
		edits = append(edits, wholeAmounts(ad)...)
	}
	return ad.With(edits...)
}

// wholeAmounts returns the attributes that give a partitionable slot back what its dynamic slots took.
func wholeAmounts(ad *classad.Ad) (edits []classad.Attribute) {
	if ad.Get("NumDynamicSlots") != nil {
		edits = append(edits, classad.Attr("NumDynamicSlots", classad.Int(0)))
	}
	const prefix = "totalslot"
	for name, total := range ad.All() {
		if !strings.HasPrefix(strings.ToLower(name.String()), prefix) {
			continue
		}
		resource := name.String()[len(prefix):]
		if ad.Get(resource) == nil {
			continue
		}
		edits = append(edits, classad.Def(resource, total))
		if devices := allDevices(ad, resource); len(devices) > 0 {
			edits = append(edits, classad.Attr("Available"+resource, classad.List(devices...)))
		}
	}
	return edits
}

// allDevices returns a slot's devices, busy or not. HTCondor lists their ids in Assigned<R>, and describes each in <R>_<id>.
func allDevices(ad *classad.Ad, resource string) (devices []classad.Value) {
	assigned, _ := ad.Value("Assigned" + resource).AsString()
	for id := range strings.SplitSeq(assigned, ",") {
		device, ok := ad.Value(resource + "_" + strings.ReplaceAll(strings.TrimSpace(id), "-", "_")).AsRecord()
		if !ok {
			return nil
		}
		devices = append(devices, classad.Record(device))
	}
	return devices
}
