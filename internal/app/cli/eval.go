package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/internal/lang/langcase"
	"github.com/symmatch/symmatch/scope"
)

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval [--my FILE] [--other FILE] [--trace] EXPRESSION",
		Short: "Evaluate an expression, alone or in a pair of ads",
		Long: `Evaluate an expression as if it were an attribute of the ad in --my, matched with
the ad in --other. Put -- before an expression that starts with a minus.

With --batch, each line of standard input is a question in JSON, such as
{"expr": "a + other.b", "my": "[a = 1]", "other": "[b = 2]"}, and each line of
output is its answer: {"type":"integer","value":"3"}.`,
		Example: `  negotiator eval 'quantize(1500, 1024)'
  negotiator eval --my job.ad --other machine.ad --trace Requirements`,
	}
	myFiles, otherFiles := addFilesFlag(cmd, "my", "one ad to evaluate in"), addFilesFlag(cmd, "other", "one ad to match it with")
	trace := cmd.Flags().Bool("trace", false, "also show each attribute that is read, and from which ad")
	batch := cmd.Flags().Bool("batch", false, "answer questions from standard input")
	files, now, output := newLoader(cmd), addNowFlag(cmd), addOutputFlag(cmd)
	for _, flag := range []string{"my", "other", "trace"} {
		cmd.MarkFlagsMutuallyExclusive("batch", flag)
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown shorthand flag") {
			err = fmt.Errorf("%w; put -- before an expression that starts with a minus", err)
		}
		return usageError(cmd, err)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *batch && len(args) == 0 {
			return answerBatch(cmd.InOrStdin(), cmd.OutOrStdout(), now.Time)
		}
		if *batch || len(args) != 1 {
			return usageError(cmd, errors.New("give either one expression, in quotes, or --batch"))
		}
		e, err := parseArgument(cmd, "<expression>", args[0])
		if err != nil {
			return err
		}
		pair := scope.Pair{Now: now.Time}
		if pair.Left, err = loadOne(files, "--my", *myFiles); err != nil {
			return err
		}
		if pair.Right, err = loadOne(files, "--other", *otherFiles); err != nil {
			return err
		}
		v, steps := pair.Trace(scope.Left, e)
		if !*trace {
			steps = nil
		}
		return printValue(cmd.OutOrStdout(), *output, v, traceOf(steps))
	}
	return cmd
}

// loadOne returns the only ad of the files, or nil if there are no files.
func loadOne(l *input.Loader, flag string, files []string) (*classad.Ad, error) {
	ads, err := l.Load(files)
	switch {
	case err != nil || len(files) == 0:
		return nil, err
	case len(ads) == 0:
		return classad.New(), nil
	case len(ads) > 1:
		return nil, fmt.Errorf("%s takes one ad, but has %d; pick one with 'negotiator query --constraint ... -o long'", flag, len(ads))
	}
	return ads[0].Ad, nil
}

// A traceStep is a [scope.Step] as it is printed.
type traceStep struct {
	Name       string      `json:"name"`
	Ad         string      `json:"ad,omitempty"`
	Definition string      `json:"definition,omitempty"`
	Value      string      `json:"value"`
	Steps      []traceStep `json:"steps,omitempty"`
}

func traceOf(steps []scope.Step) []traceStep {
	const most = 500 // characters of an expression, which a trace may hold thousands of times
	shown := make([]traceStep, len(steps))
	brief := func(text string) string {
		if short := fmt.Sprintf("%.*s", most, text); len(short) < len(text) {
			return short + "..."
		}
		return text
	}
	for i, step := range steps {
		shown[i] = traceStep{Name: step.Name.Quoted(), Value: brief(step.Value.String()), Steps: traceOf(step.Steps)}
		if step.Def != nil {
			shown[i].Ad, shown[i].Definition = [...]string{scope.Left: "my", scope.Right: "other"}[step.Side], brief(step.Def.String())
		}
	}
	return shown
}

func printValue(w io.Writer, output string, v classad.Value, trace []traceStep) error {
	if output == outputJSON {
		return writeJSON(w, struct {
			langcase.Answer
			Trace []traceStep `json:"trace,omitempty"`
		}{langcase.Describe(v), trace})
	}
	out := bufio.NewWriter(w)
	printTrace(out, trace, 0)
	if output == outputTSV {
		fmt.Fprintln(out, escaperForTSV(w)(cell(v)))
	} else {
		fmt.Fprintln(out, v)
	}
	return out.Flush()
}

func printTrace(w io.Writer, steps []traceStep, depth int) {
	for _, step := range steps {
		line := step.Ad + "." + step.Name + " = " + step.Definition
		switch {
		case step.Ad == "":
			line = step.Name + " is in neither ad  ->  " + step.Value
		case step.Value != step.Definition:
			line += "  ->  " + step.Value
		}
		fmt.Fprintln(w, strings.Repeat("  ", depth)+line)
		printTrace(w, step.Steps, depth+1)
	}
}
