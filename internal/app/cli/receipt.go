package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/internal/app/cli/terminal"
)

// A receipt is what a write has done. Each deed is a verb and what it was done to.
type receipt struct {
	output *string
	deeds  []deed
}

type deed struct {
	Action string `json:"action"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
}

func newReceipt(cmd *cobra.Command) *receipt {
	return &receipt{output: addOutputFlag(cmd), deeds: []deed{}}
}

func (r *receipt) add(action, kind, name string) { r.deeds = append(r.deeds, deed{action, kind, name}) }

// print lists each deed for scripts, and sums them up for people.
func (r *receipt) print(w io.Writer) error {
	if *r.output == outputJSON {
		return writeJSON(w, r.deeds)
	}
	t := newTable(w, outputTSV)
	for rest := r.deeds; len(rest) > 0; {
		d, n := rest[0], 1
		for *r.output == outputTable && n < len(rest) && rest[n].Action == d.Action && rest[n].Kind == d.Kind {
			n++
		}
		switch rest = rest[n:]; {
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
