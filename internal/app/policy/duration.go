package policy

import (
	"regexp"
	"strconv"
	"time"
)

// DurationForm says what [ParseDuration] takes.
const DurationForm = "a time with its unit, such as 30s, 10m, 24h or 7d"

var leadingDays = regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?)d`)

// ParseDuration is [time.ParseDuration] with days of 24 hours, as in 7d or 1d12h.
func ParseDuration(text string) (time.Duration, bool) {
	if found := leadingDays.FindStringSubmatch(text); found != nil {
		days, _ := strconv.ParseFloat(found[1], 64) // too many are infinite, which is refused below
		text = strconv.FormatFloat(24*days, 'f', -1, 64) + "h" + text[len(found[0]):]
	}
	d, err := time.ParseDuration(text)
	return d, err == nil
}
