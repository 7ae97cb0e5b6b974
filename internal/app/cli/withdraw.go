package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/wire"
)

func withdrawCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "withdraw",
		Short: "Remove ads from the server's pool",
		Long: `Remove ads from the server's pool, and end their claims.

A request that had a claim on a withdrawn resource waits again in its old place.`,
		Example: "  negotiator withdraw --resource gpu-07\n  negotiator withdraw --request build-1 --request build-2",
		Args:    takes(0, 0),
	}
	resources := cmd.Flags().StringArray("resource", nil, "the `name` of a resource")
	requests := cmd.Flags().StringArray("request", nil, "the `name` of a request, or a job's id such as 812.3")
	server, done := addServerFlags(cmd), newReceipt(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var ids []*pb.AdID
		for kind, names := range [][]string{pb.Kind_KIND_RESOURCE: *resources, pb.Kind_KIND_REQUEST: *requests} {
			for _, name := range names {
				ids = append(ids, &pb.AdID{Kind: pb.Kind(kind), Name: name})
			}
		}
		if len(ids) == 0 {
			return usageError(cmd, errors.New("give --resource or --request"))
		}
		return server.use(func(c *client.Client) error {
			for _, id := range ids {
				if id.Kind != pb.Kind_KIND_REQUEST {
					continue
				}
				var err error
				if id.Name, err = backend.NameIn(cmd.Context(), &backend.Remote{Client: c}, id.Name); err != nil {
					return err
				}
			}
			failures, err := withdraw(cmd.Context(), c, ids, done)
			if printErr := done.print(cmd.OutOrStdout()); err == nil {
				err = errors.Join(append(failures, printErr)...)
			}
			return err
		})
	}
	return cmd
}

// withdraw returns why single ads failed apart from why a call did.
func withdraw(ctx context.Context, c *client.Client, ids []*pb.AdID, done *receipt) (failures []error, err error) {
	for most := wire.MaxBatch; len(ids) > 0; {
		batch := ids[:min(most, len(ids))]
		resp, err := c.Withdraw(ctx, &pb.WithdrawRequest{Ids: batch})
		if wire.Reason(err) == wire.ReasonRequestTooLarge && len(batch) > 1 {
			most = len(batch) / 2
			continue
		} else if err != nil {
			return failures, err
		}
		ids = ids[len(batch):]
		for i, result := range resp.Results {
			if result.Failure != nil {
				failures = append(failures, errors.New(result.Failure.Message))
			} else {
				done.add("withdrew", wire.Word(batch[i].Kind), result.Name)
			}
		}
	}
	return failures, nil
}
