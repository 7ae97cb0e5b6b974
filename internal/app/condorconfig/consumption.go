package condorconfig

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// usualConsumables spells the usual resources, whose knobs are in upper case.
var usualConsumables = map[string]string{"CPUS": "Cpus", "MEMORY": "Memory", "DISK": "Disk", "GPUS": "GPUs"}

// consumption returns how much of each resource a claim takes. That is the consumption policy, if there
// is one. Otherwise it is the request as a slot rounds it, or unrounded if only that fits.
func (t translation) consumption() map[string]string {
	hasPolicy, prefix := t.boolean("CONSUMPTION_POLICY", false), "MODIFY_REQUEST_EXPR_REQUEST"
	if hasPolicy {
		prefix = "CONSUMPTION_"
	}
	amounts := map[string]string{}
	for _, name := range t.names() {
		consumable, ok := strings.CutPrefix(name, prefix)
		if !ok || consumable == "POLICY" || !limitKnob.MatchString(consumable+"_LIMIT") || strings.Contains(consumable, ".") {
			continue
		}
		consumable = cmp.Or(usualConsumables[consumable], consumable)
		text := t.expression(name)
		if e, err := classad.ParseExpr(text); err == nil && hasPolicy {
			amounts[consumable] = text
		} else if err == nil {
			amounts[consumable] = fmt.Sprintf("ifThenElse((%[1]v) <= MY.%[2]s, %[1]v, TARGET.Request%[2]s)", inSlot(e), consumable)
		}
	}
	return amounts
}

// inSlot rewrites an expression that is evaluated in the job, so that it means the same in the slot.
// An unqualified name stays as it is, unless it is one of the job's requests.
func inSlot(e *classad.Expr) *classad.Expr {
	if e.Op() == classad.OpReference {
		switch key := e.Name().Key().String(); {
		case key == "my":
			return classad.Reference("TARGET")
		case key == "target" || key == "other":
			return classad.Reference("MY")
		case strings.HasPrefix(key, "request"):
			return classad.Reference("TARGET", e.Name().String())
		}
	}
	if len(e.Operands()) == 0 {
		return e
	}
	operands := slices.Clone(e.Operands())
	for i, operand := range operands {
		operands[i] = inSlot(operand)
	}
	return e.WithOperands(operands...)
}
