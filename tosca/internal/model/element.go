package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// An Element is a piece of YAML with its aliases and merge keys resolved.
// A nil element stands for an absent one, and reads as an empty list or map.
type Element struct {
	Position
	Source *File
	Kind   yaml.Kind
	Tag    string // of a scalar: "!!str", "!!int" and so on
	Text   string
	Items  []*Element
	Fields []Field
	byKey  map[string]*Element // of a large map
	// repeated has a fault for each key that is written twice, with different values.
	repeated map[string]*Error

	size, depth int // with aliases written out
}

// A Field is one entry of a map.
type Field struct{ Key, Value *Element }

// indexedFields is the size from which a map's keys are worth an index.
const indexedFields = 16

func (e *Element) add(f Field) {
	e.Fields = append(e.Fields, f)
	if e.byKey != nil {
		e.byKey[f.Key.Text] = f.Value
	} else if len(e.Fields) == indexedFields {
		e.byKey = map[string]*Element{}
		for _, f := range e.Fields {
			e.byKey[f.Key.Text] = f.Value
		}
	}
}

// Find returns the value under a key, even if that is null or the key is repeated.
func (e *Element) Find(key string) *Element {
	if e.byKey != nil {
		return e.byKey[key]
	}
	for _, f := range e.Fields {
		if f.Key.Text == key {
			return f.Value
		}
	}
	return nil
}

// Has reports whether a map has the key.
func (e *Element) Has(key string) bool { return e != nil && e.Find(key) != nil }

// Get returns the value under the first of these keys that has one.
func (e *Element) Get(keys ...string) *Element {
	if e == nil {
		return nil
	}
	for _, key := range keys {
		if fault := e.repeated[key]; fault != nil {
			panic(fault)
		}
		if value := e.Find(key); !value.IsNull() {
			return value
		}
	}
	return nil
}

// Entry returns what a map has under a key or a list at an index, or nil.
func (e *Element) Entry(key string) *Element {
	if i, err := strconv.Atoi(key); err == nil && e.IsList() && 0 <= i && i < len(e.Items) {
		return e.Items[i]
	}
	return e.Get(key)
}

// IsNull reports whether the element is null or absent.
func (e *Element) IsNull() bool { return e == nil || e.Tag == "!!null" }

// IsScalar reports whether the element is a text, a number or a boolean.
func (e *Element) IsScalar() bool { return !e.IsNull() && e.Kind == yaml.ScalarNode }

// IsList reports whether the element is a list.
func (e *Element) IsList() bool { return e != nil && e.Kind == yaml.SequenceNode }

// IsMap reports whether the element is a map.
func (e *Element) IsMap() bool { return e != nil && e.Kind == yaml.MappingNode }

// AsName returns the text of a scalar that must not be empty.
func (e *Element) AsName(what string) string {
	if !e.IsScalar() || e.Text == "" {
		e.Fail("%s must be a name, not %s", what, e)
	}
	return e.Text
}

// AsList returns the items of what must be a list.
func (e *Element) AsList(what string) []*Element {
	if e.IsNull() {
		return nil
	}
	if !e.IsList() {
		e.Fail("%s must be a list", what)
	}
	return e.Items
}

// AsMap returns the fields of a map of which all is read.
func (e *Element) AsMap(what string) []Field {
	fields := e.AllFields(what)
	for _, f := range fields {
		if fault := e.repeated[f.Key.Text]; fault != nil {
			panic(fault)
		}
	}
	return fields
}

// AllFields is asMap for a caller that reads the keys alone, or each value by get. A key may repeat.
func (e *Element) AllFields(what string) []Field {
	if e.IsNull() {
		return nil
	}
	if !e.IsMap() {
		e.Fail("%s must be a map", what)
	}
	return e.Fields
}

// asPairs reads a list of one-key maps.
func (e *Element) asPairs(what string) []Field {
	var fields []Field
	for _, item := range e.AsList(what) {
		if len(item.Fields) != 1 {
			item.Fail("each entry of %s must be a map with one key; check the indentation", what)
		}
		fields = append(fields, item.Fields[0])
	}
	return fields
}

// Entries reads a map, or a list of maps as if they were one.
func (e *Element) Entries(what string) []Field {
	var fields []Field
	for _, item := range e.OneOrMany() {
		fields = append(fields, item.AsMap("each entry of "+what)...)
	}
	return fields
}

// OneOrMany returns the items of a list, or else the element alone.
func (e *Element) OneOrMany() []*Element {
	switch {
	case e.IsNull():
		return nil
	case e.IsList():
		return e.Items
	}
	return []*Element{e}
}

// Allow refuses a map with any other key, so that nothing is skipped for a slip of the pen.
func (e *Element) Allow(what string, keys ...string) {
	for _, f := range e.AllFields(what) {
		if !slices.Contains(keys, f.Key.Text) {
			f.Key.Fail("unknown key %q in %s; the keys are %s", f.Key.Text, what, strings.Join(keys, ", "))
		}
	}
}

// refuseSlips is allow for a map to which vendors add keys: it refuses only those that are nearly one of ours.
func (e *Element) refuseSlips(what string, keys ...string) {
	for _, f := range e.AllFields(what) {
		if key := Misspelt(f.Key.Text, keys); key != "" {
			f.Key.Fail("unknown key %q in %s; did you mean %s?", f.Key.Text, what, key)
		}
	}
}

// Misspelt returns the name that a word nearly is, or "" if it is one of them or like none.
func Misspelt(word string, names []string) string {
	const slips = 2
	if slices.Contains(names, word) {
		return ""
	}
	for _, name := range names {
		if len(word) <= len(name)+slips && levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name)) <= min(slips, len(name)/3-1) {
			return name
		}
	}
	return ""
}

// CopyOf returns the body of a node, at its name, with the fields of the node that it copies, if any.
func (e *Element) CopyOf(original *Element, at Position) *Element {
	body := *e
	body.Position = at
	if original != nil {
		body.Fields, body.byKey, body.repeated = nil, nil, nil
		body.inherit(e)
		body.inherit(original)
	}
	return &body
}

// Need is get for a key that must be there.
func (e *Element) Need(key, what string) *Element {
	value := e.Get(key)
	if value == nil {
		e.Fail("%s has no %s", what, key)
	}
	return value
}

// String returns the element on one line, shortened, for a message.
func (e *Element) String() string {
	const longest = 200
	var b strings.Builder
	e.Write(&b, longest)
	if b.Len() > longest {
		return strings.ToValidUTF8(b.String()[:longest], "") + "..."
	}
	return b.String()
}

// Write puts the element on one line, and stops soon after the longest length.
func (e *Element) Write(b *strings.Builder, longest int) {
	separate := func(i int) {
		if i > 0 {
			b.WriteString(", ")
		}
	}
	switch {
	case b.Len() > longest:
	case e.IsNull():
		b.WriteString("null")
	case e.IsList():
		b.WriteByte('[')
		for i, item := range e.Items {
			separate(i)
			item.Write(b, longest)
		}
		b.WriteByte(']')
	case e.IsMap():
		b.WriteByte('{')
		for i, f := range e.Fields {
			separate(i)
			f.Key.Write(b, longest)
			b.WriteString(": ")
			f.Value.Write(b, longest)
		}
		b.WriteByte('}')
	default:
		b.WriteString(Plain(e.Text))
	}
}

// Plain returns text as it is, or in quotes if it is empty or would disturb a message.
func Plain(text string) string {
	if quoted := strconv.Quote(text); text == "" || len(quoted) != len(text)+len(`""`) {
		return quoted
	}
	return text
}
