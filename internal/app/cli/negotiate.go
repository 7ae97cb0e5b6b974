package cli

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/matchmaker"
)

func negotiateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "negotiate",
		Short: "Grant each request the best resource that is free, and say why the rest wait",
		Long: `Grant each request the best resource that is free, and say why the rest wait.

On files this is a what-if: it shows what a policy would do with a pool and a queue,
and changes nothing. Without --resources, it runs a cycle in the server's pool.

Resources that a dump shows as claimed, and jobs that are not idle, are passed over.`,
		Example: `  negotiator negotiate --resources pool.ads --requests jobs.ads
  negotiator negotiate --resources pool.ads --requests jobs.ads --config quotas.yaml --summary`,
		Args: onlyFlags,
	}
	flags, output, stats := addPoolFlags(cmd).withRequests().withConfig().withAccounts(), addOutputFlag(cmd), addStatsFlag(cmd)
	flags.onlyOnFiles = []string{"requests", "config", "accounts", "order", "now"}
	order := addChoiceFlag(cmd, "order", "", "serve submitters by fair share, or requests as they come", "fair", "input")
	summary := cmd.Flags().Bool("summary", false, "print only what each submitter and group got")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if flags.onFiles() && !flags.hasRequests() {
			return usageError(cmd, errors.New("give --requests too"))
		}
		if cmd.Flags().Changed("order") {
			flags.local.Order = *order
		}
		// Reasons and shares take time, so they are asked for only if they are printed.
		withReasons, withShares := *output != outputTSV && !*summary, *output == outputTable || *summary
		return flags.use(func(pool backend.Pool) error {
			if _, err := stats.load(pool); err != nil {
				return err
			}
			n, err := pool.Negotiate(cmd.Context(), withReasons)
			if err != nil {
				return err
			}
			warnPassedOver(cmd, n.PassedOver.Resources, n.PassedOver.Requests)
			var shares matchmaker.Shares
			if withShares {
				if shares, err = pool.Shares(cmd.Context()); err != nil {
					return err
				}
			}
			defer stats.print(cmd)
			if *summary {
				return sharesOf(shares).printSummary(cmd.OutOrStdout(), *output)
			}
			return printOutcomes(cmd.OutOrStdout(), *output, n.Outcomes, shares)
		})
	}
	return cmd
}

func warnPassedOver(cmd *cobra.Command, resources, requests int) {
	var parts []string
	if resources > 0 {
		parts = append(parts, counted(resources, "resource")+" whose State is Claimed, Matched, Preempting or Drained (or that are offline, or no slots)")
	}
	if requests > 0 {
		parts = append(parts, counted(requests, "request")+" whose JobStatus is not 1 (or whose universe needs no slot)")
	}
	if len(parts) > 0 {
		warn(cmd, "passed over %s", strings.Join(parts, ", and "))
	}
}

// printOutcomes prints a row for each claim, and for each request that has none. A table ends with the shares.
func printOutcomes(w io.Writer, output string, outcomes []backend.Outcome, shares matchmaker.Shares) error {
	if output == outputJSON {
		return writeJSON(w, listOutcomes(outcomes))
	}
	t := newTable(w, output, "Request", "Resource", "Detail")
	for _, o := range outcomes {
		switch {
		case output == outputTSV:
			t.row(o.Request, cmp.Or(o.Resource, "-"))
		case o.Resource == "":
			t.row(o.Request, "-", o.Reason.String())
		default:
			t.row(withIndex(o.Request, o.Index), o.Resource, cmp.Or(amountsText(o.Amounts), "-"))
		}
	}
	if err := t.flush(); err != nil || output == outputTSV {
		return err
	}
	if _, err := io.WriteString(w, "\n"); err != nil {
		return err
	}
	return sharesOf(shares).printSummary(w, output)
}

// A listedOutcome is an outcome as -o json shows it.
type listedOutcome struct {
	Request  string  `json:"request"`
	Index    *int    `json:"index,omitempty"`
	Resource *string `json:"resource"`
	listedAmounts
	Reason string `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
}

func listOutcomes(outcomes []backend.Outcome) []listedOutcome {
	listed := make([]listedOutcome, len(outcomes))
	for i, o := range outcomes {
		listed[i] = listedOutcome{Request: o.Request, Index: o.Index, listedAmounts: listAmounts(o.Amounts), Detail: o.Reason.Detail}
		if o.Resource != "" {
			listed[i].Resource = new(o.Resource)
		}
		if o.Reason.Kind != 0 {
			listed[i].Reason = o.Reason.Kind.String()
		}
	}
	return listed
}
