package tosca

import "github.com/symmatch/symmatch/tosca/internal/model"

// Input that is past one of these limits is refused with the limit's name.
const (
	MaxBytes      = model.MaxBytes      // a template with all its imports
	MaxFiles      = model.MaxFiles      // a template with all its imports
	MaxEntries    = model.MaxEntries    // files in one archive, or in one folder of profiles
	MaxNesting    = model.MaxNesting    // levels of YAML, of derivation, of substitution, and of values that read values
	MaxAliasNodes = model.MaxAliasNodes // YAML nodes that aliases add to one file
	MaxValueBytes = model.MaxValueBytes // one value that functions compute
	MaxProviders  = model.MaxProviders  // nodes in one inventory
	MaxMembers    = model.MaxMembers    // nodes, and requests, in one topology with all its substitutions
)
