package sapeo

import "math"

// failureViolation ranks a point that has failed or is doomed: behind any breach
// of the constraints, and by its depth, which shows a host the way out.
func failureViolation(depth float64) float64 { return 1e300 * (1 + min(depth, 1e6)) }

// unlucky reports whether m failed among points that did not. Such a failure
// says nothing about the place, so m is better ranked by its prediction.
func (l *ledger) unlucky(m *member) bool {
	if !math.IsInf(m.Violation, 1) {
		return false
	}
	l.locate(m)
	return !l.hazards.Doomed(m.point)
}

// violation is what a selection sees of a measured member's violation.
func (l *ledger) violation(m *member) float64 {
	if !math.IsInf(m.Violation, 1) {
		return m.Violation
	}
	l.locate(m)
	return failureViolation(l.hazards.Depth(m.point))
}
