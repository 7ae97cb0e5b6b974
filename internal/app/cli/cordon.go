package cli

import (
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
)

func cordonCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cordon NAME",
		Short: "Stop a resource from granting more claims, now or for a period",
		Long: `Stop a resource from granting more claims. It keeps those that it has.

With --from, it grants until then only the claims that are known to end in time. With
--until, it opens again by itself. Times are Unix seconds or RFC 3339.

An admin's cordon stays when the resource is advertised again or its lease ends, and
only an admin can undo it. Only an admin may give times or a reason. The command
overrides lists what admins have cordoned.`,
		Example: `  negotiator cordon gpu-07
  negotiator cordon gpu-07 --undo
  negotiator cordon --constraint 'Rack == "r7"' --from 2027-03-01T08:00:00Z --until 2027-03-01T12:00:00Z --reason "new switch"`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("constraint") {
				return takes(0, 0)(cmd, args)
			}
			return takes(1, 1)(cmd, args)
		},
	}
	var from, until clock
	cmd.Flags().Var(&from, "from", "when the cordon starts (default: now)")
	cmd.Flags().Var(&until, "until", "when it ends (default: when it is undone)")
	reason := cmd.Flags().String("reason", "", "`text` that explain shows to those who wait")
	constraint := cmd.Flags().String("constraint", "", "in place of NAME, every resource in which this `expression` is true now")
	undo := cmd.Flags().Bool("undo", false, "let the resource grant claims again; with times, lift only that window")
	server, done := addServerFlags(cmd), newReceipt(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var window *pb.Window
		if from.given || until.given || *reason != "" {
			window = &pb.Window{From: from.ifGiven(), Until: until.ifGiven(), Reason: *reason}
		}
		edit := resourceEdit{names: args, constraint: *constraint, action: cordonWord(!*undo)}
		edit.call = func(c *client.Client, name string) error {
			_, err := c.Cordon(cmd.Context(), &pb.CordonRequest{Resource: name, Undo: *undo, Window: window})
			return err
		}
		if err := edit.check(cmd); err != nil {
			return err
		}
		return server.use(func(c *client.Client) error {
			if window != nil {
				// An older server would ignore the window, and cordon at once. It fails this call.
				if _, err := c.ListOverrides(cmd.Context(), &pb.ListOverridesRequest{PageSize: 1}); err != nil {
					return err
				}
			}
			return edit.run(cmd, c, done)
		})
	}
	return cmd
}

func (c *clock) ifGiven() *timestamppb.Timestamp {
	if !c.given {
		return nil
	}
	return timestamppb.New(c.Time)
}

func cordonWord(cordoned bool) string {
	if cordoned {
		return "cordoned"
	}
	return "uncordoned"
}
