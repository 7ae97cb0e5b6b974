package cli

// reserveHeap spares the garbage collector from marking the same ads again each
// time the heap doubles. Loading a file fills about two thirds of its size with ads that
// stay, so until then there is little to collect. The collector counts the
// returned bytes as live while the caller holds them, but nothing touches them,
// so they take no memory.
func reserveHeap(fileSize int64) []byte {
	const most = 256 << 20
	return make([]byte, min(max(fileSize*2/3, 0), most))
}
