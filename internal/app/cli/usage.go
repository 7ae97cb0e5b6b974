package cli

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
)

func usageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Sum the resource-hours of each submitter or group",
		Long: `Sum the resource-hours of each submitter or group, in ended and live claims.
A claim counts for as long as it lasted within the period. A group includes those below it.

The columns of tsv are name, claims, claim-hours, weight-hours, and each amount's hours as NAME=HOURS.`,
		Example: "  negotiator usage --from 7d\n  negotiator usage --by group --from 2026-06-01 --until 2026-07-01",
		Args:    takes(0, 0),
	}
	by := addChoiceFlag(cmd, "by", "", "whose hours to sum", "submitter", "group")
	period, server, output := addPeriodFlags(cmd), addServerFlags(cmd), addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return server.use(func(c *client.Client) error {
			resp, err := c.GetUsage(cmd.Context(), &pb.GetUsageRequest{Period: period, ByGroup: *by == "group"})
			if err != nil {
				return err
			}
			warnOfMissing(cmd, resp.Missing)
			return printUsage(cmd.OutOrStdout(), *output, resp.Usage)
		})
	}
	return cmd
}

// A listedUsage is a submitter's or a group's usage as -o json shows it.
type listedUsage struct {
	Name          string             `json:"name"`
	Claims        int64              `json:"claims"`
	ClaimHours    float64            `json:"claim_hours"`
	WeightHours   float64            `json:"weight_hours"`
	ResourceHours map[string]float64 `json:"resource_hours,omitempty"`
}

func printUsage(w io.Writer, output string, usage []*pb.Usage) error {
	if output == outputJSON {
		listed := make([]listedUsage, len(usage))
		for i, u := range usage {
			listed[i] = listedUsage{u.Name, u.Claims, u.ClaimHours, u.WeightHours, u.ResourceHours}
		}
		return writeJSON(w, listed)
	}
	decimals := 2
	if output == outputTSV {
		decimals = 6
	}
	hours := func(h float64) string { return strconv.FormatFloat(h, 'f', decimals, 64) }
	t := newTable(w, output, "Name", "Claims", "Claim-hours", "Weight-hours", "Resource-hours")
	for _, u := range usage {
		var amounts []string
		for _, name := range slices.Sorted(maps.Keys(u.ResourceHours)) {
			amounts = append(amounts, name+"="+hours(u.ResourceHours[name]))
		}
		t.row(cmp.Or(u.Name, "-"), strconv.FormatInt(u.Claims, 10), hours(u.ClaimHours), hours(u.WeightHours), strings.Join(amounts, " "))
	}
	return t.flush()
}
