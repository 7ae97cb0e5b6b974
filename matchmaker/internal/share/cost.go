package share

// A Cost is what a claim counts against an account, its groups and the concurrency limits.
type Cost struct {
	Submitter string
	Weight    float64
	Charges   []Charge
	// Quantities follows [Books.Resources], or is nil for none of any. It must not be changed.
	Quantities []float64
	Stage      Stage
}

// A Stage says whether a cost is that of a claim which stays, which is yet to come, or which is about to end.
type Stage uint8

// The stages.
const (
	InUse    Stage = iota
	Promised       // preemption is making room for it
	Leaving        // it has had notice
)

// In returns how much of a dimension the cost takes.
func (c Cost) In(d Dimension) float64 {
	switch {
	case d == ByWeight:
		return c.Weight
	case c.Quantities == nil:
		return 0
	}
	return c.Quantities[d-1]
}

// Each yields the dimensions that the cost takes some of, and how much.
func (c Cost) Each(yield func(Dimension, float64) bool) {
	for d := range Dimension(1 + len(c.Quantities)) {
		if amount := c.In(d); amount != 0 && !yield(d, amount) {
			return
		}
	}
}

// Plus returns the cost with the weight and quantities of another added so many times.
func (c Cost) Plus(other Cost, times float64) Cost {
	c.Weight = Sum(c.Weight, times*other.Weight)
	c.Quantities = c.combined(other, func(a, b float64) float64 { return Sum(a, times*b) })
	return c
}

// Least returns the cost with no more weight, and no more of any resource, than another has.
func (c Cost) Least(other Cost) Cost {
	c.Weight = min(c.Weight, other.Weight)
	c.Quantities = c.combined(other, func(a, b float64) float64 { return min(a, b) })
	return c
}

func (c Cost) combined(other Cost, combine func(a, b float64) float64) []float64 {
	if c.Quantities == nil && other.Quantities == nil {
		return nil
	}
	quantities := make([]float64, max(len(c.Quantities), len(other.Quantities)))
	for i := range quantities {
		quantities[i] = combine(c.In(Dimension(i+1)), other.In(Dimension(i+1)))
	}
	return quantities
}
