package simulation

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A chooser draws the ads and the policies of one script. They have few names and small
// amounts, so that they often meet. Each script leaves some features out, so that the rest go deeper.
type chooser struct {
	*rand.Rand
	features map[string]bool
	// resources and requests are how many names there are.
	resources, requests int
}

func pick[T any](c *chooser, choices ...T) T { return choices[c.IntN(len(choices))] }

func (c *chooser) uses(feature string) bool {
	if _, decided := c.features[feature]; !decided {
		c.features[feature] = c.IntN(3) > 0
	}
	return c.features[feature]
}

// sometimes returns one of some texts, once in so many calls, if the script uses a feature.
func (c *chooser) sometimes(feature string, oneIn int, texts ...string) string {
	if !c.uses(feature) || c.IntN(oneIn) > 0 {
		return ""
	}
	return pick(c, texts...)
}

func joined(separator string, parts ...string) string {
	return strings.Join(strings.FieldsFunc(strings.Join(parts, "\n"), func(r rune) bool { return r == '\n' }), separator)
}

func adText(name string, attrs ...string) string {
	return fmt.Sprintf("[Name = %q; %s]", name, joined("; ", attrs...))
}

func requirements(clauses ...string) string {
	if all := joined(" && ", clauses...); all != "" {
		return "Requirements = " + all
	}
	return "Requirements = true"
}

var submitters = []string{"a.x.ann", "a.y.bo", "a.cy", "b.dee", "b.dee", "eve"}

func (c *chooser) resourceName() string { return fmt.Sprint("r", c.IntN(c.resources)) }
func (c *chooser) jobName() string      { return fmt.Sprint("j", c.IntN(c.requests)) }

func (c *chooser) requestName() string {
	if c.uses("gangs") && c.IntN(4) == 0 {
		return pick(c, "g0", "g1") + pick(c, "", "a", "b", "c")
	}
	return c.jobName()
}

// resource gives a name the same kind each time, but for one time in twenty.
func (c *chooser) resource(name string) string {
	gpus, kind := c.IntN(3), int(name[1]-'0')
	if c.IntN(20) == 0 {
		kind = c.IntN(5)
	}
	const partitionable = `PartitionableSlot = true; MachineResources = "Cpus GPUs"`
	devices := "AvailableGPUs = {" + strings.Join([]string{`[Id = "d0"]`, `[Id = "d1"]`}[:gpus], ", ") + "}"
	kinds := []string{
		joined("; ", partitionable, devices, `DivisibleResources = "GPUs"`), joined("; ", partitionable, devices), "",
		`Shared = true; MachineResources = "Cpus GPUs"`, partitionable,
	}
	return adText(name, kinds[kind%len(kinds)], fmt.Sprintf("Cpus = %d; GPUs = %d; Rack = %d; Zone = %d", pick(c, 2, 4, 4, 8), gpus, c.IntN(3), c.IntN(2)),
		c.sometimes("resource ranks", 1, "Rank = other.Urgency"),
		requirements(c.sometimes("choosy resources", 4, "other.Urgency > 0", "other.RequestCpus <= 2"), c.sometimes("clocks", 8, "time() % 40 < 25")))
}

func (c *chooser) resourcePatch() string {
	return fmt.Sprintf(pick(c, "[Zone = %d]", "[Rack = %d]", "[Cpus = 2 + 3 * %d]", "[Load = %d]"), c.IntN(2))
}

func (c *chooser) requestPatch() string {
	return fmt.Sprintf(pick(c, "[Urgency = %d]", "[RequestCpus = %d]", "[Runtime = %d0]", "[JobPrio = %d]"), 1+c.IntN(3))
}

func (c *chooser) request(name, submitter, clause string, more ...string) string {
	return adText(name, fmt.Sprintf("AccountingGroup = %q; RequestCpus = %d; Urgency = %d", submitter, pick(c, 1, 1, 2, 2, 3, 4, 8), c.IntN(3)),
		c.sometimes("devices", 2, "RequestGPUs = 1", "RequestGPUs = 2", "RequestGPUs = 0.25", "RequestGPUs = 0.5", "RequestGPUs = 1.5"),
		pick(c, "", "Runtime = 5", "Runtime = 10", "Runtime = 10", "Runtime = 20", "Runtime = 30", "Runtime = 60"),
		c.sometimes("limits", 3, `ConcurrencyLimits = "db"`, `ConcurrencyLimits = "db:2"`),
		c.sometimes("request ranks", 2, "Rank = other.Cpus", "Rank = -other.Cpus", "Rank = other.Rack"),
		joined("; ", more...),
		requirements(clause, c.sometimes("choosy requests", 3, "other.Zone == 0", "other.Rack != 1", "other.Cpus >= 4"), c.sometimes("clocks", 8, "time() % 30 < 20")))
}

