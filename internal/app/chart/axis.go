package chart

import (
	"math"
	"strconv"
	"time"
)

// An axis covers the values between from and to.
type axis struct {
	from, to float64
	ticks    []tick
}

type tick struct {
	value float64
	label string
}

// part returns how far along the axis a value is, from 0 to 1.
func (a axis) part(value float64) float64 { return (value - a.from) / (a.to - a.from) }

// numberAxis goes from 0 to a value in at most so many steps, each 1, 2 or 5 times a power of ten.
func numberAxis(most float64, mostSteps int) axis {
	if most <= 0 {
		most = 1
	}
	most *= 1 - 1e-9 // so that a rounding error above 100 adds no step
	power := math.Pow(10, math.Floor(math.Log10(most/float64(mostSteps))))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*power*float64(mostSteps) >= most {
			step = multiple * power
		}
	}
	steps, decimals := int(math.Ceil(most/step)), max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	a := axis{to: step * float64(steps)}
	for i := range steps + 1 {
		value := float64(i) * step
		a.ticks = append(a.ticks, tick{value, strconv.FormatFloat(value, 'f', decimals, 64)})
	}
	return a
}

// A Period is the time between two instants.
type Period struct{ From, Until time.Time }

const minute, hour, day = 60, 3600, 24 * 3600

var timeSteps = []int64{5, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day}

// timeAxis covers a period in Unix seconds, with ticks at round times of UTC.
func timeAxis(p Period) axis {
	const mostTicks = 5 // so many fit on a phone
	from, until := p.From.Unix(), max(p.Until.Unix(), p.From.Unix()+1)
	step := ((until-from)/mostTicks/day + 1) * day
	for _, round := range timeSteps {
		if round*mostTicks >= until-from {
			step = round
			break
		}
	}
	a := axis{from: float64(from), to: float64(until)}
	for at := (from + step - 1) / step * step; at <= until; at += step {
		layout := "15:04"
		if at%day == 0 {
			layout = "2 Jan"
		} else if step < minute {
			layout = time.TimeOnly
		}
		a.ticks = append(a.ticks, tick{float64(at), time.Unix(at, 0).UTC().Format(layout)})
	}
	return a
}

// A mark is a tick as it is drawn.
type mark struct{ At, Label, Anchor string }

// across places the ticks from left to right. A label near an end is kept inside.
func (a axis) across() []mark {
	marks := make([]mark, len(a.ticks))
	for i, t := range a.ticks {
		part := a.part(t.value)
		marks[i] = mark{percent(part), t.label, "middle"}
		if part < 0.03 {
			marks[i].Anchor = "start"
		} else if part > 0.97 {
			marks[i].Anchor = "end"
		}
	}
	return marks
}
