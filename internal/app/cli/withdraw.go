package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"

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

A request that had a claim on a withdrawn resource waits again in its old place.

--constraint selects requests, or with --kind resources it selects resources. To see
which it would remove, give the same --constraint and --kind to query.`,
		Example: "  negotiator withdraw --resource gpu-07\n  negotiator withdraw --request build-1 --request build-2\n" +
			`  negotiator withdraw --constraint 'Owner == "ada"'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return usageError(cmd, fmt.Errorf("unexpected %q; put --resource or --request before a name", args[0]))
		},
	}
	resources := cmd.Flags().StringArray("resource", nil, "the `name` of a resource")
	requests := cmd.Flags().StringArray("request", nil, "the `name` of a request, or a job's id such as 812.3")
	constraint := cmd.Flags().String("constraint", "", "remove every request in which this `expression` is true")
	selectedKind := addChoiceFlag(cmd, "kind", "", "the kind of ad that --constraint selects", "requests", "resources")
	server, done := addServerFlags(cmd), newReceipt(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var ids []*pb.AdID
		for kind, names := range [][]string{pb.Kind_KIND_RESOURCE: *resources, pb.Kind_KIND_REQUEST: *requests} {
			for _, name := range names {
				ids = append(ids, &pb.AdID{Kind: pb.Kind(kind), Name: name})
			}
		}
		selects := *constraint != ""
		switch {
		case len(ids) == 0 && !selects:
			return usageError(cmd, errors.New("give --resource or --request, or else --constraint"))
		case len(ids) > 0 && (selects || cmd.Flags().Changed("kind")):
			return usageError(cmd, errors.New("--constraint and --kind cannot go with --resource or --request"))
		case selects:
			if _, err := parseArgument(cmd, "--constraint", *constraint); err != nil {
				return err
			}
		}
		return server.use(func(c *client.Client) (err error) {
			for _, id := range ids {
				if id.Kind != pb.Kind_KIND_REQUEST {
					continue
				}
				if id.Name, err = backend.NameIn(cmd.Context(), &backend.Remote{Client: c}, id.Name); err != nil {
					return err
				}
			}
			if selects {
				if ids, err = selectAds(cmd.Context(), c, wire.Enum[pb.Kind](strings.TrimSuffix(*selectedKind, "s")), *constraint); err != nil {
					return err
				}
				if len(ids) == 0 {
					warn(cmd, "no %s satisfy the constraint", *selectedKind)
				}
			}
			failures, err := withdraw(cmd.Context(), c, ids, selects, done)
			if printErr := done.print(cmd.OutOrStdout()); err == nil {
				err = errors.Join(append(failures, printErr)...)
			}
			return err
		})
	}
	return cmd
}

func selectAds(ctx context.Context, c *client.Client, kind pb.Kind, constraint string) (ids []*pb.AdID, _ error) {
	for entry, err := range c.QueryAll(ctx, &pb.QueryRequest{Kind: kind, Constraint: constraint, Format: pb.AdFormat_AD_FORMAT_NONE}) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, entry.Id)
	}
	return ids, nil
}

// withdraw returns why single ads failed apart from why a call did. With mayHaveLeft, an ad that is gone is no failure.
func withdraw(ctx context.Context, c *client.Client, ids []*pb.AdID, mayHaveLeft bool, done *receipt) (failures []error, err error) {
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
			if result.Failure == nil {
				done.add("withdrew", wire.Word(batch[i].Kind), result.Name)
			} else if !mayHaveLeft || codes.Code(result.Failure.Code) != codes.NotFound {
				failures = append(failures, errors.New(result.Failure.Message))
			}
		}
	}
	return failures, nil
}
