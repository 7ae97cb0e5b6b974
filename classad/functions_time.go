package classad

import (
	"math"
	"time"

	"github.com/ncruces/go-strftime"
)

var timeFunction = ofNow(Int)

func init() {
	define(map[string]*function{
		"time":           timeFunction,
		"currentTime":    ofNow(func(now int64) Value { return absTime(now, 0) }),
		"dayTime":        ofNow(func(now int64) Value { return RelTime(float64(now % secondsPerDay)) }),
		"timeZoneOffset": takesAll(0, 0, func(*evaluator, []Value, *scope) Value { return RelTime(0) }),
		"absTime":        takesAll(0, 2, absTimeOf),
		"relTime":        passesUndefined(1, 1, relTimeOf),
		"getYear":        timeField(time.Time.Year, nil),
		"getMonth":       timeField(func(t time.Time) int { return int(t.Month()) }, nil),
		"getDayOfYear":   timeField(func(t time.Time) int { return t.YearDay() - 1 }, nil),
		"getDayOfMonth":  timeField(time.Time.Day, nil),
		"getDayOfWeek":   timeField(func(t time.Time) int { return int(t.Weekday()) }, nil),
		"getDays":        timeField(nil, func(s int64) int64 { return s / secondsPerDay }),
		"getHours":       timeField(time.Time.Hour, func(s int64) int64 { return s % secondsPerDay / 3600 }),
		"getMinutes":     timeField(time.Time.Minute, func(s int64) int64 { return s % 3600 / 60 }),
		"getSeconds":     timeField(time.Time.Second, func(s int64) int64 { return s % 60 }),
		"splitTime":      passesUndefined(1, 1, splitTime),
		"formatTime":     takesAll(0, 2, formatTime),
	})
}

func ofNow(f func(now int64) Value) *function {
	return takesAll(0, 0, func(ev *evaluator, _ []Value, _ *scope) Value { return f(ev.now()) })
}

// seconds returns a number or a time in whole seconds.
func (v Value) seconds() (int64, bool) {
	if v.kind == KindBool || v.kind == KindString {
		return 0, false
	}
	return v.toInt(math.Trunc)
}

func absTimeOf(ev *evaluator, args []Value, _ *scope) Value {
	if len(args) == 0 {
		return absTime(ev.now(), 0)
	}
	var zone int64
	if len(args) == 2 {
		var ok bool
		if zone, ok = args[1].seconds(); !ok || args[1].kind == KindAbsTime || zone != int64(int32(zone)) {
			return Error()
		}
	}
	switch v := args[0]; v.kind {
	case KindUndefined, KindAbsTime:
		return v
	case KindString:
		t, ok := parseAbsTime(v.str())
		if len(args) == 2 {
			t.zone = int32(zone)
		}
		return orError(t, ok)
	default:
		seconds, ok := v.seconds()
		return orError(absTime(seconds, int32(zone)), ok)
	}
}

func relTimeOf(_ *evaluator, args []Value, _ *scope) Value {
	switch v := args[0]; v.kind {
	case KindInt, KindAbsTime:
		return RelTime(float64(v.int()))
	case KindReal, KindRelTime:
		return RelTime(v.real())
	case KindString:
		seconds, ok := parseRelTime(v.str())
		return orError(Real(seconds), ok)
	default:
		return Error()
	}
}

// timeField reads a field of an abstime in UTC, or of a reltime. Either reader may be nil.
func timeField(ofInstant func(time.Time) int, ofLength func(seconds int64) int64) *function {
	return takesAll(1, 1, func(_ *evaluator, args []Value, _ *scope) Value {
		switch seconds, ok := args[0].seconds(); {
		case ok && args[0].kind == KindAbsTime && ofInstant != nil:
			return Int(int64(ofInstant(time.Unix(seconds, 0).UTC())))
		case ok && args[0].kind == KindRelTime && ofLength != nil:
			return Int(ofLength(seconds))
		default:
			return Error()
		}
	})
}

// wallClock returns what a clock shows at a number, or at an abstime's own offset.
func (v Value) wallClock() (time.Time, bool) {
	seconds, ok := v.seconds()
	return time.Unix(seconds+int64(v.zone), 0).UTC(), ok && v.kind != KindRelTime
}

var (
	instantFields = [...]Name{NewName("Year"), NewName("Month"), NewName("Day"), NewName("Hours"), NewName("Minutes"), NewName("Seconds")}
	lengthFields  = [...]Name{NewName("Days"), NewName("Hours"), NewName("Minutes")}
)

func splitTime(ev *evaluator, args []Value, _ *scope) Value {
	if !ev.spend(stepsPerElement * len(instantFields)) {
		return Error()
	}
	if args[0].kind == KindRelTime {
		return splitLength(args[0].real())
	}
	t, ok := args[0].wallClock()
	attrs := []Attribute{Attr("Type", String("AbsoluteTime"))}
	for i, n := range []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second()} {
		attrs = append(attrs, Attribute{instantFields[i], Literal(Int(int64(n)))})
	}
	return orError(Record(New(append(attrs, Attr("Offset", Int(int64(args[0].zone))))...)), ok)
}

// splitLength puts the sign on the first field that is not zero.
func splitLength(length float64) Value {
	negative, length := length < 0, math.Abs(length)
	whole, ok := truncate(length)
	attrs := []Attribute{Attr("Type", String("RelativeTime"))}
	for i, n := range []int64{whole / secondsPerDay, whole / 3600 % 24, whole / 60 % 60} {
		if negative && n != 0 {
			n, negative = -n, false
		}
		attrs = append(attrs, Attribute{lengthFields[i], Literal(Int(n))})
	}
	seconds := math.Mod(length, 60)
	if negative {
		seconds = -seconds
	}
	return orError(Record(New(append(attrs, Attr("Seconds", Real(seconds)))...)), ok)
}

func formatTime(ev *evaluator, args []Value, _ *scope) Value {
	var t time.Time
	ok := true
	switch {
	case len(args) == 0:
		t = time.Unix(ev.now(), 0).UTC()
	case args[0].kind == KindRecord:
		t = ev.joinTime(args[0].scope())
	default:
		t, ok = args[0].wallClock()
	}
	format := optionalString(args, 1, "%c")
	// Two bytes of a format may give two dozen.
	if !ok || len(args) == 2 && args[1].kind != KindString || !ev.spend(2*len(format)) {
		return Error()
	}
	return String(strftime.Format(format, t))
}

// joinTime reads a record as splitTime makes them.
func (ev *evaluator) joinTime(record *scope) time.Time {
	f := [len(instantFields)]int{1900, 1, 1}
	for i, name := range instantFields {
		if def := ev.lookup(name, record); def != nil {
			if n, ok := ev.descend(def, record).seconds(); ok {
				f[i] = int(n)
			}
		}
	}
	return time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], 0, time.UTC)
}
