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

// byDistance returns the indices of points, nearest to center first.
func byDistance(points [][]float64, center []float64, metric *mat.Dense) []int {
	order, squared := make([]int, len(points)), make([]float64, len(points))
	for i, x := range points {
		v := mat.NewVecDense(len(x), floats.SubTo(make([]float64, len(x)), x, center))
		if metric != nil {
			v.MulVec(metric, mat.VecDenseCopyOf(v))
		}
		order[i], squared[i] = i, mat.Dot(v, v)
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(squared[i], squared[j]) })
	return order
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
		want := byDistance(points, center, metric)
		a := filled(points)
		got := a.Nearest([]int{7}, center, k, metric)
		require.Equal(t, want[:min(k, len(want))], got)
		require.Zero(t, testing.AllocsPerRun(1, func() { a.Nearest(got, center, k, metric) }))
	}
}

// The points repeat, drift in one direction, or close in on a place as a search does.
func TestNearestWhileTheArchiveGrows(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 1))
	for trial := range 12 {
		dim := 1 + trial%4
		points := randomPoints(rng, 2000, dim, true)
		var a archive.Archive
		for i, x := range points {
			switch trial % 3 {
			case 1:
				x[0] += float64(i / 8)
			case 2:
				for a := range x {
					x[a] = math.Round(1e6 * rng.NormFloat64() * math.Pow(0.98, float64(i%700)))
				}
			}
			a.Add(archive.Entry{X: x, Failed: true})
			if rng.IntN(60) > 0 {
				continue
			}
			center, k := points[rng.IntN(i+1)], min(1+rng.IntN(200), i+1)
			for _, metric := range []*mat.Dense{nil, mat.NewDense(dim, dim, slices.Concat(randomPoints(rng, dim, dim, true)...))} {
				if metric != nil {
					metric.Set(0, dim-1, -3)
				}
				require.Equal(t, byDistance(points[:i+1], center, metric)[:k], a.Nearest(nil, center, k, metric))
			}
		}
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
