// Package cli is the negotiator command. Each subcommand has a file of its own, which
// holds its flags and prints its result, and is listed in groups.
//
// A subcommand that works on files and on a server is written once, over [backend.Pool]:
// it calls addPoolFlags, and does its work inside poolFlags.use. See match.go for an example.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca"
)

// groups has what makes each subcommand, under its heading in the help.
var groups = []struct {
	title    string
	commands []func() *cobra.Command
}{
	{"On files or a server:", []func() *cobra.Command{
		matchCommand, negotiateCommand, explainCommand, resolveCommand, queryCommand, demandCommand, simulateCommand, uiCommand,
	}},
	{"On files:", []func() *cobra.Command{evalCommand, lintCommand, configCommand}},
	{"On a server:", []func() *cobra.Command{
		advertiseCommand, withdrawCommand, cordonCommand, annotateCommand, overridesCommand, claimsCommand, releaseCommand,
		historyCommand, usageCommand, intentCommand, accountsCommand, watchCommand, statusCommand, backupCommand,
	}},
	{"For Kubernetes:", []func() *cobra.Command{extenderCommand}},
}

// Exit statuses.
const (
	exitDone     = 0
	exitNegative = 1
	exitFailed   = 2
)

// errNegative is returned by a command that has printed a negative verdict.
var errNegative = errors.New("negative verdict")

// Run runs the command line args, and returns the exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := Command()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	_, inTemplate := errors.AsType[*tosca.Error](err)
	switch syntax, _ := errors.AsType[*classad.SyntaxError](err); {
	case err == nil:
		return exitDone
	case errors.Is(err, errNegative):
		return exitNegative
	case syntax != nil && syntax.File != "", inTemplate, errors.As(err, new(templateError)):
		fmt.Fprintln(stderr, err)
	default:
		fmt.Fprintln(stderr, "negotiator:", err)
	}
	return exitFailed
}

// Command returns the command negotiator, with all its subcommands.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "negotiator",
		Short: "Match requests with resources, when both sides have conditions and preferences",
		Long: `Match requests with resources, when both sides have conditions and preferences.

Requests and resources are ClassAds, in any format that HTCondor's tools print.
Given --resources, a command works on files, and otherwise on a server.
A flag that names a file may repeat, takes - for standard input, and reads gzip.

Exit status: 0 done; 1 a negative verdict; 2 bad usage, bad input or no server.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = build.Main.Version
	}
	root.SetFlagErrorFunc(usageError)
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			cmd := command()
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	return root
}

// usageError adds where to find help.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
}

// warn writes a line that is no part of the result.
func warn(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintf(cmd.ErrOrStderr(), format+"\n", args...)
}
