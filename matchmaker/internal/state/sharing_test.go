package state

import (
	"reflect"
	"testing"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// eachVariant changes each field under a value in turn, and calls visit before it puts that back.
func eachVariant(v reflect.Value, path string, visit func(path string)) {
	old := reflect.New(v.Type()).Elem()
	old.Set(v)
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1, 0)))
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			eachVariant(value, path+"."+field.Name, visit)
		}
		return
	case kind == reflect.Slice:
		if v.Len() > 0 {
			eachVariant(v.Index(0), path+"[0]", visit)
		}
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
	case kind == reflect.String:
		v.SetString("other")
	case kind == reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
	visit(path)
	v.Set(old)
}

func TestClaimsShareTermsOnlyIfNoFieldDiffers(t *testing.T) {
	blank := func() *Terms {
		t := &Terms{}
		t.Amounts, t.Charges, t.Quantities = make([]capacity.Amount, 1), make([]share.Charge, 1), make([]float64, 1)
		return t
	}
	w := &Writer{}
	if first := w.sharedTerms(blank()); w.sharedTerms(blank()) != first {
		t.Error("equal terms are not shared")
	}
	changed := blank()
	eachVariant(reflect.ValueOf(changed).Elem(), "Terms", func(path string) {
		if changed.same(blank()) {
			t.Errorf("terms that differ in %s would be shared", path)
		}
	})
}
