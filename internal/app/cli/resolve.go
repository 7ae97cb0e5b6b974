package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
)

const outputDot = "dot"

func resolveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resolve FILE",
		Short: "Bind a TOSCA template or a gang of requests, all or nothing",
		Long: `Bind a TOSCA template or a gang of requests, all or nothing.

FILE is a TOSCA service template, or request ads that form one gang. An inventory is
a TOSCA file whose nodes are the providers, or one with substitution_mappings that
can realise an abstract node. With --server, the providers are those in its pool.
Nothing is reserved. The exit status is 1 if there is no solution, or none was found
within the budget.`,
		Example: `  negotiator resolve shop.yaml --inventory hosts.yaml --inventory elk.yaml --input region=eu
  negotiator resolve gang.ads --resources pool.ads
  negotiator resolve shop.yaml --inventory hosts.yaml -o dot | dot -Tsvg > shop.svg`,
		Args: takes(1, 1),
	}
	flags := &poolFlags{cmd: cmd, files: newLoader(cmd), now: addNowFlag(cmd),
		resources: addFilesFlag(cmd, "resources", "resource ads"), requests: new([]string)}
	cmd.Flags().StringVar(&flags.config, "config", "", "`file` with the pool's policy, as the server takes it")
	templates, output := addToscaFlags(cmd, flags.files).withInventory().withInputs(), addOutputFlag(cmd, outputDot)
	server := addServerFlags(cmd)
	cmd.Flags().Lookup("server").Usage = "resolve in the pool of the server at this `address`, or several with commas"
	showAds := cmd.Flags().Bool("show-ads", false, "print the gang, its requests and the providers as ads, and resolve nothing")
	budget := cmd.Flags().Int("budget", 0, fmt.Sprintf("the most `steps` to search for (default %d, and %d for each member)",
		matchmaker.DefaultBudget, matchmaker.BudgetPerMember))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *budget < 0 {
			return usageError(cmd, errors.New("give a --budget of 1 or more"))
		}
		if cmd.Flags().Changed("server") {
			result, err := server.resolve(flags, templates, args[0], *budget)
			if err != nil {
				return err
			}
			return printVerdict(cmd, *output, result)
		}
		providers, substitutes, err := templates.inventory()
		if err != nil {
			return err
		}
		g, err := templates.gang(args[0], substitutes)
		if err != nil {
			return err
		}
		if *showAds {
			return printGangAds(cmd.OutOrStdout(), g.ads, providers)
		}
		p, err := flags.open("")
		if err != nil {
			return err
		}
		for _, ad := range providers {
			if _, taken := p.Entry(matchmaker.ID{Kind: matchmaker.Resource, Name: matchmaker.NameOf(ad)}); taken {
				return fmt.Errorf("a provider and a resource are both named %q", matchmaker.NameOf(ad))
			}
			if _, err := p.Advertise(p.now, matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Resource}, Ad: ad}); err != nil {
				return err
			}
		}
		result := g.report(p.Resolve(p.now, g.Gang, matchmaker.Search{Budget: *budget}))
		for _, costly := range p.Costly() {
			warnSetAside(cmd, costly.ID, costly.Reason)
		}
		return printVerdict(cmd, *output, result)
	}
	return cmd
}

func printVerdict(cmd *cobra.Command, output string, r *answer.Report) error {
	if err := printReport(cmd, output, r); err != nil || r.Resolved {
		return err
	}
	return errNegative
}
