package input

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// gcPercent makes the garbage collector run sooner than by default. A pool's ads are
// most of the heap and are never freed, so the default would nearly double the memory.
const gcPercent = 40

var heap struct {
	sync.Mutex
	// mayDelay is set by [TuneHeap], and cleared by the collection that was put off.
	mayDelay bool
	// delayed is set by the first file, and fileBytes is the size of all of them.
	delayed   bool
	fileBytes int64
}

// TuneHeap lets the loading of ads tune the garbage collector, unless GOGC or GOMEMLIMIT is set.
func TuneHeap() {
	heap.Lock()
	defer heap.Unlock()
	heap.mayDelay = os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == ""
}

// expectFile spares the collector from marking the same ads again each time the heap
// grows. A large file fills about half its size with ads that stay, so the next
// collection is put off until the heap is somewhat past that.
func expectFile(size int64) {
	const leastSlack, mostSlack, most = 32 << 20, 64 << 20, 4 << 30
	heap.Lock()
	defer heap.Unlock()
	if !heap.mayDelay {
		return
	}
	if !heap.delayed {
		heap.delayed = true
		debug.SetGCPercent(-1)
		// Nothing refers to this object, so the cleanup runs after the next collection.
		runtime.AddCleanup(new(*byte), resumeGC, gcPercent)
	}
	heap.fileBytes += size
	slack := min(leastSlack+heap.fileBytes/4, mostSlack)
	debug.SetMemoryLimit(min(heap.fileBytes/2+slack, most))
}

func resumeGC(percent int) {
	heap.Lock()
	defer heap.Unlock()
	heap.mayDelay = false
	debug.SetMemoryLimit(math.MaxInt64)
	debug.SetGCPercent(percent)
}
