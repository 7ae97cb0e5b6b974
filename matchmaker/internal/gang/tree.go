package gang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/identity"
)

// MaxMembers is the most requests that a gang may have.
const MaxMembers = 10_000

// An Error is a fault in one of the ads of a gang.
type Error struct {
	Ad      int // its place among those given
	Message string
}

func (e *Error) Error() string { return e.Message }

// A Tree is a gang that has been checked. It is immutable.
type Tree struct {
	Name    string
	Members []*Member
	// Ads are those that it was made from.
	Ads []*classad.Ad
	// Own holds the resources that only the members see.
	Own []Resource

	variables []*variable // in the order written, each after its guard
	byName    map[string]*Member
	ownByName map[string]*classad.Ad
}

// A Resource is one that a gang brings.
type Resource struct {
	Name string
	Ad   *classad.Ad
}

// A variable is a member, or a choice among branches.
type variable struct {
	id     int
	guard  branch
	member *Member

	branches int
	optional bool // it is an Optional, whose second branch is empty
	late     bool // it is, or is inside, an Optional
}

// A branch is one value of a choice. The zero branch is the whole gang.
type branch struct {
	choice *variable
	index  int
}

// A Member is one request of a gang.
type Member struct {
	*variable
	Name string
	Ad   *classad.Ad

	place     int
	conjuncts []*classad.Expr // of its Requirements, but for those that are rules
	rules     []*rule
	ties      []tie
	// reads are the members that decide whether it matches. It follows those and,
	// in addition, the ones that only its preferences read.
	reads, follows []*Member
	// dynamic names the attributes, other than Requirements, that read Gang.
	dynamic []classad.Name
	// opaque says that without the members it reads, nothing is known of what it matches.
	opaque bool
	// callsEval says that it may read another member in text that is not known until it is evaluated.
	callsEval bool
	// shown is what others read of its resource, and readers who they are.
	shown      []classad.Name
	shownWhole bool
	readers    []*Member
}

// A tie keeps a member's resource in one domain with another's, by one attribute. It is also a conjunct.
type tie struct {
	attr classad.Name
	to   *Member
}

// A rule keeps a member's resource apart from those of others, by one attribute.
type rule struct {
	attr    classad.Name
	op      classad.Op
	others  []*Member
	clauses []*classad.Expr // one for each of the others; nil for a Distinct, which all its members share
}

var (
	attrAllOf     = classad.NewName("AllOf")
	attrOneOf     = classad.NewName("OneOf")
	attrOptional  = classad.NewName("Optional")
	attrDistinct  = classad.NewName("Distinct")
	attrResources = classad.NewName("Resources")
	attrName      = classad.NewName("Name")
	attrGang      = classad.NewName("Gang")
	attrChoices   = classad.NewName("Choices")
	attrChoice    = classad.NewName("Choice")
	attrPrefer    = classad.NewName("Prefer")
)

// Supplies reports whether a name that a member lacks gets its value from the search.
func Supplies(member *classad.Ad, name classad.Name) bool {
	return member.Lookup(name) == nil && (name.Is(attrGang) || name.Is(attrChoice) && member.Lookup(attrChoices) != nil)
}

// IsGang reports whether an ad describes a gang.
func IsGang(ad *classad.Ad) bool {
	return ad.Lookup(attrAllOf) != nil || ad.Lookup(attrOneOf) != nil ||
		ad.Lookup(attrOptional) != nil && ad.Get("Requirements") == nil
}

