package archive_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
)

func TestFrontMatchesDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 1))
	for trial := range 80 {
		var a archive.Archive
		var feasible []int
		points := randomPoints(rng, 40, 1+trial%4, trial%3 == 0)
		for i, y := range points {
			e := archive.Entry{Objectives: y, Constraints: []float64{rng.Float64() - 0.8}, Failed: rng.IntN(10) == 0}
			require.Equal(t, i, a.Add(e))
			if !e.Failed && e.Constraints[0] <= 0 {
				feasible = append(feasible, i)
			}
			want := slices.DeleteFunc(slices.Clone(feasible), func(i int) bool {
				return slices.ContainsFunc(feasible, func(j int) bool {
					return archive.Dominates(points[j], points[i]) || j < i && slices.Equal(points[j], points[i])
				})
			})
			slices.SortFunc(want, func(i, j int) int { return slices.Compare(points[i], points[j]) })
			require.True(t, slices.Equal(want, a.Front()), "want %v, got %v", want, a.Front())
			require.Equal(t, slices.Contains(want, i/2), a.OnFront(i/2))
		}
	}
}

func TestAddCopiesAndMarksNaN(t *testing.T) {
	var a archive.Archive
	x := []float64{1}
	a.Add(archive.Entry{X: x, Objectives: []float64{math.NaN()}})
	x[0] = 2
	require.Equal(t, []float64{1}, a.At(0).X)
	require.True(t, a.At(0).Failed)
	require.Empty(t, a.Front())
}

func filled(points [][]float64) *archive.Archive {
	var a archive.Archive
	for _, x := range points {
		a.Add(archive.Entry{X: x, Failed: true})
	}
	return &a
}

func TestNearestMatchesSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 1))
	for trial := range 200 {
		dim := 1 + rng.IntN(6)
		points := randomPoints(rng, rng.IntN(150), dim, true) // Whole numbers: distances are exact.
		center, k := randomPoints(rng, 1, dim, true)[0], rng.IntN(40)
		var metric *mat.Dense
		if trial%2 == 0 {
			metric = mat.NewDense(dim, dim, slices.Concat(randomPoints(rng, dim, dim, true)...))
		}
		squared := func(i int) float64 {
			v := mat.NewVecDense(dim, floats.SubTo(make([]float64, dim), points[i], center))
			if metric != nil {
				v.MulVec(metric, mat.VecDenseCopyOf(v))
			}
			return mat.Dot(v, v)
		}
		want := make([]int, len(points))
		for i := range want {
			want[i] = i
		}
		slices.SortStableFunc(want, func(i, j int) int { return cmp.Compare(squared(i), squared(j)) })
		a := filled(points)
		got := a.Nearest([]int{7}, center, k, metric)
		require.Equal(t, want[:min(k, len(want))], got)
		require.Zero(t, testing.AllocsPerRun(1, func() { a.Nearest(got, center, k, metric) }))
	}
}

func BenchmarkNearest(b *testing.B) {
	rng := rand.New(rand.NewPCG(6, 1))
	points := randomPoints(rng, 4000, 10, false)
	a, metric := filled(points), mat.NewDense(10, 10, slices.Concat(points[:10]...))
	for _, metric := range []*mat.Dense{nil, metric} {
		b.Run(fmt.Sprintf("metric=%t", metric != nil), func(b *testing.B) {
			var dst []int
			for b.Loop() {
				dst = a.Nearest(dst, points[0], 50, metric)
			}
		})
	}
}

func Example() {
	var a archive.Archive
	for _, x := range []float64{0, 1, 2, 3} {
		a.Add(archive.Entry{X: []float64{x}, Objectives: []float64{x * x, (x - 2) * (x - 2)}})
	}
	var front [][]float64
	for _, i := range a.Front() {
		front = append(front, a.At(i).Objectives)
	}
	reference := []float64{5, 5}
	fmt.Println("front:", front)
	fmt.Println("hypervolume:", archive.Hypervolume(front, reference))
	fmt.Println("contributions:", archive.Contributions(front, reference))
	fmt.Println("nearest to 2.4:", a.Nearest(nil, []float64{2.4}, 2, nil))
	// Output:
	// front: [[0 4] [1 1] [4 0]]
	// hypervolume: 18
	// contributions: [1 9 1]
	// nearest to 2.4: [2 3]
}
