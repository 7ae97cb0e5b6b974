package tosca

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/internal/lang/yamltext"
)

func parseYAML(f *file, text []byte) *element {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var root *element
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root
		}
		if err != nil {
			line, cause := yamltext.Fault(err)
			Position{f.label, line, 1}.fail("not valid YAML: %s%s", cause, yamltext.Hint(text, line))
		}
		r := yamlReader{file: f, anchored: map[*yaml.Node]*element{}}
		switch e := r.read(document.Content[0], 0); {
		case e.isNull():
		case root != nil:
			e.fail("a second YAML document starts here; put each template in a file of its own")
		default:
			root = e
		}
	}
}

type yamlReader struct {
	file     *file
	anchored map[*yaml.Node]*element // nil while it is being read
	aliased  int
}

func (r *yamlReader) read(n *yaml.Node, depth int) *element {
	at := Position{r.file.label, n.Line, n.Column}
	if n.Kind == yaml.AliasNode {
		e := r.anchored[n.Alias]
		if e == nil {
			at.fail("the alias *%s is inside its own anchor", n.Value)
		}
		if r.aliased += e.size; r.aliased > MaxAliasNodes {
			at.failLimit("MaxAliasNodes", MaxAliasNodes, "YAML nodes come from aliases")
		}
		if depth+e.depth > MaxNesting {
			at.failLimit("MaxNesting", MaxNesting, "levels of YAML")
		}
		return e
	}
	if depth > MaxNesting {
		at.failLimit("MaxNesting", MaxNesting, "levels of YAML")
	}
	if strings.Contains(n.Value, "\x00") {
		at.fail("this text has a zero byte, which a ClassAd cannot hold")
	}
	const bytesPerNode = 64 // so that a long string counts for what it costs
	e := &element{Position: at, file: r.file, kind: n.Kind, tag: n.ShortTag(), text: n.Value, size: 1 + len(n.Value)/bytesPerNode}
	children := make([]*element, len(n.Content))
	for i, child := range n.Content {
		children[i] = r.read(child, depth+1)
		e.size += children[i].size
		e.depth = max(e.depth, children[i].depth+1)
	}
	if n.Kind == yaml.MappingNode {
		e.setFields(children)
	} else {
		e.items = children
	}
	if n.Anchor != "" {
		r.anchored[n] = e
	}
	return e
}

func (e *element) setFields(keysAndValues []*element) {
	var merged []*element
	for pair := range slices.Chunk(keysAndValues, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.tag == "!!merge":
			merged = append(merged, value.oneOrMany()...)
		case key.isScalar() && e.find(key.text) != nil:
			key.fail("the key %q appears twice", key.text)
		default:
			e.add(field{key, value})
		}
	}
	for _, other := range merged {
		e.inherit(other)
	}
}

// inherit adds the fields of another map that e lacks.
func (e *element) inherit(other *element) {
	for _, f := range other.asMap("what is merged") {
		if e.find(f.key.text) == nil {
			e.add(f)
		}
	}
}
