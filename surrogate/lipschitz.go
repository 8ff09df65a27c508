package surrogate

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate/internal/sample"
)

// defaultZ is Φ⁻¹(1 − α/2) for α = 0.05.
const defaultZ = 1.959963984540054

// Lipschitz is the model of the SAPEO report's appendix B (Volz, 2017). A
// measurement f(a) at distance d confines a value to f(a) ± L·z·d, and the
// prediction is the intersection of its neighbours' intervals, as mean ± z·SD.
// It holds the truth whenever L·z is at least the function's Lipschitz constant.
type Lipschitz struct {
	// L is the deviation per unit of distance, for every output. Zero estimates
	// it, per output, as the steepest slope between two of a point's neighbours.
	L float64
	// Z must be that of the relations. Zero means 1.96, for α = 0.05.
	Z float64
	// Neighbours is how many of the nearest measurements count. Zero means
	// max(15, 2N+1) in N dimensions.
	Neighbours int

	source sample.Source
}

// Validate reports options that are out of range.
func (l *Lipschitz) Validate() error {
	if !(l.L >= 0 && l.Z >= 0 && l.Neighbours >= 0) {
		return fmt.Errorf("none of L = %v, z = %v and %d neighbours can be negative", l.L, l.Z, l.Neighbours)
	}
	return nil
}

// Fit implements [Model]. To estimate L it needs neighbours whose values differ.
func (l *Lipschitz) Fit(measured *archive.Archive, region Region) (Posterior, error) {
	if err := l.Validate(); err != nil {
		return nil, err
	}
	if !l.source.Reset(measured) {
		return nil, ErrTooLittleData
	}
	posterior := lipschitzPosterior{l}
	for i := 0; l.L == 0 && i < len(region.Points); i++ {
		posterior.selectAround(region.Points[i])
		for _, y := range l.source.Y[:l.source.Objectives] {
			if steepestSlope(l.source.X, y) == 0 {
				return nil, ErrTooLittleData
			}
		}
	}
	return posterior, nil
}

type lipschitzPosterior struct{ *Lipschitz }

func (l lipschitzPosterior) selectAround(x []float64) {
	l.source.Select(x, cmp.Or(l.Neighbours, sample.DefaultSize(len(x))))
}

func (l lipschitzPosterior) Predict(dst *Prediction, points [][]float64, _ Detail) {
	z := cmp.Or(l.Z, defaultZ)
	dst.Resize(len(l.source.Y), len(points))
	for j, x := range points {
		l.selectAround(x)
		for output, y := range l.source.Y {
			slope := l.L
			if slope == 0 {
				slope = steepestSlope(l.source.X, y)
			}
			low, high := math.Inf(-1), math.Inf(1)
			for i, neighbour := range l.source.X {
				reach := slope * z * floats.Distance(x, neighbour, 2)
				low, high = max(low, y[i]-reach), min(high, y[i]+reach)
			}
			// If L is too small the bounds cross, and their gap measures the contradiction.
			dst.Mean[output][j], dst.SD[output][j] = (low+high)/2, math.Abs(high-low)/(2*z)
		}
	}
}

func (l lipschitzPosterior) Condition(x, outputs []float64) error { return l.source.Add(x, outputs) }

func (lipschitzPosterior) Scale(int) Scale { return Identity{} }

func steepestSlope(x [][]float64, y []float64) (slope float64) {
	for i := range x {
		for j := range i {
			if distance := floats.Distance(x[i], x[j], 2); distance > 0 {
				slope = max(slope, math.Abs(y[i]-y[j])/distance)
			}
		}
	}
	return slope
}
