package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/internal/app/servertest"
)

// TestHTCondorCases runs the file cmd in each folder of testdata/htcondor. Each line of
// the file expect is a pattern that the output must have (+) or lack (-).
func TestHTCondorCases(t *testing.T) {
	for _, folder := range servertest.Must(filepath.Glob("testdata/htcondor/*"))(t) {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			shell := exec.CommandContext(t.Context(), "sh", "cmd")
			shell.Dir = t.TempDir()
			if err := os.CopyFS(shell.Dir, os.DirFS(folder)); err != nil {
				t.Fatal(err)
			}
			out, _ := shell.CombinedOutput() // the status is checked as part of the output
			out = fmt.Appendf(out, "\nexit %d\n", shell.ProcessState.ExitCode())
			for line := range strings.Lines(string(servertest.Must(os.ReadFile(filepath.Join(folder, "expect")))(t))) {
				sign, pattern, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
				if regexp.MustCompile("(?m)"+pattern).Match(out) != (sign == "+") {
					t.Errorf("want %sin:\n%s", line, out)
				}
			}
		})
	}
}
