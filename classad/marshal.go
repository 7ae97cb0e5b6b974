package classad

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Marshal returns a struct, or a map with string keys, as an ad.
//
// Booleans, numbers and strings become literals, so no string is ever read as
// an expression: use a [*Expr] for one. A [time.Time] becomes an abstime, a
// [time.Duration] a reltime, a slice or array a list, a struct or map a record,
// and nil undefined. A [Value] or an [*Ad] stays what it is.
//
// A struct's exported fields go by their names, or by a tag such as
// `classad:"RequestCpus,omitempty"`. The tag "-" leaves a field out.
func Marshal(v any) (*Ad, error) {
	e, err := marshal(reflect.ValueOf(v), MaxNesting)
	if err != nil {
		return nil, err
	}
	if e.Op() != OpRecord {
		return nil, fmt.Errorf("a %T is not a struct or a map", v)
	}
	if err := e.Record().Validate(); err != nil {
		return nil, err
	}
	return e.Record(), nil
}

func marshal(v reflect.Value, levels int) (*Expr, error) {
	if levels == 0 {
		return nil, ErrNesting
	}
	if !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil() {
		return undefinedLiteral, nil
	}
	switch x := v.Interface().(type) {
	case *Expr:
		return x, nil
	case *Ad:
		return RecordExpr(x), nil
	case Value:
		return Literal(x), nil
	case time.Time:
		return Literal(AbsTime(x)), nil
	case time.Duration:
		return Literal(RelTime(x.Seconds())), nil
	}
	switch kind := v.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Interface:
		return marshal(v.Elem(), levels-1)
	case kind == reflect.Bool:
		return Literal(Bool(v.Bool())), nil
	case kind == reflect.String && strings.Contains(v.String(), "\x00"):
		return nil, errZeroByte
	case kind == reflect.String:
		return Literal(String(v.String())), nil
	case v.CanInt():
		return Literal(Int(v.Int())), nil
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return Literal(Int(int64(v.Uint()))), nil
	case v.CanFloat():
		return Literal(Real(v.Float())), nil
	case kind == reflect.Slice || kind == reflect.Array:
		return marshalList(v, levels)
	case kind == reflect.Struct || isStringMap(v.Type()):
		return marshalRecord(v, levels)
	default:
		return nil, fmt.Errorf("no ClassAd value holds the %s %v", v.Type(), v)
	}
}

func isStringMap(t reflect.Type) bool {
	return t.Kind() == reflect.Map && t.Key().Kind() == reflect.String
}

func marshalList(v reflect.Value, levels int) (*Expr, error) {
	items := make([]*Expr, v.Len())
	for i := range items {
		var err error
		if items[i], err = marshal(v.Index(i), levels-1); err != nil {
			return nil, err
		}
	}
	return ListExpr(items...), nil
}

func marshalRecord(v reflect.Value, levels int) (*Expr, error) {
	var attrs []Attribute
	for _, f := range fieldsOf(v) {
		if f.omitEmpty && f.value.IsZero() {
			continue
		}
		if f.name == "" || strings.Contains(f.name, "\x00") {
			return nil, fmt.Errorf("%q is no name for an attribute", f.name)
		}
		e, err := marshal(f.value, levels-1)
		if err != nil {
			return nil, inField(f.name, err)
		}
		attrs = append(attrs, Attribute{NewName(f.name), e})
	}
	ad := New(attrs...)
	if ad.Len() < len(attrs) {
		return nil, errors.New("two names differ only in case")
	}
	return RecordExpr(ad), nil
}

// inField adds a name to an error, unless it would be added hundreds of times.
func inField(name string, err error) error {
	if errors.Is(err, ErrNesting) {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

type field struct {
	name      string
	value     reflect.Value
	omitEmpty bool
}

// fieldsOf lists a struct's fields in order, or a map's entries by name.
func fieldsOf(v reflect.Value) []field {
	var fields []field
	if v.Kind() == reflect.Map {
		for key, value := range v.Seq2() {
			fields = append(fields, field{name: key.String(), value: value})
		}
		slices.SortFunc(fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
		return fields
	}
	for _, f := range reflect.VisibleFields(v.Type()) {
		name, option, _ := strings.Cut(f.Tag.Get("classad"), ",")
		value, err := v.FieldByIndexErr(f.Index) // fails inside an embedded nil pointer
		if err != nil || !f.IsExported() || f.Anonymous || name == "-" {
			continue
		}
		if name == "" {
			name = f.Name
		}
		fields = append(fields, field{name, value, option == "omitempty"})
	}
	return fields
}
