package compile

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// A policyExpr is an expression of a policy, in the names of the ads.
type policyExpr struct {
	expr  *classad.Expr
	at    model.Position
	what  string // such as "the rank of the policy near"
	level *level
}

// A propertyRead is a place where a policy's expression reads a provider.
type propertyRead struct {
	expr                 *classad.Expr
	attr                 string
	capability, property string
}

func (r propertyRead) String() string {
	return model.Plain(strings.TrimPrefix(r.capability+"."+r.property, "."))
}

// requestNames are what an expression may name without reading a provider.
var requestNames = []string{"Gang", attrName, attrNodeTypes, attrRelationshipTypes, attrChoice, "Choices"}

func asPropertyRead(e *classad.Expr) (propertyRead, bool) {
	switch e.Op() {
	case classad.OpSelect:
		if _, ofMember := memberIn(e.Operands()[0]); !ofMember && e.Operands()[0] != other {
			return propertyRead{}, false
		}
	case classad.OpReference:
		if pairing.Reserved(e.Name()) {
			return propertyRead{}, false
		}
	default:
		return propertyRead{}, false
	}
	r := propertyRead{expr: e, attr: strings.TrimPrefix(e.Name().String(), "Remaining")}
	r.capability, r.property = splitAttr(r.attr)
	return r, !slices.ContainsFunc(requestNames, func(name string) bool { return strings.EqualFold(name, r.attr) })
}

// splitAttr undoes [propertyAttr].
func splitAttr(attr string) (capability, property string) {
	if capability, property, ok := strings.Cut(attr, "."); ok {
		return unescape(capability), unescape(property)
	}
	return "", unescape(strings.TrimPrefix(attr, "node:"))
}

func propertiesRead(e *classad.Expr) []propertyRead {
	if r, ok := asPropertyRead(e); ok {
		return []propertyRead{r}
	}
	var all []propertyRead
	for _, operand := range e.Operands() {
		all = append(all, propertiesRead(operand)...)
	}
	return all
}

// Lint checks the expressions of the policies against the providers and the template's own nodes.
func (t *Topology) Lint(providers iter.Seq[*classad.Ad]) []*model.Error {
	wanted := map[string]bool{}
	for _, p := range t.policies {
		for _, r := range propertiesRead(p.expr) {
			wanted[r.attr] = true
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	s := t.survey(wanted, providers)
	var found model.Warnings
	for _, p := range t.policies {
		for _, r := range propertiesRead(p.expr) {
			// Before there is any provider, a property that a type defines is taken on trust.
			if _, ok := s.values[r.attr]; !ok && (s.providers > 0 || !p.level.defines(r)) {
				found.Add(p.at, "%s reads %s, which no provider has%s", p.what, r, s.suggest(r))
			}
		}
		contains(p.expr, func(e *classad.Expr) bool {
			if hint := p.mismatchedComparison(e, s); hint != "" {
				found.Add(p.at, "%s %s", p.what, hint)
			}
			return false
		})
	}
	return found.All()
}

// A survey is what the providers have.
type survey struct {
	providers int
	values    map[string]classad.Value // one for each attribute that was looked for and found
	names     map[string]bool          // the properties of the first providers, as a policy writes them
}

func (t *Topology) survey(wanted map[string]bool, providers iter.Seq[*classad.Ad]) survey {
	const sampled = 100
	s := survey{values: map[string]classad.Value{}, names: map[string]bool{}}
	look := func(ad *classad.Ad) {
		for attr := range wanted {
			if e := ad.Get(attr); e != nil {
				s.values[attr], _ = Constant(e)
				delete(wanted, attr)
			}
		}
		if s.providers > sampled {
			return
		}
		for name := range ad.All() {
			capability, property := splitAttr(name.String())
			if propertyAttr(capability, property) == name.String() {
				s.names[propertyRead{capability: capability, property: property}.String()] = true
			}
		}
	}
	for ad := range providers {
		if ad.Get(attrNodeTypes) == nil {
			continue
		}
		s.providers++
		look(ad)
		if len(wanted) == 0 {
			return s
		}
	}
	for _, n := range t.nodes {
		if n.ad != nil {
			look(n.ad)
		}
	}
	return s
}

func (s survey) suggest(r propertyRead) string {
	names := slices.Sorted(maps.Keys(s.names))
	meant := model.Misspelt(r.String(), names)
	for _, name := range names {
		if strings.HasSuffix(name, "."+r.property) || strings.HasPrefix(name, r.String()+".") {
			meant = cmp.Or(meant, name)
		}
	}
	if meant == "" {
		return ""
	}
	return "; did you mean other." + meant + "?"
}

// schemaIn returns the type that the template's node types give a property, or nil.
func (l *level) schemaIn(r propertyRead) (s *model.Schema) {
	fault := model.Try(func() {
		if _, hints := (&env{level: l}).schemaOf(subject{capability: r.capability}, r.property); len(hints) > 0 {
			s = hints[0]
		}
	})
	if fault != nil {
		return nil
	}
	return s
}

func (l *level) defines(r propertyRead) bool { return l.schemaIn(r) != nil }

var comparisons = []classad.Op{classad.OpEqual, classad.OpNotEqual, classad.OpIs, classad.OpIsnt,
	classad.OpLess, classad.OpLessEqual, classad.OpGreater, classad.OpGreaterEqual}

// mismatchedComparison describes e if it compares a property with a literal of another kind, or returns "".
func (p policyExpr) mismatchedComparison(e *classad.Expr, s survey) string {
	if !slices.Contains(comparisons, e.Op()) {
		return ""
	}
	for i, side := range e.Operands() {
		r, isRead := asPropertyRead(side.Unwrap())
		literal, isLiteral := e.Operands()[1-i].Unwrap().Constant()
		if !isRead || !isLiteral {
			continue
		}
		value, seen := s.values[r.attr]
		declared := p.level.schemaIn(r)
		text, isString := literal.AsString()
		switch {
		case isString && (isNumber(value) || !seen && declared.IsAmount()):
			return fmt.Sprintf("compares the number %s with the string %v%s", r, literal, p.level.amountHint(text, declared))
		case isNumber(literal) && value.Kind() == classad.KindString:
			return fmt.Sprintf("compares the string %s with the number %v; write \"%[2]v\"", r, literal)
		case (isString || isNumber(literal)) && declared.Form() == model.FormVersion:
			return fmt.Sprintf("compares the version %s with %v; a version is a list, so compare its parts, as in other.%[1]s[0]", r, literal)
		}
	}
	return ""
}

func isNumber(v classad.Value) bool {
	return v.Kind() == classad.KindInt || v.Kind() == classad.KindReal
}

// amountHint says which number to write for a text such as "32 GB".
func (l *level) amountHint(text string, declared *model.Schema) string {
	if n := model.ParseNumber(text); n != nil {
		return fmt.Sprintf("; write %v", model.NumberValue(n))
	}
	types := slices.Concat(l.template.Known(model.DataKind), model.ScalarUnits)
	if declared != nil {
		types = slices.Insert(types, 0, declared.Type)
	}
	for _, d := range types {
		if n := d.ParseScalar(text, false); n != nil {
			return fmt.Sprintf("; an amount is in its base unit, so write %v", model.NumberValue(n))
		}
	}
	return ""
}
