package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// A watchLine is an event as watch prints it.
type watchLine struct {
	Revision string        `json:"revision"`
	Time     time.Time     `json:"time,omitzero"`
	Snapshot bool          `json:"snapshot,omitempty"`
	Event    string        `json:"event"`
	Kind     string        `json:"kind"`
	Name     string        `json:"name"`
	Cause    string        `json:"cause,omitempty"`
	Claim    *listedClaim  `json:"claim,omitempty"`
	Intent   *listedIntent `json:"intent,omitempty"`
}

func watchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Print the server's pool, and then each change as it happens",
		Long: `Print the server's pool, and then each change as it happens, until interrupted.

It carries on by itself after the server restarts. JSON is one object a line. The
columns of tsv are revision, event, kind, name or claim id, request, resource and cause.`,
		Example: "  negotiator watch --claims\n  negotiator watch --resource gpu-07 -o json\n  negotiator watch --after 1783286400000.1520",
		Args:    takes(0, 0),
	}
	req := &pb.WatchRequest{Filter: addFilterFlags(cmd)}
	cmd.Flags().BoolVar(&req.ClaimsOnly, "claims", false, "only events about claims")
	after := cmd.Flags().String("after", "", "start after this `revision`, not with the whole pool")
	limit := cmd.Flags().Int("limit", 0, "stop after this many events (default: never)")
	server, output := addServerFlags(cmd), addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if *after != "" {
			if req.After, err = parseRevision(*after); err != nil {
				return err
			}
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return server.use(func(c *client.Client) error {
			// Follow would wait for ever for a server that was never there.
			if _, err := c.Status(ctx, &pb.StatusRequest{}); err != nil {
				return err
			}
			printed, resumed := 0, req.After != nil
			for resp, err := range c.Follow(ctx, req) {
				if ctx.Err() != nil {
					break
				} else if err != nil {
					return err
				}
				if resp.Snapshot && resumed {
					warn(cmd, "warning: the server no longer has the changes that came next; here is the whole pool at %s", revisionText(resp.Revision))
				}
				resumed = true
				for _, event := range resp.Events {
					if err := describeEvent(resp, event).print(cmd.OutOrStdout(), *output); err != nil {
						return err
					}
					printed++
					if printed == *limit {
						return nil
					}
				}
			}
			return nil
		})
	}
	return cmd
}

func parseRevision(text string) (*pb.Revision, error) {
	epoch, counter, ok := wire.ParseRevision(text)
	if !ok {
		return nil, fmt.Errorf("%q is not a revision, which looks like 1783286400000.1520", text)
	}
	return &pb.Revision{Epoch: epoch, Counter: counter}, nil
}

func describeEvent(in *pb.WatchResponse, event *pb.Event) watchLine {
	line := watchLine{Revision: revisionText(in.Revision), Snapshot: in.Snapshot, Event: "unknown"}
	if event.Time != nil {
		line.Time = event.Time.AsTime()
	}
	ad := func(what string, id *pb.AdID) { line.Event, line.Kind, line.Name = what, wire.Word(id.Kind), id.Name }
	claim := func(what string, c *pb.Claim) {
		line.Event, line.Kind, line.Name, line.Claim = what, "claim", strconv.FormatUint(c.Id, 10), listClaim(c)
	}
	switch e := event.Kind.(type) {
	case *pb.Event_Advertised:
		ad("advertised", e.Advertised.Id)
	case *pb.Event_Patched:
		ad("patched", e.Patched.Id)
	case *pb.Event_Removed:
		ad("removed", e.Removed.Id)
		line.Cause = wire.Word(e.Removed.Cause)
	case *pb.Event_Cordoned:
		ad(cordonWord(e.Cordoned.Cordoned), &pb.AdID{Kind: pb.Kind_KIND_RESOURCE, Name: e.Cordoned.Resource})
	case *pb.Event_SetAside:
		ad("set-aside", e.SetAside.Id)
		line.Cause = e.SetAside.Reason
	case *pb.Event_Granted:
		claim("granted", e.Granted)
	case *pb.Event_Accepted:
		claim("accepted", e.Accepted)
	case *pb.Event_Preempting:
		claim("preempting", e.Preempting)
	case *pb.Event_Intent:
		line.describeIntent(e.Intent)
	case *pb.Event_Ended:
		claim("ended", e.Ended.Claim)
		line.Cause = wire.Word(e.Ended.Cause)
	}
	return line
}

func (l watchLine) print(w io.Writer, output string) error {
	var request, resource string
	if l.Claim != nil {
		request, resource = l.Claim.Request, l.Claim.Resource
	}
	switch output {
	case outputJSON:
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(l)
	case outputTSV:
		t := newTable(w, output)
		t.row(l.Revision, l.Event, l.Kind, l.Name, request, resource, l.Cause)
		return t.flush()
	}
	when, what := "snapshot", l.Kind+" "+terminal.Printable(l.Name)
	if !l.Snapshot {
		when = l.Time.Local().Format(time.TimeOnly)
	}
	if l.Claim != nil {
		what += ": " + terminal.Printable(request) + " on " + terminal.Printable(resource)
	}
	if l.Cause != "" {
		what += " (" + terminal.Printable(l.Cause) + ")"
	}
	_, err := fmt.Fprintf(w, "%s  %s  %-10s  %s\n", l.Revision, when, l.Event, what)
	if l.Intent != nil && l.Cause != "" {
		l.Intent.LastRepair.printDetails(w)
	}
	return err
}
