package gang

// SetPatience lets a test reach the thorough search with small gangs. It returns the old value.
func SetPatience(n int) int {
	n, patience = patience, n
	return n
}
