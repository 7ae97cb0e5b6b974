// Package matchmaker pairs requests with resources, and keeps the books.
//
// A [Pool] is a state machine with no clock, disk or network. Each command takes
// the time and returns the [Change]s that it made, and the same commands always
// make the same changes. To make a pool durable, store the changes and give them
// to [Pool.Apply]; to run it live, call [Pool.Step] after each command and
// whenever [Pool.Due] says.
//
// Among the resources that match a request, the best has the highest pre-rank,
// then Rank of the request, then Rank of the resource, then post-rank, and then
// the first name. A match reserves nothing. A [Claim] is a match that was granted,
// and holds capacity until it ends: all of a plain resource, or the amounts asked
// for of a partitionable or shared one.
//
// A [View] is the pool at one moment, for any goroutine to ask while the pool goes on.
// [View.Match], [View.Explain] and [View.Resolve] are dry runs, which change nothing.
// Requests that must be granted together are a [Gang], and a gang that the
// pool repairs as resources come and go is an [Intent].
//
// The answers are those of evaluating each pair with package scope. They are
// found much faster than that, by an index.
package matchmaker
