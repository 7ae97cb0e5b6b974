package classad

import "fmt"

// Text that is past one of these limits is refused, and an evaluation that
// passes one gives the value error.
const (
	MaxAdBytes        = 1 << 20   // the text of one ad, or of one expression
	MaxAttributes     = 10_000    // attributes in one ad
	MaxNesting        = 200       // brackets, prefix operators and open "?" around one place
	MaxChainTerms     = 10_000    // operands in one run of operators
	MaxReferenceDepth = 400       // attributes being evaluated at once; this also ends every cycle
	MaxSteps          = 1_000_000 // work in one evaluation
)

// maxStackedHeight bounds the heights of all the expressions being evaluated at
// once, and so Go's stack. Only dozens of the longest chains inside one another
// reach it, and they count as too deep a reference.
const maxStackedHeight = 250_000

// A LimitError says which limit was passed.
type LimitError struct {
	Name string // the constant, such as "MaxNesting"
	Max  int
	unit string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("more than %d %s (limit %s)", e.Max, e.unit, e.Name)
}

func limitError(name string, limit int, unit string) error { return &LimitError{name, limit, unit} }

// The errors for each limit on text, to be tested with [errors.Is].
var (
	ErrAdBytes    = limitError("MaxAdBytes", MaxAdBytes, "bytes in one ad")
	ErrAttributes = limitError("MaxAttributes", MaxAttributes, "attributes in one ad")
	ErrNesting    = limitError("MaxNesting", MaxNesting, "levels of nesting")
	ErrChainTerms = limitError("MaxChainTerms", MaxChainTerms, "terms in one chain of operators")
)

// These abandon an evaluation, whose value is then error.
var (
	errReferenceDepth = limitError("MaxReferenceDepth", MaxReferenceDepth, "references deep, or a cycle")
	errSteps          = limitError("MaxSteps", MaxSteps, "steps in one evaluation")
)
