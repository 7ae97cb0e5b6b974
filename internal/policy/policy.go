// Package policy reads the "policy" section of a config file, which the server
// and offline negotiation share.
package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// Orders holds each order by the word for it.
var Orders = map[string]matchmaker.Order{"fair": matchmaker.OrderFair, "input": matchmaker.OrderInput}

// Decode reads the section of a file's text. A zero node gives the default policy.
// An error starts with file:line:column.
func Decode(section *yaml.Node, file string, text []byte) (matchmaker.Config, error) {
	c := matchmaker.Config{Preemption: matchmaker.Preemption{Grace: 2 * time.Minute}}
	d := newDecoder(file, text)
	if section.IsZero() {
		return c, nil
	}
	if err := d.record(d.keys(&c))(section, nil); err != nil {
		return c, err
	}
	if fault, ok := errors.AsType[*matchmaker.ConfigError](c.Validate()); ok {
		for path := fault.Path; len(path) > 0; path = path[:len(path)-1] {
			if key := d.places[pathKey(path)]; key != nil {
				return c, d.errorAt(key, "%s: %s", key.Value, fault.Problem)
			}
		}
		return c, d.errorAt(section, "%v", fault)
	}
	return c, nil
}

var yamlPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// parse returns the only document of a text.
func (d *decoder) parse(text []byte) (*yaml.Node, error) {
	var document, second yaml.Node
	documents := yaml.NewDecoder(bytes.NewReader(text))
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
	var place yaml.Node
	if found := yamlPrefix.FindStringSubmatch(err.Error()); found != nil {
		place.Line, _ = strconv.Atoi(found[1]) // some errors have no line
	}
	return nil, d.errorAt(&place, `not YAML from here on: %s; indent with spaces, and put expressions and "*" in single quotes`,
		yamlPrefix.ReplaceAllString(err.Error(), ""))
}

// Load reads the section from a config file, and returns the file's other keys.
func Load(file string) (c matchmaker.Config, others []string, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return c, nil, err
	}
	d, section := newDecoder(file, text), &yaml.Node{}
	document, err := d.parse(text)
	if err != nil {
		return c, nil, err
	}
	for _, top := range document.Content {
		err = d.entries(top, nil, func(key, value *yaml.Node, _ []string) error {
			switch {
			case key.Value == "policy":
				section = value
			case d.keys(&c)[key.Value] != nil:
				return d.errorAt(key, `%q belongs under "policy"`, key.Value)
			default:
				others = append(others, key.Value)
			}
			return nil
		})
	}
	if err == nil && section.IsZero() && len(others) > 0 {
		err = d.errorAt(document, `no "policy" among the keys %s`, strings.Join(others, ", "))
	}
	if err == nil {
		c, err = Decode(section, file, text)
	}
	return c, others, err
}

func (d *decoder) keys(c *matchmaker.Config) fields {
	c.Accounts, c.Limits = map[string]matchmaker.Terms{}, map[string]float64{}
	return fields{
		"order":     d.order(&c.Order),
		"pre_rank":  d.expr(&c.PreRank),
		"post_rank": d.expr(&c.PostRank),
		"back_off":  nonZero(d, &c.BackOff, d.duration),
		"weight":    d.expr(&c.Weight),
		"half_life": nonZero(d, &c.HalfLife, d.duration),
		"factor":    nonZero(d, &c.Factor, d.number),
		"accounts": d.named(func(name string, n *yaml.Node, path []string) error {
			var t matchmaker.Terms
			defer func() { c.Accounts[name] = t }()
			return d.record(fields{
				"factor": nonZero(d, &t.Factor, d.number), "floor": d.number(&t.Floor), "ceiling": nonZero(d, &t.Ceiling, d.number),
			})(n, path)
		}),
		"groups": d.named(func(name string, n *yaml.Node, path []string) error {
			c.Groups = append(c.Groups, matchmaker.Group{Name: name})
			g := &c.Groups[len(c.Groups)-1]
			return d.record(fields{
				"quota": d.number(&g.Quota), "fraction": d.number(&g.Fraction),
				"accept_surplus": scalar(d, &g.AcceptSurplus, "true or false"), "factor": nonZero(d, &g.Factor, d.number),
			})(n, path)
		}),
		"limits": d.named(func(name string, n *yaml.Node, path []string) error {
			var maximum float64
			defer func() { c.Limits[name] = maximum }()
			return d.number(&maximum)(n, path)
		}),
		"preemption": d.record(fields{
			"by_rank":     scalar(d, &c.Preemption.ByRank, "true or false"),
			"by_priority": d.expr(&c.Preemption.ByPriority),
			"rank":        d.expr(&c.Preemption.Rank),
			"min_age":     nonZero(d, &c.Preemption.MinAge, d.duration),
			"grace":       d.duration(&c.Preemption.Grace),
		}),
		"drain": d.record(fields{
			"after":         nonZero(d, &c.Drain.After, d.duration),
			"max_resources": nonZero(d, &c.Drain.MaxResources, d.count),
		}),
	}
}

// A decoder walks the nodes itself, as it must know where each value was written.
type decoder struct {
	file   string
	lines  []string
	places map[string]*yaml.Node // keys, by pathKey
}

func newDecoder(file string, text []byte) *decoder {
	lines := strings.Split(strings.TrimPrefix(string(text), "\uFEFF"), "\n")
	return &decoder{file: file, lines: lines, places: map[string]*yaml.Node{}}
}

// A reader reads the value at a path.
type reader func(n *yaml.Node, path []string) error

type fields map[string]reader

// pathKey is the same for a path of keys and for that of Go's fields.
func pathKey(path []string) string {
	return strings.ToLower(strings.ReplaceAll(strings.Join(path, "\x00"), "_", ""))
}

func (d *decoder) errorAt(n *yaml.Node, format string, args ...any) error {
	return &classad.SyntaxError{File: d.file, Line: max(n.Line, 1), Column: max(n.Column, 1), Err: fmt.Errorf(format, args...)}
}

func (d *decoder) entries(n *yaml.Node, path []string, read func(key, value *yaml.Node, path []string) error) error {
	if n.Kind != yaml.MappingNode && n.Tag != "!!null" {
		return d.errorAt(n, `expected "key: value" pairs`)
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		if value.Kind == yaml.AliasNode {
			value = value.Alias
		}
		if seen[key.Value] {
			return d.errorAt(key, "%q is given twice", key.Value)
		}
		path := append(slices.Clip(path), key.Value)
		seen[key.Value], d.places[pathKey(path)] = true, key
		if err := read(key, value, path); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) record(known fields) reader {
	return func(n *yaml.Node, path []string) error {
		return d.entries(n, path, func(key, value *yaml.Node, path []string) error {
			read := known[key.Value]
			if read == nil {
				return d.errorAt(key, "unknown key %q; the keys here are %s", key.Value, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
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

func scalar[T bool | time.Duration](d *decoder, to *T, what string) reader {
	return func(n *yaml.Node, path []string) error {
		if n.Tag == "!!null" || n.Decode(to) != nil {
			return d.errorAt(n, "%s must be %s", path[len(path)-1], what)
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
	return scalar(d, to, "a time with its unit, such as 30s, 10m or 24h")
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
