package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// This file holds what explanations know of HTCondor: its usual traps, and its submit commands.

// A unit is that in which HTCondor counts a request.
type unit struct {
	name  string
	bytes float64
	// suspect is the least amount that is more likely to be meant in bytes.
	suspect float64
}

var units = map[string]unit{"requestmemory": {"MB", 1 << 20, 1e8}, "requestdisk": {"KB", 1 << 10, 1e10}}

// unitMistake checks for a request in bytes, which is far more than the amount beside it.
func (p *probe) unitMistake(l leaf, operand *classad.Expr, v, beside classad.Value) *mistake {
	asked, _ := number(v)
	offered, _ := number(beside)
	if !isReference(operand) || isEquality(l.expr.Op()) || offered <= 0 || asked < 100*offered {
		return nil
	}
	u, known := units[operand.Name().Key().String()]
	if !known || asked < u.suspect || asked > 1<<53 || p.Subject.Lookup(operand.Name()) == nil {
		return nil
	}
	to := classad.Int(int64((asked + u.bytes - 1) / u.bytes))
	m := newMistake(kindType, operand.Name(), assign(operand.Name(), classad.Literal(to), costMistake),
		"%s is %s, which looks like bytes, but the unit is %s; that many bytes are %s %[3]s", label(operand.Name()), showValue(v), u.name, showValue(to))
	m.mixed = true
	return m
}

// oldGPUName checks for a name such as CUDACapability, which slots have had as GPUs_Capability since HTCondor 10.
func (p *probe) oldGPUName(l leaf, ref *classad.Expr) *mistake {
	name := ref.Name().String()
	if len(name) <= len("CUDA") || !strings.EqualFold(name[:len("CUDA")], "CUDA") || p.optional(l.expr, ref) {
		return nil
	}
	property := classad.NewName(name[len("CUDA"):])
	if current := classad.NewName("GPUs_" + property.String()); p.othersDefine(current) {
		return newMistake(kindUnknownName, l.home, p.respell(l, ref, classad.Reference("TARGET", current.String())),
			"%s is an old name that no resource has; write %s, or test %s in RequireGPUs", Label(name), label(current), label(property))
	}
	if p.othersNames().Lookup(property) != nil && p.othersDefine(classad.NewName("AvailableGPUs")) {
		return newMistake(kindUnknownName, l.home, nil, "%s is an old name that no resource has; test %s in RequireGPUs", Label(name), label(property))
	}
	return nil
}

// jobAttributes are those that a claimed slot copies from its job, so that they describe someone else's.
var jobAttributes = classad.MustParse(`[Owner = 0; User = 0; AccountingGroup = 0; AcctGroup = 0; AcctGroupUser = 0; ProjectName = 0;
	ConcurrencyLimits = 0; JobUniverse = 0; GlobalJobId = 0; RequestCpus = 0; RequestMemory = 0; RequestDisk = 0; RequestGPUs = 0]`)

var dumpTimes = []classad.Name{classad.NewName("MyCurrentTime"), classad.NewName("LastHeardFrom")}

// staleAfter is the age in seconds past which a dump is no longer taken for the present.
const staleAfter = 15 * 60

// staleDump returns a sentence if the others were dumped long ago, and some matched then. Otherwise it is empty.
func (p *probe) staleDump() string {
	var dumped int64
	for _, other := range p.Others {
		for _, name := range dumpTimes {
			v, _ := other.Ad.Lookup(name).Constant()
			seconds, _ := v.AsInt()
			dumped = max(dumped, seconds)
		}
	}
	if dumped == 0 || p.Now-dumped < staleAfter {
		return ""
	}
	p.pair.Now = dumped
	defer func() { p.pair.Now = p.Now }()
	for row := 0; row < len(p.Others) && !p.spent(); row++ {
		p.bind(row)
		if p.pair.Matches() {
			return fmt.Sprintf("Try --now %d: it matches at that time (%s), when the %ss were dumped.",
				dumped, time.Unix(dumped, 0).UTC().Format(time.RFC3339), nouns[p.Side.Opposite()])
		}
	}
	return ""
}

// submitCommands has the command that sets each attribute, by its key. Those that a
// submit file cannot set outright have none: condor_submit adds to requirements, for one.
var submitCommands = map[string]string{
	"requestcpus": "request_cpus", "requestmemory": "request_memory", "requestdisk": "request_disk", "requestgpus": "request_gpus",
	"requiregpus": "require_gpus", "gpusmincapability": "gpus_minimum_capability", "gpusmaxcapability": "gpus_maximum_capability",
	"gpusminmemory": "gpus_minimum_memory", "rank": "rank", "jobprio": "priority",
	"requirements": "", "owner": "", "user": "", "accountinggroup": "", "acctgroup": "", "acctgroupuser": "", "jobuniverse": "",
}

// isJob reports whether the subject comes from HTCondor, or is asked about beside its slots.
func (p *probe) isJob() bool {
	return p.Side == pairing.Left && (p.Subject.Lookup(classad.NewName("ClusterId")) != nil ||
		len(p.Others) > 0 && p.Others[0].Ad.Lookup(classad.NewName("CondorVersion")) != nil)
}

// submitLines returns some definitions as lines of a submit file, or nil if one of them has no such line.
func submitLines(set []classad.Attribute) []string {
	var lines []string
	for _, attr := range set {
		command, known := submitCommands[attr.Name.Key().String()]
		value := string(attr.Expr.Append(nil, classad.StyleLong))
		// A submit file would expand a macro, and end the value at a line break.
		unsafe := slices.ContainsFunc([]string{"$", "\n", "\r"}, func(s string) bool { return strings.Contains(value, s) })
		if known && command == "" || unsafe || len(value) > maxClause || attr.Name.Quoted() != attr.Name.String() {
			return nil
		}
		lines = append(lines, cmp.Or(command, "+"+attr.Name.String())+" = "+value)
	}
	return lines
}
