package scope_test

import (
	"fmt"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/scope"
)

func Example() {
	job := classad.MustParse(`[RequestCpus = 2; Requirements = other.Cpus >= RequestCpus; Rank = other.Memory]`)
	machine := classad.MustParse(`[Cpus = 8; Memory = 16384; Requirements = other.RequestCpus <= 4]`)
	pair := scope.Pair{Left: job, Right: machine}
	fmt.Println(pair.Matches(), pair.LeftRank())
	// Output: true 16384
}

func ExamplePair_Trace() {
	pair := scope.Pair{
		Left:  classad.MustParse(`[AccountingGroup = "physics.ada"; AG = split(AccountingGroup, ".")[0]]`),
		Right: classad.MustParse(`[AccountingGroup = "chemistry.bo"]`),
	}
	_, steps := pair.Trace(scope.Right, classad.MustParseExpr(`other.AG`))
	for ; len(steps) > 0; steps = steps[0].Steps {
		fmt.Println(steps[0].Side, steps[0].Name, steps[0].Value)
	}
	// Output:
	// LEFT AG "physics"
	// LEFT AccountingGroup "physics.ada"
}
