package scope_test

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/symmatch/symmatch/internal/lang/langcase"
)

var caseTime = time.Unix(1783286400, 0)

type languageCase struct {
	langcase.Question
	Want langcase.Answer `json:"want"`
}

func TestLanguage(t *testing.T) {
	files, err := filepath.Glob("testdata/language/*.jsonl")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			for _, c := range readCases(t, file) {
				if got := c.Answer(caseTime); !got.Agrees(c.Want) {
					question, _ := json.Marshal(c.Question)
					t.Errorf("%s\n got %s %s\nwant %s %s", question, got.Type, got.Value, c.Want.Type, c.Want.Value)
				}
			}
		})
	}
}

func readCases(t *testing.T, file string) []languageCase {
	t.Helper()
	f, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var cases []languageCase
	for decoder := json.NewDecoder(f); ; {
		var c languageCase
		if err := decoder.Decode(&c); errors.Is(err, io.EOF) {
			return cases
		} else if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
}
