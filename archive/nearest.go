package archive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// scanner finds neighbours in a tree of boxes. The boxes follow the axes and
// serve any metric, which may change with every query.
type scanner struct {
	root node

	// The query under way.
	center []float64
	// choices are the centre's, and another one adds choiceGap to a squared distance.
	choices   []float64
	choiceGap float64
	metric    linalg.Matrix
	origin    []float64 // a zero per row of the metric; empty if that is Euclidean
	found     farthestFirst

	offsets, mapped, squared linalg.Matrix
}

// Nearest returns the indices of the k entries nearest to center, failed ones
// included: nearest first, ties by index. It overwrites dst, and allocates
// only to grow. The distance is |metric·(x − center)|, or Euclidean when metric is nil.
// The metric leaves out the choices.
func (a *Archive) Nearest(dst []int, center []float64, k int, metric *mat.Dense) []int {
	k = min(k, len(a.entries))
	if k <= 0 {
		return dst[:0]
	}
	s := &a.scanner
	s.root.extend(a.entries)
	s.center, s.choices = center[:len(center)-a.Choices], center[len(center)-a.Choices:]
	s.setMetric(metric)
	s.squared.Reset(1, leafSize)
	s.found = s.found[:0]
	for range k {
		s.found = append(s.found, neighbour{math.Inf(1), math.MaxInt})
	}
	s.visit(&s.root, 0)
	dst = slices.Grow(dst[:0], k)[:k]
	for last := k - 1; last >= 0; last-- {
		dst[last] = s.found[0].index
		s.found[:max(last, 1)].replaceFirst(s.found[last])
	}
	return dst
}

// visit searches n, whose squared distance is at least gap, the nearer half first.
func (s *scanner) visit(n *node, gap float64) {
	if gap > s.found[0].squared {
		return
	}
	if n.halves == nil {
		s.scan(n)
		return
	}
	near, far := &n.halves[0], &n.halves[1]
	nearGap, farGap := s.gap(near), s.gap(far)
	if farGap < nearGap {
		near, far, nearGap, farGap = far, near, farGap, nearGap
	}
	s.visit(near, nearGap)
	s.visit(far, farGap)
}

func (s *scanner) scan(leaf *node) {
	// A search moves on, so the latest entries are the likeliest to stay.
	for j, squared := range slices.Backward(s.distances(&leaf.points)[:leaf.size]) {
		if squared > s.found[0].squared {
			continue
		}
		if math.IsNaN(squared) {
			squared = math.Inf(1)
		}
		if n := (neighbour{squared, leaf.members[j]}); n.before(s.found[0]) {
			s.found.replaceFirst(n)
		}
	}
}

// gap returns a lower bound on the squared distances of the points in n, as
// they are computed: it leaves room for rounding and underflow. NaN bounds nothing.
func (s *scanner) gap(n *node) float64 {
	const rounding, underflow = 1e-11, 1e-300
	var sum float64
	if len(s.origin) == 0 {
		for a, c := range s.center {
			d := max(n.low[a]-c, c-n.high[a], 0)
			sum += d * d
		}
	}
	for r := range s.origin {
		var middle, radius float64 // both doubled
		for a, weight := range s.metric.Row(r) {
			low, high := n.low[a]-s.center[a], n.high[a]-s.center[a]
			middle += weight * (low + high)
			radius += math.Abs(weight) * (high - low + rounding*math.Abs(low+high))
		}
		d := max(math.Abs(middle)-radius*(1+rounding), 0) / 2
		sum += d * d
	}
	return sum*(1-rounding) - underflow
}

func (s *scanner) setMetric(metric *mat.Dense) {
	const choiceDistance = 0.5
	s.choiceGap = choiceDistance * choiceDistance
	if metric == nil {
		s.origin = s.origin[:0]
		return
	}
	rows, cols := metric.Dims()
	s.metric.CopyDense(metric)
	s.origin = linalg.Zeros(s.origin, rows)
	s.choiceGap *= floats.Dot(s.metric.Padded(), s.metric.Padded()) / float64(cols)
}

// distances returns the squared distances of a block's points from the centre.
func (s *scanner) distances(block *linalg.Matrix) []float64 {
	_, count := block.Dims()
	var squared []float64
	if len(s.origin) == 0 {
		squared = s.squared.SquaredDistances(0, 0, s.center, block)
	} else {
		// Subtracting first keeps the digits of points that are very close.
		s.offsets.Copy(block)
		for r, c := range s.center {
			floats.AddConst(-c, s.offsets.Row(r))
		}
		s.mapped.Reset(len(s.origin), count)
		s.mapped.AddMul(1, &s.metric, &s.offsets)
		squared = s.squared.SquaredDistances(0, 0, s.origin, &s.mapped)
	}
	for c, own := range s.choices {
		for j, other := range block.Row(len(s.center) + c) {
			if other != own {
				squared[j] += s.choiceGap
			}
		}
	}
	return squared
}

type neighbour struct {
	squared float64
	index   int
}

func (n neighbour) before(o neighbour) bool {
	return n.squared < o.squared || n.squared == o.squared && n.index < o.index
}

// farthestFirst is a binary heap.
type farthestFirst []neighbour

func (h farthestFirst) replaceFirst(n neighbour) {
	at := 0
	for child := 1; child < len(h); child = 2*at + 1 {
		if child+1 < len(h) && h[child].before(h[child+1]) {
			child++
		}
		if !n.before(h[child]) {
			break
		}
		h[at], at = h[child], child
	}
	h[at] = n
}
