package matchmaker_test

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestEveryKindOfFindingHasAConstant(t *testing.T) {
	values := func(name string, files ...string) (found []string) {
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range regexp.MustCompile(`(?m)^\t`+name+`[A-Z]\w* += "(.*)"$`).FindAllSubmatch(source, -1) {
				found = append(found, string(match[1]))
			}
		}
		if len(found) == 0 {
			t.Fatalf("%v have no kinds", files)
		}
		return slices.Sorted(slices.Values(found))
	}
	equal(t, values("(?:Finding|Obstacle)", "finding_kinds.go"), values("kind", "internal/explain/mistake.go", "internal/explain/cause.go"))
}
