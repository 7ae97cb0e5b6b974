package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/matchmaker"
)

// A Text is a policy section as a YAML document of its own, without comments, aliases or
// merges. It is how a server stores and sends a policy. The empty Text is the default policy.
type Text string

// TextOf returns the Text of a section that [Decode] has accepted.
func TextOf(section *yaml.Node) (Text, error) {
	plain, err := new(decoder).plain(section)
	if err != nil || len(plain.Content) == 0 {
		return "", err
	}
	text, err := yaml.Marshal(plain)
	return Text(text), err
}

// plain copies a node without all that does not change its meaning.
func (d *decoder) plain(n *yaml.Node) (*yaml.Node, error) {
	n = cmp.Or(n.Alias, n)
	copied, children := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Value: n.Value}, n.Content
	if n.Kind == yaml.MappingNode {
		pairs, err := d.pairs(n, map[*yaml.Node]bool{})
		if err != nil {
			return nil, err
		}
		children = nil
		seen := map[string]bool{}
		for _, pair := range pairs {
			if !seen[pair[0].Value] {
				seen[pair[0].Value], children = true, append(children, pair[0], pair[1])
			}
		}
	}
	for _, child := range children {
		child, err := d.plain(child)
		if err != nil {
			return nil, err
		}
		copied.Content = append(copied.Content, child)
	}
	return copied, nil
}

func (t Text) section() (*yaml.Node, error) {
	document, err := newDecoder("policy", []byte(t)).parse()
	if err != nil {
		return nil, err
	}
	if len(document.Content) == 0 {
		return &yaml.Node{Kind: yaml.MappingNode}, nil
	}
	return document.Content[0], nil
}

// Parse reads a policy in YAML, and returns it with its Text.
func Parse(yamlText string) (matchmaker.Config, Text, error) {
	section, err := Text(yamlText).section()
	if err != nil {
		return matchmaker.Config{}, "", err
	}
	c, err := Decode(section, "policy", []byte(yamlText))
	if err != nil {
		return c, "", err
	}
	text, err := TextOf(section)
	return c, text, err
}

// WithOrder returns the policy with its key "order" set to one of [Orders].
func (t Text) WithOrder(order string) Text {
	// In a Text, a key of the top level starts a line, and nothing else does.
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(t))), func(line string) bool { return strings.HasPrefix(line, "order:") })
	return Text("order: " + order + "\n" + strings.Join(lines, ""))
}

// Settings returns each value by the keys that lead to it, joined by dots.
func (t Text) Settings() map[string]string {
	settings := map[string]string{}
	t.walk(func(keys []string, value string) { settings[strings.Join(keys, ".")] = value })
	return settings
}

func (t Text) walk(visit func(keys []string, value string)) {
	if section, err := t.section(); err == nil && len(section.Content) > 0 { // a Text always parses
		Walk(section, nil, visit)
	}
}

// Walk visits each value under a node that is no mapping with keys. The node may have no aliases.
func Walk(n *yaml.Node, keys []string, visit func(keys []string, value string)) {
	switch {
	case n.Kind == yaml.MappingNode && len(n.Content) > 0:
		for pair := range slices.Chunk(n.Content, 2) {
			Walk(pair[1], append(slices.Clip(keys), pair[0].Value), visit)
		}
	case n.Kind == yaml.SequenceNode:
		var items []string
		for _, item := range n.Content {
			Walk(item, nil, func(keys []string, value string) { items = append(items, strings.Join(append(keys, value), ": ")) })
		}
		visit(keys, strings.Join(items, ", "))
	case n.Kind == yaml.MappingNode || n.Tag == "!!null":
		visit(keys, "{}")
	default:
		visit(keys, n.Value)
	}
}

// firstKeys are the patterns of the keys that the first release knew. The list never changes.
var firstKeys = strings.Fields(`order pre_rank post_rank back_off weight half_life factor limits limits/*
	accounts accounts/* accounts/*/factor accounts/*/floor accounts/*/ceiling
	groups groups/* groups/*/quota groups/*/fraction groups/*/accept_surplus groups/*/factor
	preemption preemption/by_rank preemption/by_priority preemption/rank preemption/min_age preemption/grace
	drain drain/after drain/max_resources`)

// HasLaterKeys reports whether the policy has a key that the first release did not know.
func (t Text) HasLaterKeys() (found bool) {
	t.walk(func(keys []string, _ string) {
		key := strings.ReplaceAll(strings.ReplaceAll(strings.Join(keys, "\x00"), "/", "_"), "\x00", "/")
		found = found || !slices.ContainsFunc(firstKeys, func(pattern string) bool {
			matches, _ := path.Match(pattern, key) // the patterns are well formed
			return matches
		})
	})
	return found
}
