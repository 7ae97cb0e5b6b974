package cli

import (
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire/message"
)

// A listedClaim is a claim as -o json shows it.
type listedClaim struct {
	ID        uint64 `json:"id"`
	Request   string `json:"request"`
	Resource  string `json:"resource"`
	Submitter string `json:"submitter"`
	listedAmounts
	Granted  time.Time `json:"granted"`
	AcceptBy time.Time `json:"accept_by,omitzero"`
}

func listClaim(c *pb.Claim) *listedClaim {
	out := &listedClaim{
		ID: c.Id, Request: c.Request, Resource: c.Resource, Submitter: c.Submitter, Granted: c.Granted.AsTime(),
		listedAmounts: listAmounts(message.DecodeAmounts(c.Amounts)),
	}
	if c.AcceptBy != nil {
		out.AcceptBy = c.AcceptBy.AsTime()
	}
	return out
}

func claimsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "claims",
		Short:   "List the server's live claims",
		Long:    "List the server's live claims, oldest first. The columns of tsv are request, resource and claim id.",
		Example: "  negotiator claims\n  negotiator claims --resource gpu-07 -o json",
		Args:    takes(0, 0),
	}
	filter, server, output := addFilterFlags(cmd), addServerFlags(cmd), addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return server.use(func(c *client.Client) error {
			var claims []*pb.Claim
			for claim, err := range c.ListAllClaims(cmd.Context(), &pb.ListClaimsRequest{Filter: filter}) {
				if err != nil {
					return err
				}
				claims = append(claims, claim)
			}
			return printClaims(cmd.OutOrStdout(), *output, claims)
		})
	}
	return cmd
}

func printClaims(w io.Writer, output string, claims []*pb.Claim) error {
	if output == outputJSON {
		listed := make([]*listedClaim, len(claims))
		for i, c := range claims {
			listed[i] = listClaim(c)
		}
		return writeJSON(w, listed)
	}
	t := newTable(w, output, "Request", "Resource", "Claim", "Submitter", "Granted", "Takes")
	for _, c := range claims {
		cells := []string{c.Request, c.Resource, strconv.FormatUint(c.Id, 10)}
		if output == outputTable {
			granted := c.Granted.AsTime().Local().Format(time.DateTime)
			if c.AcceptBy != nil {
				granted += " (not accepted yet)"
			}
			cells = append(cells, c.Submitter, granted, amountsText(message.DecodeAmounts(c.Amounts)))
		}
		t.row(cells...)
	}
	return t.flush()
}
