package matchmaker

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
)

// A FailureKind is one of the reasons for which a member of a gang cannot be bound.
type FailureKind uint8

// The kinds of failure, with the fields of a [Failure] that each sets. Later releases may add others.
const (
	// FailureNoMatch: Count resources pass the member's earlier clauses, and none its
	// Clause, which reads the Others. With no resources at all there is no Clause.
	FailureNoMatch = FailureKind(gang.NoMatch)
	// FailureRejected: Count resources suit it but turn it away, as Resource does by its Clause.
	FailureRejected = FailureKind(gang.Rejected)
	// FailureUnavailable: Count resources match, such as Resource, but they are claimed, held or cordoned.
	FailureUnavailable = FailureKind(gang.Unavailable)
	// FailureAvoided: Resource would do, but the search was told to avoid it. Detail may say why.
	FailureAvoided = FailureKind(gang.Avoided)
	// FailureNotDistinct: what matches has the same Attribute as the resources of Others,
	// against its Clause or a Distinct.
	FailureNotDistinct = FailureKind(gang.NotDistinct)
	// FailureNoRoom: on Resource it Needed more of Attribute than is Left once the Others
	// have theirs. With no Attribute, they have all of it.
	FailureNoRoom = FailureKind(gang.NoRoom)
	// FailureForbidden: a ceiling, a quota or a limit is reached, as Detail says.
	FailureForbidden = FailureKind(gang.Forbidden)
	// FailureTooFew: it and the Others Needed more of Attribute than is Left on all the
	// Count resources that suit them. With no Attribute, they needed more places.
	FailureTooFew = FailureKind(gang.TooFew)
	// FailureTooFewValues: it and the Others Needed more different values of Attribute than are Left.
	FailureTooFewValues = FailureKind(gang.TooFewValues)
	// FailureNoAlternative: each branch of a OneOf fails, for one of the Causes.
	FailureNoAlternative = FailureKind(gang.NoAlternative)
	// FailureNoDomain: it and the Others Needed more places with one value of Attribute than are
	// Left in the largest such domain or, if Resource is set, in that resource's.
	FailureNoDomain = FailureKind(gang.NoDomain)
)

func (k FailureKind) String() string {
	return nameIn(k, "no match", "rejected", "unavailable", "avoided", "not distinct", "no room", "forbidden",
		"too few", "too few values", "no alternative", "no domain")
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

func failureOf(f *gang.Failure) *Failure {
	if f == nil {
		return nil
	}
	return &Failure{FailureKind(f.Kind), f.Member, f.Others, f.Clause, f.Count, f.Resource, f.Attribute,
		f.Needed, f.Left, f.Detail, convert(f.Causes, failureOf)}
}

// String describes the failure on one line, without its Causes.
func (f *Failure) String() string {
	return (&gang.Failure{
		Kind: gang.Kind(f.Kind), Member: f.Member, Others: f.Others, Clause: f.Clause, Count: f.Count,
		Resource: f.Resource, Attribute: f.Attribute, Needed: f.Needed, Left: f.Left, Detail: f.Detail,
	}).String()
}
