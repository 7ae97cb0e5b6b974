package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/matchmaker"
)

// A column is one of a table of ads.
type column struct {
	title string
	cell  func(matchmaker.Row) string
}

func (q *query) columns(rows []matchmaker.Row) (columns []column) {
	for i, text := range q.attrs {
		columns = append(columns, column{text, func(r matchmaker.Row) string { return cell(r.Values[i]) }})
	}
	if len(q.attrs) == 0 {
		columns = []column{{"Name", func(r matchmaker.Row) string { return r.Name }}}
		if *q.output == outputTable {
			columns = append(columns, q.usualColumnsOf(rows)...)
		}
	}
	if q.Reasons {
		columns = append(columns,
			column{"Reason", func(r matchmaker.Row) string { return reasonWord(r.Reason) }},
			column{"Detail", func(r matchmaker.Row) string { return cmp.Or(r.Reason.Detail, "-") }})
	}
	return columns
}

func reasonWord(r matchmaker.Reason) string {
	if r.Kind == 0 {
		return "-"
	}
	return r.Kind.String()
}

func (q *query) usualColumnsOf(rows []matchmaker.Row) (columns []column) {
	for i, name := range usualColumns {
		has := func(r matchmaker.Row) bool { return r.Ad.Get(name) != nil }
		if slices.ContainsFunc(rows, has) {
			columns = append(columns, column{name, func(r matchmaker.Row) string {
				if !has(r) {
					return "-"
				}
				return cell(r.Values[i])
			}})
		}
	}
	if q.Remaining {
		columns = append(columns, column{"Claims", func(r matchmaker.Row) string { return strconv.Itoa(r.Claims) }})
	}
	if slices.ContainsFunc(rows, func(r matchmaker.Row) bool { return r.Cordon != "" }) {
		columns = append(columns, column{"Cordon", func(r matchmaker.Row) string { return cmp.Or(r.Cordon, "-") }})
	}
	return columns
}

func (q *query) printValues(w io.Writer, rows []matchmaker.Row) error {
	columns := q.columns(rows)
	cells := make([]string, len(columns))
	for i, c := range columns {
		cells[i] = c.title
	}
	t := newTable(w, *q.output, cells...)
	for _, row := range rows {
		for i, c := range columns {
			cells[i] = c.cell(row)
		}
		t.row(cells...)
	}
	return t.flush()
}

func (q *query) printAds(w io.Writer, rows []matchmaker.Row) error {
	format, err := adfile.ParseFormat(*q.output)
	if err != nil {
		return err
	}
	out := adfile.NewWriter(w, format)
	for _, row := range rows {
		shown := q.project(row)
		if shown.Len() == 0 && len(q.attrs) > 0 && format == adfile.Long {
			shown = classad.New(classad.Attr(q.attrs[0], classad.Undefined())) // or the ad would vanish
		}
		if row.Reason.Kind != 0 {
			shown = shown.With(classad.Attr("WaitReason", classad.String(row.Reason.Kind.String())), classad.Attr("WaitDetail", classad.String(row.Reason.Detail)))
		}
		if err := out.Write(shown); err != nil {
			return fmt.Errorf("%s: %w", terminal.Printable(row.Name), err)
		}
	}
	return out.Close()
}

// project keeps the attributes of --attrs, as the ad spells them. Any other expression there gives an attribute with its value.
func (q *query) project(row matchmaker.Row) *classad.Ad {
	if len(q.attrs) == 0 {
		return row.Ad
	}
	var kept, computed []classad.Attribute
	wanted := make([]classad.Name, len(q.attrs))
	for i, text := range q.attrs {
		wanted[i] = classad.NewName(text)
		if row.Ad.Lookup(wanted[i]) == nil && !row.Values[i].IsUndefined() {
			computed = append(computed, classad.Attr(text, row.Values[i]))
		}
	}
	for name, def := range row.Ad.All() {
		if slices.ContainsFunc(wanted, name.Is) {
			kept = append(kept, classad.Attribute{Name: name, Expr: def})
		}
	}
	return classad.New(append(kept, computed...)...)
}

// printTotals prints each group's values, count and sums. Sums over all the ads have a count only if it was asked for.
func (q *query) printTotals(w io.Writer, answer matchmaker.Table) error {
	groups := answer.Groups
	if len(q.groupBy)+len(q.sums) == 0 {
		groups = []matchmaker.RowGroup{{Count: answer.Total}}
	}
	if *q.output == outputJSON {
		listed := q.listGroups(groups)
		if len(q.groupBy) == 0 {
			return writeJSON(w, listed[0])
		}
		return writeJSON(w, listed)
	}
	withCount, header := q.count || len(q.groupBy) > 0, slices.Clone(q.groupBy)
	if withCount {
		header = append(header, "Count")
	}
	t := newTable(w, *q.output, append(header, q.sums...)...)
	for _, g := range groups {
		var cells []string
		for _, v := range g.Values {
			cells = append(cells, cell(v))
		}
		if withCount {
			cells = append(cells, strconv.Itoa(g.Count))
		}
		for _, sum := range g.Sums {
			cells = append(cells, sumText(sum))
		}
		t.row(cells...)
	}
	return t.flush()
}

// sumText leaves out the last digits of a fraction, in which the errors of rounding add up.
func sumText(sum float64) string {
	if sum != math.Trunc(sum) {
		sum, _ = strconv.ParseFloat(strconv.FormatFloat(sum, 'g', 13, 64), 64)
	}
	return strconv.FormatFloat(sum, 'f', -1, 64)
}

// A listedGroup is a group as -o json shows it. Its maps are by the expressions as they were typed.
type listedGroup struct {
	Values map[string]listedValue `json:"values,omitempty"`
	Count  int                    `json:"count"`
	Sums   map[string]listedValue `json:"sums,omitempty"`
}

// A listedValue is null if it is undefined, and its text if JSON has no such value.
type listedValue struct{ classad.Value }

func (v listedValue) MarshalJSON() ([]byte, error) {
	n, _ := v.AsNumber()
	switch kind := v.Kind(); {
	case kind == classad.KindUndefined:
		return []byte("null"), nil
	case kind == classad.KindBool || kind == classad.KindInt:
		return []byte(v.String()), nil
	case kind == classad.KindReal && !math.IsInf(n, 0) && !math.IsNaN(n):
		return []byte(sumText(n)), nil
	}
	return json.Marshal(cell(v.Value))
}

func (q *query) listGroups(groups []matchmaker.RowGroup) []listedGroup {
	listed := make([]listedGroup, len(groups))
	for i, g := range groups {
		listed[i] = listedGroup{map[string]listedValue{}, g.Count, map[string]listedValue{}}
		for j, v := range g.Values {
			listed[i].Values[q.groupBy[j]] = listedValue{v}
		}
		for j, sum := range g.Sums {
			listed[i].Sums[q.sums[j]] = listedValue{classad.Real(sum)}
		}
	}
	return listed
}
