package compile

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// The attributes that tie the compiled ads together.
const (
	attrName              = "Name"
	attrScope             = "Scope"             // of a node of the template: the substitution it is in
	attrTemplate          = "NodeTemplate"      // of a node of the template: what it is a copy of
	attrNodeTypes         = "NodeTypes"         // of a provider, or of the consumer
	attrRelationshipTypes = "RelationshipTypes" // of a request
	attrCapabilities      = "Capabilities"      // of a provider: {[Key; Types]...}
	attrChoice            = "Choice"            // of a request: the key of the capability it binds
	attrMapped            = "Mapped"            // of a request whose relationship another has counted
)

// escape spells a TOSCA name so that it stays distinct where case is ignored, and
// holds none of the punctuation that joins names or separates MachineResources.
func escape(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		switch {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9', c == '_', c == '-':
			b.WriteByte(c)
		case 'A' <= c && c <= 'Z':
			b.WriteByte('^')
			b.WriteByte(c)
		default:
			fmt.Fprintf(&b, "%%%02x", c)
		}
	}
	return b.String()
}

// meaningful matches the attributes of a resource that the matchmaker reads or sets.
var meaningful = regexp.MustCompile(`^(?:name|scope|nodetemplate|nodetypes|capabilities|requirements|rank|shared|state|gang|owner|user|` +
	`mytype|targettype|machineresources|partitionableslot|slotweight|accountinggroup|globaljobid|clusterid|procid|` +
	`(?:remaining|consumption|remote).*)$`)

// propertyAttr names the attribute that holds a property of a node or, if one is
// named, of its capability.
func propertyAttr(capability, property string) string {
	if capability != "" {
		return capabilityKey(capability) + "." + escape(property)
	}
	if name := escape(property); !meaningful.MatchString(name) && !pairing.Reserved(classad.NewName(name)) {
		return name
	}
	return "node:" + escape(property)
}

// capabilityKey starts the names of a capability's attributes.
func capabilityKey(capability string) string {
	key := escape(capability)
	if strings.HasPrefix(key, "remaining") || strings.HasPrefix(key, "consumption") {
		return fmt.Sprintf("%%%02x%s", key[0], key[1:])
	}
	return key
}

// offersAttr lists the keys of a provider's capabilities of a type.
func offersAttr(typeName string) string {
	return "offers:" + strings.ReplaceAll(escape(typeName), "%2e", ".")
}

// allocateAttr is what a request draws from a property of the capability it binds.
func allocateAttr(property string) string { return "allocate:" + escape(property) }

// linksAttr is how many relationships a capability takes.
func linksAttr(capability string) string { return capabilityKey(capability) + ":occurrences" }

// entryAttr holds one entry of a map, beside its Keys and Values.
func entryAttr(key string) string { return "key:" + escape(key) }

// memberPart spells a name as part of a member's, so that no two members get the same.
var memberPart = strings.NewReplacer("%", "%25", ".", "%2e", "/", "%2f", "=", "%3d", "#", "%23", "[", "%5b").Replace

var (
	other     = classad.Reference("other")
	choice    = classad.Reference(attrChoice)
	undefined = classad.Literal(classad.Undefined())
	always    = classad.Literal(classad.Bool(true))
	never     = classad.Literal(classad.Bool(false))
)

func str(s string) *classad.Expr { return classad.Literal(classad.String(s)) }
func num(n int) *classad.Expr    { return classad.Literal(classad.Int(int64(n))) }

func stringList(items []string) classad.Value {
	values := make([]classad.Value, len(items))
	for i, item := range items {
		values[i] = classad.String(item)
	}
	return classad.List(values...)
}

func is(a, b *classad.Expr) *classad.Expr   { return classad.Binary(classad.OpIs, a, b) }
func isnt(a, b *classad.Expr) *classad.Expr { return classad.Binary(classad.OpIsnt, a, b) }
func not(e *classad.Expr) *classad.Expr     { return classad.Unary(classad.OpNot, e) }

// holds makes a test two-valued: on a missing value it is false, and its negation true.
func holds(test *classad.Expr) *classad.Expr { return is(test, always) }

func among(item, list *classad.Expr) *classad.Expr {
	return holds(classad.Call("identicalMember", item, list))
}

func allOf(terms ...*classad.Expr) *classad.Expr { return chain(classad.OpAnd, always, terms) }
func anyOf(terms ...*classad.Expr) *classad.Expr { return chain(classad.OpOr, never, terms) }

func chain(op classad.Op, empty *classad.Expr, terms []*classad.Expr) *classad.Expr {
	if len(terms) == 0 {
		return empty
	}
	result := terms[0]
	for _, term := range terms[1:] {
		result = classad.Binary(op, result, term)
	}
	return result
}

// hasType tests a list of ancestors for any of these types.
func hasType(ancestry *classad.Expr, names ...string) *classad.Expr {
	tests := make([]*classad.Expr, len(names))
	for i, name := range names {
		tests[i] = among(str(name), ancestry)
	}
	return anyOf(tests...)
}

// chosenFor is the provider that a member of the gang is bound to.
func chosenFor(member string) *classad.Expr { return classad.Reference("Gang", member) }

// contains reports whether any node of e passes the test.
func contains(e *classad.Expr, test func(*classad.Expr) bool) bool {
	if test(e) {
		return true
	}
	for _, def := range e.Record().All() {
		if contains(def, test) {
			return true
		}
	}
	for _, operand := range e.Operands() {
		if contains(operand, test) {
			return true
		}
	}
	return false
}

// rewrite replaces, from the top down, each node for which f returns another.
func rewrite(e *classad.Expr, f func(*classad.Expr) *classad.Expr) *classad.Expr {
	if replacement := f(e); replacement != nil {
		return replacement
	}
	if len(e.Operands()) == 0 {
		return e
	}
	operands := make([]*classad.Expr, len(e.Operands()))
	for i, operand := range e.Operands() {
		operands[i] = rewrite(operand, f)
	}
	return e.WithOperands(operands...)
}

func refersTo(e *classad.Expr, name string) bool {
	return e.Op() == classad.OpReference && strings.EqualFold(e.Name().String(), name)
}

// Constant evaluates an expression that reads no ad.
func Constant(e *classad.Expr) (classad.Value, bool) {
	if v, ok := e.Constant(); ok {
		return v, true
	}
	if contains(e, func(e *classad.Expr) bool { return e.Op() == classad.OpReference }) {
		return classad.Undefined(), false
	}
	return classad.New().Eval(e), true
}
