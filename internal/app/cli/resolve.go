package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/matchmaker"
)

const outputDot = "dot"

func resolveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resolve FILE",
		Short: "Bind a TOSCA template or a gang of requests, all or nothing",
		Long: `Bind a TOSCA template or a gang of requests, all or nothing.

FILE is a TOSCA service template, a CSAR, or request ads that form one gang. An inventory is
a TOSCA file whose nodes are the providers, or one with substitution_mappings that
can realise an abstract node. With --server, the providers are those in its pool.
Nothing is reserved. The exit status is 1 if there is no solution, or none was found
within the budget.`,
		Example: `  negotiator resolve shop.yaml --inventory hosts.yaml --inventory elk.yaml --input region=eu
  negotiator resolve gang.ads --resources pool.ads
  negotiator resolve shop.yaml --inventory hosts.yaml -o dot | dot -Tsvg > shop.svg`,
		Args: takes(1, 1),
	}
	flags := addPoolFlags(cmd).withConfig()
	flags.onFiles = func() bool { return !cmd.Flags().Changed("server") }
	templates, output := addToscaFlags(cmd, flags.files).withInventory().withInputs(), addOutputFlag(cmd, outputDot)
	cmd.Flags().Lookup("server").Usage = "resolve in the pool of the server at this `address`, or several with commas"
	showAds := cmd.Flags().Bool("show-ads", false, "print the gang, its requests and the providers as ads, and resolve nothing")
	budget := cmd.Flags().Int("budget", 0, fmt.Sprintf("the most `steps` to search for (default %d, and %d for each member)",
		matchmaker.DefaultBudget, matchmaker.BudgetPerMember))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *budget < 0 {
			return usageError(cmd, errors.New("give a --budget of 1 or more"))
		}
		for _, flag := range []string{"resources", "inventory", "config", "show-ads"} {
			if !flags.onFiles() && cmd.Flags().Changed(flag) {
				return usageError(cmd, fmt.Errorf("--%s does not apply with --server, which resolves in the server's pool", flag))
			}
		}
		inventory, err := templates.inventory()
		if err != nil {
			return err
		}
		gang, err := templates.gang(args[0])
		if err != nil {
			return err
		}
		if *showAds {
			compiled, err := gang.Compile(inventory.Substitutes)
			if err != nil {
				return err
			}
			if err := flags.files.WarnOfTemplate(compiled.Warnings(slices.Values(inventory.Providers))); err != nil {
				return err
			}
			return printGangAds(cmd.OutOrStdout(), compiled.Ads(), inventory.Providers)
		}
		flags.local.Inventory = inventory
		return flags.use(func(pool backend.Pool) error {
			report, err := pool.Resolve(cmd.Context(), gang, *budget)
			if err != nil {
				return err
			}
			if report.Resolved && len(report.Bindings)+len(report.Unbound) == 0 {
				warn(cmd, "%s has nothing to bind. If it describes providers, give it as --inventory.", args[0])
			}
			if err := printReport(cmd, *output, report); err != nil || report.Resolved {
				return err
			}
			if flags.onFiles() && !cmd.Flags().Changed("inventory") && !cmd.Flags().Changed("resources") {
				warn(cmd, "No providers were given. Name them with --inventory or --resources, or use a server's with --server.")
			}
			return errNegative
		})
	}
	return cmd
}
