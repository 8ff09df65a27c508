package kriging

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/penalty"
	"github.com/sapeo-go/sapeo/surrogate"
)

// This file holds what the models share before a fit; posterior.go has what
// they share after it.

// MaxNeighbours bounds a model's sample, whose fit takes cubic time.
const MaxNeighbours = 2000

var (
	errNoPoints = errors.New("kriging: the region has no points")
	errTooFew   = errors.New("kriging: too few measurements")
	errPlateau  = errors.New("kriging: the measurements nearby are all equal")
)

func checkNeighbours(neighbours int) error {
	if neighbours != 0 && (neighbours < 3 || neighbours > MaxNeighbours) {
		return fmt.Errorf("a local sample holds 3 to %d neighbours, not %d", MaxNeighbours, neighbours)
	}
	return nil
}

// centerOf returns the centre of a region, which must have points if it names none.
func centerOf(region surrogate.Region) []float64 {
	if region.Center != nil {
		return region.Center
	}
	return centroid(region.Points)
}

func centroid(points [][]float64) []float64 {
	center := make([]float64, len(points[0]))
	for _, point := range points {
		floats.AddScaled(center, 1/float64(len(points)), point)
	}
	return center
}

// spread returns the root mean square distance of points from their centroid.
func spread(points [][]float64) float64 {
	center, sum := centroid(points), 0.0
	for _, point := range points {
		for a, v := range point {
			sum += (v - center[a]) * (v - center[a])
		}
	}
	return math.Sqrt(sum / float64(len(points)))
}

// capPenalties lowers the values by which a program reports failure to a
// ceiling. It returns all values in order, in the memory of sorted, and the ceiling.
func capPenalties(sorted, values []float64) ([]float64, float64) {
	sorted = append(sorted[:0], values...)
	slices.Sort(sorted)
	ceiling := penalty.Ceiling(sorted)
	if ceiling < sorted[len(sorted)-1] {
		for i := range values {
			values[i], sorted[i] = min(values[i], ceiling), min(sorted[i], ceiling)
		}
	}
	return sorted, ceiling
}
