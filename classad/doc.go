// Package classad reads, builds, prints and evaluates ClassAds, the records of
// expressions in which HTCondor describes machines and jobs.
//
// An [Ad] maps names to expressions. An [Expr] is a tree that [Expr.Op] and
// [Expr.Operands] take apart. Evaluating one gives a [Value]. All three are
// immutable, and safe to share between goroutines.
//
// Evaluation never fails in Go's sense. A name that is missing gives the value
// undefined, and anything that goes wrong gives the value error.
//
// [Ad.Eval] evaluates in a single ad. Package scope evaluates in a pair of ads,
// and package adfile reads and writes files of them.
package classad
