package policy

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// A Key describes one key of a config file, in Markdown. docs/config.md is generated from these.
type Key struct {
	// Path is the keys that lead to it, joined by dots. NAME stands for a name of the user's choice.
	Path    string
	Default string
	Help    string
}

// A field is a key that a mapping may have, with the reader of its value.
type field struct {
	key       string
	read      reader
	byDefault string
	// help is empty if the value is a mapping whose own fields say it all.
	help string
}

type fields []field

func (known fields) reader(key string) reader {
	if i := slices.IndexFunc(known, func(f field) bool { return f.key == key }); i >= 0 {
		return known[i].read
	}
	return nil
}

func (known fields) sortedKeys() []string {
	var keys []string
	for _, f := range known {
		keys = append(keys, f.key)
	}
	slices.Sort(keys)
	return keys
}

// Keys describes every key of the policy.
func Keys() []Key {
	d, c := newDecoder("", nil), new(matchmaker.Config)
	nested := map[string]struct {
		prefix string
		fields fields
	}{
		"accounts":   {"accounts.NAME.", d.accountKeys(new(matchmaker.Terms))},
		"groups":     {"groups.NAME.", d.groupKeys(c, new(matchmaker.Group))},
		"preemption": {"preemption.", d.preemptionKeys(&c.Preemption)},
		"drain":      {"drain.", d.drainKeys(&c.Drain)},
		"backfill":   {"backfill.", d.backfillKeys(&c.Backfill)},
	}
	var keys []Key
	for _, f := range d.keys(c) {
		section, isSection := nested[f.key]
		if !isSection {
			keys = append(keys, Key{f.key, f.byDefault, f.help})
		}
		for _, inner := range section.fields {
			keys = append(keys, Key{section.prefix + inner.key, inner.byDefault, inner.help})
		}
	}
	return keys
}

func (d *decoder) keys(c *matchmaker.Config) fields {
	c.Accounts, c.Limits = map[string]matchmaker.Terms{}, map[string]float64{}
	return fields{
		{"order", d.order(&c.Order), "`fair`",
			"With `input`, requests are served in the order that they came. Ceilings, quotas and limits still hold."},
		{"request_rank", d.expr(&c.RequestRank), "",
			"An expression, evaluated in the request alone. A higher value [goes first](policy.md#the-order-of-a-submitters-requests), before `JobPrio` and the rest."},
		{"pre_rank", d.expr(&c.PreRank), "",
			"An expression, evaluated in the resource, that [orders a request's matches](matching.md#choosing) before the two ads' own ranks do."},
		{"post_rank", d.expr(&c.PostRank), "",
			"The same, for the ties that the two ads' ranks leave."},
		{"back_off", nonZero(d, &c.BackOff, d.duration), "`1m`",
			"How long a request is kept off a resource that has refused it."},
		{"weight", d.expr(&c.Weight), "`Cpus`",
			"An expression that gives the [unit of usage](policy.md#accounts), evaluated in the part of a resource that a claim holds."},
		{"consumption", d.consumption(c), "",
			"By the name of a resource `R`, the [`Consumption<R>`](matching.md#capacity) of the partitionable resources that have none."},
		{"keep_domains", d.boolean(&c.KeepDomains), "`false`",
			"Keeps accounts by `user@domain`, in place of the user's name alone."},
		{"half_life", nonZero(d, &c.HalfLife, d.duration), "`24h`",
			"The half-life of past usage in a submitter's priority."},
		{"factor", nonZero(d, &c.Factor, d.number), "`1000`",
			"The priority factor of the submitters that have no other. It is at least 1, and a higher one gets less."},
		{key: "accounts", read: d.accounts(c)},
		{key: "groups", read: d.groups(c)},
		{"accept_surplus", d.boolean(&d.groupDefaults.AcceptSurplus), "`false`",
			"Applies to each group that does not have this key itself."},
		{"autoregroup", d.boolean(&d.groupDefaults.Autoregroup), "`false`",
			"Applies to each group that does not have this key itself."},
		{"group_order", d.expr(&c.GroupOrder), "",
			"An expression that orders the groups that are within their quotas. The group with the least value is served first."},
		{"refuse_unknown_groups", d.boolean(&c.RefuseUnknownGroups), "`false`",
			"Refuses a request or an intent [whose group is not listed](policy.md#groups)."},
		{"limits", d.limits(c), "",
			"By name, the maximum of each [concurrency limit](policy.md#concurrency-limits)."},
		{"intents_wait", d.boolean(&c.IntentsWait), "`false`",
			"Makes pending intents [wait their turn](policy.md#intents), as requests do."},
		{key: "preemption", read: d.record(d.preemptionKeys(&c.Preemption))},
		{key: "drain", read: d.record(d.drainKeys(&c.Drain))},
		{"duration", d.expr(&c.Duration), "",
			"An expression, evaluated in the request alone, that gives the [seconds for which it may run](time.md#durations)."},
		{"end_overruns", d.boolean(&c.EndOverruns), "`false`",
			"Ends a claim that outlasts its duration. It needs `duration`."},
		{key: "backfill", read: d.record(d.backfillKeys(&c.Backfill))},
	}
}

