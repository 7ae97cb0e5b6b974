package model

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/internal/lang/yamltext"
)

// ParseYAML returns the one document in a text, or nil if there is none.
func ParseYAML(f *File, text []byte) *Element {
	decoder := yaml.NewDecoder(bytes.NewReader(spellOutSlashes(text)))
	var root *Element
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root
		}
		if err != nil {
			line, cause := yamltext.Fault(err)
			Position{f.Label, line, 1}.Fail("not valid YAML: %s%s", cause, yamltext.Hint(text, line))
		}
		r := yamlReader{file: f, anchored: map[*yaml.Node]*Element{}}
		switch e := r.read(document.Content[0], 0); {
		case e.IsNull():
		case root != nil:
			e.Fail("a second YAML document starts here; put each template in a file of its own")
		default:
			root = e
		}
	}
}

// YAML 1.2 allows \/ between double quotes, and the parser does not. So it is given the
// long escape for a slash, which is put back wherever a backslash is no escape.
const shortSlash, longSlash = `\/`, `\U0000002f`

var escapes = regexp.MustCompile(`\\[\\/]`)

func spellOutSlashes(text []byte) []byte {
	return escapes.ReplaceAllFunc(text, func(escape []byte) []byte { return bytes.Replace(escape, []byte(shortSlash), []byte(longSlash), 1) })
}

type yamlReader struct {
	file     *File
	anchored map[*yaml.Node]*Element // nil while it is being read
	aliased  int
}

func (r *yamlReader) read(n *yaml.Node, depth int) *Element {
	at := Position{r.file.Label, n.Line, n.Column}
	if n.Kind == yaml.AliasNode {
		e := r.anchored[n.Alias]
		if e == nil {
			at.Fail("the alias *%s is inside its own anchor", n.Value)
		}
		if r.aliased += e.size; r.aliased > MaxAliasNodes {
			at.FailLimit("MaxAliasNodes", MaxAliasNodes, "YAML nodes come from aliases")
		}
		if depth+e.depth > MaxNesting {
			at.FailLimit("MaxNesting", MaxNesting, "levels of YAML")
		}
		return e
	}
	if depth > MaxNesting {
		at.FailLimit("MaxNesting", MaxNesting, "levels of YAML")
	}
	if strings.Contains(n.Value, "\x00") {
		at.Fail("this text has a zero byte, which a ClassAd cannot hold")
	}
	if n.Style&yaml.DoubleQuotedStyle == 0 {
		n.Value = strings.ReplaceAll(n.Value, longSlash, shortSlash)
	}
	const bytesPerNode = 64 // so that a long string counts for what it costs
	e := &Element{Position: at, Source: r.file, Kind: n.Kind, Tag: n.ShortTag(), Text: n.Value, size: 1 + len(n.Value)/bytesPerNode}
	children := make([]*Element, len(n.Content))
	for i, child := range n.Content {
		children[i] = r.read(child, depth+1)
		e.size += children[i].size
		e.depth = max(e.depth, children[i].depth+1)
	}
	if n.Kind == yaml.MappingNode {
		e.setFields(children)
	} else {
		e.Items = children
	}
	if n.Anchor != "" {
		r.anchored[n] = e
	}
	return e
}

func (e *Element) setFields(keysAndValues []*Element) {
	var merged []*Element
	for pair := range slices.Chunk(keysAndValues, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Tag == "!!merge":
			merged = append(merged, value.OneOrMany()...)
		case key.IsScalar() && e.Find(key.Text) != nil:
			e.repeat(key, value)
		default:
			e.add(Field{key, value})
		}
	}
	for _, other := range merged {
		e.inherit(other)
	}
}

// repeat notes a key that the map already has. Unless both values are the same, whatever reads the key fails.
func (e *Element) repeat(key, value *Element) {
	fault := key.Errorf("the key %q appears twice", key.Text)
	e.Source.faults = append(e.Source.faults, fault)
	if value.equal(e.Find(key.Text)) {
		return
	}
	e.add(Field{key, value})
	e.markRepeated(key.Text, fault)
}

func (e *Element) markRepeated(key string, fault *Error) {
	if e.repeated == nil {
		e.repeated = map[string]*Error{}
	}
	e.repeated[key] = fault
}

func (e *Element) equal(other *Element) bool {
	return e.Kind == other.Kind && e.Tag == other.Tag && e.Text == other.Text && slices.EqualFunc(e.Items, other.Items, (*Element).equal) &&
		slices.EqualFunc(e.Fields, other.Fields, func(a, b Field) bool { return a.Key.equal(b.Key) && a.Value.equal(b.Value) })
}

// inherit adds the fields of another map that e lacks.
func (e *Element) inherit(other *Element) {
	for _, f := range other.AllFields("what is merged") {
		if e.Find(f.Key.Text) != nil {
			continue
		}
		e.add(f)
		if fault := other.repeated[f.Key.Text]; fault != nil {
			e.markRepeated(f.Key.Text, fault)
		}
	}
}
