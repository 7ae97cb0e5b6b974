package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addFlagsApart adds the flags that reach a server. Help lists them after the command's own.
func addFlagsApart(cmd *cobra.Command, flags *pflag.FlagSet) {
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
