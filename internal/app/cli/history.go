package cli

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

const outputLong = "long"

func historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [REQUEST]",
		Short: "List what ran where, and how it ended",
		Long: `List the claims that have ended and the requests that left without one, oldest first.

The columns of tsv are request, resource, claim id, submitter, end, seconds run, cause, outcome
and result. With -o long, each finished job is an ad, as condor_history -long prints it.`,
		Example: "  negotiator history --from 24h\n  negotiator history build-42 -o json\n  negotiator history --from 7d -o long > week.ads",
		Args:    takes(0, 1),
	}
	req := &pb.ListHistoryRequest{}
	cmd.Flags().StringVar(&req.Request, "request", "", "only about the request with this `name`")
	cmd.Flags().StringVar(&req.Resource, "resource", "", "only about the resource with this `name`")
	cmd.Flags().StringVar(&req.Submitter, "submitter", "", "only about the submitter with this `name`")
	last := cmd.Flags().Uint("last", 0, "only the latest `n` entries")
	period, server, output := addPeriodFlags(cmd), addServerFlags(cmd), addOutputFlag(cmd, outputLong)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 && req.Request != "" {
			return usageError(cmd, errors.New("give a request's name or --request, not both"))
		} else if len(args) > 0 {
			req.Request = args[0]
		}
		req.Period, req.NewestFirst, req.PageSize = period, *last > 0, int32(min(*last, wire.MaxBatch))
		if *output == outputLong {
			req.RequestAdFormat = pb.AdFormat_AD_FORMAT_TEXT
		}
		return server.use(func(c *client.Client) error {
			var entries []*pb.HistoryEntry
			for first := true; first || req.PageToken != "" && (*last == 0 || uint(len(entries)) < *last); first = false {
				page, err := c.ListHistory(cmd.Context(), req)
				if err != nil {
					return err
				}
				if first {
					warnOfMissing(cmd, page.Missing)
				}
				entries, req.PageToken = append(entries, page.Entries...), page.NextPageToken
			}
			if req.NewestFirst {
				entries = entries[:min(uint(len(entries)), *last)]
				slices.Reverse(entries)
			}
			return printHistory(cmd.OutOrStdout(), *output, entries)
		})
	}
	return cmd
}

// A listedHistoryEntry is an entry as -o json shows it.
type listedHistoryEntry struct {
	Request   string       `json:"request"`
	Resource  string       `json:"resource,omitempty"`
	Submitter string       `json:"submitter"`
	Group     string       `json:"group,omitempty"`
	Submitted time.Time    `json:"submitted"`
	Ended     time.Time    `json:"ended"`
	Cause     string       `json:"cause"`
	Left      bool         `json:"left"`
	Claim     *listedClaim `json:"claim,omitempty"`
	Outcome   string       `json:"outcome,omitempty"`
	// Result has the text of each attribute's definition.
	Result map[string]string `json:"result,omitempty"`
}

func printHistory(w io.Writer, output string, entries []*pb.HistoryEntry) error {
	if output == outputLong {
		return printJobAds(w, entries)
	}
	listed := []listedHistoryEntry{}
	t := newTable(w, output, "Request", "Resource", "Claim", "Submitter", "Ended", "Ran", "Cause", "Outcome", "Result")
	for _, e := range entries {
		result, err := wire.DecodeAd(e.Result.GetAttributes())
		if err != nil {
			return err
		}
		if output != outputJSON {
			resultText := "-"
			if result.Len() > 0 {
				resultText = result.String()
			}
			t.row(append(historyCells(e, output), resultText)...)
			continue
		}
		item := listedHistoryEntry{
			Request: e.Request, Resource: e.Claim.GetResource(), Submitter: e.Submitter, Group: e.Group,
			Submitted: e.Submitted.AsTime(), Ended: e.Ended.AsTime(), Cause: wire.Word(e.Cause), Left: e.Left,
			Outcome: wire.Word(e.Result.GetOutcome()), Result: map[string]string{},
		}
		if e.Claim != nil {
			item.Claim = listClaim(e.Claim)
		}
		for name, def := range result.All() {
			item.Result[name.String()] = def.String()
		}
		listed = append(listed, item)
	}
	if output == outputJSON {
		return writeJSON(w, listed)
	}
	return t.flush()
}

func historyCells(e *pb.HistoryEntry, output string) []string {
	resource, id, ended, ran := "-", "-", e.Ended.AsTime().Format(time.RFC3339), "-"
	if output == outputTable {
		ended = e.Ended.AsTime().Local().Format(time.DateTime)
	}
	if e.Claim != nil {
		length := e.Ended.AsTime().Sub(e.Claim.Granted.AsTime())
		resource, id, ran = e.Claim.Resource, strconv.FormatUint(e.Claim.Id, 10), strconv.FormatFloat(length.Seconds(), 'f', 3, 64)
		if output == outputTable {
			ran = length.Round(time.Second).String()
		}
	}
	return []string{e.Request, resource, id, e.Submitter, ended, ran, wire.Word(e.Cause), cmp.Or(wire.Word(e.Result.GetOutcome()), "-")}
}