func (c *chooser) job(name string) string {
	shape := c.sometimes("arrays", 4, "ArraySize = 2", "ArraySize = 5")
	if shape == "" {
		shape = c.sometimes("multi-host jobs", 3, "MinHosts = 2", "MinHosts = 3", "MinHosts = 2; MaxHosts = 4")
	}
	if strings.HasPrefix(shape, "MinHosts") {
		shape = joined("; ", shape, c.sometimes("topology", 2, `PlaceWithin = {"Rack"}`, `PlaceWithin = {"Rack", "Zone"}`, `PlaceAcross = "Rack"`,
			`PlaceWithin = {"Zone", "*"}; PlaceAcross = "Name"`))
	}
	return c.request(name, pick(c, submitters...), "", shape)
}

// A layout arranges the members of a gang, whose names are the gang's and a letter.
type layout struct {
	text, members string
	// ways has the members that are enough to satisfy it.
	ways []string
}

var layouts = []layout{
	{`AllOf = {"%a", "%b"}`, "ab", []string{"ab"}},
	{`AllOf = {"%a", "%b", "%c"}`, "abc", []string{"abc"}},
	{`AllOf = {"%a", "%b"}; Distinct = "Rack"`, "ab", []string{"ab"}},
	{`AllOf = {"%a", "%b", [Optional = "%c"]}`, "abc", []string{"ab"}},
	{`AllOf = {"%a", [OneOf = {"%b", "%c"}]}`, "abc", []string{"ab", "ac"}},
}

// gang returns a gang's ad and then its members. The attribute Layout is for the model.
func (c *chooser) gang(name string) []string {
	n, submitter := c.IntN(len(layouts)), pick(c, submitters...)
	ads := []string{adText(name, strings.ReplaceAll(layouts[n].text, "%", name), fmt.Sprint("Layout = ", n))}
	for _, letter := range layouts[n].members {
		var clause string
		if letter != 'a' {
			clause = c.sometimes("topology", 3, "other.Zone == Gang."+name+"a.Zone")
		}
		ads = append(ads, c.request(name+string(letter), submitter, clause))
	}
	return ads
}

func (c *chooser) group(name string, quota, gpus int) string {
	terms := []string{fmt.Sprint("quota: ", quota), fmt.Sprintf("quota: %d, quotas: {GPUs: %d}", quota, gpus)}
	return fmt.Sprintf("%s: {%s, accept_surplus: %v}", name, pick(c, terms...), c.IntN(3) > 0)
}

func (c *chooser) policy() string {
	groups := joined(", ", c.group("a", pick(c, 6, 10), 3), c.group("a.x", 4, 2), c.group("a.y", 2, 1), c.group("b", pick(c, 3, 8), 1))
	preemption := joined(", ", c.sometimes("reclaim", 1, "reclaim: true", "reclaim: true", "reclaim: false"), c.sometimes("preemption", 2, "by_rank: true"),
		c.sometimes("preemption", 2, "by_priority: 'true'"), pick(c, "min_age: 1s", "min_age: 8s"), pick(c, "grace: 0s", "grace: 3s", "grace: 12s"))
	timing := joined(", ", "duration: Runtime", pick(c, "", "", "end_overruns: true"),
		pick(c, "", "backfill: {reservations: 1}", "backfill: {reservations: 3}", "backfill: {reservations: 2, after: 6s}"))
	return "{" + joined(", ", "back_off: 7s, half_life: 1m", "preemption: {"+preemption+"}",
		c.sometimes("groups", 1, "groups: {"+groups+"}"), c.sometimes("durations", 1, timing, timing, timing, timing, ""),
		c.sometimes("limits", 1, "limits: {db: 2}", "limits: {db: 5}"), c.sometimes("ceilings", 2, "accounts: {b.dee: {ceiling: 6}, eve: {floor: 2}}"),
		c.sometimes("draining", 2, "drain: {after: 9s}", "drain: {after: 4s, max_resources: 2}"),
		c.sometimes("orders", 3, "order: input", "intents_wait: true", "request_rank: '-Runtime'", "pre_rank: '-Cpus'"), c.sometimes("weights", 3, "weight: '1'")) + "}"
}
