package cli_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/internal/app/cli"
)

func TestEvalAndQueryOnFiles(t *testing.T) {
	const pool = "Name = \"b\"\nCpus = 4\nNote = \"x\ty\x1b\"\n\nName = \"a\"\nCpus = 2 * 4\n\nClusterId = 7\nProcId = 1\n\nCpus = \"many\"\n"
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write([]byte(pool)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"pool": pool, "pool.gz": zipped.String(), "short.gz": zipped.String()[:zipped.Len()-9],
		"job": `[G = "p.ada"; AG = split(G, ".")[0]]`, "machine": `{"G": "c.bo"}`, "bad": "a = 1\nb = (\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		args, stdin    string
		status         int
		stdout, stderr string // all of the one, and the start of the other
	}{
		{args: `eval strcat("a",1+1)`, stdout: "\"a2\"\n"},
		{args: `eval --now 1970-01-01T01:00:00+00:00 time()`, stdout: "3600\n"},
		{args: `eval --now 5 -o json time()`, stdout: "{\n  \"type\": \"integer\",\n  \"value\": \"5\"\n}\n"},
		{
			args:   `eval --my machine --other job --trace other.AG?:x`,
			stdout: "other.AG = split(G, \".\")[0]  ->  \"p\"\n  other.G = \"p.ada\"\n\"p\"\n",
		},
		{args: `eval --trace x`, stdout: "x is in neither ad  ->  undefined\nundefined\n"},
		{args: `eval 1+`, status: 2, stderr: "<expression>:1:3: unexpected end"},
		{args: `eval --my pool 1`, status: 2, stderr: "negotiator: --my takes one ad, but has 4"},
		{args: `eval --now noon 1`, status: 2, stderr: `negotiator: invalid argument "noon"`},
		{
			args: `eval --batch`, stdin: "{\"expr\": \"other.a\", \"other\": \"[a = 1]\"}\r\n{\"expr\": \"(\"}",
			stdout: "{\"type\":\"integer\",\"value\":\"1\"}\n{\"type\":\"syntax\"}\n",
		},
		{args: `eval --batch`, stdin: "1 + 1\n", status: 2, stderr: "<stdin>:1:1: "},
		{args: `query --resources pool.gz -o tsv`, stdout: "b\na\n7.1\n#4\n"},
		{args: `query --resources - -o tsv --sort Cpus`, stdin: zipped.String(), stdout: "b\na\n#4\n7.1\n"},
		{args: `query --resources pool --sort=-Cpus --limit 2`, stdout: "Name  Cpus\na     8\nb     4\n"},
		{args: `query --requests pool --limit 1 --attrs note,x -o tsv`, stdout: "x\\ty\x1b\tundefined\n", stderr: "warning: no ad has an attribute x\n"},
		{args: `query --resources pool --limit 1 --attrs Note`, stdout: "Note\n\"x\\ty\\x1b\"\n"},
		{args: `query --resources pool --constraint Cpus>4 --attrs cpus -o long`, stdout: "Cpus = 2 * 4\n\n"},
		{args: `query --resources pool --constraint false -o json`, stdout: "[\n]\n"},
		{
			args: `query --resources pool --resources pool.gz --limit 1 -o tsv`, stdout: "b\n",
			stderr: `pool.gz:1:1: warning: repeated name "b", first at pool:1:1`,
		},
		{args: `query --resources - -o tsv`, stderr: "warning: no ads in -"},
		{
			args: `query --resources - -o tsv`, stdin: `{"Requirements": "/Expr(true)/"}`, stdout: "#1\n",
			stderr: "<stdin>:1:1: warning: Requirements is a string",
		},
		{args: `query --resources bad`, status: 2, stderr: "bad:2:6: unexpected end of text in b"},
		{args: `query --resources pool --format new`, status: 2, stderr: `pool:1:1: unexpected "N"`},
		{args: `query --resources short.gz`, status: 2, stderr: "negotiator: short.gz: unexpected EOF"},
		{args: `query --resources missing`, status: 2, stderr: "negotiator: open missing"},
		{args: `query --resources - --resources -`, stdin: "a = 1", status: 2, stderr: "negotiator: standard input can be read only once"},
		{args: `frobnicate`, status: 2, stderr: "negotiator: unknown command"},
	} {
		var stdout, stderr strings.Builder
		status := cli.Run(t.Context(), strings.Fields(c.args), strings.NewReader(c.stdin), &stdout, &stderr)
		if status != c.status || stdout.String() != c.stdout || !strings.HasPrefix(stderr.String(), c.stderr) || c.stderr == "" && stderr.Len() > 0 {
			t.Errorf("%s: status %d, output %q, errors %q\nwant %d, %q, %q", c.args, status, &stdout, &stderr, c.status, c.stdout, c.stderr)
		}
	}
}
