package condorconfig

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// A Policy is the section of that name in a config file. docs/config.md describes its keys.
type Policy struct {
	PreRank       string             `yaml:"pre_rank,omitempty"`
	PostRank      string             `yaml:"post_rank,omitempty"`
	Weight        string             `yaml:"weight"`
	Consumption   map[string]string  `yaml:"consumption,omitempty"`
	HalfLife      string             `yaml:"half_life"`
	Factor        float64            `yaml:"factor"`
	KeepDomains   bool               `yaml:"keep_domains"`
	AcceptSurplus bool               `yaml:"accept_surplus,omitempty"`
	Autoregroup   bool               `yaml:"autoregroup,omitempty"`
	GroupOrder    string             `yaml:"group_order,omitempty"`
	Groups        map[string]*Group  `yaml:"groups,omitempty"`
	Limits        map[string]float64 `yaml:"limits,omitempty"`
	Preemption    *Preemption        `yaml:"preemption,omitempty"`
}

// Preemption is the policy's key of that name.
type Preemption struct {
	ByRank     bool   `yaml:"by_rank"`
	ByPriority string `yaml:"by_priority,omitempty"`
	Rank       string `yaml:"rank,omitempty"`
	MinAge     string `yaml:"min_age,omitempty"`
}

// A translation reads knobs, and remembers which, so that the others can be reported.
type translation struct {
	*Config
	used map[string]bool // by upper-case name
}

// Policy translates the knobs. The notes list, after those about the files, each of
// the negotiator's knobs that was set and is not in the policy.
func (c *Config) Policy() (Policy, []Note) {
	copied := *c
	copied.notes = slices.Clone(c.notes)
	t := translation{&copied, map[string]bool{}}
	p := Policy{
		PreRank: t.expression("NEGOTIATOR_PRE_JOB_RANK"), PostRank: t.expression("NEGOTIATOR_POST_JOB_RANK"),
		Weight: t.weight(), Consumption: t.consumption(), KeepDomains: true, Limits: t.limits(), Preemption: t.preemption(),
	}
	halfLife, _ := t.number("PRIORITY_HALFLIFE", 1, 1e9)
	p.HalfLife = strconv.FormatFloat(cmp.Or(halfLife, 86400), 'f', -1, 64) + "s"
	factor, _ := t.number("DEFAULT_PRIO_FACTOR", 1, maxNumber)
	p.Factor = cmp.Or(factor, 1000)
	t.groups(&p)
	t.noteUnused()
	return p, t.notes
}

// maxNumber is the most that a policy allows.
const maxNumber = 1e100

func (t translation) leaveOut(name, format string, args ...any) {
	k := t.lookup(name)
	t.note(k.place, k.name, "left out: "+format, args...)
}

// text returns a knob's value on one line. It is empty if the knob is unset, or cannot be expanded.
func (t translation) text(name string) string {
	k := t.lookup(name)
	t.used[strings.ToUpper(name)] = true
	value, undefined, err := t.expand(k.value)
	if err != nil {
		t.leaveOut(name, "%v", err)
		return ""
	}
	if len(undefined) > 0 {
		t.note(k.place, k.name, "$(%s) is not defined in these files, and is read as empty", undefined[0])
	}
	return strings.ReplaceAll(value, "\n", " ")
}

func (t translation) expression(name string) string {
	text := t.text(name)
	if text == "" {
		return ""
	}
	e, err := classad.ParseExpr(text)
	if err == nil {
		err = e.CheckCalls()
	}
	if err != nil {
		t.leaveOut(name, "in %.80q: %v", text, err)
		return ""
	}
	return text
}

