// Package improvement gives the expected gain in hypervolume of a point whose
// objectives are uncertain and independent.
//
// It cuts the space that a front leaves undominated into boxes. The expected
// part of a box [l, u] that the point dominates is ∏ₖ (ψₖ(uₖ) − ψₖ(lₖ)), where
// ψₖ(z) = E max(z − Yₖ, 0) (Yang, Emmerich, Deutz and Bäck 2019). Errors follow
// Student's t with four degrees of freedom: a local model errs grossly more
// often than a normal law admits, and ψ costs only a square root.
package improvement

import (
	"math"
	"slices"
)

// Space is the part of objective space below a reference point that a front
// does not dominate. The zero value is ready for Reset.
type Space struct {
	// Doubt, if set, holds for each objective the share of gains below zero
	// that does not count, because the objective may be unable to go there.
	Doubt []float64
	// MostBoxes, unless zero, bounds the work.
	MostBoxes int

	points [][]float64 // the front, then the reference
	// boxes holds a lower and an upper corner for each box. A coordinate is
	// given as the index of a point that has it, or as len(points) for −∞.
	boxes     []int
	shortfall []float64
	stack     []int
}

// Reset cuts up the space. The points need not be mutually non-dominated. It
// reports whether MostBoxes were enough.
func (s *Space) Reset(points [][]float64, reference []float64) bool {
	s.points = append(append(s.points[:0], points...), reference)
	s.boxes, s.stack = s.boxes[:0], s.stack[:0]
	for i := range points {
		s.stack = append(s.stack, i)
	}
	m := len(reference)
	s.split(slices.Concat(slices.Repeat([]int{len(s.points)}, m), slices.Repeat([]int{len(points)}, m)), s.stack)
	return !s.tooMany()
}

func (s *Space) tooMany() bool {
	return s.MostBoxes > 0 && len(s.boxes) > 2*len(s.points[0])*s.MostBoxes
}

func (s *Space) coordinate(point, objective int) float64 {
	if point == len(s.points) {
		return math.Inf(-1)
	}
	return s.points[point][objective]
}

// split removes from box what the candidates dominate. One of them, the pivot,
// leaves a smaller box for each objective, and those are split in turn.
func (s *Space) split(box, candidates []int) {
	m, start := len(box)/2, len(s.stack)
	defer func() { s.stack = s.stack[:start] }()
	s.stack = append(s.stack, box...)
	for _, i := range candidates {
		if s.reaches(i, box[m:]) {
			s.stack = append(s.stack, i)
		}
	}
	box, candidates = s.stack[start:start+2*m], s.stack[start+2*m:]
	if len(candidates) == 0 {
		s.boxes = append(s.boxes, box...)
		return
	}
	pivot := s.pivot(box, candidates)
	for k := range m {
		if s.points[pivot][k] > s.coordinate(box[k], k) && !s.tooMany() {
			upper := box[m+k]
			box[m+k] = pivot
			s.split(box, candidates)
			box[k], box[m+k] = pivot, upper
		}
	}
}

func (s *Space) reaches(point int, upper []int) bool {
	for k, i := range upper {
		if s.points[point][k] >= s.points[i][k] {
			return false
		}
	}
	return true
}

// pivot returns the candidate that dominates most of the box.
func (s *Space) pivot(box, candidates []int) int {
	m, best, most := len(box)/2, candidates[0], 0.0
	for _, i := range candidates {
		volume := 1.0
		for k, y := range s.points[i] {
			volume *= s.points[box[m+k]][k] - max(y, s.coordinate(box[k], k))
		}
		if volume > most {
			best, most = i, volume
		}
	}
	return best
}

// MeanGain returns the mean hypervolume that a point adds if its objective k is
// center[k] + scale[k]·t. A scale of zero stands for certainty.
func (s *Space) MeanGain(center, scale []float64) float64 {
	s.shortfall = s.shortfall[:0]
	for k := range center {
		var doubt, atZero float64
		if s.Doubt != nil && s.Doubt[k] > 0 {
			doubt, atZero = s.Doubt[k], Shortfall(-center[k], scale[k])
		}
		for _, point := range s.points {
			value := Shortfall(point[k]-center[k], scale[k])
			if doubt > 0 {
				value -= doubt * min(value, atZero)
			}
			s.shortfall = append(s.shortfall, value)
		}
		s.shortfall = append(s.shortfall, 0)
	}
	return s.Measure(s.shortfall)
}

// Measure returns the size of the space under a product measure. For one objective
// after another, totals holds the measure below each point, below the reference, and 0.
func (s *Space) Measure(totals []float64) (sum float64) {
	m, stride := len(s.points[0]), len(s.points)+1
	for box := s.boxes; len(box) > 0; box = box[2*m:] {
		volume := 1.0
		for k := range m {
			volume *= totals[k*stride+box[m+k]] - totals[k*stride+box[k]]
		}
		sum += volume
	}
	return sum
}

// Shortfall returns E max(gap − scale·t, 0), in a form that does not cancel in the tail.
func Shortfall(gap, scale float64) float64 {
	var tail float64
	if scale > 0 {
		t := math.Abs(gap) / scale
		root := math.Sqrt(t*t + 4)
		tail = 2 * scale / (root * (t*t + 2 + t*root))
	}
	if gap > 0 {
		return gap + tail
	}
	return tail
}

// Probability returns P(scale·t ≤ gap).
func Probability(gap, scale float64) float64 {
	var tail float64
	if t := math.Abs(gap) / scale; t < 1e50 {
		root := math.Sqrt(t*t + 4)
		rest := 4 / (root * (root + t)) // 1 − t/root
		tail = rest * rest * (3 - rest) / 4
	}
	if gap >= 0 {
		return 1 - tail
	}
	return tail
}
