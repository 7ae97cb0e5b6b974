package cli

import (
	"os"
	"runtime/debug"
)

// TuneHeap has the garbage collector run sooner than is Go's habit, unless the
// user has said otherwise. Matching leaves it the second core.
func TuneHeap() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(40)
	}
}

// reserveHeap spares the garbage collector from marking the same ads again each
// time the heap grows. Loading a file fills about half of its size with ads that
// stay, so until then there is little to collect. The collector counts the
// returned bytes as live while the caller holds them, but nothing touches them,
// so they take no memory.
func reserveHeap(fileSize int64) []byte {
	const most = 256 << 20
	return make([]byte, min(max(fileSize/2, 0), most))
}
