package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/matchmaker/answer"
)

func printGangAds(w io.Writer, gang, providers []*classad.Ad) error {
	var b strings.Builder
	for i, ad := range slices.Concat(gang, providers) {
		if i == 0 {
			b.WriteString("// The gang and its requests\n")
		} else if i == len(gang) {
			b.WriteString("// The providers\n")
		}
		b.WriteString("[\n")
		for name, def := range ad.All() {
			text := def.String()
			if items := def.Operands(); def.Op() == classad.OpList && len(text) > 120 {
				lines := make([]string, len(items))
				for j, item := range items {
					lines[j] = "    " + item.String()
				}
				text = "{\n" + strings.Join(lines, ",\n") + "\n  }"
			}
			fmt.Fprintf(&b, "  %v = %s;\n", classad.Reference(name.String()), text)
		}
		b.WriteString("]\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// printReport prints the bindings, or why there are none.
func printReport(cmd *cobra.Command, output string, r *answer.Report) error {
	w := cmd.OutOrStdout()
	switch output {
	case outputJSON:
		return writeJSON(w, r)
	case outputDot:
		_, err := io.WriteString(w, r.Dot())
		return err
	}
	notes := w
	if output == outputTSV {
		notes = cmd.ErrOrStderr()
	}
	explain := func(heading string, reasons ...*answer.Shortfall) {
		fmt.Fprintln(notes, heading)
		for _, reason := range reasons {
			for _, line := range reason.Lines() {
				fmt.Fprintln(notes, "  "+terminal.Printable(line))
			}
		}
	}
	if r.Reason != nil {
		explain("Not resolved:", append([]*answer.Shortfall{r.Reason}, r.OtherReasons...)...)
		if len(r.Bindings) == 0 {
			return nil
		}
		fmt.Fprintln(notes)
	}
	t := newTable(w, output, "Node", "Requirement", "Target", "Where")
	for _, b := range r.Bindings {
		requirement := b.Requirement
		if requirement == "" {
			requirement = "-"
		}
		t.row(b.Node, requirement, b.Target, fmt.Sprint(b.Place))
	}
	err := t.flush()
	var mapped []*answer.Shortfall
	for _, b := range r.Bindings {
		if b.MappedTo != "" && output != outputTSV {
			mapped = append(mapped, &answer.Shortfall{Message: fmt.Sprintf("%s.%s reaches %s, at its capability %s", b.Node, b.Requirement, b.MappedTo, b.MappedCapability)})
		}
	}
	if len(mapped) > 0 {
		explain("\nInside the substitutes:", mapped...)
	}
	if len(r.PassedOver) > 0 {
		explain("\nPassed over:", r.PassedOver...)
	}
	if len(r.Unbound) > 0 {
		explain("\nOptional, and left out:", r.Unbound...)
	}
	return err
}
