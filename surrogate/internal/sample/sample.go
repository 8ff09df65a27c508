// Package sample finds the measurements from which a model predicts one point.
package sample

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/number"
)

// DefaultSize is the number of neighbours in the given dimension.
func DefaultSize(dimension int) int { return max(15, 2*dimension+1) }

// Source is an archive as it stood at a fit, plus what was added to the posterior since.
type Source struct {
	// X and Y are the latest sample, nearest first. Y has one slice per output.
	X, Y [][]float64
	// Objectives is how many of the outputs are objectives.
	Objectives int

	measured        *archive.Archive
	size            int
	added, selected []archive.Entry
	indices         []int
}

// Reset starts from the present state of measured, and reports whether it holds a success.
func (s *Source) Reset(measured *archive.Archive) bool {
	s.measured, s.size, s.added = measured, measured.Len(), s.added[:0]
	for i := range s.size {
		if entry := measured.At(i); !entry.Failed {
			outputs := len(entry.Objectives) + len(entry.Constraints)
			s.Y, s.Objectives = slices.Grow(s.Y[:0], outputs)[:outputs], len(entry.Objectives)
			return true
		}
	}
	return false
}

// Add takes in one more measurement.
func (s *Source) Add(x, outputs []float64) error {
	if len(outputs) != len(s.Y) || !number.AllFinite(outputs) {
		return fmt.Errorf("%v are not %d finite outputs", outputs, len(s.Y))
	}
	outputs = slices.Clone(outputs)
	s.added = append(s.added, archive.Entry{X: slices.Clone(x), Objectives: outputs[:s.Objectives], Constraints: outputs[s.Objectives:]})
	return nil
}

// Select sets X and Y to the k successful measurements nearest to x, or to all if there are fewer.
func (s *Source) Select(x []float64, k int) {
	s.search(x, k)
	s.X = s.X[:0]
	for output := range s.Y {
		s.Y[output] = s.Y[output][:0]
	}
	for _, entry := range s.selected[:min(k, len(s.selected))] {
		s.X, s.Y = append(s.X, entry.X), entry.AppendOutputs(s.Y)
	}
}

// search selects at least the k nearest, if there are so many, in order.
func (s *Source) search(x []float64, k int) {
	s.selected = s.selected[:0]
	for ask := k + s.measured.Len() - s.size; len(s.selected) < k; ask *= 2 {
		s.indices, s.selected = s.measured.Nearest(s.indices, x, ask, nil), s.selected[:0]
		for _, i := range s.indices {
			if entry := s.measured.At(i); i < s.size && !entry.Failed {
				s.selected = append(s.selected, entry)
			}
		}
		if ask >= s.measured.Len() {
			break
		}
	}
	if len(s.added) > 0 {
		s.selected = append(s.selected, s.added...)
		slices.SortStableFunc(s.selected, func(a, b archive.Entry) int {
			return cmp.Compare(floats.Distance(a.X, x, 2), floats.Distance(b.X, x, 2))
		})
	}
}
