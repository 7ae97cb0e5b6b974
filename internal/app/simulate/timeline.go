package simulate

// A Timeline is a quantity over time: at each moment, the sum of the periods that cover it.
type Timeline []period

// A period has an amount between two times, in seconds since the first arrival.
type period struct{ from, to, amount float64 }

// Means cuts the first span seconds into n equal parts, and returns the quantity's mean in each.
func (t Timeline) Means(span float64, n int) []float64 {
	means, width := make([]float64, n), span/float64(n)
	for _, p := range t {
		for i := int(p.from / width); i < n && float64(i)*width < p.to; i++ {
			overlap := min(p.to, float64(i+1)*width) - max(p.from, float64(i)*width)
			means[i] += p.amount * overlap / width
		}
	}
	return means
}