func (d *decoder) accountKeys(t *matchmaker.Terms) fields {
	return fields{
		{"factor", nonZero(d, &t.Factor, d.number), "Its group's, or `factor`", "The [submitter's](policy.md#accounts) priority factor."},
		{"floor", d.number(&t.Floor), "`0`", "While its usage is below this, it is served before all others."},
		{"ceiling", nonZero(d, &t.Ceiling, d.number), "No ceiling", "No claim takes its usage past this."},
	}
}

func (d *decoder) groupKeys(c *matchmaker.Config, g *matchmaker.Group) fields {
	return fields{
		{"quota", d.number(&g.Quota), "`0`", "The [group's](policy.md#groups) quota, as a weight."},
		{"fraction", d.number(&g.Fraction), "", "Its quota as a part, from 0 to 1, of its parent's. A group cannot have both this and `quota`."},
		{"quotas", d.quotas(c, g.Name), "", "Its [quota for each named resource](policy.md#quotas-for-each-resource), such as `{GPUs: 64}`."},
		{"accept_surplus", d.boolean(&g.AcceptSurplus), "`accept_surplus`", "Lets it pass its quota with what other groups leave."},
		{"autoregroup", d.boolean(&g.Autoregroup), "`autoregroup`", "Lets its submitters pass every quota, by competing with those in no group."},
		{"factor", nonZero(d, &g.Factor, d.number), "Its parent's, or `factor`", "The priority factor of its submitters."},
	}
}

func (d *decoder) preemptionKeys(p *matchmaker.Preemption) fields {
	return fields{
		{"reclaim", d.boolean(&p.Reclaim), "`false`", "Lets a group that is within its quota [take back what others borrowed](preemption.md#reclaim)."},
		{"by_rank", d.boolean(&p.ByRank), "`false`", "Lets a request [evict](preemption.md#preemption) a claim that the resource ranks lower."},
		{"by_priority", d.expr(&p.ByPriority), "", "An expression. Where it is true, a request may evict the claim of a submitter whose priority is worse."},
		{"rank", d.expr(&p.Rank), "The worst priority, then the youngest", "An expression that is highest for the claim to evict first."},
		{"min_age", nonZero(d, &p.MinAge, d.duration), "`10m`", "How long a new claim is safe from `by_priority` and `reclaim`."},
		{"grace", d.duration(&p.Grace), "`2m`", "How long a claim lasts after it has been given notice. It may be `0s`."},
	}
}

func (d *decoder) drainKeys(drain *matchmaker.Drain) fields {
	return fields{
		{"after", nonZero(d, &drain.After, d.duration), "Never", "How long a large request waits before a resource is [drained](preemption.md#draining) for it."},
		{"max_resources", nonZero(d, &drain.MaxResources, d.count), "A tenth of all", "How many resources may drain at once."},
	}
}

func (d *decoder) backfillKeys(b *matchmaker.Backfill) fields {
	return fields{
		{"reservations", d.count(&b.Reservations), "`0`",
			"How many waiting requests hold a [start time](time.md#reservations), up to 1,000 (`MaxReservations`). It needs `duration`."},
		{"after", d.duration(&b.After), "`0s`",
			"How long a request waits before it may hold one. From then on it also goes before those that have not waited as long, the oldest first."},
	}
}

func (d *decoder) consumption(c *matchmaker.Config) reader {
	return d.named(func(name string, n *yaml.Node, path []string) error {
		var amount *classad.Expr
		if c.Consumption == nil {
			c.Consumption = map[string]*classad.Expr{}
		}
		defer func() { c.Consumption[name] = amount }()
		return d.expr(&amount)(n, path)
	})
}

func (d *decoder) accounts(c *matchmaker.Config) reader {
	return d.named(func(name string, n *yaml.Node, path []string) error {
		var t matchmaker.Terms
		defer func() { c.Accounts[name] = t }()
		return d.record(d.accountKeys(&t))(n, path)
	})
}

func (d *decoder) groups(c *matchmaker.Config) reader {
	return d.named(func(name string, n *yaml.Node, path []string) error {
		c.Groups = append(c.Groups, matchmaker.Group{Name: name})
		return d.record(d.groupKeys(c, &c.Groups[len(c.Groups)-1]))(n, path)
	})
}

func (d *decoder) limits(c *matchmaker.Config) reader {
	return d.named(func(name string, n *yaml.Node, path []string) error {
		var maximum float64
		defer func() { c.Limits[name] = maximum }()
		return d.number(&maximum)(n, path)
	})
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
