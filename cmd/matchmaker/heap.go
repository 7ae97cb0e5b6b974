package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Nearly all of the heap is ads that stay, and each collection marks them all again.
// So a small heap may triple before the next one, but a large one grows by only a quarter.
const (
	mostGCPercent, leastGCPercent = 200, 25
	heapSlack                     = 256 << 20
)

// paceCollector sets the garbage collector's target, and does so again after each collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * heapSlack / max(live[0].Value.Uint64(), 1)
	debug.SetGCPercent(int(max(leastGCPercent, min(percent, mostGCPercent))))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
