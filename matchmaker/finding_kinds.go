package matchmaker

// The values of [Finding.Kind]. Later releases may add others.
const (
	FindingUnknownName     = "unknown name"
	FindingWrongAd         = "wrong ad"
	FindingUnquotedString  = "unquoted string"
	FindingDoubledQuotes   = "doubled quotes"
	FindingType            = "type"
	FindingCase            = "case"
	FindingUndefined       = "undefined"
	FindingShadowedName    = "shadowed name"
	FindingUnknownFunction = "unknown function"
	FindingCycle           = "cycle"
	FindingNoRequirements  = "no requirements"
)

// The values of [Obstacle.Kind], besides those of a [Finding]. Later releases may add others.
const (
	ObstacleClause    = "clause"
	ObstacleConflict  = "conflict"
	ObstacleMissing   = "missing"
	ObstacleScattered = "scattered"
)
