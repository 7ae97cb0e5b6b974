package classad

import (
	"fmt"
	"reflect"
	"time"
)

// Unmarshal evaluates the ad's attributes into the struct or map that v points
// to, by the rules of [Marshal]. What is missing or undefined is left alone. A
// field of type [*Expr] gets the definition itself, unevaluated.
//
// An interface gets a bool, int64, float64, string, [time.Time],
// [time.Duration], []any or map[string]any, or else the [Value].
func (ad *Ad) Unmarshal(v any) error {
	target := reflect.ValueOf(v)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("a %T is not a pointer to fill", v)
	}
	return unmarshal(Record(ad), target.Elem())
}

var naturalTypes = map[Kind]reflect.Type{
	KindUndefined: reflect.TypeFor[Value](), KindError: reflect.TypeFor[Value](),
	KindBool: reflect.TypeFor[bool](), KindInt: reflect.TypeFor[int64](),
	KindReal: reflect.TypeFor[float64](), KindString: reflect.TypeFor[string](),
	KindAbsTime: reflect.TypeFor[time.Time](), KindRelTime: reflect.TypeFor[time.Duration](),
	KindList: reflect.TypeFor[[]any](), KindRecord: reflect.TypeFor[map[string]any](),
}

func unmarshal(v Value, target reflect.Value) error {
	if v.kind == KindUndefined {
		return nil
	}
	ok := true
	switch p := target.Addr().Interface().(type) {
	case *Value:
		*p = v
	case **Expr:
		*p = Literal(v)
	case **Ad:
		*p, ok = v.AsRecord()
	case *time.Time:
		*p, ok = v.AsAbsTime()
	case *time.Duration:
		seconds, isNumber := v.AsNumber()
		if !isNumber {
			seconds, ok = v.AsRelTime()
		}
		nanoseconds, fits := truncate(seconds * float64(time.Second))
		*p, ok = time.Duration(nanoseconds), ok && fits
	case *any:
		natural := reflect.New(naturalTypes[v.kind]).Elem()
		err := unmarshal(v, natural)
		target.Set(natural)
		return err
	default:
		return unmarshalByKind(v, target)
	}
	if !ok {
		return mismatch(v, target)
	}
	return nil
}

func mismatch(v Value, target reflect.Value) error {
	return fmt.Errorf("%s does not fit in a %s", excerpt(v.String()), target.Type())
}

func unmarshalByKind(v Value, target reflect.Value) error {
	switch kind := target.Kind(); {
	case kind == reflect.Pointer:
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		return unmarshal(v, target.Elem())
	case kind == reflect.Bool && v.kind == KindBool:
		target.SetBool(v.IsTrue())
	case kind == reflect.String && v.kind == KindString:
		target.SetString(v.str())
	case target.CanInt() && v.kind == KindInt && !target.OverflowInt(v.int()):
		target.SetInt(v.int())
	case target.CanUint() && v.kind == KindInt && v.int() >= 0 && !target.OverflowUint(v.bits):
		target.SetUint(v.bits)
	case target.CanFloat() && (v.kind == KindInt || v.kind == KindReal):
		f, _ := v.AsNumber()
		target.SetFloat(f)
	case v.kind == KindList && (kind == reflect.Slice || kind == reflect.Array && target.Len() == len(v.list().items)):
		return unmarshalList(v, target)
	case v.kind == KindRecord && kind == reflect.Struct:
		return unmarshalStruct(v.scope().Ad, target)
	case v.kind == KindRecord && isStringMap(target.Type()):
		return unmarshalMap(v.scope().Ad, target)
	default:
		return mismatch(v, target)
	}
	return nil
}

func unmarshalList(v Value, target reflect.Value) error {
	elements, _ := v.AsList()
	if target.Kind() == reflect.Slice {
		target.Set(reflect.MakeSlice(target.Type(), len(elements), len(elements)))
	}
	for i, element := range elements {
		if err := unmarshal(element, target.Index(i)); err != nil {
			return fmt.Errorf("element %d: %w", i, err)
		}
	}
	return nil
}

func unmarshalStruct(ad *Ad, target reflect.Value) error {
	for _, f := range fieldsOf(target) {
		if err := unmarshalAttribute(ad, f.name, f.value); err != nil {
			return err
		}
	}
	return nil
}

func unmarshalMap(ad *Ad, target reflect.Value) error {
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for name := range ad.All() {
		value := reflect.New(target.Type().Elem()).Elem()
		if err := unmarshalAttribute(ad, name.String(), value); err != nil {
			return err
		}
		target.SetMapIndex(reflect.ValueOf(name.String()).Convert(target.Type().Key()), value)
	}
	return nil
}

func unmarshalAttribute(ad *Ad, name string, target reflect.Value) error {
	def := ad.Get(name)
	if def == nil {
		return nil
	}
	if p, ok := target.Addr().Interface().(**Expr); ok {
		*p = def
		return nil
	}
	if err := unmarshal(ad.Eval(def), target); err != nil {
		return inField(name, err)
	}
	return nil
}
