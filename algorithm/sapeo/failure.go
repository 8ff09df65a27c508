package sapeo

import "math"

// doomed reports whether an evaluation at point is likely to fail: its nearest
// measurements did. One failure alone may be bad luck.
func (l *ledger) doomed(point []float64) bool {
	const witnesses = 2
	if l.failures < witnesses {
		return false
	}
	for _, i := range l.measured.Nearest(nil, point, witnesses, nil) {
		if !l.measured.At(i).Failed {
			return false
		}
	}
	return true
}

// unlucky reports whether m failed among points that did not. Such a failure
// says nothing about the place, so m is better ranked by its prediction.
func (l *ledger) unlucky(m *member) bool {
	if !math.IsInf(m.Violation, 1) {
		return false
	}
	l.locate(m)
	return !l.doomed(m.point)
}
