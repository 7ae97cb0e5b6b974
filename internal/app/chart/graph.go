package chart

import (
	"fmt"
	"html/template"
	"slices"
)

// A Graph has a column of boxes, and a second of the outside things that they use. Arrows within the
// first go round its left, so none crosses a box. The page's style sheet colours the boxes by their classes.
type Graph struct {
	Label  string
	Boxes  []Box
	Arrows []Arrow
}

// A Box is one node of a [Graph].
type Box struct {
	Name, Note, Link, Class string
	// Outside puts it in the second column.
	Outside bool
	// Depth indents a box that is a part of one above it.
	Depth int
}

// An Arrow joins two boxes, by their indexes. The first is not outside.
type Arrow struct {
	From, To int
	Label    string
}

const (
	boxWidth, boxHeight, rowHeight = 230, 46, 62
	indent, mostIndents            = 20, 3
	laneWidth, columnGap           = 16, 170
	// labelRoom is left between the lanes and the first column.
	labelRoom = 84
)

type graphDrawing struct {
	Label         string
	Width, Height int
	Boxes         []placedBox
	Arrows        []placedArrow
}

type placedBox struct {
	Box
	ShortName, ShortNote string
	X, Y, Width          int
}

type placedArrow struct {
	Path, Label, Anchor string
	LabelX, LabelY      int
}

// HTML returns the drawing, which has a fixed size.
func (g Graph) HTML() (template.HTML, error) {
	rows := g.rows()
	lanes, laneCount := g.lanes(rows)
	left := 1
	if laneCount > 0 {
		left += laneCount*laneWidth + labelRoom
	}
	d := graphDrawing{Label: g.Label, Width: left + 2*boxWidth + columnGap + 1}
	for i, b := range g.Boxes {
		inset := indent * min(b.Depth, mostIndents)
		placed := placedBox{Box: b, X: left + inset, Y: 1 + rows[i]*rowHeight, Width: boxWidth - inset}
		if b.Outside {
			placed.X = left + boxWidth + columnGap
		}
		placed.ShortName, placed.ShortNote = clip(b.Name, (placed.Width-24)/8), clip(b.Note, (placed.Width-24)*2/13)
		d.Boxes, d.Height = append(d.Boxes, placed), max(d.Height, placed.Y+boxHeight+1)
	}
	leaving := map[int]int{} // by box, how many arrows have left it for the lanes
	for i, a := range g.Arrows {
		from, to := d.Boxes[a.From], d.Boxes[a.To]
		if to.Outside {
			x, y, toY := from.X+from.Width, from.Y+boxHeight/2, to.Y+boxHeight/2
			d.Arrows = append(d.Arrows, placedArrow{
				Path:  fmt.Sprintf("M%d %dC%d %[2]d %[3]d %d %d %[4]d", x, y, x+columnGap/2, toY, to.X-2),
				Label: clip(a.Label, 20), Anchor: "middle", LabelX: x + columnGap/2, LabelY: (y+toY)/2 - 6,
			})
			continue
		}
		y := from.Y + boxHeight - 2 - 13*(leaving[a.From]%3)
		leaving[a.From]++
		d.Arrows = append(d.Arrows, placedArrow{
			Path:  fmt.Sprintf("M%d %dH%dV%dH%d", from.X, y, left-labelRoom-laneWidth*(lanes[i]+1), to.Y+6, to.X-2),
			Label: clip(a.Label, 14), Anchor: "end", LabelX: from.X - 6, LabelY: y - 3,
		})
	}
	return draw("graph", d)
}

// rows puts the first column in its own order, and each outside box as near as it can to the first that uses it.
func (g Graph) rows() []int {
	rows, next := make([]int, len(g.Boxes)), 0
	for i, b := range g.Boxes {
		if !b.Outside {
			rows[i] = next
			next++
		}
	}
	taken := map[int]bool{}
	for i, b := range g.Boxes {
		if !b.Outside {
			continue
		}
		if first := slices.IndexFunc(g.Arrows, func(a Arrow) bool { return a.To == i }); first >= 0 {
			rows[i] = rows[g.Arrows[first].From]
		}
		for taken[rows[i]] {
			rows[i]++
		}
		taken[rows[i]] = true
	}
	return rows
}

// lanes gives each arrow within the first column the innermost lane that is free over all the rows that it passes.
func (g Graph) lanes(rows []int) (lanes []int, count int) {
	type rowRange struct{ first, last int }
	var used [][]rowRange
	lanes = make([]int, len(g.Arrows))
	for i, a := range g.Arrows {
		if g.Boxes[a.To].Outside {
			continue
		}
		passed := rowRange{min(rows[a.From], rows[a.To]), max(rows[a.From], rows[a.To])}
		overlaps := func(r rowRange) bool { return r.first <= passed.last && passed.first <= r.last }
		lanes[i] = slices.IndexFunc(used, func(lane []rowRange) bool { return !slices.ContainsFunc(lane, overlaps) })
		if lanes[i] < 0 {
			lanes[i], used = len(used), append(used, nil)
		}
		used[lanes[i]] = append(used[lanes[i]], passed)
	}
	return lanes, len(used)
}