func (t translation) number(name string, least, most float64) (float64, bool) {
	text := t.text(name)
	if text == "" {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	ok := err == nil
	if !ok {
		number, ok = evaluate(text).AsNumber()
	}
	if !ok || math.IsNaN(number) || number < least || number > most {
		t.leaveOut(name, "%.60q is not a number from %v to %v", text, least, most)
		return 0, false
	}
	return number, true
}

// boolean returns otherwise if the knob is unset, or is no boolean.
func (t translation) boolean(name string, otherwise bool) bool {
	text := t.text(name)
	truth, ok := literalTruth(text)
	if !ok && text != "" {
		if truth, ok = evaluate(text).Truth().AsBool(); !ok {
			t.leaveOut(name, "%.60q is not true or false", text)
		}
	}
	if !ok {
		return otherwise
	}
	return truth
}

// isDefault reports whether a knob has the value that it would have if no file set it.
func (c *Config) isDefault(name string) bool {
	same := func(a, b string) bool {
		return strings.EqualFold(strings.Join(strings.Fields(a), ""), strings.Join(strings.Fields(b), ""))
	}
	return same(c.lookup(name).value, c.defaults[strings.ToUpper(name)].value)
}

func (t translation) weight() string {
	formula := cmp.Or(t.expression("SLOT_WEIGHT"), "Cpus")
	if !t.boolean("NEGOTIATOR_USE_SLOT_WEIGHTS", true) {
		return "1"
	}
	if !macroName.MatchString(formula) {
		formula = "(" + formula + ")"
	}
	return "SlotWeight ?: " + formula
}

func (t translation) preemption() *Preemption {
	p := &Preemption{ByRank: true, ByPriority: t.expression("PREEMPTION_REQUIREMENTS"), Rank: t.expression("PREEMPTION_RANK")}
	if !t.boolean("NEGOTIATOR_CONSIDER_PREEMPTION", true) {
		return nil
	}
	if t.lookup("PREEMPTION_REQUIREMENTS").value == "" {
		p.ByPriority = "true"
	}
	if truth, isLiteral := literalTruth(p.ByPriority); isLiteral && !truth {
		p.ByPriority = ""
	}
	if p.ByPriority != "" {
		p.MinAge = "1s" // HTCondor has none, and this is the least that a policy can give in seconds
	}
	return p
}

// names returns the upper-case names of the knobs that the negotiator sees, in order.
func (c *Config) names() []string {
	names := map[string]bool{}
	for key := range c.knobs {
		names[strings.TrimPrefix(key, subsystem)] = true
	}
	return slices.Sorted(maps.Keys(names))
}

var (
	limitKnob    = regexp.MustCompile(`^([A-Z_]\w*(?:\.\w+)?)_LIMIT$`)
	setLimitKnob = regexp.MustCompile(`^CONCURRENCY_LIMIT_DEFAULT_([A-Z_]\w*)$`)
	// otherLimitKnob matches the knobs of other daemons, and those of HTCondor's own that end in _LIMIT.
	otherLimitKnob = regexp.MustCompile(`^((MASTER|COLLECTOR|SCHEDD|SHADOW|STARTD|STARTER|TOOL)\.|ARC_GAHP_|DETECTED_|CGROUP_|SEC_|DAGMAN_|GRIDMANAGER_)`)
)

func (t translation) limits() map[string]float64 {
	limits := map[string]float64{}
	for _, name := range t.names() {
		var key string
		if parts := setLimitKnob.FindStringSubmatch(name); parts != nil {
			key = parts[1] + ".*"
		} else if parts := limitKnob.FindStringSubmatch(name); parts != nil && !otherLimitKnob.MatchString(name) {
			key = parts[1]
		} else if name == "CONCURRENCY_LIMIT_DEFAULT" && !t.isDefault(name) {
			key = "*"
		} else {
			continue
		}
		if maximum, ok := t.number(name, 0, maxNumber); ok {
			limits[strings.ToLower(key)] = maximum
		}
	}
	return limits
}

var negotiatorKnob = regexp.MustCompile(`^(NEGOTIAT(OR|ION|E)_|GROUP_|PREEMPTION_|ACCOUNTANT_|ACCOUNTING_|CONCURRENCY_|CONSUMPTION_|` +
	`MODIFY_REQUEST_EXPR_|DEFRAG_|ALLOW_PSLOT_|PRIORITY_|MAX_ACCOUNTANT_)|_PRIO_FACTOR$|_SIGNIFICANT_ATTRIBUTES|^SLOT_TYPE_\d+_(CONSUMPTION_|SLOT_WEIGHT)`)

// whyLeftOut says what to do instead, by the start of a knob's name.
var whyLeftOut = []struct{ prefix, why string }{
	{"NEGOTIATOR_SLOT_CONSTRAINT", "give it to condor_status -constraint"},
	{"NEGOTIATOR_JOB_CONSTRAINT", "give it to condor_q -constraint"},
	{"NEGOTIATOR_INTERVAL", "claims are granted as soon as they can be"},
	{"NEGOTIATOR_CYCLE_DELAY", "claims are granted as soon as they can be"},
	{"NEGOTIATOR_MAX_TIME_", "claims are granted as soon as they can be"},
	{"NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", "a slot with retirement time left is never preempted"},
	{"GROUP_QUOTA_MAX_ALLOCATION_ROUNDS", "surplus is shared claim by claim"},
	{"GROUP_QUOTA_ROUND_ROBIN_RATE", "groups take turns claim by claim"},
	{"GROUP_QUOTA_", "its group is not among the groups"},
	{"GROUP_PRIO_FACTOR_", "its group is not among the groups"},
	{"GROUP_ACCEPT_SURPLUS_", "its group is not among the groups"},
	{"GROUP_AUTOREGROUP_", "its group is not among the groups"},
	{"REMOTE_PRIO_FACTOR", "set the factor of each such account under accounts"},
	{"DEFRAG_", "see the policy's key drain"},
	{"CONSUMPTION_", "CONSUMPTION_POLICY is not true"},
	{"", "a policy has no such setting"},
}

func (t translation) noteUnused() {
	for _, name := range t.names() {
		_, forNegotiator := t.knobs[subsystem+name]
		if t.used[name] || t.isDefault(name) || !forNegotiator && !negotiatorKnob.MatchString(name) {
			continue
		}
		for _, entry := range whyLeftOut {
			if strings.HasPrefix(name, entry.prefix) {
				t.leaveOut(name, "%s", entry.why)
				break
			}
		}
	}
}
