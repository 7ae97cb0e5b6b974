package tosca

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// An element is a piece of YAML with its aliases and merge keys resolved.
// A nil element stands for an absent one, and reads as an empty list or map.
type element struct {
	Position
	file   *file
	kind   yaml.Kind
	tag    string // of a scalar: "!!str", "!!int" and so on
	text   string
	items  []*element
	fields []field
	byKey  map[string]*element // of a large map

	size, depth int // with aliases written out
}

type field struct{ key, value *element }

// indexedFields is the size from which a map's keys are worth an index.
const indexedFields = 16

func (e *element) add(f field) {
	e.fields = append(e.fields, f)
	if e.byKey != nil {
		e.byKey[f.key.text] = f.value
	} else if len(e.fields) == indexedFields {
		e.byKey = map[string]*element{}
		for _, f := range e.fields {
			e.byKey[f.key.text] = f.value
		}
	}
}

func (e *element) find(key string) *element {
	if e.byKey != nil {
		return e.byKey[key]
	}
	for _, f := range e.fields {
		if f.key.text == key {
			return f.value
		}
	}
	return nil
}

func (e *element) has(key string) bool { return e != nil && e.find(key) != nil }

// get returns the value under the first of these keys that has one.
func (e *element) get(keys ...string) *element {
	if e == nil {
		return nil
	}
	for _, key := range keys {
		if value := e.find(key); !value.isNull() {
			return value
		}
	}
	return nil
}

// entry returns what a map has under a key or a list at an index, or nil.
func (e *element) entry(key string) *element {
	if i, err := strconv.Atoi(key); err == nil && e.isList() && 0 <= i && i < len(e.items) {
		return e.items[i]
	}
	return e.get(key)
}

func (e *element) isNull() bool { return e == nil || e.tag == "!!null" }

func (e *element) isScalar() bool { return !e.isNull() && e.kind == yaml.ScalarNode }

func (e *element) isList() bool { return e != nil && e.kind == yaml.SequenceNode }

func (e *element) isMap() bool { return e != nil && e.kind == yaml.MappingNode }

func (e *element) asName(what string) string {
	if !e.isScalar() || e.text == "" {
		e.fail("%s must be a name, not %s", what, e)
	}
	return e.text
}

func (e *element) asList(what string) []*element {
	if e.isNull() {
		return nil
	}
	if !e.isList() {
		e.fail("%s must be a list", what)
	}
	return e.items
}

func (e *element) asMap(what string) []field {
	if e.isNull() {
		return nil
	}
	if !e.isMap() {
		e.fail("%s must be a map", what)
	}
	return e.fields
}

// asPairs reads a list of one-key maps.
func (e *element) asPairs(what string) []field {
	var fields []field
	for _, item := range e.asList(what) {
		if len(item.fields) != 1 {
			item.fail("each entry of %s must be a map with one key; check the indentation", what)
		}
		fields = append(fields, item.fields[0])
	}
	return fields
}

// entries reads a map, or a list of maps as if they were one.
func (e *element) entries(what string) []field {
	var fields []field
	for _, item := range e.oneOrMany() {
		fields = append(fields, item.asMap("each entry of "+what)...)
	}
	return fields
}

func (e *element) oneOrMany() []*element {
	switch {
	case e.isNull():
		return nil
	case e.isList():
		return e.items
	}
	return []*element{e}
}

// allow refuses a map with any other key, so that nothing is skipped for a slip of the pen.
func (e *element) allow(what string, keys ...string) {
	for _, f := range e.asMap(what) {
		if !slices.Contains(keys, f.key.text) {
			f.key.fail("unknown key %q in %s; the keys are %s", f.key.text, what, strings.Join(keys, ", "))
		}
	}
}

// refuseSlips is allow for a map to which vendors add keys: it refuses only those that are nearly one of ours.
func (e *element) refuseSlips(what string, keys ...string) {
	const slips = 2
	for _, f := range e.asMap(what) {
		if slices.Contains(keys, f.key.text) {
			continue
		}
		for _, key := range keys {
			if len(f.key.text) <= len(key)+slips && levenshtein.ComputeDistance(strings.ToLower(f.key.text), key) <= min(slips, len(key)/3-1) {
				f.key.fail("unknown key %q in %s; did you mean %s?", f.key.text, what, key)
			}
		}
	}
}

// need is get for a key that must be there.
func (e *element) need(key, what string) *element {
	value := e.get(key)
	if value == nil {
		e.fail("%s has no %s", what, key)
	}
	return value
}

// String returns the element on one line, shortened, for a message.
func (e *element) String() string {
	const longest = 200
	var b strings.Builder
	e.write(&b, longest)
	if b.Len() > longest {
		return strings.ToValidUTF8(b.String()[:longest], "") + "..."
	}
	return b.String()
}

func (e *element) write(b *strings.Builder, longest int) {
	separate := func(i int) {
		if i > 0 {
			b.WriteString(", ")
		}
	}
	switch {
	case b.Len() > longest:
	case e.isNull():
		b.WriteString("null")
	case e.isList():
		b.WriteByte('[')
		for i, item := range e.items {
			separate(i)
			item.write(b, longest)
		}
		b.WriteByte(']')
	case e.isMap():
		b.WriteByte('{')
		for i, f := range e.fields {
			separate(i)
			f.key.write(b, longest)
			b.WriteString(": ")
			f.value.write(b, longest)
		}
		b.WriteByte('}')
	default:
		b.WriteString(plain(e.text))
	}
}

// plain returns text as it is, or in quotes if it is empty or would disturb a message.
func plain(text string) string {
	if quoted := strconv.Quote(text); text == "" || len(quoted) != len(text)+len(`""`) {
		return quoted
	}
	return text
}
