// Package policy reads the "policy" section of a config file, which the server
// and offline negotiation share.
package policy

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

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
	d.applyGroupDefaults(c.Groups)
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

// A file of HTCondor's sets knobs, and has no policy.
var (
	condorKnob = regexp.MustCompile(`(?m)^\x{FEFF}?[ \t]*[A-Z][\w.]*[ \t]*@?=|^use +[A-Z]+ *:`)
	policyKey  = regexp.MustCompile(`policy"? *:`)
)

// Load reads the section from a config file, and returns the file's other keys.
func Load(file string) (c matchmaker.Config, others []string, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return c, nil, err
	}
	defer func() {
		if err != nil && condorKnob.Match(text) && !policyKey.Match(text) {
			err = fmt.Errorf("%s is HTCondor's config, and no policy; convert it: negotiator config import %[1]s > policy.yaml", file)
		}
	}()
	d, section := newDecoder(file, text), &yaml.Node{}
	document, err := d.parse()
	if err != nil {
		return c, nil, err
	}
	for _, top := range document.Content {
		err = d.entries(top, nil, func(key, value *yaml.Node, _ []string) error {
			switch {
			case key.Value == "policy":
				section = value
			case d.keys(&c).reader(key.Value) != nil && key.Value != "limits": // the server has limits of its own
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

// applyGroupDefaults gives each group what the policy says for all, unless the group has the key itself.
func (d *decoder) applyGroupDefaults(groups []matchmaker.Group) {
	for i := range groups {
		g := &groups[i]
		if !d.given["groups\x00"+g.Name+"\x00accept_surplus"] {
			g.AcceptSurplus = d.groupDefaults.AcceptSurplus
		}
		if !d.given["groups\x00"+g.Name+"\x00autoregroup"] {
			g.Autoregroup = d.groupDefaults.Autoregroup
		}
	}
}
