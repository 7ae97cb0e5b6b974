package share

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Charge is what one claim counts against one concurrency limit.
type Charge struct {
	Limit  string // in lower case
	Amount float64
}

// LimitName is the form of a limit's name.
var LimitName = regexp.MustCompile(`^[A-Za-z_]\w*(\.\w+)?$`)

// ParseCharges reads a list such as "lic:2, db". As in HTCondor, an amount that
// is not a positive number is 1, and a malformed name is skipped.
func ParseCharges(list string) []Charge {
	var charges []Charge
	for item := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(list), ",", " ")) {
		name, text, _ := strings.Cut(item, ":")
		amount, err := strconv.ParseFloat(text, 64)
		if err != nil || !(amount > 0) || math.IsInf(amount, 0) {
			amount = 1
		}
		if LimitName.MatchString(name) {
			// No amount may be so large that adding it wipes out the others.
			charges = append(charges, Charge{name, min(amount, 1e9)})
		}
	}
	slices.SortStableFunc(charges, func(a, b Charge) int { return strings.Compare(a.Limit, b.Limit) })
	merged := charges[:0]
	for _, c := range charges {
		if last := len(merged) - 1; last >= 0 && merged[last].Limit == c.Limit {
			merged[last].Amount += c.Amount
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}

// LimitMax returns a limit's maximum, which is infinite if none is configured.
func (b *Books) LimitMax(name string) float64 {
	names := []string{name, "*"}
	if set, _, inSet := strings.Cut(name, "."); inSet {
		names = []string{name, set + ".*", "*"}
	}
	for _, name := range names {
		if maximum, ok := b.maxima[name]; ok {
			return maximum
		}
	}
	return math.Inf(1)
}

// LimitUsed returns how much of a limit is in use.
func (b *Books) LimitUsed(name string) float64 {
	used, _ := b.limitsUsed.Get(name)
	return used
}

// UseLimit changes how much of a limit is in use.
func (b *Books) UseLimit(name string, amount float64) {
	if used := Sum(b.LimitUsed(name), amount); used > 0 {
		b.limitsUsed.Set(name, used)
	} else {
		b.limitsUsed.Delete(name)
	}
}
