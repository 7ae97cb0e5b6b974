package cli

import (
	"fmt"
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
	Index     *int32 `json:"index,omitempty"`
	Within    string `json:"within,omitempty"`
	Resource  string `json:"resource"`
	Submitter string `json:"submitter"`
	listedAmounts
	Granted  time.Time `json:"granted"`
	AcceptBy time.Time `json:"accept_by,omitzero"`
}

func listClaim(c *pb.Claim) *listedClaim {
	out := &listedClaim{
		ID: c.Id, Request: c.Request, Resource: c.Resource, Submitter: c.Submitter, Granted: c.Granted.AsTime(),
		Index: c.Index, Within: c.Within, listedAmounts: listAmounts(message.DecodeAmounts(c.Amounts)),
	}
	if c.AcceptBy != nil {
		out.AcceptBy = c.AcceptBy.AsTime()
	}
	return out
}

// withIndex names a part of an array or a multi-host job in a table, as sweep[3]. The index is nil for any other request.
func withIndex[Index int | int32](request string, index *Index) string {
	if index == nil {
		return request
	}
	return fmt.Sprintf("%s[%d]", request, *index)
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
			cells[0] = withIndex(c.Request, c.Index)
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
