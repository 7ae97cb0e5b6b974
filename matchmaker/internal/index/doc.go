// Package index finds the resources that match a request, best first. Its answers
// are those of evaluating pair by pair.
//
// A [Table] holds the resources, and is shared. Each goroutine asks a [Searcher] of
// its own, which follows the table from one snapshot to the next (table.go). It gets
// the answers with less work than pair by pair:
//
//   - Each Requirements is split into conjuncts (split.go). The resources'
//     conjuncts that differ only in their literals form a family (family.go).
//     The rest are taken apart into comparisons that do (decision.go).
//   - A conjunct is evaluated for many rows at once (batch.go), over columns of
//     the attributes that it reads (attribute.go).
//   - Its verdicts are remembered for every request that agrees on what was read
//     (memo.go), and only rows that no remembered verdict rules out are evaluated
//     (filter.go).
//   - Requests that agree on all that was read form a class, which keeps its
//     matches and the best few of them in order (class.go, rank.go, bundle.go).
//     Requests that differ only in their amounts stay in one (variant.go).
//   - Requests that rank alike share the rows in that order (order.go), and an
//     offer is sought along it, so most rows are never tested.
//   - A change to a row is logged with the attributes that changed (log.go).
//     Memos catch up when they are next used (refresh.go).
//
// What was read is observed, never predicted. So TARGET[name] or eval() in a
// branch that is not taken costs nothing, and one that is taken is still right.
// Whatever a batch cannot do goes to the scalar evaluator.
package index
