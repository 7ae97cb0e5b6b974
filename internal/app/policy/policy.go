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
			case d.keys(&c)[key.Value] != nil && key.Value != "limits": // the server has limits of its own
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

// quotas reads a group's quotas for resources.
func (d *decoder) quotas(c *matchmaker.Config, group string) reader {
	return d.named(func(resource string, n *yaml.Node, path []string) error {
		var quota float64
		if err := d.number(&quota)(n, path); err != nil {
			return err
		}
		if c.Quotas == nil {
			c.Quotas = map[string]map[string]float64{}
		}
		if c.Quotas[group] == nil {
			c.Quotas[group] = map[string]float64{}
		}
		c.Quotas[group][resource] = quota
		return nil
	})
}

func (d *decoder) keys(c *matchmaker.Config) fields {
	c.Accounts, c.Limits = map[string]matchmaker.Terms{}, map[string]float64{}
	return fields{
		"order":     d.order(&c.Order),
		"pre_rank":  d.expr(&c.PreRank),
		"post_rank": d.expr(&c.PostRank),
		"back_off":  nonZero(d, &c.BackOff, d.duration),
		"weight":    d.expr(&c.Weight),
		"consumption": d.named(func(name string, n *yaml.Node, path []string) error {
			var amount *classad.Expr
			if c.Consumption == nil {
				c.Consumption = map[string]*classad.Expr{}
			}
			defer func() { c.Consumption[name] = amount }()
			return d.expr(&amount)(n, path)
		}),
		"keep_domains":   d.boolean(&c.KeepDomains),
		"accept_surplus": d.boolean(&d.groupDefaults.AcceptSurplus),
		"autoregroup":    d.boolean(&d.groupDefaults.Autoregroup),
		"group_order":    d.expr(&c.GroupOrder),
		"half_life":      nonZero(d, &c.HalfLife, d.duration),
		"factor":         nonZero(d, &c.Factor, d.number),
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
				"accept_surplus": d.boolean(&g.AcceptSurplus), "factor": nonZero(d, &g.Factor, d.number), "quotas": d.quotas(c, name),
				"autoregroup": d.boolean(&g.Autoregroup),
			})(n, path)
		}),
		"limits": d.named(func(name string, n *yaml.Node, path []string) error {
			var maximum float64
			defer func() { c.Limits[name] = maximum }()
			return d.number(&maximum)(n, path)
		}),
		"preemption": d.record(fields{
			"reclaim":     d.boolean(&c.Preemption.Reclaim),
			"by_rank":     d.boolean(&c.Preemption.ByRank),
			"by_priority": d.expr(&c.Preemption.ByPriority),
			"rank":        d.expr(&c.Preemption.Rank),
			"min_age":     nonZero(d, &c.Preemption.MinAge, d.duration),
			"grace":       d.duration(&c.Preemption.Grace),
		}),
		"request_rank": d.expr(&c.RequestRank),
		"duration":     d.expr(&c.Duration),
		"end_overruns": d.boolean(&c.EndOverruns),
		"backfill": d.record(fields{
			"reservations": d.count(&c.Backfill.Reservations),
			"after":        d.duration(&c.Backfill.After),
		}),
		"intents_wait":          d.boolean(&c.IntentsWait),
		"refuse_unknown_groups": d.boolean(&c.RefuseUnknownGroups),
		"drain": d.record(fields{
			"after":         nonZero(d, &c.Drain.After, d.duration),
			"max_resources": nonZero(d, &c.Drain.MaxResources, d.count),
		}),
	}
}
