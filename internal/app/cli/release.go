package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
)

func releaseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "release ID",
		Short:   "End a claim",
		Long:    "End a claim as done, which removes its request. With --refuse, the request waits again instead.",
		Example: "  negotiator release 42\n  negotiator release 42 --refuse",
		Args:    takes(1, 1),
	}
	refuse := cmd.Flags().Bool("refuse", false, "put the request back, to wait for another resource")
	server, done := addServerFlags(cmd), newReceipt(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		id, err := strconv.ParseUint(args[0], 10, 64)
		if err != nil {
			return fmt.Errorf("%q is not a claim id; 'negotiator claims' lists them", args[0])
		}
		return server.use(func(c *client.Client) (err error) {
			action := "released"
			if *refuse {
				action = "refused"
				_, err = c.RefuseClaim(cmd.Context(), &pb.RefuseClaimRequest{Id: id})
			} else {
				_, err = c.ReleaseClaim(cmd.Context(), &pb.ReleaseClaimRequest{Id: id})
			}
			if err != nil {
				return err
			}
			done.add(action, "claim", args[0])
			return done.print(cmd.OutOrStdout())
		})
	}
	return cmd
}
