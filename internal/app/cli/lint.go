package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// A fault is a finding at its place in a file.
type fault struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	listedFinding
}

func lintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint FILE...",
		Short: "Find likely mistakes in ads, before they are submitted",
		Long: `Find likely mistakes in ads, before they are submitted: misspelt names, strings in
single or doubled quotes, strings compared with numbers, unknown functions and cycles.

With --resources, the files hold requests, which are also checked against the names
and values in that pool. With --requests, they hold resources.

The exit status is 1 if anything is found.`,
		Example: `  negotiator lint job.ad
  negotiator lint job.ad --resources pool.ads`,
		Args: takes(1, math.MaxInt),
	}
	flags := &poolFlags{
		cmd: cmd, files: newLoader(cmd), now: addNowFlag(cmd),
		resources: addFilesFlag(cmd, "resources", "resource ads to check requests against"),
		requests:  addFilesFlag(cmd, "requests", "request ads to check resources against"),
	}
	output := addOutputFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("resources", "requests")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		p, err := flags.open("")
		if err != nil {
			return err
		}
		if err := p.advertise(matchmaker.Request, p.requests); err != nil {
			return err
		}
		flags.files.locate = true
		faults := []fault{}
		for _, file := range files {
			err := flags.files.each([]string{file}, func(ad loadedAd) error {
				faults = append(faults, p.lint(ad)...)
				return nil
			})
			if err != nil {
				return errors.Join(printFaults(cmd.OutOrStdout(), *output, faults), err)
			}
		}
		if err := printFaults(cmd.OutOrStdout(), *output, faults); err != nil || len(faults) == 0 {
			return err
		}
		return errNegative
	}
	return cmd
}

func (p *localPool) lint(ad loadedAd) []fault {
	kind := matchmaker.Request
	if myType, _ := ad.Ad.Value("MyType").AsString(); len(p.requests) > 0 || len(p.resources) == 0 && strings.EqualFold(myType, "Machine") {
		kind = matchmaker.Resource
	}
	var faults []fault
	for _, f := range p.Lint(p.now, kind, ad.Ad) {
		at := ad.PositionOf(classad.NewName(f.Attribute))
		faults = append(faults, fault{at.File, at.Line, at.Column, listedFinding(f)})
	}
	slices.SortStableFunc(faults, func(a, b fault) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column)) })
	return faults
}

func printFaults(w io.Writer, output string, faults []fault) error {
	if output == outputJSON {
		return writeJSON(w, faults)
	}
	t := newTable(w, outputTSV)
	for _, f := range faults {
		if output == outputTSV {
			t.row(f.File, strconv.Itoa(f.Line), strconv.Itoa(f.Column), f.Kind, f.Message)
		} else {
			t.row(fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, printable(f.Message)))
		}
	}
	return t.flush()
}
