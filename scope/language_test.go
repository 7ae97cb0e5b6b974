package scope_test

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/symmatch/symmatch/internal/langcase"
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
				if got := c.Answer(caseTime); !same(got, c.Want) {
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

// same compares two answers. A wanted answer with no value fixes only the type.
func same(got, want langcase.Answer) bool {
	if got.Type != want.Type || want.Value == nil {
		return got.Type == want.Type
	}
	switch want.Type {
	case "boolean":
		return decode[bool](got) == decode[bool](want)
	case "real", "reltime":
		a, _ := strconv.ParseFloat(decode[string](got), 64)
		b, _ := strconv.ParseFloat(decode[string](want), 64)
		return a == b || math.Abs(a-b) <= 1e-14*math.Abs(b) && !math.IsInf(b, 0) || math.IsNaN(a) && math.IsNaN(b)
	case "list":
		return slices.EqualFunc(decode[[]langcase.Answer](got), decode[[]langcase.Answer](want), same)
	case "record":
		return maps.EqualFunc(decode[map[string]langcase.Answer](got), decode[map[string]langcase.Answer](want), same)
	default:
		return decode[string](got) == decode[string](want)
	}
}

func decode[T any](a langcase.Answer) T {
	var v T
	if err := json.Unmarshal(a.Value, &v); err != nil {
		panic(err)
	}
	return v
}
