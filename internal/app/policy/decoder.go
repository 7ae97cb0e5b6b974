package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/yamltext"
	"github.com/symmatch/symmatch/matchmaker"
)

// A decoder walks the nodes itself, as it must know where each value was written.
type decoder struct {
	file   string
	text   []byte
	lines  []string
	places map[string]*yaml.Node // keys, by pathKey
	// given holds the path of each key as it is written, joined by zero bytes.
	given map[string]bool
	// groupDefaults holds what the policy says for all groups.
	groupDefaults matchmaker.Group
}

func newDecoder(file string, text []byte) *decoder {
	lines := strings.Split(strings.TrimPrefix(string(text), "\uFEFF"), "\n")
	return &decoder{file: file, text: text, lines: lines, places: map[string]*yaml.Node{}, given: map[string]bool{}}
}

// A reader reads the value at a path.
type reader func(n *yaml.Node, path []string) error

// pathKey is the same for a path of keys and for that of Go's fields.
func pathKey(path []string) string {
	return strings.ToLower(strings.ReplaceAll(strings.Join(path, "\x00"), "_", ""))
}

func (d *decoder) errorAt(n *yaml.Node, format string, args ...any) error {
	return &classad.SyntaxError{File: d.file, Line: max(n.Line, 1), Column: max(n.Column, 1), Err: fmt.Errorf(format, args...)}
}

func (d *decoder) entries(n *yaml.Node, path []string, read func(key, value *yaml.Node, path []string) error) error {
	pairs, err := d.pairs(n, map[*yaml.Node]bool{})
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, pair := range pairs {
		key, value := pair[0], pair[1]
		if seen[key.Value] {
			continue
		}
		path := append(slices.Clip(path), key.Value)
		seen[key.Value], d.places[pathKey(path)] = true, key
		d.given[strings.Join(path, "\x00")] = true
		if err := read(key, value, path); err != nil {
			return err
		}
	}
	return nil
}

// pairs returns the keys and values of a map, and then those that it merges with "<<", which they override.
// A map that has been visited adds nothing.
func (d *decoder) pairs(n *yaml.Node, visited map[*yaml.Node]bool) ([][2]*yaml.Node, error) {
	if n.Kind != yaml.MappingNode && n.Tag != "!!null" {
		return nil, d.errorAt(n, `expected "key: value" pairs%s`, yamltext.Hint(d.text, n.Line))
	}
	if visited[n] {
		return nil, nil
	}
	visited[n] = true
	var pairs [][2]*yaml.Node
	var merged []*yaml.Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		switch key, value := pair[0], cmp.Or(pair[1].Alias, pair[1]); {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case seen[key.Value]:
			return nil, d.errorAt(key, "%q is given twice", key.Value)
		default:
			seen[key.Value], pairs = true, append(pairs, [2]*yaml.Node{key, value})
		}
	}
	for _, other := range merged {
		more, err := d.pairs(cmp.Or(other.Alias, other), visited)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, more...)
	}
	return pairs, nil
}

func (d *decoder) record(known fields) reader {
	return func(n *yaml.Node, path []string) error {
		return d.entries(n, path, func(key, value *yaml.Node, path []string) error {
			read := known.reader(key.Value)
			if read == nil {
				return d.errorAt(key, "unknown key %q; the keys here are %s", key.Value, strings.Join(known.sortedKeys(), ", "))
			}
			return read(value, path)
		})
	}
}

func (d *decoder) named(read func(name string, n *yaml.Node, path []string) error) reader {
	return func(n *yaml.Node, path []string) error {
		return d.entries(n, path, func(key, value *yaml.Node, path []string) error { return read(key.Value, value, path) })
	}
}

func (d *decoder) boolean(to *bool) reader {
	return func(n *yaml.Node, path []string) error {
		if n.Tag == "!!null" || n.Decode(to) != nil {
			return d.errorAt(n, "%s must be true or false", path[len(path)-1])
		}
		return nil
	}
}

// nonZero refuses a zero where [matchmaker.Config] would take it for the default.
func nonZero[T int | float64 | time.Duration](d *decoder, to *T, read func(*T) reader) reader {
	return func(n *yaml.Node, path []string) error {
		if err := read(to)(n, path); err != nil || *to != 0 {
			return err
		}
		return d.errorAt(n, "%s must be above zero; for the default, leave it out", path[len(path)-1])
	}
}

// number tries decimal first, as YAML would take 010 for 8.
func (d *decoder) number(to *float64) reader {
	return func(n *yaml.Node, path []string) (err error) {
		if *to, err = strconv.ParseFloat(n.Value, 64); err != nil && n.Decode(to) != nil || n.Tag == "!!null" {
			return d.errorAt(n, "%s must be a number", path[len(path)-1])
		}
		return nil
	}
}

func (d *decoder) count(to *int) reader {
	return func(n *yaml.Node, path []string) (err error) {
		if *to, err = strconv.Atoi(n.Value); err != nil {
			return d.errorAt(n, "%s must be a whole number", path[len(path)-1])
		}
		return nil
	}
}

func (d *decoder) duration(to *time.Duration) reader {
	return func(n *yaml.Node, path []string) error {
		var ok bool
		if *to, ok = ParseDuration(n.Value); !ok {
			return d.errorAt(n, "%s must be %s", path[len(path)-1], DurationForm)
		}
		return nil
	}
}

func (d *decoder) order(to *matchmaker.Order) reader {
	return func(n *yaml.Node, _ []string) error {
		var ok bool
		if *to, ok = Orders[strings.ToLower(n.Value)]; !ok {
			return d.errorAt(n, "order must be fair or input")
		}
		return nil
	}
}

func (d *decoder) expr(to **classad.Expr) reader {
	return func(n *yaml.Node, path []string) error {
		key := path[len(path)-1]
		if n.Kind != yaml.ScalarNode || d.tagged(n) {
			return d.errorAt(n, "%s must be an expression; put it in single quotes", key)
		}
		var err error
		if *to, err = classad.ParseExpr(n.Value); err != nil {
			return d.errorAt(n, "in %s, at %w", key, err)
		}
		if err := (*to).CheckCalls(); err != nil {
			return d.errorAt(n, "in %s, %w", key, err)
		}
		return nil
	}
}

// tagged reports whether YAML has taken the start of a value, as in !x, for a tag,
// and dropped it. Of a lone "!", only the text keeps a trace.
func (d *decoder) tagged(n *yaml.Node) bool {
	var line []rune
	if n.Line <= len(d.lines) {
		line = []rune(d.lines[n.Line-1])
	}
	return n.Style&yaml.TaggedStyle != 0 || n.Column <= len(line) && line[n.Column-1] == '!'
}

// parse returns the only document of the text.
func (d *decoder) parse() (*yaml.Node, error) {
	var document, second yaml.Node
	documents := yaml.NewDecoder(bytes.NewReader(d.text))
	err := documents.Decode(&document)
	if err == nil {
		err = documents.Decode(&second)
	}
	switch {
	case errors.Is(err, io.EOF):
		return &document, nil
	case err == nil:
		return nil, d.errorAt(&second, "more than one YAML document")
	}
	line, cause := yamltext.Fault(err)
	return nil, d.errorAt(&yaml.Node{Line: line}, "not valid YAML: %s%s", cause,
		cmp.Or(yamltext.Hint(d.text, line), `; put expressions and "*" in single quotes`))
}
