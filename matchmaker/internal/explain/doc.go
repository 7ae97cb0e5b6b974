// Package explain says why one ad, the subject, does not match the ads opposite it.
//
//   - Both Requirements of every pair are cut into clauses, and each clause is
//     evaluated by itself. Clauses of the others that mention the same names form a
//     group (clause.go, survey.go).
//   - A cause is a minimal set of groups that no pair passes (conflict.go).
//   - A clause that fails is taken down to its leaves, the comparisons that decide
//     it (leaf.go). Their values are a cause's details (cause.go, tally.go), and they
//     are checked for well-known mistakes (mistake*.go, spelling.go), as lint checks
//     all of an ad's (lint.go).
//   - A suggestion corrects the mistakes, or flips the leaves of a pair that nearly
//     matches (suggest.go, edit.go). It is a guess until the caller has counted its matches.
//
// Two questions are about the whole pool: why the queue waits (queue*.go), and why capacity is idle (idle.go).
//
// Every value comes from the scalar evaluator, and all work is charged to a budget (probe.go).
package explain
