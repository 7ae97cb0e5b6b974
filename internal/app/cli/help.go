package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// ServerFlag is the annotation of each flag that says how to reach a server.
const ServerFlag = "server"

// addFlagsApart adds the flags that reach a server. Help lists them after the command's own.
func addFlagsApart(cmd *cobra.Command, flags *pflag.FlagSet) {
	flags.VisitAll(func(f *pflag.Flag) { f.Annotations = map[string][]string{ServerFlag: nil} })
	cmd.Flags().AddFlagSet(flags)
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		usages := flags.FlagUsages()
		flags.VisitAll(func(f *pflag.Flag) { f.Hidden = true })
		if err := cmd.Root().UsageFunc()(cmd); err != nil {
			return err
		}
		cmd.Print("\nFlags for a server:\n", usages)
		return nil
	})
}
