// Package gang binds a tree of requests, all together or not at all.
//
// Each member is a variable whose values are resources, and each OneOf or
// Optional is one whose values are its branches (tree.go). The search assigns
// them in a fixed order, in which a member follows those that it reads (order.go).
// It takes a member's candidates from the index, best first, and books each
// tentative claim there, so later members see what is left (site.go).
//
// A failure names the variables that caused it, and the search goes straight back
// to the latest of those (search.go). A member that was only read, not in the
// way, skips the resources that would read the same.
//
// Most gangs need little more. One that does is searched again, thoroughly:
//
//   - What the mandatory members need is counted against what there is (bound.go).
//   - Like members that must share a rack, or another domain, are counted against the
//     room in each, and a domain that is too small is not tried (cohort.go).
//   - Members that nothing tells apart form a run. Their order does not matter, so
//     a resource that failed for one is not tried for the next. And as each resource
//     takes so many of them whatever the rest do, a run that finds too few places
//     would find no more by moving (order.go, search.go).
//
// The search is complete provided that taking from a resource never makes it match.
package gang
