package archive_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
)

// Uniform points and a random metric are the hardest case for the tree.
func BenchmarkNearest(b *testing.B) {
	for _, size := range [][2]int{{5, 1e3}, {5, 1e4}, {5, 1e5}, {20, 1e3}, {20, 1e4}} {
		dim, n := size[0], size[1]
		points := randomPoints(rand.New(rand.NewPCG(6, 1)), n, dim, false)
		a := filled(points)
		for _, metric := range []*mat.Dense{nil, mat.NewDense(dim, dim, slices.Concat(points[:dim]...))} {
			b.Run(fmt.Sprintf("D=%d/n=%d/metric=%t", dim, n, metric != nil), func(b *testing.B) {
				dst := a.Nearest(nil, points[0], 50, metric)
				for i := 0; b.Loop(); i++ {
					dst = a.Nearest(dst, points[i%n], 50, metric)
				}
			})
		}
	}
}

// No point dominates another.
func BenchmarkHypervolume(b *testing.B) {
	for m := 2; m <= 6; m++ {
		for _, n := range []int{100, 1000, 100_000} {
			if m > 3 && n > 1000 {
				continue
			}
			points, reference := spherePoints(rand.New(rand.NewPCG(3, 1)), n, m), slices.Repeat([]float64{1.1}, m)
			b.Run(fmt.Sprintf("volume/m=%d/n=%d", m, n), func(b *testing.B) {
				for b.Loop() {
					archive.Hypervolume(points, reference)
				}
			})
			b.Run(fmt.Sprintf("contributions/m=%d/n=%d", m, n), func(b *testing.B) {
				for b.Loop() {
					archive.Contributions(points, reference)
				}
			})
		}
	}
}
