package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
)

func intentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "intent",
		Short: "Have the server keep a TOSCA template or a gang satisfied",
		Long: `Have the server keep a TOSCA template or a gang of requests satisfied.

The server binds an intent as soon as it can, and repairs it when a provider leaves,
refuses or stops matching. Send the providers with advertise --inventory.`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return usageError(cmd, errors.New("give apply, status or delete"))
		},
	}
	cmd.AddCommand(intentApplyCommand(), intentStatusCommand(), intentDeleteCommand())
	return cmd
}

func intentApplyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply NAME FILE",
		Short: "Add or replace an intent, and print where it stands",
		Long: `Add or replace an intent, and print where it stands.

FILE is a TOSCA service template, a CSAR, or request ads that form one gang. Replacing an
intent keeps the bindings that still hold. The exit status is 0 once the server has
the intent, whether or not it can be satisfied yet.`,
		Example: "  negotiator intent apply shop shop.yaml --input region=eu\n  negotiator intent apply mpi ranks.ads",
		Args:    takes(2, 2),
	}
	templates, server, output := addToscaFlags(cmd, newLoader(cmd)).withInputs(), addServerFlags(cmd), addOutputFlag(cmd, outputDot)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		loaded, err := templates.gang(args[1])
		if err != nil {
			return err
		}
		gang, err := loaded.Message()
		if err != nil {
			return err
		}
		return server.use(func(c *client.Client) error {
			resp, err := c.ApplyIntent(cmd.Context(), &pb.ApplyIntentRequest{Name: args[0], Gang: gang})
			if err != nil {
				return err
			}
			for _, warning := range resp.Warnings {
				warn(cmd, "%s", terminal.Printable(warning))
			}
			return printIntent(cmd, c, args[0], *output)
		})
	}
	return cmd
}

func intentStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Print an intent's state, bindings and last repair, or list all intents",
		Long: `Print an intent's state, bindings and last repair, or list all intents.

The state is pending, satisfied or degraded. The columns of a list in tsv are name,
state, number of bindings and last repair.`,
		Example: "  negotiator intent status\n  negotiator intent status shop -o dot | dot -Tsvg > shop.svg",
		Args:    takes(0, 1),
	}
	server, output := addServerFlags(cmd), addOutputFlag(cmd, outputDot)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && *output == outputDot {
			return usageError(cmd, errors.New("name the intent to draw"))
		}
		return server.use(func(c *client.Client) error {
			if len(args) == 0 {
				return listIntents(cmd.Context(), c, cmd.OutOrStdout(), *output)
			}
			return printIntent(cmd, c, args[0], *output)
		})
	}
	return cmd
}

func intentDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete NAME", Short: "Remove an intent, and end its claims", Args: takes(1, 1)}
	server, done := addServerFlags(cmd), newReceipt(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return server.use(func(c *client.Client) error {
			if _, err := c.DeleteIntent(cmd.Context(), &pb.DeleteIntentRequest{Name: args[0]}); err != nil {
				return err
			}
			done.add("deleted", "intent", args[0])
			return done.print(cmd.OutOrStdout())
		})
	}
	return cmd
}

// A listedIntent is an intent as it is printed.
type listedIntent struct {
	*answer.Report
	State      string        `json:"state"`
	Since      time.Time     `json:"since"`
	Owner      string        `json:"owner,omitempty"`
	LastRepair *listedRepair `json:"last_repair,omitempty"`
}

type listedRepair struct {
	Occasion string       `json:"occasion"`
	Cause    string       `json:"cause,omitempty"`
	Resource string       `json:"resource,omitempty"`
	Started  time.Time    `json:"started"`
	Seconds  float64      `json:"seconds"`
	Moves    []*pb.Move   `json:"moves,omitempty"`
	Firings  []*pb.Firing `json:"firings,omitempty"`
}

func listIntent(in *pb.Intent) *listedIntent {
	out := &listedIntent{Report: message.DecodeReport(in.Report), State: matchmaker.IntentState(in.State).String(), Since: in.Since.AsTime(), Owner: in.Owner}
	if r := in.LastRepair; r != nil {
		out.LastRepair = &listedRepair{wire.Word(r.Occasion), wire.Word(r.Cause), r.Resource, r.Started.AsTime(), r.Took.AsDuration().Seconds(), r.Moves, r.Firings}
	}
	return out
}

// summary says what called for a repair, such as "db-1 expired".
func (r *listedRepair) summary() string {
	switch {
	case r == nil:
		return "-"
	case r.Cause != "":
		return r.Resource + " " + r.Cause
	}
	return strings.TrimSpace(r.Resource + " " + r.Occasion)
}

// printDetails prints each move and each trigger on a line of its own.
func (r *listedRepair) printDetails(w io.Writer) {
	orNone := func(name string) string {
		if name == "" {
			return "-"
		}
		return name
	}
	for _, m := range r.Moves {
		fmt.Fprintln(w, terminal.Printable(fmt.Sprintf("  %s: %s -> %s", m.Member, orNone(m.From), orNone(m.To))))
	}
	for _, f := range r.Firings {
		for _, a := range f.Actions {
			fmt.Fprintln(w, terminal.Printable(fmt.Sprintf("  trigger %s on %s: %s: %s", f.Trigger, f.Node, a.Kind, a.Value)))
		}
	}
}

func printIntent(cmd *cobra.Command, c *client.Client, name, output string) error {
	resp, err := c.GetIntent(cmd.Context(), &pb.GetIntentRequest{Name: name})
	if err != nil {
		return err
	}
	w, in := cmd.OutOrStdout(), listIntent(resp.Intent)
	switch output {
	case outputJSON:
		return writeJSON(w, in)
	case outputDot:
		in.Name += ": " + in.State
	case outputTable:
		fmt.Fprintf(w, "%s is %s, since %s\n\n", terminal.Printable(name), in.State, in.Since.Local().Format(time.DateTime))
	}
	if err := printReport(cmd, output, in.Report); err != nil {
		return err
	}
	if r := in.LastRepair; r != nil && output == outputTable && r.Occasion != matchmaker.OccasionApplied.String() {
		fmt.Fprintf(w, "\nLast repair: %s at %s, and it took %.1f ms\n", terminal.Printable(r.summary()), r.Started.Local().Format(time.DateTime), 1000*r.Seconds)
		r.printDetails(w)
	}
	return nil
}

func listIntents(ctx context.Context, c *client.Client, w io.Writer, output string) error {
	all := []*listedIntent{}
	for in, err := range c.ListAllIntents(ctx, nil) {
		if err != nil {
			return err
		}
		all = append(all, listIntent(in))
	}
	if output == outputJSON {
		return writeJSON(w, all)
	}
	t := newTable(w, output, "Intent", "State", "Bindings", "Last repair")
	for _, in := range all {
		t.row(in.Name, in.State, fmt.Sprint(len(in.Bindings)), in.LastRepair.summary())
	}
	return t.flush()
}

// describeIntent fills in the line for an event about an intent.
func (l *watchLine) describeIntent(event *pb.IntentEvent) {
	l.Event, l.Kind, l.Name = wire.Word(event.Kind), "intent", event.Intent.Name
	if event.Kind == pb.IntentEvent_KIND_DELETED {
		return
	}
	l.Intent = listIntent(event.Intent)
	if event.Kind == pb.IntentEvent_KIND_REPAIRED {
		l.Event, l.Cause = l.Intent.State, l.Intent.LastRepair.summary()
	}
}
