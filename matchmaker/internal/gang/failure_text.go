package gang

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

// String describes the failure on one line, without its Causes.
func (f *Failure) String() string {
	others := listOfNames(f.Others)
	var why string
	switch f.Kind {
	case NoMatch:
		why = "there are no resources"
		if v, constant := f.Clause.Constant(); f.Clause != nil && constant && v.IsUndefined() {
			why = "its Requirements is missing or undefined, so it matches nothing"
		} else if f.Clause != nil {
			why = fmt.Sprintf("no resource satisfies %v (%d pass the clauses before it)", f.Clause, f.Count)
		}
	case Rejected:
		why = fmt.Sprintf("every resource that suits it (%d) turns it away; %s requires %v", f.Count, f.Resource, f.Clause)
	case Unavailable:
		why = fmt.Sprintf("every resource that matches (%d), such as %s, is claimed, held or cordoned", f.Count, f.Resource)
	case Avoided:
		why = f.Resource + " would do, but " + cmp.Or(f.Detail, "is to be avoided")
	case NotDistinct:
		why = fmt.Sprintf("no resource that matches differs in %s from those of the others, such as %s", f.Attribute, others)
	case NoRoom:
		why = fmt.Sprintf("no resource that matches has room; on %s, %s", f.Resource, f.Detail)
		if others != "" {
			why += " after " + others
		}
	case Forbidden:
		why = f.Detail
	case TooFew:
		return fmt.Sprintf("%s need %v %s, and the resources that suit them (%d) have %v",
			listOfNames(append([]string{f.Member}, f.Others...)), capacity.Number(f.Needed), placesOr(f.Attribute), f.Count, capacity.Number(f.Left))
	case TooFewValues:
		return fmt.Sprintf("%s need %v different values of %s, and the resources that suit them have %v",
			listOfNames(append([]string{f.Member}, f.Others...)), f.Needed, f.Attribute, f.Left)
	case NoDomain:
		which := "the largest"
		if f.Resource != "" {
			which = "that of " + f.Resource
		}
		why = fmt.Sprintf("with %s it needs %v in one %s; %s has %v", others, capacity.Number(f.Needed), f.Attribute, which, capacity.Number(f.Left))
	default:
		return "no alternative can be bound"
	}
	return strings.TrimPrefix(f.Member+": "+why, ": ")
}

func placesOr(attribute string) string {
	if attribute == "" {
		return "places"
	}
	return attribute
}

func listOfNames(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

// InFull describes a failure and its causes on one line.
func (f *Failure) InFull() string {
	if len(f.Causes) == 0 {
		return f.String()
	}
	causes := make([]string, len(f.Causes))
	for i, cause := range f.Causes {
		causes[i] = cause.InFull()
	}
	return f.String() + " (" + strings.Join(causes, "; ") + ")"
}
