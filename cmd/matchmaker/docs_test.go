package main

import (
	"flag"
	"os"
	"testing"

	"github.com/symmatch/symmatch/internal/app/cli"
	"github.com/symmatch/symmatch/internal/app/refdoc"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

var writeDocs = flag.Bool("write-docs", false, "rewrite the pages under docs that are generated from the code")

// The test is here because no other package can see the server's commands.
func TestReferencePagesAreCurrent(t *testing.T) {
	t.Chdir("../..")
	for file, want := range map[string]string{
		"docs/commands.md": refdoc.Commands(cli.Command(), rootCommand()),
		"docs/config.md":   st.Must(refdoc.Config())(t),
	} {
		if *writeDocs {
			check(t, os.WriteFile(file, []byte(want), 0o644))
		}
		if string(st.Must(os.ReadFile(file))(t)) != want {
			t.Errorf("%s is stale; run make generate-docs", file)
		}
	}
}
