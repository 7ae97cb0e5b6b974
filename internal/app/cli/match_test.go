package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/symmatch/symmatch/internal/app/cli"
)

// Resources of the same name must all be there, and in rank order.
func TestMatchOnFilesAgreesWithSorting(t *testing.T) {
	type candidate struct {
		Resource     string  `json:"resource"`
		RequestRank  float64 `json:"request_rank"`
		ResourceRank float64 `json:"resource_rank"`
	}
	type result struct {
		Matches    int         `json:"matches"`
		Candidates []candidate `json:"candidates"`
	}
	t.Chdir(t.TempDir())
	if err := os.WriteFile("job", []byte("[Requirements = other.Fit; Rank = other.Size]"), 0o600); err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		var pool strings.Builder
		var all []candidate
		for range r.IntN(12) {
			c, fit := candidate{fmt.Sprint("r", r.IntN(8)), float64(r.IntN(2)), float64(r.IntN(2))}, r.IntN(4) > 0
			fmt.Fprintf(&pool, "[Name = %q; Size = %v; Rank = %v; Fit = %v; Requirements = true]\n", c.Resource, c.RequestRank, c.ResourceRank, fit)
			if fit {
				all = append(all, c)
			}
		}
		key := func(c candidate) string { return fmt.Sprint(1-c.RequestRank, 1-c.ResourceRank, c.Resource) }
		slices.SortFunc(all, func(a, b candidate) int { return strings.Compare(key(a), key(b)) })
		top := 1 + r.IntN(8)

		var stdout, stderr bytes.Buffer
		args := strings.Fields(fmt.Sprint("match --resources - --requests job -o json --top ", top))
		cli.Run(t.Context(), args, strings.NewReader(pool.String()), &stdout, &stderr)
		var got []result
		if err := json.Unmarshal(stdout.Bytes(), &got); err != nil {
			t.Fatal(err, stderr.String())
		}
		if diff := cmp.Diff([]result{{len(all), all[:min(top, len(all))]}}, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("%s(-want +got):\n%s", pool.String(), diff)
		}
	}
}
