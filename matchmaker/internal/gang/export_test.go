package gang

// SetBacktrackLimit lets a test reach the thorough search with small gangs. It returns the old value.
func SetBacktrackLimit(n int) int {
	n, backtrackLimit = backtrackLimit, n
	return n
}
