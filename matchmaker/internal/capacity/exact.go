package capacity

import "math"

// billion is how many parts a unit has. Fractions are counted in whole parts, so their sums are exact.
const billion = 1_000_000_000

// An exact is a sum of quantities that gathers no error, however many are added and taken away.
type exact struct {
	units      float64
	billionths int64 // from 0 to just under a unit
}

// plus adds a quantity or, with a sign of -1, takes it away.
func (e exact) plus(quantity float64, sign int) exact {
	e.units += float64(sign) * math.Floor(quantity)
	e.billionths += int64(sign) * fraction(quantity)
	if e.billionths >= billion {
		return exact{e.units + 1, e.billionths - billion}
	}
	if e.billionths < 0 {
		return exact{e.units - 1, e.billionths + billion}
	}
	return e
}

// from returns what is left of a total without e.
func (e exact) from(total float64) float64 { return tidy(total - e.units - inUnits(e.billionths)) }

// fraction returns what a quantity has beyond whole units, in billionths.
func fraction(quantity float64) int64 {
	return int64(math.Round((quantity - math.Floor(quantity)) * billion))
}

func inUnits(billionths int64) float64 { return float64(billionths) / billion }

// cut drops a positive quantity's decimals after the ninth, so that six claims of 1.0 / 6 fit in 1.
// It leaves at least a billionth.
func cut(quantity float64) float64 {
	nearest := tidy(quantity)
	// The double nearest to a decimal such as 0.3 may lie just below it.
	if nearest > quantity*(1+1e-14) {
		nearest = tidy(nearest - inUnits(1))
	}
	return max(nearest, inUnits(1))
}

// tidy returns the nearest number with nine decimals, so that three claims of 0.1 fit in 0.3.
func tidy(f float64) float64 {
	if f == math.Trunc(f) {
		return f
	}
	return math.Round(f*billion) / billion
}
