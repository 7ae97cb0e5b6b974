package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestExplainOnAServerAndOnFiles(t *testing.T) {
	servedFiles(t)
	transcript(t.Context(), "advertise --resources pool --requests jobs")
	for args, status := range map[string]string{
		"a": "0", "c": "1", "c -o json": "1", "a -o json": "0", "c --all --resource big": "1", "--resource small -o tsv": "0", "--requests jobs": "1",
	} {
		args = "explain --now 2000 " + args
		files := " --resources pool"
		if !strings.Contains(args, "--requests") {
			files += " --requests jobs"
		}
		if got, want := transcript(t.Context(), args), transcript(t.Context(), args+files); got != want || !strings.HasSuffix(got, "\n"+status) {
			t.Errorf("%s prints\n%s\nand on files\n%s", args, got, want)
		}
	}
	for _, args := range []string{"", "nobody", "a --resource nowhere", "--resources pool", "nobody --resources pool --requests jobs"} {
		if got := transcript(t.Context(), "explain "+args); !strings.HasPrefix(got, "negotiator: ") || !strings.HasSuffix(got, "\n2") {
			t.Errorf("explain %s prints %s", args, got)
		}
	}
}

func TestExplainAndLintAsPrinted(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"pool": "Name = \"a\"\nCpus = 4\nRequirements = Start\nStart = TARGET.Hours < 9\n\nName = \"b\"\nCpus = 1\nRequirements = true\n",
		"job":  "Name = \"j\x1b\"\nHours = 12\nRank = TARGET.Cpuss\nRequirements = TARGET.Cpus > 2\n",
		"path": "Name = \"p\"\nRequirements = TARGET.Cpuss == 1 && \"a\\b\" != \"\"\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for args, want := range map[string]string{
		"explain --resources pool --requests job": `"j\x1b" matches none of the 2 resources.
No resource passes both ~TARGET.Cpus > 2~ and its own ~TARGET.Hours < 9~, though some pass each.
  Where only the first fails (1), TARGET.Cpus is 1.
  Where only the second fails (1), TARGET.Hours is 12.

Try
  set Hours = 8 (from 12): 1 would match, 1 free, runs now
  write ~TARGET.Cpus >= 1~: 1 would match, 1 free, runs now

The request's Requirements                 pass  left
  TARGET.Cpus > 2            ██████           1     1  1 false
The resources' Requirements
  Start: TARGET.Hours < 9    ░░░░░░           1     0  1 false
1`,
		"lint pool":                 "0",
		"lint job --resources pool": "job:3:1: No resource defines Cpuss; did you mean Cpus?\n1",
	} {
		if diff := cmp.Diff(strings.ReplaceAll(want, "~", "`"), transcript(t.Context(), args)); diff != "" {
			t.Errorf("%s: %s", args, diff)
		}
	}
	// The long form has no escapes.
	if got := transcript(t.Context(), "explain --resources pool --requests path --all"); !strings.Contains(got, `Requirements = TARGET.Cpus == 1 && "a\b" != ""`) {
		t.Error(got)
	}
}
