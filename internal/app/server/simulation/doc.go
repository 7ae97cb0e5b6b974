// Package simulation tests the parts of the server together. It holds only tests.
//
// A seed gives a script: commands, policies, steps of the clock and faults. The script runs on two
// replicas, each with the server's own service, keeper and leases, which share a store in a file.
// The clock is that of testing/synctest, so it moves only when a step says so. The script takes
// the place of the network and of etcd's election.
//
// A model reads every commit. It keeps ads and claims in plain maps, evaluates one pair at a time,
// and searches by brute force, so it shares no code with the index or the scheduler. The constants
// of the type invariant say what it checks. A script that fails is cut down to the steps that matter.
package simulation
