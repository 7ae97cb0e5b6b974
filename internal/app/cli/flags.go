package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/internal/app/policy"
)

// A clock is the value of --now.
type clock struct {
	time.Time
	given bool
}

// addNowFlag adds --now. Until it is given, the clock holds the time of this call.
func addNowFlag(cmd *cobra.Command) *clock {
	c := &clock{Time: time.Now()}
	cmd.Flags().Var(c, "now", "what time() returns, as Unix seconds or RFC 3339 (default: the present)")
	return c
}

func (c *clock) Set(text string) error {
	t, err := time.Parse(time.RFC3339, text)
	if seconds, notNumber := strconv.ParseInt(text, 10, 64); notNumber == nil {
		t = time.Unix(seconds, 0)
	} else if err != nil {
		return errors.New("write Unix seconds, or a time like 2026-07-05T21:20:00Z")
	}
	*c = clock{t, true}
	return nil
}

func (c *clock) Type() string { return "time" }

func (c *clock) String() string {
	if !c.given {
		return ""
	}
	return c.Format(time.RFC3339)
}

// A duration is the value of a flag that takes a length of time, written as in a policy.
type duration time.Duration

func (d *duration) Set(text string) error {
	parsed, ok := policy.ParseDuration(text)
	if !ok {
		return errors.New("write " + policy.DurationForm)
	}
	*d = duration(parsed)
	return nil
}

func (d *duration) Type() string { return "duration" }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

// A choice is the value of a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

// addChoiceFlag adds a flag whose default is the first of the allowed words.
func addChoiceFlag(cmd *cobra.Command, name, shorthand, usage string, allowed ...string) *string {
	c := &choice{allowed[0], allowed}
	cmd.Flags().VarP(c, name, shorthand, usage+": "+strings.Join(allowed, ", "))
	// This fails only for a flag that is missing, or registered twice.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return &c.value
}

func (c *choice) Set(text string) error {
	if text = strings.ToLower(text); !slices.Contains(c.allowed, text) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = text
	return nil
}

func (c *choice) Type() string   { return "word" }
func (c *choice) String() string { return c.value }

// addOutputFlag adds -o, which takes table, json, tsv and any further formats.
func addOutputFlag(cmd *cobra.Command, further ...string) *string {
	return addChoiceFlag(cmd, "output", "o", "how to print", append([]string{outputTable, outputJSON, outputTSV}, further...)...)
}

// addFilesFlag adds a flag that names a file, and may repeat.
func addFilesFlag(cmd *cobra.Command, name, what string) *[]string {
	files := new([]string)
	addFilesFlagVar(cmd, files, name, what)
	return files
}

// addFilesFlagVar is addFilesFlag for a variable that exists.
func addFilesFlagVar(cmd *cobra.Command, files *[]string, name, what string) {
	cmd.Flags().StringArrayVar(files, name, nil, "`file` of "+what+"; - is standard input")
}

// newLoader adds --format, and returns the reader of the command's files.
func newLoader(cmd *cobra.Command) *input.Loader {
	format := addChoiceFlag(cmd, "format", "", "how the files of ads are written", "auto", "long", "new", "json", "jsonl", "xml")
	return &input.Loader{Streams: cmd, Format: format}
}

// parseArgument parses an expression from the command line. Errors give the
// source, such as "--constraint", in place of a file.
func parseArgument(cmd *cobra.Command, source, text string) (*classad.Expr, error) {
	e, err := classad.ParseExpr(text)
	if syntax, ok := errors.AsType[*classad.SyntaxError](err); ok {
		syntax.File = source
	}
	if err != nil {
		return nil, err
	}
	if err := e.CheckCalls(); err != nil {
		warn(cmd, "%s: warning: %v", source, err)
	}
	return e, nil
}

// takes checks the number of arguments. The command's Use names those that it needs, in order.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(cmd, fmt.Errorf("give %s", strings.Join(strings.Fields(cmd.Use)[1:1+least], " and ")))
		case len(args) > most:
			return usageError(cmd, fmt.Errorf("unexpected %q", args[most]))
		}
		return nil
	}
}

// onlyFlags refuses arguments, which most often come of a pattern such as --resources *.ads.
func onlyFlags(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return usageError(cmd, fmt.Errorf("unexpected %q; each file needs its own --resources or --requests", args[0]))
}

// addFilterFlags adds --resource, --request, --owner and --intent, which may all repeat.
func addFilterFlags(cmd *cobra.Command) *pb.Filter {
	f := &pb.Filter{}
	cmd.Flags().StringArrayVar(&f.Resources, "resource", nil, "only about the resource with this `name`")
	cmd.Flags().StringArrayVar(&f.Requests, "request", nil, "only about the request with this `name`")
	cmd.Flags().StringArrayVar(&f.Owners, "owner", nil, "only about the ads of this `identity`")
	cmd.Flags().StringArrayVar(&f.Intents, "intent", nil, "only about the intent with this `name`")
	return f
}
