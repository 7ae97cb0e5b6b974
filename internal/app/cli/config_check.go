package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/config"
)

func configCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Check a server's config file, and say what it would change",
		Long: `Check a server's config file, with the tokens and certificates that it names.

With --server or $SYMMATCH_SERVER, also list how it differs from the settings in force there.
The columns of tsv are key, value in force, value in the file, and "reload" or "restart".`,
		Example: "  negotiator config check symmatch.yaml\n  negotiator config check draft.yaml --server 127.0.0.1:7618",
		Args:    takes(1, 1),
	}
	server, output := addServerFlags(cmd), addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		loaded, err := config.Load(args[0])
		if err != nil {
			return err
		}
		loaded.Insecure = loaded.Insecure || server.insecure
		file, err := loaded.Check()
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		if cmp.Or(server.address, os.Getenv("SYMMATCH_SERVER")) == "" {
			return printSettingChanges(cmd.OutOrStdout(), *output, nil, args[0]+" is valid")
		}
		return server.use(func(c *client.Client) error {
			inForce, err := c.GetConfig(cmd.Context(), &pb.GetConfigRequest{})
			if err != nil {
				return err
			}
			changes := slices.DeleteFunc(config.Settings(inForce.Settings).ChangesTo(file.Settings), func(c *pb.SettingChange) bool {
				return slices.Contains(inForce.Overridden, c.Key)
			})
			return printSettingChanges(cmd.OutOrStdout(), *output, changes, args[0]+" is valid, and would change "+counted(len(changes), "key"))
		})
	}
	return cmd
}

func configReloadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reload",
		Short: "Make a server read its config file again",
		Long: `Make a server read its config file again, as SIGHUP does. Given several addresses, reload each in turn.

The policy, identities, tokens, limits and certificates take effect at once. A bad file changes nothing.
The columns of tsv are key, old value, new value, and "reload" or, if it is not yet in force, "restart".`,
		Example: "  negotiator config reload\n  negotiator config reload --server a:7618,b:7618,c:7618",
		Args:    takes(0, 0),
	}
	server, output := addServerFlags(cmd), addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		addresses := strings.Split(cmp.Or(server.address, os.Getenv("SYMMATCH_SERVER"), defaultServer), ",")
		var changes []*pb.SettingChange
		for _, address := range addresses {
			server.address = address
			err := server.use(func(c *client.Client) error {
				resp, err := c.ReloadConfig(cmd.Context(), &pb.ReloadConfigRequest{})
				for _, change := range resp.GetChanges() {
					if !slices.ContainsFunc(changes, func(seen *pb.SettingChange) bool { return seen.Key == change.Key && seen.After == change.After }) {
						changes = append(changes, change)
					}
				}
				return err
			})
			if err != nil {
				return fmt.Errorf("%s was not reloaded: %w", address, err)
			}
		}
		return printSettingChanges(cmd.OutOrStdout(), *output, changes, "reloaded "+counted(len(addresses), "server"))
	}
	return cmd
}

// A listedSettingChange is a change as -o json shows it.
type listedSettingChange struct {
	Key          string `json:"key"`
	Before       string `json:"before"`
	After        string `json:"after"`
	NeedsRestart bool   `json:"needs_restart"`
}

// printSettingChanges prints the summary only for people.
func printSettingChanges(w io.Writer, output string, changes []*pb.SettingChange, summary string) error {
	switch output {
	case outputJSON:
		listed := make([]listedSettingChange, len(changes))
		for i, c := range changes {
			listed[i] = listedSettingChange{c.Key, c.Before, c.After, c.NeedsRestart}
		}
		return writeJSON(w, listed)
	case outputTable:
		if _, err := fmt.Fprintln(w, summary); err != nil || len(changes) == 0 {
			return err
		}
	}
	t := newTable(w, output, "Key", "Before", "After", "Takes")
	for _, c := range changes {
		takes := "reload"
		if c.NeedsRestart {
			takes = "restart"
		}
		t.row(c.Key, cmp.Or(c.Before, "-"), cmp.Or(c.After, "-"), takes)
	}
	return t.flush()
}
