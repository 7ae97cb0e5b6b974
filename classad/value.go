package classad

import (
	"math"
	"strconv"
	"time"
	"unsafe"
)

// A Kind is the type of a [Value].
type Kind uint8

// The kinds of value.
const (
	KindUndefined Kind = iota
	KindError
	KindBool
	KindInt
	KindReal
	KindString
	KindAbsTime
	KindRelTime
	KindList
	KindRecord
)

var kindNames = [...]string{"undefined", "error", "boolean", "integer", "real", "string", "abstime", "reltime", "list", "record"}

func (k Kind) String() string {
	if int(k) < len(kindNames) {
		return kindNames[k]
	}
	return "Kind(" + strconv.Itoa(int(k)) + ")"
}

// A Value is the result of an evaluation. The zero Value is undefined.
type Value struct {
	kind Kind
	zone int32  // an abstime's offset from UTC, in seconds
	bits uint64 // a number, boolean or time, or a string's length
	// A string's bytes, a *list or a *scope. One field for the three keeps a
	// Value in three words, as in log/slog. No other file touches it.
	ref unsafe.Pointer
}

// A list holds its elements unevaluated, with the record they were written in.
type list struct {
	items []*Expr
	in    *scope
	// closed says that every item is a constant that needs no scope.
	closed bool
}

// Undefined returns the value of a name that is not found.
func Undefined() Value { return Value{} }

// Error returns the value of an evaluation that went wrong.
func Error() Value { return Value{kind: KindError} }

// Bool returns a boolean.
func Bool(b bool) Value {
	if b {
		return Value{kind: KindBool, bits: 1}
	}
	return Value{kind: KindBool}
}

// Int returns an integer.
func Int(i int64) Value { return Value{kind: KindInt, bits: uint64(i)} }

// Real returns a real.
func Real(f float64) Value { return Value{kind: KindReal, bits: math.Float64bits(f)} }

// String returns a string. It need not be UTF-8.
func String(s string) Value {
	if s == "" {
		return Value{kind: KindString}
	}
	return Value{kind: KindString, bits: uint64(len(s)), ref: unsafe.Pointer(unsafe.StringData(s))}
}

// AbsTime returns an instant in whole seconds, with t's offset from UTC.
func AbsTime(t time.Time) Value {
	_, zone := t.Zone()
	return absTime(t.Unix(), int32(zone))
}

func absTime(seconds int64, zone int32) Value {
	return Value{kind: KindAbsTime, zone: zone, bits: uint64(seconds)}
}

// RelTime returns a length of time.
func RelTime(seconds float64) Value {
	return Value{kind: KindRelTime, bits: math.Float64bits(seconds)}
}

// List returns a list of values.
func List(elements ...Value) Value {
	literals := make([]Expr, len(elements))
	l := &list{items: make([]*Expr, len(elements)), closed: true}
	for i, v := range elements {
		literals[i].value = v
		l.items[i] = &literals[i]
		l.closed = l.closed && v.closed()
	}
	return listValue(l)
}

// Record returns an ad as a value.
func Record(ad *Ad) Value { return recordValue(&scope{Ad: ad}) }

func listValue(l *list) Value { return Value{kind: KindList, ref: unsafe.Pointer(l)} }

func recordValue(s *scope) Value { return Value{kind: KindRecord, ref: unsafe.Pointer(s)} }

// These read the payload, and the caller has checked the kind.

func (v Value) int() int64    { return int64(v.bits) }
func (v Value) real() float64 { return math.Float64frombits(v.bits) }
func (v Value) str() string   { return unsafe.String((*byte)(v.ref), v.bits) }
func (v Value) list() *list   { return (*list)(v.ref) }
func (v Value) scope() *scope { return (*scope)(v.ref) }

// Kind returns the value's type.
func (v Value) Kind() Kind { return v.kind }

// IsUndefined reports whether the value is undefined.
func (v Value) IsUndefined() bool { return v.kind == KindUndefined }

// IsError reports whether the value is error.
func (v Value) IsError() bool { return v.kind == KindError }

// IsTrue reports whether the value counts as true: true, or a number other than zero.
func (v Value) IsTrue() bool {
	if v.kind == KindReal {
		return v.real() != 0
	}
	return (v.kind == KindBool || v.kind == KindInt) && v.bits != 0
}

// Truth returns the value as logic sees it: true, false, undefined or error.
func (v Value) Truth() Value {
	switch v.kind {
	case KindUndefined, KindBool:
		return v
	case KindInt, KindReal:
		return Bool(v.IsTrue())
	default:
		return Error()
	}
}

// closed reports whether the value means the same wherever it is used. A record
// does not, and neither does a list whose elements have yet to be evaluated.
func (v Value) closed() bool {
	return v.kind < KindList || v.kind == KindList && v.list().closed
}

// AsBool returns a boolean's value.
func (v Value) AsBool() (b, ok bool) { return v.kind == KindBool && v.bits != 0, v.kind == KindBool }

// AsInt returns an integer's value.
func (v Value) AsInt() (int64, bool) {
	if v.kind != KindInt {
		return 0, false
	}
	return v.int(), true
}

// AsNumber returns the value of a real, an integer or a boolean, which counts as 0 or 1.
func (v Value) AsNumber() (float64, bool) {
	switch v.kind {
	case KindReal:
		return v.real(), true
	case KindInt, KindBool:
		return float64(v.int()), true
	default:
		return 0, false
	}
}

// AsString returns a string's bytes.
func (v Value) AsString() (string, bool) {
	if v.kind != KindString {
		return "", false
	}
	return v.str(), true
}

// AsAbsTime returns an abstime, at its own offset from UTC.
func (v Value) AsAbsTime() (time.Time, bool) {
	if v.kind != KindAbsTime {
		return time.Time{}, false
	}
	return time.Unix(v.int(), 0).In(time.FixedZone("", int(v.zone))), true
}

// AsRelTime returns a reltime in seconds.
func (v Value) AsRelTime() (float64, bool) {
	if v.kind != KindRelTime {
		return 0, false
	}
	return v.real(), true
}

// AsList returns the elements of a list. It reports false if they have not been
// evaluated, as in a step of a trace.
func (v Value) AsList() ([]Value, bool) {
	if v.kind != KindList {
		return nil, false
	}
	elements := make([]Value, len(v.list().items))
	for i, item := range v.list().items {
		if item.node != nil && !item.node.constant {
			return nil, false
		}
		elements[i] = item.value
	}
	return elements, true
}

// AsRecord returns a record's attributes.
func (v Value) AsRecord() (*Ad, bool) {
	if v.kind != KindRecord {
		return nil, false
	}
	return v.scope().Ad, true
}

// String returns the value as an expression, so a string comes in quotes.
func (v Value) String() string { return (&Expr{value: v}).String() }

// Equal reports whether two values would be written alike. Unlike the language's
// own comparisons it looks inside lists and records, and NaN equals NaN.
func (v Value) Equal(other Value) bool {
	switch {
	case v.kind != other.kind:
		return false
	case v.kind == KindString:
		return v.str() == other.str()
	case v.kind == KindList:
		return equalExprs(v.list().items, other.list().items)
	case v.kind == KindRecord:
		return v.scope().Ad.Equal(other.scope().Ad)
	default:
		return v.canonicalBits() == other.canonicalBits() && v.zone == other.zone
	}
}

// canonicalBits is the same for every NaN.
func (v Value) canonicalBits() uint64 {
	if (v.kind == KindReal || v.kind == KindRelTime) && math.IsNaN(v.real()) {
		return math.Float64bits(math.NaN())
	}
	return v.bits
}
