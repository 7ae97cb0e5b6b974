package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// configCommands has what makes each subcommand of config. Each has a file of its own.
var configCommands = []func() *cobra.Command{configCheckCommand, configReloadCommand, configImportCommand}

func configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Work with config files",
		Args:  takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var names []string
			for _, sub := range cmd.Commands() {
				names = append(names, sub.Name())
			}
			return usageError(cmd, fmt.Errorf("give one of %s", strings.Join(names, ", ")))
		},
	}
	for _, command := range configCommands {
		cmd.AddCommand(command())
	}
	return cmd
}
