package number

// Bisect halves the way between two points so many times, around the place where
// the condition turns true. It returns the two ends of what is left.
func Bisect(from, to float64, times int, condition func(float64) bool) (before, after float64) {
	for range times {
		if middle := (from + to) / 2; condition(middle) {
			to = middle
		} else {
			from = middle
		}
	}
	return from, to
}
