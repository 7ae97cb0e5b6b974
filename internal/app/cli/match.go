package cli

import (
	"context"
	"errors"
	"io"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/matchmaker"
)

// A matchResult is the resources that match one request.
type matchResult struct {
	Request    string      `json:"request"`
	Matches    int         `json:"matches"`
	Best       *string     `json:"best"`
	Candidates []candidate `json:"candidates"`
	SetAside   string      `json:"set_aside,omitempty"`
}

type candidate struct {
	Resource     string `json:"resource"`
	PreRank      rank   `json:"pre_rank,omitempty"`
	RequestRank  rank   `json:"request_rank"`
	ResourceRank rank   `json:"resource_rank"`
	PostRank     rank   `json:"post_rank,omitempty"`
	Free         bool   `json:"free"`
}

// A rank may be infinite, which JSON has no word for.
type rank float64

func (r rank) String() string { return strconv.FormatFloat(float64(r), 'g', 12, 64) }

func (r rank) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, min(max(float64(r), -math.MaxFloat64), math.MaxFloat64), 'g', -1, 64), nil
}

func matchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "match --requests FILE",
		Short: "Count the resources that match each request, and name the best",
		Long: `Count the resources that match each request, and name the best.

A pair matches if both ads' Requirements hold. Nothing is reserved, so many requests
may have the same best resource, and it may be busy. Without --resources, the
requests are tried against the server's pool.`,
		Example: `  negotiator match --resources pool.ads --requests jobs.ads
  negotiator match --requests jobs.ads --top 5`,
		Args: onlyFlags,
	}
	flags, output, stats := addPoolFlags(cmd).withRequests().withConfig(), addOutputFlag(cmd), addStatsFlag(cmd)
	top := cmd.Flags().Int("top", 1, "list this many of the best resources in the table and in JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !flags.hasRequests() {
			return usageError(cmd, errors.New("give --requests"))
		}
		if *top < 1 {
			return usageError(cmd, errors.New("--top must be 1 or more"))
		}
		return flags.use(func(pool backend.Pool) error {
			requests, err := stats.load(pool)
			if err != nil {
				return err
			}
			results, err := matchAll(cmd.Context(), pool, requests, *top)
			if err != nil {
				return err
			}
			for _, r := range results {
				if r.SetAside != "" {
					warnSetAside(cmd, matchmaker.ID{Kind: matchmaker.Request, Name: r.Request}, r.SetAside)
				}
			}
			defer stats.print(cmd)
			return printMatches(cmd.OutOrStdout(), *output, results)
		})
	}
	return cmd
}

func matchAll(ctx context.Context, pool backend.Pool, requests []input.Ad, top int) ([]matchResult, error) {
	ads := make([]*classad.Ad, len(requests))
	for i, request := range requests {
		ads[i] = request.Ad
	}
	matches, err := pool.Match(ctx, ads, top)
	if err != nil {
		return nil, err
	}
	results := make([]matchResult, len(matches))
	for i, m := range matches {
		r := matchResult{Request: requests[i].Name, Matches: m.Count, SetAside: m.SetAside, Candidates: make([]candidate, len(m.Best))}
		for j, c := range m.Best {
			r.Candidates[j] = candidate{c.Resource, rank(c.PreRank), rank(c.RequestRank), rank(c.ResourceRank), rank(c.PostRank), c.Free}
		}
		results[i] = r
	}
	return results, nil
}

func printMatches(w io.Writer, output string, results []matchResult) error {
	if output == outputJSON {
		for i, r := range results {
			if len(r.Candidates) > 0 {
				results[i].Best = &r.Candidates[0].Resource
			}
		}
		return writeJSON(w, results)
	}
	t := newTable(w, output, "Request", "Matches", "Best", "Rank", "Free")
	for _, r := range results {
		request, count := r.Request, strconv.Itoa(r.Matches)
		switch {
		case len(r.Candidates) == 0:
			t.row(request, count, "-")
		case output == outputTSV:
			t.row(request, count, r.Candidates[0].Resource)
		default:
			for _, c := range r.Candidates {
				t.row(request, count, c.Resource, c.RequestRank.String(), map[bool]string{true: "yes", false: "no"}[c.Free])
				request, count = "", ""
			}
		}
	}
	return t.flush()
}
