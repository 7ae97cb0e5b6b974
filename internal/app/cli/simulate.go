package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/app/simulate"
	"github.com/symmatch/symmatch/internal/app/simulate/report"
	"github.com/symmatch/symmatch/internal/app/simulate/trace"
	"github.com/symmatch/symmatch/matchmaker"
)

// simulateFlags are the flags of simulate.
type simulateFlags struct {
	*poolFlags
	traces, configs, accounts []string
	report                    string
	tick                      duration
	by, output                *string
}

func simulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate",
		Short: "Replay a log of jobs under one or more policies, and compare the waits",
		Long: `Replay a log of jobs under one or more policies, and compare the waits.

The trace is a log in the Standard Workload Format (SWF), or job ads as condor_history -long
prints them. The jobs run on a virtual clock, on an empty copy of the pool in --resources.
Without that, an SWF log runs on the machine in its header unless --server is given,
and job ads run on a copy of the server's resources.`,
		Example: `  negotiator simulate --trace log.swf.gz --config easy.yaml --config backfill.yaml --report report.html
  negotiator simulate --trace history.ads --resources slots.ads --config quotas.yaml --by submitter`,
		Args: takes(0, 0),
	}
	f := &simulateFlags{poolFlags: addPoolFlags(cmd), output: addOutputFlag(cmd), tick: duration(time.Minute)}
	cmd.Flags().Lookup("now").Usage = "when the first job arrives, as Unix seconds or RFC 3339 (default: as in the trace)"
	addFilesFlagVar(cmd, &f.traces, "trace", "jobs: an SWF log, or job ads")
	addFilesFlagVar(cmd, &f.accounts, "accounts", "priorities to start with, as condor_userprio -long prints them")
	cmd.Flags().StringArrayVar(&f.configs, "config", nil, "`file` with a policy; repeat it to compare several")
	cmd.Flags().StringVar(&f.report, "report", "", "also write an HTML page with charts to this `file`")
	cmd.Flags().Var(&f.tick, "tick", "how often preemption and the ads that read the time are looked at again")
	f.by = addChoiceFlag(cmd, "by", "", "whose waits a table or tsv gives", "config", "submitter", "size")
	cmd.RunE = func(*cobra.Command, []string) error { return f.run() }
	return cmd
}

func (f *simulateFlags) run() error {
	if len(f.traces) != 1 {
		return usageError(f.cmd, errors.New("give one --trace"))
	}
	if tick := time.Duration(f.tick); tick < time.Second || tick%time.Second != 0 {
		return usageError(f.cmd, errors.New("--tick must be a whole number of seconds, 1s or more"))
	}
	if len(f.configs) == 0 {
		f.configs = []string{""}
	}
	t, file, err := f.readTrace()
	if err != nil {
		return err
	}
	warnSkipped(f.cmd, file, t.Skipped)
	local := backend.Local{Loader: f.files, AccountFiles: f.accounts, Now: t.Start()}
	pools, err := local.EmptyPools(f.configs, time.Duration(f.tick))
	if err != nil {
		return err
	}
	resources, err := f.resourcesFor(t)
	if err != nil {
		return err
	}
	var results []*simulate.Result
	for i, name := range configNames(f.configs) {
		progress := terminal.NewCount(f.cmd.ErrOrStderr(), name, int64(len(t.Jobs)))
		simulation := simulate.Simulation{Trace: t, Resources: resources, OnProgress: func(jobs int) { progress.Set(int64(jobs)) }}
		result, err := simulation.Run(f.cmd.Context(), pools[i])
		progress.Finish()
		if err != nil {
			return err
		}
		pools[i], result.Config = nil, name
		warnUnfinished(f.cmd, file, result)
		results = append(results, result)
	}
	// The figures come first, so that a report that cannot be written does not lose them.
	if err := printSimulations(f.cmd.OutOrStdout(), *f.output, *f.by, t, results); err != nil || f.report == "" {
		return err
	}
	var page bytes.Buffer
	if err := report.WritePage(&page, filepath.Base(file), t, results); err != nil {
		return err
	}
	return os.WriteFile(f.report, page.Bytes(), 0o666)
}

// readTrace returns the trace, and its name for messages.
func (f *simulateFlags) readTrace() (*trace.Trace, string, error) {
	format, err := adfile.ParseFormat(*f.files.Format)
	if err != nil {
		return nil, "", err
	}
	text, file, err := f.files.Open(f.traces[0])
	if err != nil {
		return nil, "", err
	}
	defer text.Close()
	t, err := trace.Read(text, file, trace.Options{Format: format, OtherPool: f.onFiles() || f.cmd.Flags().Changed("server")})
	if err == nil && f.now.given {
		t.MoveTo(f.now.Time)
	}
	return t, file, err
}

func (f *simulateFlags) resourcesFor(t *trace.Trace) (resources []matchmaker.Advert, err error) {
	if t.Machine != nil {
		return []matchmaker.Advert{{ID: matchmaker.ID{Name: matchmaker.NameOf(t.Machine)}, Ad: t.Machine}}, nil
	}
	err = f.use(func(pool backend.Pool) error {
		listed, err := pool.Query(f.cmd.Context(), backend.Query{Query: matchmaker.Query{Kind: matchmaker.Resource}, Now: t.Start(), WithAds: true})
		for _, ad := range listed.Rows {
			resources = append(resources, matchmaker.Advert{ID: matchmaker.ID{Name: ad.Name}, Ad: ad.Ad})
		}
		return err
	})
	if err != nil && !f.onFiles() {
		err = fmt.Errorf("the jobs need a pool, from --resources or a server: %w", err)
	}
	return resources, err
}

// configNames returns the files' names without folder or extension, unless two of those are the same.
func configNames(files []string) []string {
	var names []string
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
		if file == "" {
			name = "default"
		}
		if slices.Contains(names, name) {
			return files
		}
		names = append(names, name)
	}
	return names
}
