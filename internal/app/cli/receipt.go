package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/internal/app/cli/terminal"
)

// A receipt lists what a command has changed on the server.
type receipt struct {
	output *string
	lines  []receiptLine
}

// A receiptLine is a verb and what it was done to, such as "withdrew request a".
type receiptLine struct {
	Action string `json:"action"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
}

func newReceipt(cmd *cobra.Command) *receipt {
	return &receipt{output: addOutputFlag(cmd), lines: []receiptLine{}}
}

func (r *receipt) add(action, kind, name string) {
	r.lines = append(r.lines, receiptLine{action, kind, name})
}

// print lists every line for scripts, and sums them up for people.
func (r *receipt) print(w io.Writer) error {
	if *r.output == outputJSON {
		return writeJSON(w, r.lines)
	}
	t := newTable(w, outputTSV)
	for rest := r.lines; len(rest) > 0; {
		d, n := rest[0], 1
		for *r.output == outputTable && n < len(rest) && rest[n].Action == d.Action && rest[n].Kind == d.Kind {
			n++
		}
		rest = rest[n:]
		switch {
		case *r.output == outputTSV:
			t.row(d.Action, d.Kind, d.Name)
		case n == 1:
			t.row(d.Action + " " + d.Kind + " " + terminal.Printable(d.Name))
		default:
			t.row(d.Action + " " + counted(n, d.Kind))
		}
	}
	return t.flush()
}
