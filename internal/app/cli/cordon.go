package cli

import (
	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
)

func cordonCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cordon NAME",
		Short:   "Stop a resource from granting more claims",
		Long:    "Stop a resource from granting more claims. It keeps those that it has.",
		Example: "  negotiator cordon gpu-07\n  negotiator cordon gpu-07 --undo",
		Args:    takes(1, 1),
	}
	undo := cmd.Flags().Bool("undo", false, "let the resource grant claims again")
	server, done := addServerFlags(cmd), newReceipt(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return server.use(func(c *client.Client) error {
			if _, err := c.Cordon(cmd.Context(), &pb.CordonRequest{Resource: args[0], Undo: *undo}); err != nil {
				return err
			}
			done.add(cordonWord(!*undo), "resource", args[0])
			return done.print(cmd.OutOrStdout())
		})
	}
	return cmd
}

func cordonWord(cordoned bool) string {
	if cordoned {
		return "cordoned"
	}
	return "uncordoned"
}
