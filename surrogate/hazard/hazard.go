// Package hazard learns where evaluations fail, from the failed and penalised entries of an archive.
package hazard

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
)

// Map follows a growing archive. It costs next to nothing until an evaluation fails.
type Map struct {
	measured *archive.Archive
	// safe holds the places of the successes among the first seen entries.
	safe    archive.Archive
	seen    int
	border  Border
	nearest []int
}

// New returns the map of the failures in measured, present and future.
func New(measured *archive.Archive) *Map {
	return &Map{measured: measured, safe: archive.Archive{Choices: measured.Choices}}
}

func failed(measured *archive.Archive, index int) bool {
	entry := measured.At(index)
	return entry.Failed || measured.Penalised(entry)
}

// Depth returns how far point lies inside a region where evaluations fail, or
// zero if there is no sign of one. The signs are a border that parts failures
// from successes nearby, or that the nearest two measurements failed: one
// failure alone may be bad luck.
func (m *Map) Depth(point []float64) float64 {
	const witnesses = 2
	if m.measured.Failures() < witnesses {
		return 0
	}
	if b := m.BorderNear(point); b != nil && b.Beyond(point) > 0 {
		return b.Beyond(point)
	}
	m.nearest = m.measured.Nearest(m.nearest, point, witnesses, nil)
	if slices.ContainsFunc(m.nearest, func(i int) bool { return !failed(m.measured, i) }) {
		return 0
	}
	if m.nearest = m.safe.Nearest(m.nearest, point, 1, nil); len(m.nearest) == 0 {
		return 1 // nothing has worked yet
	}
	return floats.Distance(point, m.safe.At(m.nearest[0]).X, 2)
}

// Doomed reports whether an evaluation at point is likely to fail.
func (m *Map) Doomed(point []float64) bool { return m.Depth(point) > 0 }

// BorderNear returns the border between the failures and the successes around
// point, or nil. A later call to any method may fit that border anew.
func (m *Map) BorderNear(point []float64) *Border {
	if m.measured.Failures() == 0 {
		return nil
	}
	if m.seen < m.measured.Len() || !m.border.covers(point) {
		for ; m.seen < m.measured.Len(); m.seen++ {
			if !failed(m.measured, m.seen) {
				m.safe.Add(archive.Entry{X: m.measured.At(m.seen).X, Failed: true}) // only its place matters
			}
		}
		m.border.fit(m.measured, point)
	}
	if !m.border.found {
		return nil
	}
	return &m.border
}
