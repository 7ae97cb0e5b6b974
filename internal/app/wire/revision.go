package wire

import (
	"strconv"
	"strings"
)

// AtLeastHeader asks a replica for a read that is no older than a revision, written
// EPOCH.COUNTER, or than Latest: every write that was acknowledged before the call.
const (
	AtLeastHeader = "symmatch-at-least"
	Latest        = "latest"
)

// ParseRevision reads EPOCH.COUNTER.
func ParseRevision(text string) (epoch, counter uint64, ok bool) {
	before, after, _ := strings.Cut(text, ".")
	epoch, err1 := strconv.ParseUint(before, 10, 64)
	counter, err2 := strconv.ParseUint(after, 10, 64)
	return epoch, counter, err1 == nil && err2 == nil
}
