package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// gcPercent has the garbage collector run sooner than is Go's habit, as a pool's
// ads are most of the heap and all of them stay.
const gcPercent = 40

// mayPutOff is set by [TuneHeap], and spent on the first large file.
var mayPutOff atomic.Bool

// TuneHeap lets the commands steer the garbage collector, unless the user does.
func TuneHeap() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(gcPercent)
		mayPutOff.Store(true)
	}
}

// expectFile spares the collector from marking the same ads again each time the heap
// grows. A large file fills about half its size with ads that stay, so the next
// collection is put off until the heap is somewhat past that.
func expectFile(size int64) {
	const large, slack, most = 64 << 20, 64 << 20, 4 << 30
	if size < large || !mayPutOff.CompareAndSwap(true, false) {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(min(size/2+slack, most))
	// Nothing refers to this object, so the cleanup runs after that collection.
	runtime.AddCleanup(new(*byte), func(percent int) {
		debug.SetMemoryLimit(math.MaxInt64)
		debug.SetGCPercent(percent)
	}, gcPercent)
}
