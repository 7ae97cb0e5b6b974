package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/symmatch/symmatch/api/client"
	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/matchmaker"
)

// poolFlags are the flags of a command that works on files or on a server.
type poolFlags struct {
	cmd    *cobra.Command
	server *serverFlags
	files  *input.Loader
	now    *clock
	// local is the pool in files. The flags set its fields.
	local *backend.Local
	// onFiles reports whether the pool is in files. Unless the command has a rule
	// of its own, that is when --resources is given.
	onFiles func() bool
	// onlyOnFiles lists the flags that are refused on a server.
	onlyOnFiles []string
}

// addPoolFlags adds --resources, --format, --now and the flags for a server.
func addPoolFlags(cmd *cobra.Command) *poolFlags {
	f := &poolFlags{cmd: cmd, server: addServerFlags(cmd), files: newLoader(cmd), now: addNowFlag(cmd), local: &backend.Local{}}
	addFilesFlagVar(cmd, &f.local.ResourceFiles, "resources", "resource ads")
	f.onFiles = func() bool { return len(f.local.ResourceFiles) > 0 }
	return f
}

// withRequests adds --requests.
func (f *poolFlags) withRequests() *poolFlags {
	addFilesFlagVar(f.cmd, &f.local.RequestFiles, "requests", "request ads")
	return f
}

// withConfig adds --config.
func (f *poolFlags) withConfig() *poolFlags {
	f.cmd.Flags().StringVar(&f.local.ConfigFile, "config", "", "`file` with the pool's policy, as the server takes it")
	f.onlyOnFiles = append(f.onlyOnFiles, "config")
	return f
}

// withAccounts adds --accounts.
func (f *poolFlags) withAccounts() *poolFlags {
	addFilesFlagVar(f.cmd, &f.local.AccountFiles, "accounts", "priorities, as condor_userprio -long prints them")
	f.onlyOnFiles = append(f.onlyOnFiles, "accounts")
	return f
}

func (f *poolFlags) hasRequests() bool { return len(f.local.RequestFiles) > 0 }

// use calls run with the pool that the flags name.
func (f *poolFlags) use(run func(backend.Pool) error) error {
	if f.onFiles() {
		// A copy, so that the ads can be freed as soon as run is done with them.
		local := *f.local
		local.Loader, local.Now = f.files, f.now.Time
		local.OnSetAside = func(s matchmaker.SetAside) { warnSetAside(f.cmd, s.ID, s.Reason) }
		return run(&local)
	}
	if i := slices.IndexFunc(f.onlyOnFiles, f.cmd.Flags().Changed); i >= 0 {
		return usageError(f.cmd, fmt.Errorf("--%s applies only to a pool in files, given with --resources", f.onlyOnFiles[i]))
	}
	return f.server.use(func(c *client.Client) error {
		remote := &backend.Remote{Client: c, Loader: f.files, RequestFiles: f.local.RequestFiles}
		if f.now.given {
			remote.Now = timestamppb.New(f.now.Time)
		}
		return run(remote)
	})
}

func warnSetAside(cmd *cobra.Command, id matchmaker.ID, reason string) {
	warn(cmd, "warning: %v is set aside: %s", id, terminal.Printable(reason))
}
