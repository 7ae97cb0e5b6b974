package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
)

// The values of -o that every command takes.
const (
	outputTable = "table"
	outputJSON  = "json"
	outputTSV   = "tsv"
)

// A table prints rows in columns for people, or as tsv for scripts.
type table struct {
	out     *bufio.Writer
	columns *tabwriter.Writer // nil for tsv
	aligned bytes.Buffer      // what columns has written
	escape  func(string) string
	width   int // in cells
}

// newTable starts a table in the format of -o. Tsv has no header. Call flush at the end.
func newTable(w io.Writer, output string, header ...string) *table {
	t := &table{out: bufio.NewWriter(w), escape: escaperForTSV(w)}
	if output != outputTSV {
		t.escape = terminal.Printable
		t.columns, t.width = tabwriter.NewWriter(&t.aligned, 0, 0, 2, ' ', 0), len(header)
		t.row(header...)
	}
	return t
}

var escapeTSV = strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`)

// escaperForTSV leaves a script all other bytes as they are, but lets no ad's text steer a terminal.
func escaperForTSV(w io.Writer) func(string) string {
	if terminal.Is(w) {
		return func(cell string) string { return terminal.Printable(escapeTSV.Replace(cell)) }
	}
	return escapeTSV.Replace
}

// row adds a row. A failure to write it is reported by flush.
func (t *table) row(cells ...string) {
	out := io.Writer(t.out)
	if t.columns != nil {
		out = t.columns
	}
	for i, cell := range cells {
		if i > 0 {
			_, _ = io.WriteString(out, "\t")
		}
		_, _ = io.WriteString(out, t.escape(cell))
	}
	// A short row would end the columns that it lacks, and those after it would not line up.
	_, _ = io.WriteString(out, strings.Repeat("\t", max(t.width-len(cells), 0))+"\n")
}

func (t *table) flush() error {
	if t.columns != nil {
		if err := t.columns.Flush(); err != nil {
			return err
		}
		for line := range bytes.Lines(t.aligned.Bytes()) {
			fmt.Fprintf(t.out, "%s\n", bytes.TrimRight(line, " \n"))
		}
	}
	return t.out.Flush()
}

// cell returns a value as a table shows it: a string has no quotes.
func cell(v classad.Value) string {
	if s, ok := v.AsString(); ok {
		return s
	}
	return v.String()
}

// writeJSON prints v as indented JSON.
func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

func revisionText(r *pb.Revision) string { return fmt.Sprintf("%d.%d", r.GetEpoch(), r.GetCounter()) }

// counted returns "1 resource" or "2 resources".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
