package sapeo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
)

// hazards learns where evaluations fail.
type hazards struct {
	// safe holds the places of the successes among the first seen entries.
	safe    archive.Archive
	seen    int
	border  border
	nearest []int
}

// depth returns how far point lies inside a region where evaluations fail, or
// zero if there is no sign of one. The signs are a border that parts failures
// from successes nearby, or that the nearest two measurements failed: one
// failure alone may be bad luck.
func (l *ledger) depth(point []float64) float64 {
	const witnesses = 2
	if l.failures < witnesses {
		return 0
	}
	h := &l.hazards
	if b := l.borderNear(point); b != nil && b.beyond(point) > 0 {
		return b.beyond(point)
	}
	h.nearest = l.measured.Nearest(h.nearest, point, witnesses, nil)
	if slices.ContainsFunc(h.nearest, func(i int) bool { return !l.measured.At(i).Failed }) {
		return 0
	}
	if h.nearest = h.safe.Nearest(h.nearest, point, 1, nil); len(h.nearest) == 0 {
		return 1 // nothing has worked yet
	}
	return floats.Distance(point, h.safe.At(h.nearest[0]).X, 2)
}

// borderNear returns the border between the failures and the successes around point, or nil.
func (l *ledger) borderNear(point []float64) *border {
	h := &l.hazards
	if l.failures == 0 {
		return nil
	}
	if h.seen < l.measured.Len() || !h.border.covers(point) {
		for ; h.seen < l.measured.Len(); h.seen++ {
			if entry := l.measured.At(h.seen); !entry.Failed {
				h.safe.Add(archive.Entry{X: entry.X, Failed: true}) // only its place matters
			}
		}
		h.border.fit(&l.measured, point)
	}
	if !h.border.found {
		return nil
	}
	return &h.border
}

// doomed reports whether an evaluation at point is likely to fail.
func (l *ledger) doomed(point []float64) bool { return l.depth(point) > 0 }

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
	return !l.doomed(m.point)
}

// violation is what a selection sees of a measured member's violation.
func (l *ledger) violation(m *member) float64 {
	if !math.IsInf(m.Violation, 1) {
		return m.Violation
	}
	l.locate(m)
	return failureViolation(l.depth(m.point))
}
