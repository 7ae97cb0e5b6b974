package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/matchmaker"
)

// An explained is a question with its explanation, ready to print.
type explained struct {
	matchmaker.Question
	matchmaker.Explanation
	// style is that of the request's file, so that a suggestion can be pasted into it.
	style classad.Style
}

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [--requests FILE] [--resource NAME] [NAME]",
		Short: "Say why a request matches nothing, or waits, and what to change",
		Long: `Say why a request matches nothing, or waits, and what to change.

NAME picks one request: from --requests, or else from the server's pool. It may be
a job's id, such as 812.3. Without it, every request in --requests is explained.
With --resource and NAME, only that pair is. With --resource alone, the question is
why no request takes that resource.

The exit status is 1 if anything that was asked about has no match.`,
		Example: `  negotiator explain --resources pool.ads --requests job.ad
  negotiator explain 1234.0
  negotiator explain 1234.0 --resource slot1@node7
  negotiator explain --resource slot1@node7`,
		Args: takes(0, 1),
	}
	flags, output, stats := addPoolFlags(cmd).withRequests().withConfig().withAccounts(), addOutputFlag(cmd), addStatsFlag(cmd)
	resource := cmd.Flags().String("resource", "", "`name` of one resource to ask about")
	all := cmd.Flags().Bool("all", false, "show every clause and cause, uncut")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		q := matchmaker.Question{Resource: *resource}
		if len(args) > 0 {
			q.Request = args[0]
		}
		if !flags.hasRequests() && (flags.onFiles() || q == matchmaker.Question{}) {
			return usageError(cmd, errors.New("give --requests, or the name of an ad on the server"))
		}
		// Requests in files are each asked about, except that in a pool of files
		// --resource alone asks why none of them takes that resource.
		aboutResource := flags.onFiles() && q.Request == "" && q.Resource != ""
		return flags.use(func(pool backend.Pool) error {
			requests, err := stats.load(pool)
			if err != nil {
				return err
			}
			if flags.hasRequests() {
				q.Request, err = backend.NameAmong(requests, q.Request)
			} else {
				q.Request, err = backend.NameIn(cmd.Context(), pool, q.Request)
			}
			if err != nil {
				return err
			}
			results := []explained{{Question: q}}
			if flags.hasRequests() && !aboutResource {
				if results, err = questionsFor(q, requests); err != nil {
					return err
				}
			}
			if err := explainAll(cmd.Context(), pool, results); err != nil {
				return err
			}
			defer stats.print(cmd)
			if err := printExplanations(cmd.OutOrStdout(), *output, results, *all); err != nil {
				return err
			}
			if slices.ContainsFunc(results, func(a explained) bool { return a.Matches == 0 }) {
				return errNegative
			}
			return nil
		})
	}
	return withPod(withWholePool(cmd, flags, stats, output, resource), flags.now, output, resource, all)
}

// questionsFor returns q for each of the requests that it is about. A gang's ad is
// left out in favour of its members, unless it is named or is the only request.
func questionsFor(q matchmaker.Question, requests []input.Ad) ([]explained, error) {
	var results []explained
	for _, r := range requests {
		if q.Request == r.Name || q.Request == "" && (len(requests) == 1 || !matchmaker.IsGangAd(r.Ad)) {
			a := explained{Question: matchmaker.Question{Request: r.Name, Ad: r.Ad, Resource: q.Resource}}
			if r.Format == adfile.Long {
				a.style = classad.StyleLong
			}
			results = append(results, a)
		}
	}
	switch {
	case len(results) > 0:
		return results, nil
	case q.Request != "":
		return nil, fmt.Errorf("--requests has no request named %q", q.Request)
	default:
		return nil, errors.New("--requests has no requests")
	}
}

// explainAll sets the Explanation of each result.
func explainAll(ctx context.Context, pool backend.Pool, results []explained) error {
	questions := make([]matchmaker.Question, len(results))
	for i, a := range results {
		questions[i] = a.Question
	}
	explanations, err := pool.Explain(ctx, questions)
	for i, e := range explanations {
		results[i].Explanation = e
	}
	return err
}

func printExplanations(w io.Writer, output string, results []explained, all bool) error {
	switch output {
	case outputJSON:
		listed := make([]listedExplanation, len(results))
		for i, a := range results {
			listed[i] = a.listed()
		}
		return writeJSON(w, listed)
	case outputTSV:
		t := newTable(w, output)
		for _, a := range results {
			name := a.Request
			if name == "" {
				name = a.Resource
			}
			t.row(name, strconv.Itoa(a.Matches), a.Verdict)
		}
		return t.flush()
	default:
		return printReports(w, results, all)
	}
}
