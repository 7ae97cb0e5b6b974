package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/matchmaker"
)

func demandCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demand --templates FILE",
		Short: "Say how many new machines of each kind the waiting requests would fill",
		Long: `Say how many new machines of each kind the waiting requests would fill.

A template is the ad that a new machine would have. The requests first take what
the pool has, and then machines are added for as long as they get claims, within
ceilings, quotas and limits. The pool does not change.

Given --requests, it works on files, and --resources may be left out.`,
		Example: `  negotiator demand --templates machines.ads
  negotiator demand --templates machines.ads --resources pool.ads --requests jobs.ads -o tsv`,
		Args: onlyFlags,
	}
	flags, output, stats := addPoolFlags(cmd).withRequests().withConfig().withAccounts(), addOutputFlag(cmd), addStatsFlag(cmd)
	flags.onFiles = func() bool { return len(flags.local.ResourceFiles) > 0 || flags.hasRequests() }
	files := addFilesFlag(cmd, "templates", "ads, one for each kind of machine that could be added")
	limit := cmd.Flags().Int("max-machines", 10_000, "add at most this many machines of each template")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case len(*files) == 0:
			return usageError(cmd, errors.New("give --templates"))
		case flags.onFiles() && !flags.hasRequests():
			return usageError(cmd, errors.New("give --requests too"))
		case *limit < 1:
			return usageError(cmd, errors.New("--max-machines must be 1 or more"))
		}
		loaded, err := flags.files.Load(*files)
		if err != nil {
			return err
		}
		templates := make([]*classad.Ad, len(loaded))
		for i, ad := range loaded {
			templates[i] = ad.Ad
		}
		return flags.use(func(pool backend.Pool) error {
			if _, err := stats.load(pool); err != nil {
				return err
			}
			d, err := pool.EstimateDemand(cmd.Context(), templates, min(*limit, math.MaxInt32))
			if err != nil {
				return err
			}
			defer stats.print(cmd)
			for _, t := range d.Templates {
				if t.Limited {
					warn(cmd, "warning: the estimate for %s stopped at a limit, and more might be filled", terminal.Printable(t.Name))
				}
			}
			return printDemand(cmd.OutOrStdout(), *output, d, flags.now.Time)
		})
	}
	return cmd
}

func printDemand(w io.Writer, output string, d matchmaker.Demand, now time.Time) error {
	if output == outputJSON {
		return writeJSON(w, listDemand(d, now))
	}
	t := newTable(w, output, "Template", "Machines", "Claims", "In use")
	for _, template := range d.Templates {
		var uses []string
		for _, c := range template.Capacity {
			uses = append(uses, fmt.Sprintf("%s=%s/%s", c.Name, sumText(c.InUse), sumText(c.Total)))
		}
		t.row(template.Name, strconv.Itoa(template.Machines), strconv.Itoa(template.Claims), strings.Join(uses, " "))
	}
	if err := t.flush(); err != nil || output == outputTSV {
		return err
	}
	r := page{Writer: bufio.NewWriter(w)}
	r.line(fmt.Sprintf("\nOf %s, %d would still wait.", counted(d.Waiting, "waiting request"), d.Unmet.Waiting))
	r.queue(d.Unmet, now)
	return r.Flush()
}

// A listedDemand is an estimate as -o json shows it.
type listedDemand struct {
	Templates []listedTemplate `json:"templates"`
	Waiting   int              `json:"waiting"`
	Unmet     listedQueue      `json:"unmet"`
}

type listedTemplate struct {
	Name     string           `json:"name"`
	Machines int              `json:"machines"`
	Claims   int              `json:"claims"`
	Capacity []listedCapacity `json:"capacity"`
	Limited  bool             `json:"limited"`
}

func listDemand(d matchmaker.Demand, now time.Time) listedDemand {
	l := listedDemand{Waiting: d.Waiting, Unmet: listQueue(d.Unmet, now)}
	for _, t := range d.Templates {
		l.Templates = append(l.Templates, listedTemplate{t.Name, t.Machines, t.Claims, listCapacity(t.Capacity), t.Limited})
	}
	return l
}
