package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
)

// A listedMistake is a mistake as -o json shows it.
type listedMistake struct {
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
	pool := &backend.Local{Loader: newLoader(cmd)}
	addFilesFlagVar(cmd, &pool.ResourceFiles, "resources", "resource ads to check requests against")
	addFilesFlagVar(cmd, &pool.RequestFiles, "requests", "request ads to check resources against")
	now, output := addNowFlag(cmd), addOutputFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("resources", "requests")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		pool.Now = now.Time
		if err := pool.OpenWithRequests(); err != nil {
			return err
		}
		mistakes, readErr := pool.Lint(cmd.Context(), files)
		if err := errors.Join(printMistakes(cmd.OutOrStdout(), *output, mistakes), readErr); err != nil || len(mistakes) == 0 {
			return err
		}
		return errNegative
	}
	return cmd
}

func printMistakes(w io.Writer, output string, mistakes []backend.Mistake) error {
	if output == outputJSON {
		listed := make([]listedMistake, len(mistakes))
		for i, m := range mistakes {
			listed[i] = listedMistake{m.File, m.Line, m.Column, listedFinding(m.Finding)}
		}
		return writeJSON(w, listed)
	}
	t := newTable(w, outputTSV)
	for _, m := range mistakes {
		if output == outputTSV {
			t.row(m.File, strconv.Itoa(m.Line), strconv.Itoa(m.Column), m.Kind, m.Message)
		} else {
			t.row(fmt.Sprintf("%s:%d:%d: %s", m.File, m.Line, m.Column, terminal.Printable(m.Message)))
		}
	}
	return t.flush()
}
