package cli_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/symmatch/symmatch/internal/app/cli"
	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/internal/app/servertest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"negotiator": func() {
		os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}})
}

// TestScripts runs the scripts in testdata/script. In one, "serve [CONFIG]" starts
// a server that grants claims only when told to, and $EXAMPLES is that folder.
func TestScripts(t *testing.T) {
	examples := servertest.Must(filepath.Abs("../../../examples"))(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examples)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"serve": func(ts *testscript.TestScript, _ bool, args []string) {
			config := servertest.Config(t)
			if config.Manual = true; len(args) > 0 {
				var err error
				config.Policy, _, err = policy.Load(ts.MkAbs(args[0]))
				ts.Check(err)
			}
			ts.Setenv("SYMMATCH_SERVER", servertest.Start(t, config).Addr())
		}},
	})
}
