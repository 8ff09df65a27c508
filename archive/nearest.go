package archive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// blockSize is the number of points scanned at once.
const blockSize = 64

// scanner finds neighbours by brute force, which beats a tree when the metric
// changes every few queries.
type scanner struct {
	// blocks hold the first stored entries, one in each column.
	blocks []linalg.Matrix
	stored int

	metric, offsets, mapped, squared linalg.Matrix
	origin                           []float64
	found                            farthestFirst
}

// Nearest returns the indices of the k entries nearest to center, failed ones
// included: nearest first, ties by index. It overwrites dst, and allocates
// only to grow. The distance is |metric·(x − center)|, or Euclidean when metric is nil.
func (a *Archive) Nearest(dst []int, center []float64, k int, metric *mat.Dense) []int {
	k = min(k, len(a.entries))
	if k <= 0 {
		return dst[:0]
	}
	s := &a.scanner
	s.store(a.entries)
	s.setMetric(metric)
	s.found = s.found[:0]
	for range k {
		s.found = append(s.found, neighbour{math.Inf(1), math.MaxInt})
	}
	// A search moves on, so the latest entries are the likeliest to stay.
	for b := range slices.Backward(s.blocks) {
		first := b * blockSize
		for j, squared := range s.distances(&s.blocks[b], center, metric != nil)[:min(blockSize, s.stored-first)] {
			if math.IsNaN(squared) {
				squared = math.Inf(1)
			}
			if n := (neighbour{squared, first + j}); n.before(s.found[0]) {
				s.found.replaceFirst(n)
			}
		}
	}
	dst = slices.Grow(dst[:0], k)[:k]
	for last := k - 1; last >= 0; last-- {
		dst[last] = s.found[0].index
		s.found[:max(last, 1)].replaceFirst(s.found[last])
	}
	return dst
}

func (s *scanner) store(entries []Entry) {
	for ; s.stored < len(entries); s.stored++ {
		x := entries[s.stored].X
		if s.stored%blockSize == 0 {
			s.blocks = append(s.blocks, linalg.Matrix{})
			s.blocks[len(s.blocks)-1].Reset(len(x), blockSize)
		}
		s.blocks[len(s.blocks)-1].SetColumn(s.stored%blockSize, x)
	}
	s.squared.Reset(1, blockSize)
}

func (s *scanner) setMetric(metric *mat.Dense) {
	if metric == nil {
		return
	}
	rows, cols := metric.Dims()
	s.metric.Reset(rows, cols)
	for r := range rows {
		copy(s.metric.Row(r), metric.RawRowView(r))
	}
	s.origin = linalg.Zeros(s.origin, rows)
}

// distances returns the squared distances of a block's points from center.
func (s *scanner) distances(block *linalg.Matrix, center []float64, useMetric bool) []float64 {
	if !useMetric {
		return s.squared.SquaredDistances(0, 0, center, block)
	}
	// Subtracting first keeps the digits of points that are very close.
	s.offsets.Copy(block)
	for r, c := range center {
		floats.AddConst(-c, s.offsets.Row(r))
	}
	s.mapped.Reset(len(s.origin), blockSize)
	s.mapped.AddMul(1, &s.metric, &s.offsets)
	return s.squared.SquaredDistances(0, 0, s.origin, &s.mapped)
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
