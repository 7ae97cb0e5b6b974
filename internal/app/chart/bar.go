package chart

import "html/template"

// A Bar shows parts of a whole, side by side. The page's style sheet sizes it, and colours
// it by the parts' classes. It is hidden from screen readers, so write its numbers beside it.
type Bar struct {
	Whole float64
	Parts []Part
	// Mark, unless it is zero, is a value to draw a line at.
	Mark float64
}

// A Part is one stretch of a [Bar].
type Part struct {
	Class string
	Value float64
}

type stretch struct{ Class, X, Width string }

type barDrawing struct {
	Parts []stretch
	Mark  string
}

// HTML returns the bar.
func (b Bar) HTML() (template.HTML, error) {
	const least = 0.01 // so that only nothing looks like nothing
	var d barDrawing
	at := 0.0
	for _, p := range b.Parts {
		if p.Value > 0 && b.Whole > 0 {
			width := max(p.Value/b.Whole, least)
			d.Parts = append(d.Parts, stretch{p.Class, percent(at), percent(min(width, 1-at))})
			at += width
		}
	}
	if b.Mark > 0 {
		d.Mark = percent(b.Mark / b.Whole)
	}
	return draw("bar", d)
}
