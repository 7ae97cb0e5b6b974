package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/internal/app/cli/backend"
)

// withWholePool gives explain the flags --summary and --idle, which take the place of its usual run.
func withWholePool(cmd *cobra.Command, flags *poolFlags, stats *stopwatch, output, resource *string) *cobra.Command {
	summary := cmd.Flags().Bool("summary", false, "put all the requests that wait under a few causes")
	idle := cmd.Flags().Bool("idle", false, "put all the capacity that nothing uses under a few causes")
	cmd.Long += `

--summary and --idle are about the whole pool, and their exit status is 0.
On files they speak of the pool after a negotiation.`
	cmd.Example += "\n  negotiator explain --summary\n  negotiator explain --idle --resources pool.ads --requests jobs.ads"
	usual := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case !*summary && !*idle:
			return usual(cmd, args)
		case *summary && *idle:
			return usageError(cmd, errors.New("give --summary or --idle, not both"))
		case len(args) > 0:
			return usageError(cmd, errors.New("--summary and --idle are about the whole pool, and take no NAME"))
		case *summary && *resource != "":
			return usageError(cmd, errors.New("--resource does not go with --summary"))
		case *summary && flags.onFiles() && !flags.hasRequests():
			return usageError(cmd, errors.New("give --requests too"))
		}
		flags.onlyOnFiles = append(flags.onlyOnFiles, "requests")
		return flags.use(func(pool backend.Pool) error {
			if _, err := stats.load(pool); err != nil {
				return err
			}
			if *idle {
				s, err := pool.ExplainIdle(cmd.Context(), *resource)
				if err != nil {
					return err
				}
				defer stats.print(cmd)
				return printIdle(cmd.OutOrStdout(), *output, s)
			}
			s, err := pool.ExplainQueue(cmd.Context())
			if err != nil {
				return err
			}
			defer stats.print(cmd)
			return printQueue(cmd.OutOrStdout(), *output, s, flags.now.Time)
		})
	}
	return cmd
}
