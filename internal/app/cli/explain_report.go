package cli

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/matchmaker"
)

// The measures of a report, in characters and in lines.
const (
	reportWidth = 110
	clauseWidth = 60
	barWidth    = 12
	briefCauses = 3
	briefStages = 6
)

// A page prints explanations for people. A failure to write is reported by Flush.
type page struct {
	*bufio.Writer
	all bool
}

func printReports(w io.Writer, results []explained, all bool) error {
	r := page{bufio.NewWriter(w), all}
	for i, a := range results {
		if i > 0 {
			r.line("\n" + strings.Repeat("─", reportWidth) + "\n")
		}
		r.explanation(a)
	}
	return r.Flush()
}

func (r page) line(text string) { fmt.Fprintln(r, strings.TrimRight(text, " ")) }

// paragraph wraps a text. Lines after the first are indented as far as hang.
func (r page) paragraph(first, hang, text string) {
	line := first
	for i, word := range strings.Split(terminal.Printable(text), " ") {
		switch {
		case i == 0:
		case utf8.RuneCountInString(line+word) >= reportWidth:
			r.line(line)
			line = hang
		default:
			line += " "
		}
		line += word
	}
	r.line(line)
}

func (r page) explanation(a explained) {
	// The main cause starts a line, and its details come straight after it.
	opening, closing := a.Verdict, ""
	if len(a.Causes) > 0 {
		opening, closing, _ = strings.Cut(a.Verdict, a.Causes[0].Summary)
	}
	r.paragraph("", "", opening)
	for i, c := range a.Causes {
		if i == briefCauses && !r.all {
			r.line("And " + counted(len(a.Causes)-i, "more cause") + ": see --all.")
			break
		}
		if i == 0 {
			r.paragraph("", "", c.Summary)
		} else {
			r.paragraph("Also: ", "", c.Summary)
		}
		for _, detail := range c.Details {
			r.paragraph("  ", "    ", detail)
		}
	}
	if closing != "" {
		r.paragraph("", "", strings.TrimSpace(closing))
	}
	if len(a.Suggestions) > 0 {
		r.line("\nTry")
	}
	for _, s := range a.Suggestions {
		r.paragraph("  ", "    ", s.Summary+": "+prospects(s))
		for _, command := range s.Submit {
			r.line("    in the submit file: " + terminal.Printable(command))
		}
		for _, attr := range s.Set {
			if r.all {
				r.line("      " + terminal.Printable(attr.Name.Quoted()+" = "+string(attr.Expr.Append(nil, a.style))))
			}
		}
	}
	if len(a.Findings) > 0 {
		r.line("\nCheck")
	}
	for _, f := range a.Findings {
		r.paragraph("  ", "    ", f.Attribute+": "+f.Message)
	}
	r.funnel(a)
}

// prospects says what a suggestion would lead to.
func prospects(s matchmaker.Suggestion) string {
	const mostCounted = 1000
	free := strconv.Itoa(s.Free)
	if s.Free == mostCounted && s.Matches > mostCounted {
		free += " or more"
	}
	text := fmt.Sprintf("%d would match, %s free", s.Matches, free)
	if s.RunsNow {
		text += ", runs now"
	}
	return text
}

// funnel prints a table for each side. A bar is solid for the pairs that are left,
// and shaded for the others that pass that clause.
func (r page) funnel(a explained) {
	if len(a.Funnel) == 0 || a.Examined == 0 {
		return
	}
	own, opposite := "request", "resource"
	if a.Request == "" {
		own, opposite = opposite, own
	}
	theirs := "The " + opposite + "s' Requirements"
	if a.Total == 1 {
		theirs = "The " + opposite + "'s Requirements"
	}
	digits := max(len(strconv.Itoa(a.Examined)), len("pass"))
	width := len(theirs)
	for _, s := range a.Funnel {
		width = min(max(width, 2+utf8.RuneCountInString(stageText(s))), clauseWidth)
	}
	row := func(text, bar, pass, left, fails string) {
		r.line(fmt.Sprintf("%-*s  %-*s  %*s  %*s  %s", width, text, barWidth, bar, digits, pass, digits, left, fails))
	}
	r.line("")
	for _, side := range []string{own, opposite} {
		stages := slices.DeleteFunc(slices.Clone(a.Funnel), func(s matchmaker.Stage) bool { return s.Side.String() != side })
		switch {
		case side == own:
			row("The "+own+"'s Requirements", "", "pass", "left", "")
		case len(stages) == 0:
			r.line(theirs + ": no objection")
		default:
			r.line(theirs)
		}
		stages, note := r.abridge(stages)
		for _, s := range stages {
			text := "  " + stageText(s)
			if runes := []rune(text); len(runes) > width && r.all {
				r.paragraph("  ", "    ", stageText(s))
				text = ""
			} else if len(runes) > width {
				text = string(runes[:width-1]) + "…"
			}
			pass := a.Examined - refusals(s)
			solid, shaded := barLength(s.Left, a.Examined), barLength(pass, a.Examined)
			row(text, strings.Repeat("█", solid)+strings.Repeat("░", max(shaded-solid, 0)), strconv.Itoa(pass), strconv.Itoa(s.Left), failures(s))
		}
		if note != "" {
			r.line("  " + note)
		}
	}
}

// abridge keeps the stages that turn most away, in their order, and says what it left out.
func (r page) abridge(stages []matchmaker.Stage) ([]matchmaker.Stage, string) {
	if r.all || len(stages) <= briefStages+1 {
		return stages, ""
	}
	hidden, harmless, left := len(stages)-briefStages, true, stages[len(stages)-1].Left
	for range hidden {
		least := len(stages) - 1
		for i := least; i >= 0; i-- {
			if refusals(stages[i]) < refusals(stages[least]) {
				least = i
			}
		}
		harmless = harmless && refusals(stages[least]) == 0
		stages = slices.Delete(stages, least, least+1)
	}
	if harmless {
		return stages, fmt.Sprintf("and %d more that all pass", hidden)
	}
	return stages, fmt.Sprintf("and %d more (see --all), which leave %d", hidden, left)
}

func refusals(s matchmaker.Stage) int { return s.False + s.Undefined + s.Error }

// barLength rounds up, so that only nothing looks like nothing.
func barLength(part, whole int) int { return (part*barWidth + whole - 1) / whole }

func stageText(s matchmaker.Stage) string {
	if len(s.Path) == 0 {
		return terminal.Printable(s.Clause)
	}
	return terminal.Printable(s.Path[len(s.Path)-1] + ": " + s.Clause)
}

func failures(s matchmaker.Stage) string {
	var parts []string
	for i, count := range []int{s.False, s.Undefined, s.Error} {
		if count > 0 {
			parts = append(parts, strconv.Itoa(count)+" "+[]string{"false", "undefined", "error"}[i])
		}
	}
	if s.Variants > 0 {
		parts = append(parts, "in "+counted(s.Variants+1, "wording"))
	}
	return strings.Join(parts, ", ")
}
