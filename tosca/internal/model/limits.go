package model

// Input that is past one of these limits is refused with the limit's name.
const (
	MaxBytes      = 64 << 20  // a template with all its imports
	MaxFiles      = 1000      // a template with all its imports
	MaxEntries    = 100_000   // files in one archive, or in one folder of profiles
	MaxNesting    = 100       // levels of YAML, of derivation, of substitution, and of values that read values
	MaxAliasNodes = 2_000_000 // YAML nodes that aliases add to one file
	MaxValueBytes = 1 << 20   // one value that functions compute
	MaxProviders  = 1_000_000 // nodes in one inventory
	MaxMembers    = 10_000    // nodes, and requests, in one topology with all its substitutions
)

// FailLimit is Fail for input that is past a limit, which nothing tolerates.
func (p Position) FailLimit(name string, limit int, what string) {
	err := p.Errorf("more than %d %s (limit %s)", limit, what, name)
	err.Fatal = true
	panic(err)
}
