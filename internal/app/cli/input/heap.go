package input

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// gcPercent makes the garbage collector run sooner than by default. A pool's ads are
// most of the heap and are never freed, so the default would nearly double the memory.
const gcPercent = 40

// mayDelayGC is set by [TuneHeap], and cleared by the first large file.
var mayDelayGC atomic.Bool

// TuneHeap tunes the garbage collector for loading ads, unless GOGC or GOMEMLIMIT is set.
func TuneHeap() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(gcPercent)
		mayDelayGC.Store(true)
	}
}

// expectFile spares the collector from marking the same ads again each time the heap
// grows. A large file fills about half its size with ads that stay, so the next
// collection is put off until the heap is somewhat past that.
func expectFile(size int64) {
	const large, slack, most = 64 << 20, 64 << 20, 4 << 30
	if size < large || !mayDelayGC.CompareAndSwap(true, false) {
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
