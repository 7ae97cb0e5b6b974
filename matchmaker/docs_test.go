package matchmaker_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var goBlock = regexp.MustCompile("(?s)```go\n(.*?)```")

// Go runs the examples, so a block that is an excerpt of one compiles and does what it shows.
func TestEachBlockOfTheLibraryPageIsPartOfAnExample(t *testing.T) {
	files, err := filepath.Glob("../*/example_test.go")
	if err != nil {
		t.Fatal(err)
	}
	examples := ""
	for _, file := range append(files, "../classad/adfile/example_test.go") {
		examples += strings.ReplaceAll(readText(t, file), "\n\t", "\n")
	}
	blocks := goBlock.FindAllStringSubmatch(readText(t, "../docs/library.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no Go")
	}
	for _, block := range blocks {
		if !strings.Contains(examples, "\n"+block[1]) {
			t.Errorf("no example has:\n%s", block[1])
		}
	}
}

func readText(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
