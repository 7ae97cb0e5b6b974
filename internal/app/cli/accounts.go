package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
)

func accountsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accounts [NAME]",
		Short: "Show who uses how much of the server's pool, or set a submitter's terms",
		Long: `Show who uses how much of the server's pool, or set a submitter's terms.

The next claim goes to the submitter with the least (usage + 1) x priority. A
priority is recent usage times a factor, so lower is better.

A factor, floor or ceiling that is set here outlasts a restart and overrides the
config. Set it to 0 to go back to the config's. The name of a group shows
that group and its submitters. Only the config sets a group's terms.`,
		Example: `  negotiator accounts
  negotiator accounts physics.ada --factor 500 --ceiling 200
  negotiator accounts physics.ada --real-priority 0.5`,
		Args: takes(0, 1),
	}
	server, output, edit := addServerFlags(cmd), addOutputFlag(cmd), &pb.SetAccountRequest{}
	fields := map[string]**float64{}
	setting := func(field **float64, flag, usage string) {
		*field, fields[flag] = cmd.Flags().Float64(flag, 0, usage), field
	}
	setting(&edit.Factor, "factor", "set the priority factor; twice the factor gets about 70% as much")
	setting(&edit.Floor, "floor", "set the usage below which it is served before all others")
	setting(&edit.Ceiling, "ceiling", "set the usage that no claim may take it past")
	setting(&edit.RealPriority, "real-priority", "set the recent usage; 0.5 is that of a new submitter")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		edits := false
		for flag, field := range fields {
			if cmd.Flags().Changed(flag) {
				edits = true
			} else {
				*field = nil
			}
		}
		if edits && len(args) == 0 {
			return usageError(cmd, errors.New("name the submitter to change"))
		}
		return server.use(func(c *client.Client) error {
			if edits {
				edit.Name = args[0]
				if _, err := c.SetAccount(cmd.Context(), edit); err != nil {
					return err
				}
			}
			pool := backend.Remote{Client: c}
			all, err := pool.Shares(cmd.Context())
			if err != nil {
				return err
			}
			s := sharesOf(all)
			if len(args) > 0 {
				s.narrowTo(args[0])
				if len(s.Accounts)+len(s.Groups) == 0 {
					warn(cmd, "%s has a newcomer's standing", terminal.Printable(args[0]))
				}
			}
			return s.printAccounts(cmd.OutOrStdout(), *output)
		})
	}
	return cmd
}

// narrowTo keeps one submitter, or one group with the groups and submitters in it.
func (s *shares) narrowTo(name string) {
	inside := func(group string) bool {
		return strings.HasPrefix(strings.ToLower(group)+".", strings.ToLower(name)+".")
	}
	s.Accounts = slices.DeleteFunc(s.Accounts, func(a account) bool { return a.Name != name && (a.Group == "" || !inside(a.Group)) })
	s.Groups = slices.DeleteFunc(s.Groups, func(g group) bool { return !inside(g.Name) })
}

func (s *shares) printAccounts(w io.Writer, output string) error {
	if output == outputJSON {
		return writeJSON(w, s)
	}
	t := newTable(w, output, "Submitter", "Priority", "Real priority", "Factor", "Usage", "Floor", "Ceiling", "Claims", "Waiting")
	for _, a := range s.Accounts {
		t.row(a.Name, figure(a.Priority), figure(a.RealPriority), figure(a.Factor), figure(a.Usage),
			optionalFigure(a.Floor), optionalFigure(a.Ceiling), strconv.Itoa(a.Claims), strconv.Itoa(a.Waiting))
	}
	if err := t.flush(); err != nil || output == outputTSV || len(s.Groups) == 0 {
		return err
	}
	if _, err := fmt.Fprintln(w); err != nil {
		return err
	}
	t = newTable(w, output, "Group", "Quota", "Usage", "Claims", "Waiting")
	for _, g := range s.Groups {
		t.row(g.Name, g.quotaText(g.Quota, !g.AnyWeight), figure(g.Usage), strconv.Itoa(g.Claims), strconv.Itoa(g.Waiting))
	}
	if err := t.flush(); err != nil || len(s.Groups[0].Resources) == 0 {
		return err
	}
	if _, err := fmt.Fprintln(w); err != nil {
		return err
	}
	t = newTable(w, output, "Group", "Resource", "Quota", "Usage", "Borrowed")
	for _, g := range s.Groups {
		for _, u := range g.Resources {
			t.row(g.Name, u.Name, g.quotaText(u.Quota, u.Limited), figure(u.Usage), optionalFigure(max(u.Usage-u.Quota, 0)))
		}
	}
	return t.flush()
}
