package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Describe the server, and count what is in its pool",
		Example: "  negotiator status --server 127.0.0.1:7618 -o json",
		Args:    takes(0, 0),
	}
	server, output := addServerFlags(cmd), addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return server.use(func(c *client.Client) error {
			s, err := c.Status(cmd.Context(), &pb.StatusRequest{})
			if err != nil {
				return err
			}
			facts := []struct {
				name  string
				value any
			}{
				{"leader", s.Leader}, {"version", s.Version}, {"started", s.Started.AsTime().Format(time.RFC3339)},
				{"manual", s.Manual}, {"revision", revisionText(s.Revision)},
				{"resources", s.Resources}, {"requests", s.Requests}, {"claims", s.Claims},
				{"store_bytes", s.StoreBytes}, {"store_error", s.StoreError}, {"identity", s.Identity}, {"role", wire.Word(s.Role)},
			}
			if *output == outputJSON {
				object := map[string]any{}
				for _, f := range facts {
					object[f.name] = f.value
				}
				return writeJSON(cmd.OutOrStdout(), object)
			}
			t := newTable(cmd.OutOrStdout(), *output, "Fact", "Value")
			for _, f := range facts {
				if f.value != "" {
					t.row(f.name, fmt.Sprint(f.value))
				}
			}
			return t.flush()
		})
	}
	return cmd
}
