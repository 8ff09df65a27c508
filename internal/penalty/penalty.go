// Package penalty recognises the huge values, such as 1e50, by which programs
// report failure. Beside them all other values would round to equal.
package penalty

// Ceiling returns the level at which to cap the sorted values.
//
// A jump alone does not make a penalty: true values tower just as much over a
// few zeros with rounding errors. So the values beyond it must also be all the
// same, or astronomical.
func Ceiling(sorted []float64) float64 {
	const cliff, astronomical = 1e8, 1e20
	least, last := sorted[0], sorted[len(sorted)-1]
	for i, y := range sorted[:len(sorted)-1] {
		next := sorted[i+1]
		if spread := y - least; spread > 0 && next-y > cliff*spread && (next == last || next >= astronomical) {
			return y + spread
		}
	}
	return last + cliff*(last-least)
}
