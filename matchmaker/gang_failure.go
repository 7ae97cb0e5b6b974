package matchmaker

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
)

// A FailureKind is one of the reasons for which a member of a gang cannot be bound.
type FailureKind uint8

// The kinds of failure, with the fields of a [Failure] that each sets. Later releases may add others.
const (
	// FailureNoMatch: Count resources pass the member's earlier clauses, and none its
	// Clause, which reads the Others. With no resources at all there is no Clause.
	FailureNoMatch FailureKind = iota + 1
	// FailureRejected: Count resources suit it but turn it away, as Resource does by its Clause.
	FailureRejected
	// FailureUnavailable: Count resources match, such as Resource, but they are claimed, held or cordoned.
	FailureUnavailable
	// FailureAvoided: Resource would do, but the search was told to avoid it. Detail may say why.
	FailureAvoided
	// FailureNotDistinct: what matches has the same Attribute as the resources of Others,
	// against its Clause or a Distinct.
	FailureNotDistinct
	// FailureNoRoom: on Resource it Needed more of Attribute than is Left once the Others
	// have theirs. With no Attribute, they have all of it.
	FailureNoRoom
	// FailureForbidden: a ceiling, a quota or a limit is reached, as Detail says.
	FailureForbidden
	// FailureTooFew: it and the Others Needed more of Attribute than is Left on all the
	// Count resources that suit them. With no Attribute, they needed more places.
	FailureTooFew
	// FailureTooFewValues: it and the Others Needed more different values of Attribute than are Left.
	FailureTooFewValues
	// FailureNoAlternative: each branch of a OneOf fails, for one of the Causes.
	FailureNoAlternative
)

func (k FailureKind) String() string {
	return nameIn(k, "no match", "rejected", "unavailable", "avoided", "not distinct", "no room", "forbidden",
		"too few", "too few values", "no alternative")
}

// A Failure says why a gang, or a part of one, cannot be bound. Where the search
// tried many placements, it is what went wrong with the best.
type Failure struct {
	Kind   FailureKind
	Member string
	Others []string // members
	// Clause is one conjunct of a Requirements, as it was written.
	Clause       *classad.Expr
	Count        int
	Resource     string
	Attribute    string
	Needed, Left float64
	Detail       string
	Causes       []*Failure
}

var failureKinds = [...]FailureKind{
	gang.NoMatch:       FailureNoMatch,
	gang.Rejected:      FailureRejected,
	gang.Unavailable:   FailureUnavailable,
	gang.Avoided:       FailureAvoided,
	gang.NotDistinct:   FailureNotDistinct,
	gang.NoRoom:        FailureNoRoom,
	gang.Forbidden:     FailureForbidden,
	gang.TooFew:        FailureTooFew,
	gang.TooFewValues:  FailureTooFewValues,
	gang.NoAlternative: FailureNoAlternative,
}

func failureOf(f *gang.Failure) *Failure {
	if f == nil {
		return nil
	}
	return &Failure{failureKinds[f.Kind], f.Member, f.Others, f.Clause, f.Count, f.Resource, f.Attribute,
		f.Needed, f.Left, f.Detail, convert(f.Causes, failureOf)}
}

// String describes the failure on one line, without its Causes.
func (f *Failure) String() string {
	others := listOfNames(f.Others)
	var why string
	switch f.Kind {
	case FailureNoMatch:
		why = "there are no resources"
		if v, constant := f.Clause.Constant(); f.Clause != nil && constant && v.IsUndefined() {
			why = "its Requirements is missing or undefined, so it matches nothing"
		} else if f.Clause != nil {
			why = fmt.Sprintf("no resource satisfies %v (%d pass the clauses before it)", f.Clause, f.Count)
		}
	case FailureRejected:
		why = fmt.Sprintf("every resource that suits it (%d) turns it away; %s requires %v", f.Count, f.Resource, f.Clause)
	case FailureUnavailable:
		why = fmt.Sprintf("every resource that matches (%d), such as %s, is claimed, held or cordoned", f.Count, f.Resource)
	case FailureAvoided:
		why = f.Resource + " would do, but " + cmp.Or(f.Detail, "is to be avoided")
	case FailureNotDistinct:
		why = fmt.Sprintf("no resource that matches differs in %s from those of the others, such as %s", f.Attribute, others)
	case FailureNoRoom:
		why = fmt.Sprintf("no resource that matches has room; on %s, %s", f.Resource, f.Detail)
		if others != "" {
			why += " after " + others
		}
	case FailureForbidden:
		why = f.Detail
	case FailureTooFew:
		return fmt.Sprintf("%s need %v %s, and the resources that suit them (%d) have %v",
			listOfNames(append([]string{f.Member}, f.Others...)), capacity.Number(f.Needed), placesOr(f.Attribute), f.Count, capacity.Number(f.Left))
	case FailureTooFewValues:
		return fmt.Sprintf("%s need %v different values of %s, and the resources that suit them have %v",
			listOfNames(append([]string{f.Member}, f.Others...)), f.Needed, f.Attribute, f.Left)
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

// inFull describes a failure and its causes on one line.
func (f *Failure) inFull() string {
	if len(f.Causes) == 0 {
		return f.String()
	}
	return f.String() + " (" + strings.Join(convert(f.Causes, (*Failure).inFull), "; ") + ")"
}
