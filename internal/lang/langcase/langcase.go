// Package langcase answers questions about the language that are posed in JSON:
// the lines of "negotiator eval --batch", and of the conformance cases.
package langcase

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/scope"
)

// A Question is an expression, to be evaluated as an attribute of My. There is a
// match context only if Other is given.
type Question struct {
	Expr  string  `json:"expr"`
	My    *string `json:"my,omitempty"`
	Other *string `json:"other,omitempty"`
}

// An Answer is a value and its type, or the type "syntax" if a text is malformed.
// Numbers and times are JSON strings, so that they lose no digits.
type Answer struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value,omitempty"`
}

// Answer evaluates the question.
func (q Question) Answer(now time.Time) Answer {
	e, err := classad.ParseExpr(q.Expr)
	pair := scope.Pair{Now: now}
	if err == nil && q.My != nil {
		pair.Left, err = classad.Parse(*q.My)
	}
	if err == nil && q.Other != nil {
		pair.Right, err = classad.Parse(*q.Other)
	}
	if err != nil {
		return Answer{Type: "syntax"}
	}
	return Describe(pair.Eval(scope.Left, e))
}

// Describe returns a value whose contents have been evaluated as an Answer.
func Describe(v classad.Value) Answer {
	a := Answer{Type: v.Kind().String()}
	switch v.Kind() {
	case classad.KindUndefined, classad.KindError:
	case classad.KindBool:
		a.Value = json.RawMessage(v.String())
	case classad.KindInt:
		a.Value = encode(v.String())
	case classad.KindReal:
		f, _ := v.AsNumber()
		a.Value = encode(strconv.FormatFloat(f, 'g', 17, 64))
	case classad.KindRelTime:
		f, _ := v.AsRelTime()
		a.Value = encode(strconv.FormatFloat(f, 'g', 17, 64))
	case classad.KindString:
		s, _ := v.AsString()
		a.Value = encode(s)
	case classad.KindAbsTime:
		t, _ := v.AsAbsTime()
		_, offset := t.Zone()
		a.Value = encode(fmt.Sprint(t.Unix(), offset))
	case classad.KindList:
		elements, _ := v.AsList()
		answers := make([]Answer, len(elements))
		for i, element := range elements {
			answers[i] = Describe(element)
		}
		a.Value = encode(answers)
	case classad.KindRecord:
		ad, _ := v.AsRecord()
		answers := make(map[string]Answer, ad.Len())
		for name, def := range ad.All() {
			answers[name.Key().String()] = Describe(ad.Eval(def))
		}
		a.Value = encode(answers)
	}
	return a
}

func encode[T string | []Answer | map[string]Answer](v T) json.RawMessage {
	text, _ := json.Marshal(v) // none of these types can fail
	return text
}

// Agrees reports whether a is the wanted answer, with reals alike to 14 digits.
// A wanted answer with no value fixes only the type.
func (a Answer) Agrees(want Answer) bool {
	if a.Type != want.Type || want.Value == nil {
		return a.Type == want.Type
	}
	switch want.Type {
	case "boolean":
		return alike(a, want, func(x, y bool) bool { return x == y })
	case "real", "reltime":
		return alike(a, want, closeReals)
	case "list":
		return alike(a, want, func(x, y []Answer) bool { return slices.EqualFunc(x, y, Answer.Agrees) })
	case "record":
		return alike(a, want, func(x, y map[string]Answer) bool { return maps.EqualFunc(x, y, Answer.Agrees) })
	default:
		return alike(a, want, func(x, y string) bool { return x == y })
	}
}

func alike[T any](a, b Answer, same func(T, T) bool) bool {
	var x, y T
	return json.Unmarshal(a.Value, &x) == nil && json.Unmarshal(b.Value, &y) == nil && same(x, y)
}

func closeReals(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	near := math.Abs(x-y) <= 1e-14*math.Abs(y) && !math.IsInf(y, 0)
	return errX == nil && errY == nil && (x == y || near || math.IsNaN(x) && math.IsNaN(y))
}
