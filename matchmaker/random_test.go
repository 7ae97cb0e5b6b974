package matchmaker_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// A world makes random ads. They draw on a few shapes with constants of their own,
// so that the index finds families, and on a few names, so that the two sides collide.
type world struct {
	*rand.Rand
	shapes []string
	// wildness is the chance that an attribute is missing, or of an odd type.
	wildness float64
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 1))}
	w.wildness = []float64{0, 0.03, 0.3}[seed%3]
	for range 3 + w.IntN(8) {
		w.shapes = append(w.shapes, w.condition(w.IntN(3)))
	}
	return w
}

func (w *world) pick(options ...string) string { return options[w.IntN(len(options))] }

func (w *world) chance(p float64) bool { return w.Float64() < p }

// A shape has # for any number and $ for any string.
func (w *world) fill(shape string) *classad.Expr {
	var text strings.Builder
	for _, c := range shape {
		switch c {
		case '#':
			text.WriteString(w.number())
		case '$':
			text.WriteString(w.string())
		default:
			text.WriteRune(c)
		}
	}
	return classad.MustParseExpr(text.String())
}

func (w *world) number() string {
	if w.chance(w.wildness) {
		return w.pick("2.5", "true", "undefined", "error", `"2"`, "1e308", "-1", "9223372036854775807", `real("NaN")`)
	}
	return fmt.Sprint(w.IntN(6))
}

func (w *world) string() string { return w.pick(`"a"`, `"A"`, `"b"`, `"I"`, `"R"`, `"a,b"`) }

func (w *world) reference(names ...string) string {
	return w.pick("", "", "other.", "other.", "TARGET.", "my.") + w.pick(names...)
}

func (w *world) amount(depth int) string {
	switch w.IntN(4 + 6*depth) {
	case 0:
		return w.pick("#", "#", "2", "0.5")
	case 1, 2, 3:
		return w.reference("I", "I", "R", "R", "E", "B", "Cpus", "RequestCpus", "Missing")
	case 4:
		return fmt.Sprintf("ifThenElse(%s, %s, %s)", w.condition(depth-1), w.amount(depth-1), w.amount(depth-1))
	case 5:
		return fmt.Sprintf("(%s ?: (%s))", w.reference("I", "E", "Missing"), w.amount(depth-1))
	case 6:
		return w.pick("(time() % 4)", "(CurrentTime % 3)", "other[S]", "my[other.S]", "random(4)", "size(other)",
			"other.N.x", "other.N.x", "N.x", "N.y", "other.N.In.z", "my.N.I", "L[I]", "max({I, other.R})", "eval(S)", "LEFT.I", "RIGHT.R", "-R", "-I", "sum(other.L)",
			"countMatches(x > I, {other.N, N})", "leftRankValue")
	default:
		return fmt.Sprintf("(%s %s %s)", w.amount(depth-1), w.pick("+", "-", "*", "/", "+", "%"), w.amount(depth-1))
	}
}

func (w *world) condition(depth int) string {
	switch w.IntN(5 + 5*depth) {
	case 0, 1, 2:
		return fmt.Sprintf("%s %s %s", w.amount(min(depth+w.IntN(2), 2)), w.pick("<", "<=", "<=", ">", ">=", ">=", "==", "!=", "!=", "=?=", "=!="), w.amount(w.IntN(2)))
	case 3:
		return fmt.Sprintf(w.pick("%s != $", "%s =!= $", "!regexp($, %s)", "!stringListMember($, %s)", "isString(%s)"), w.reference("S"))
	case 4:
		return fmt.Sprintf(w.pick("%s", "!%s", "!isError(%s)", "!member(%s, other.L)", "%s =!= undefined"), w.reference("B", "B", "E", "Missing", "Start"))
	case 5:
		return fmt.Sprintf("!(%s)", w.condition(depth-1))
	case 6:
		return fmt.Sprintf("(%s ? %s : %s)", w.condition(depth-1), w.condition(depth-1), w.condition(depth-1))
	default:
		return fmt.Sprintf("(%s %s %s)", w.condition(depth-1), w.pick("||", "||", "&&"), w.condition(depth-1))
	}
}

func (w *world) requirements() string {
	conjuncts := []string{"true"}
	for range w.IntN(3) {
		if w.chance(0.15) {
			conjuncts = append(conjuncts, w.condition(2))
		} else {
			conjuncts = append(conjuncts, w.pick(w.shapes...))
		}
	}
	return strings.Join(conjuncts, " && ")
}

var (
	commonAttrs   = []string{"I", "R", "B", "S", "E", "L", "N", "Start", "Requirements", "Rank"}
	resourceAttrs = append([]string{"Cpus", "PartitionableSlot", "Shared", "MachineResources", "GPUs", "AvailableGPUs", "State"}, commonAttrs...)
	requestAttrs  = append([]string{"RequestCpus", "RequestGPUs", "RequireGPUs", "Owner"}, commonAttrs...)
	rareAttrs     = []string{"other", "my", "CurrentTime", "Missing", "Cpus", "ConsumptionCpus"}
)

// attribute returns a definition for a name. Its Expr may be nil.
func (w *world) attribute(name string) classad.Attribute {
	var shape string
	switch name {
	case "R":
		shape = w.pick("0.5", "1.5", "2.0", "4.25")
	case "B":
		shape = w.pick("true", "true", "false")
	case "S", "Owner":
		shape = "$"
	case "E":
		shape = w.pick("I + 1", "other.I", "R * #", "Missing", "other.E")
	case "L":
		shape = w.pick("{#, #}", "{1}", "{I, 3}")
	case "N", "other", "my":
		shape = w.pick("[x = #; y = I; In = [z = #]]", "[x = #; In = [x = 1]]", "[I = 1]")
	case "Start":
		shape = w.requirements()
	case "Requirements":
		shape = w.pick(w.requirements(), w.requirements(), "Start", "(Start) && "+w.pick(w.shapes...))
	case "Rank":
		shape = w.pick("0", "other.I", "-other.R", "other.Cpus * #", "other.B", w.amount(1))
	case "PartitionableSlot", "Shared":
		shape = w.pick("true", "false")
	case "MachineResources":
		shape = w.pick(`"Cpus GPUs"`, `"Cpus GPUs"`, `"Cpus"`)
	case "AvailableGPUs":
		shape = `{[Id = "x"; Speed = #], [Id = "y"; Speed = #], N}`
	case "RequireGPUs":
		shape = w.pick("Speed >= #", "Speed >= I")
	case "RequestCpus", "RequestGPUs":
		shape = w.pick("0", "1", "1", "2", "0.5", "other.I")
	case "State":
		shape = w.pick(`"Unclaimed"`, `"Unclaimed"`, `"Unclaimed"`, `"Owner"`, `"Claimed"`)
	default:
		shape = "#"
	}
	if w.chance(w.wildness / 2) {
		return classad.Def(name, nil)
	}
	return classad.Def(name, w.fill(shape))
}

func (w *world) ad(name string, attrs []string) *classad.Ad {
	all := []classad.Attribute{classad.Attr("Name", classad.String(name))}
	for _, attr := range attrs {
		all = append(all, w.attribute(attr))
	}
	if w.chance(w.wildness / 4) {
		all = append(all, w.attribute(w.pick(rareAttrs...)))
	}
	return classad.New(all...)
}