// Named returns the requests that a gang ad names, each once, even if the ad has faults.
func Named(ad *classad.Ad) []string {
	var names []string
	seen := map[string]bool{}
	var visit func(part *classad.Expr)
	visit = func(part *classad.Expr) {
		part = part.Unwrap()
		value, _ := part.Constant()
		if group := part.Record(); group != nil {
			for name, def := range group.All() {
				if name.Is(attrAllOf) || name.Is(attrOneOf) || name.Is(attrOptional) {
					visit(def)
				}
			}
		} else if part.Op() == classad.OpList {
			for _, item := range part.Operands() {
				visit(item)
			}
		} else if name, ok := value.AsString(); ok && !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	visit(classad.RecordExpr(ad))
	return names
}

// Member returns the member of a name, or nil.
func (t *Tree) Member(name string) *Member { return t.byName[name] }

// OwnAd returns one of the resources that the gang brings, or nil.
func (t *Tree) OwnAd(name string) *classad.Ad { return t.ownByName[name] }

// New reads a gang ad and the requests that it names. With no gang ad, the gang is all the requests.
func New(ads []*classad.Ad) (*Tree, error) {
	t := &Tree{Ads: slices.Clone(ads), byName: map[string]*Member{}}
	head := -1
	for i, ad := range ads {
		name := nameAt(ad, i)
		switch {
		case IsGang(ad) && head >= 0:
			return nil, &Error{i, "a second gang ad; to join two gangs, nest one in the AllOf of the other"}
		case IsGang(ad):
			head = i
			t.Name, _ = identity.Of(ad)
		case t.byName[name] != nil:
			return nil, &Error{i, fmt.Sprintf("two members are named %q", name)}
		case len(t.Members) == MaxMembers:
			return nil, &Error{i, fmt.Sprintf("more than %d members (limit MaxMembers)", MaxMembers)}
		default:
			t.byName[name] = &Member{Name: name, Ad: ad, place: i}
			t.Members = append(t.Members, t.byName[name])
		}
	}
	if head < 0 {
		for _, m := range t.Members {
			m.variable = t.newVariable(branch{}, variable{member: m})
		}
	} else if err := t.readHead(ads[head]); err != nil {
		return nil, &Error{head, err.Error()}
	}
	for _, m := range t.Members {
		if m.variable == nil {
			return nil, &Error{m.place, fmt.Sprintf("the gang does not name the request %q; add it to AllOf, or take it out", m.Name)}
		}
		if err := t.analyse(m); err != nil {
			return nil, &Error{m.place, fmt.Sprintf("member %q: %v", m.Name, err)}
		}
	}
	return t, t.refuseCycles()
}

func nameAt(ad *classad.Ad, i int) string {
	if name, ok := identity.Of(ad); ok {
		return name
	}
	return fmt.Sprintf("#%d", i+1)
}

func (t *Tree) newVariable(guard branch, v variable) *variable {
	v.id, v.guard, v.late = len(t.variables), guard, v.optional || guard.choice != nil && guard.choice.late
	t.variables = append(t.variables, &v)
	return &v
}

func (t *Tree) readHead(ad *classad.Ad) error {
	// The gang ad may have attributes of its own, so a slip would drop a condition unnoticed.
	for name := range ad.All() {
		for _, meant := range []classad.Name{attrDistinct, attrOptional, attrResources} {
			if ad.Lookup(meant) == nil && len(name.String()) <= 2*len(meant.String()) &&
				levenshtein.ComputeDistance(name.Key().String(), meant.Key().String()) == 1 {
				return fmt.Errorf("unknown attribute %v in the gang; did you mean %v?", name, meant)
			}
		}
	}
	if list := ad.Lookup(attrResources); list != nil {
		if list.Unwrap().Op() != classad.OpList {
			return fmt.Errorf("the Resources of a gang must be a list of ads, not %v", list)
		}
		t.ownByName = map[string]*classad.Ad{}
		for i, item := range list.Unwrap().Operands() {
			resource := item.Unwrap().Record()
			name := nameAt(resource, i)
			if resource == nil || t.ownByName[name] != nil {
				return fmt.Errorf("entry %d of Resources must be an ad with a name of its own", i+1)
			}
			t.ownByName[name], t.Own = resource, append(t.Own, Resource{name, resource})
		}
	}
	return t.readGroup(ad, branch{})
}

// readPart reads a member's name, a list of parts, or a group.
func (t *Tree) readPart(e *classad.Expr, guard branch) error {
	e = e.Unwrap()
	if group := e.Record(); group != nil {
		for name := range group.All() {
			if !slices.ContainsFunc([]classad.Name{attrAllOf, attrOneOf, attrOptional, attrDistinct, attrName}, name.Is) {
				return fmt.Errorf("unknown attribute %v in a part of the gang; write AllOf, OneOf, Optional or Distinct", name)
			}
		}
		return t.readGroup(group, guard)
	}
	if e.Op() == classad.OpList {
		for _, item := range e.Operands() {
			if err := t.readPart(item, guard); err != nil {
				return err
			}
		}
		return nil
	}
	value, _ := e.Constant()
	name, ok := value.AsString()
	switch m := t.byName[name]; {
	case !ok:
		return fmt.Errorf("%v is not a part of a gang; write a request's name in quotes, or [AllOf = {...}], [OneOf = {...}] or [Optional = ...]", e)
	case m == nil:
		return fmt.Errorf("the gang names %q, but no request has that name", name)
	case m.variable != nil:
		return fmt.Errorf("the gang names %q twice", name)
	default:
		m.variable = t.newVariable(guard, variable{member: m})
		return nil
	}
}

func (t *Tree) readGroup(group *classad.Ad, guard branch) error {
	first := len(t.variables)
	for name, def := range group.All() {
		var err error
		switch {
		case name.Is(attrAllOf):
			err = t.readPart(def, guard)
		case name.Is(attrOptional):
			err = t.readPart(def, branch{choice: t.newVariable(guard, variable{branches: 2, optional: true})})
		case name.Is(attrOneOf):
			err = t.readAlternatives(def.Unwrap(), guard)
		}
		if err != nil {
			return err
		}
	}
	if group.Lookup(attrDistinct) == nil {
		return nil
	}
	value, _ := group.Lookup(attrDistinct).Constant()
	attr, _ := value.AsString()
	if attr == "" {
		return fmt.Errorf(`write Distinct as an attribute's name in quotes, such as "Rack", not %v`, group.Lookup(attrDistinct))
	}
	r := &rule{attr: classad.NewName(attr), op: classad.OpIsnt}
	for _, v := range t.variables[first:] {
		if m := v.member; m != nil {
			r.others, m.rules = append(r.others, m), append(m.rules, r)
			m.show(r.attr)
		}
	}
	return nil
}

func (t *Tree) readAlternatives(list *classad.Expr, guard branch) error {
	if list.Op() != classad.OpList || len(list.Operands()) == 0 {
		return fmt.Errorf("write OneOf as a list of alternatives, not %v", list)
	}
	choice := t.newVariable(guard, variable{branches: len(list.Operands())})
	for i, item := range list.Operands() {
		if err := t.readPart(item, branch{choice, i}); err != nil {
			return err
		}
	}
	return nil
}

// find returns the member that Gang.name means. As attribute names ignore case, so does this.
func (t *Tree) find(name string) *Member {
	if m := t.byName[name]; m != nil {
		return m
	}
	if i := slices.IndexFunc(t.Members, func(m *Member) bool { return strings.EqualFold(m.Name, name) }); i >= 0 {
		return t.Members[i]
	}
	return nil
}

func (t *Tree) refuseCycles() error {
	finished := map[*Member]bool{}
	var path []string
	var visit func(m *Member) error
	visit = func(m *Member) error {
		if done, seen := finished[m]; done {
			return nil
		} else if seen {
			cycle := slices.Concat(path[slices.Index(path, m.Name):], []string{m.Name})
			return &Error{m.place, "members read each other through Gang in a cycle: " + strings.Join(cycle, " -> ") +
				"; write each condition in just one of them"}
		}
		finished[m], path = false, append(path, m.Name)
		for _, other := range m.follows {
			if err := visit(other); err != nil {
				return err
			}
		}
		finished[m], path = true, path[:len(path)-1]
		return nil
	}
	for _, m := range t.Members {
		if err := visit(m); err != nil {
			return err
		}
	}
	return nil
}

// within reports whether the variable lies in a branch, at any depth.
func (v *variable) within(b branch) bool {
	g := v.guard
	for g != b && g.choice != nil {
		g = g.choice.guard
	}
	return g == b
}
