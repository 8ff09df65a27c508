package problems

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/number"
)

// Classic is a test problem whose solution is known. It is safe for concurrent use.
type Classic struct {
	// Ideal and Nadir hold the lowest and the highest value of each objective
	// on the Pareto front.
	Ideal, Nadir []float64
	// Hypervolume is the share of the box between the two that the front
	// dominates, for problems with several objectives.
	Hypervolume float64

	space  Space
	values func(dst, x []float64) []float64
}

// Task implements [Problem].
func (c *Classic) Task() Task { return Task{Space: slices.Clone(c.space), Objectives: len(c.Ideal)} }

// Evaluate implements [Problem].
func (c *Classic) Evaluate(_ context.Context, x []float64) (Outcome, error) {
	if len(x) != len(c.space) {
		return Outcome{}, c.space.Check(x)
	}
	return Outcome{Objectives: c.values(nil, x)}, nil
}

// Values appends the objective values at x to dst.
func (c *Classic) Values(dst, x []float64) []float64 { return c.values(dst, x) }

const sphereBound = 5

// Sphere returns α·|x − centre|² + β on [−5, 5]^D, the function on which the
// theory of SAPEO is worked out.
func Sphere(centre []float64, alpha, beta float64) (*Classic, error) {
	space, centre := Cube(len(centre), -sphereBound, sphereBound), slices.Clone(centre)
	if err := errors.Join(space.Validate(), space.Check(centre)); err != nil {
		return nil, fmt.Errorf("centre of the sphere: %w", err)
	}
	if !(alpha > 0 && number.Finite(alpha) && number.Finite(beta)) {
		return nil, fmt.Errorf("a sphere needs a positive α and a finite β, not %v and %v", alpha, beta)
	}
	return &Classic{
		Ideal: []float64{beta}, Nadir: []float64{beta}, space: space,
		values: func(dst, x []float64) []float64 { return append(dst, alpha*squaredDistance(x, centre)+beta) },
	}, nil
}

// BiSphere returns the objectives |x − a|² and |x − b|² on [−5, 5]^D. The
// segment from a to b is Pareto-optimal.
func BiSphere(a, b []float64) (*Classic, error) {
	space, a, b := Cube(len(a), -sphereBound, sphereBound), slices.Clone(a), slices.Clone(b)
	if err := errors.Join(space.Validate(), space.Check(a), space.Check(b)); err != nil {
		return nil, fmt.Errorf("centres of the spheres: %w", err)
	}
	gap := squaredDistance(a, b)
	if gap == 0 {
		return nil, errors.New("the two spheres need different centres")
	}
	return &Classic{
		Ideal: []float64{0, 0}, Nadir: []float64{gap, gap}, Hypervolume: 5.0 / 6, space: space,
		values: func(dst, x []float64) []float64 { return append(dst, squaredDistance(x, a), squaredDistance(x, b)) },
	}, nil
}

func squaredDistance(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += (v - y[i]) * (v - y[i])
	}
	return sum
}

// ripple is Σ (v−centre)² + depth·(1 − cos(frequency·(v−centre))), which has
// many local minima and the value 0 at the centre.
func ripple(x []float64, centre, depth, frequency float64) float64 {
	var sum float64
	for _, v := range x {
		v -= centre
		sum += v*v + depth*(1-math.Cos(frequency*v))
	}
	return sum
}

// mean is 0 for no values.
func mean(x []float64) float64 { return floats.Sum(x) / float64(max(len(x), 1)) }
