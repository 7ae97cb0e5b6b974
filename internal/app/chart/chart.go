// Package chart draws charts as inline SVG, for the web page and the simulator's report.
//
// A chart needs no script and has no inline style, so it suits a strict content security policy.
// It takes the page's text colour, and its text keeps its size at any width.
package chart

import (
	_ "embed"
	"html/template"
	"strconv"
	"strings"
	"sync"
)

//go:embed charts.html
var chartsText string

var templates = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(chartsText)) })

func draw[Drawing any](name string, d Drawing) (template.HTML, error) {
	var out strings.Builder
	err := templates().ExecuteTemplate(&out, name, d)
	return template.HTML(out.String()), err
}

// percent writes a part of a width, and keeps it between none and all.
func percent(part float64) string {
	if !(part > 0) {
		return "0%"
	}
	return strconv.FormatFloat(100*min(part, 1), 'f', 1, 64) + "%"
}

// clip shortens a text to so many characters, as SVG does not wrap it.
func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
