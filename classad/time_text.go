package classad

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// absTimeText is an abstime as ISO 8601, except that UTC is -00:00.
func absTimeText(v Value) string {
	t, _ := v.AsAbsTime()
	if v.zone == 0 {
		return t.Format("2006-01-02T15:04:05") + "-00:00"
	}
	return t.Format("2006-01-02T15:04:05-07:00")
}

// relTimeText is [-][d+][[hh:]mm:]ss, in whole seconds.
func relTimeText(seconds float64) string {
	sign := ""
	if seconds <= -1 {
		sign = "-"
	}
	whole, _ := truncate(math.Abs(seconds))
	return sign + clockText(uint64(whole), "%02d")
}

// clockText is [d+][[hh:]mm:]ss. Below a day, the first field takes the given format.
func clockText(seconds uint64, first string) string {
	d, h, m, s := seconds/secondsPerDay, seconds/3600%24, seconds/60%60, seconds%60
	switch {
	case d > 0:
		return fmt.Sprintf("%d+%02d:%02d:%02d", d, h, m, s)
	case h > 0:
		return fmt.Sprintf(first+":%02d:%02d", h, m, s)
	case m > 0:
		return fmt.Sprintf(first+":%02d", m, s)
	default:
		return fmt.Sprintf(first, s)
	}
}

var (
	absTimeSyntax = regexp.MustCompile(`^\D*(\d{4})\D*(\d\d)\D*(\d\d)` +
		`(?:\D*?(\d\d))??(?:\D*?(\d\d))??(?:\D*?(\d\d))??\s*(?:[zZ]|([+-])(\d\d):?(\d\d))?\s*$`)
	relTimeSyntax = regexp.MustCompile(`(?i)^\s*(-)?\s*(?:(\d+)\s*[+d]\s*)?` +
		`(?:(\d+)\s*[h:]\s*)??(?:(\d+)\s*[m:]\s*)?(?:(\d+\.?\d*|\.\d+)\s*s?\s*)?$`)
)

// maxTimeText is far more than any time takes, and spares a long string the search.
const maxTimeText = 100

func parseAbsTime(text string) (Value, bool) {
	if len(text) > maxTimeText {
		return Value{}, false
	}
	m := absTimeSyntax.FindStringSubmatch(text)
	if m == nil {
		return Value{}, false
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // a field that is left out is 0
		return n
	}
	var clock [3]int
	given := 0
	for _, digits := range m[4:7] {
		if digits != "" {
			clock[given] = number(digits)
			given++
		}
	}
	year, month, day := number(m[1]), time.Month(number(m[2])), number(m[3])
	t := time.Date(year, month, day, clock[0], clock[1], clock[2], 0, time.UTC)
	if t.Month() != month || t.Day() != day || t.Hour() != clock[0] || t.Minute() != clock[1] {
		return Value{}, false
	}
	zone := number(m[8])*3600 + number(m[9])*60
	if m[7] == "-" {
		zone = -zone
	}
	return absTime(t.Unix()-int64(zone), int32(zone)), true
}

func parseRelTime(text string) (float64, bool) {
	if len(text) > maxTimeText {
		return 0, false
	}
	m := relTimeSyntax.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	var seconds float64
	for i, unit := range []float64{secondsPerDay, 3600, 60, 1} {
		n, _ := strconv.ParseFloat(m[i+2], 64) // a field that is left out is 0
		seconds += n * unit
	}
	if m[1] != "" {
		seconds = -seconds
	}
	return seconds, true
}
