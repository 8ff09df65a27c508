package theory

import (
	"context"
	"math"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/oneplusone"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

const (
	// bestStep is the σ* of fastest progress in high dimensions.
	bestStep = 1.224
	// A descent starts far enough from the walls of the cube never to meet them.
	startDistance = 0.01
	// Closer than this to the optimum, rounding would show in the results.
	leastDistance = 1e-12
)

// descent is a run of SAPEO's own loop with the (1+1)-EA, σ = σ*·R/N and the
// constant-uncertainty model, on the sphere around the centre of the unit cube.
type descent struct {
	dimension, generations int
	policy                 bounds.Policy
	// epsilon gives the half-width, and so the largest error, in a generation.
	epsilon func(generation int, distance float64) float64
	// lasting keeps a point's error from one generation to the next.
	lasting bool
}

// scaledEpsilon is the schedule ε = ε*·R²/N.
func scaledEpsilon(epsilonStar float64, dimension int) func(int, float64) float64 {
	return func(_ int, r float64) float64 { return epsilonStar * r * r / float64(dimension) }
}

// move is one generation of a descent.
type move struct {
	from, to              float64
	exactParent, accepted bool
	evaluations           int
}

func (m move) gain() float64 { return bounds.LogGain.Of(m.from, m.to) }

func scaledHost(dimension int, on landscape) oneplusone.Config {
	return oneplusone.Config{StepAt: func(parent []float64) float64 {
		return bestStep * on.distance(parent) / float64(dimension)
	}}
}

// optimise runs the loop on f over the unit cube, until its last generation.
func (s *campaign) optimise(start []float64, f func([]float64) []float64, config sapeo.Config) error {
	config.Trusting = true // as the report has it
	task := problems.Task{Space: problems.Cube(len(start), 0, 1), Objectives: len(f(start)), Start: start}
	problem := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		return problems.Outcome{Objectives: f(x)}, nil
	})
	_, err := algorithm.Run(s.ctx, problem, must(sapeo.New(task, config)), algorithm.Settings{Budget: math.MaxInt})
	return err
}

func sphere(x []float64) []float64 { return []float64{fromCenter(x)} }

func (l *lab) descend(d descent) (moves []move) {
	model := &surrogate.Constant{Truth: sphere, HalfWidth: d.epsilon(0, startDistance), Z: bounds.Z(l.Alpha), Seed: l.random.Uint64()}
	spent, resolved := 0, true
	trace := func(t sapeo.Trace) {
		distance := math.Sqrt(fromCenter(t.Points[t.Order[0]]))
		if resolved && t.Parents == 1 && t.Predicted != nil {
			moves = append(moves, move{
				from: math.Sqrt(fromCenter(t.Points[0])), to: distance, evaluations: t.Evaluations - spent,
				exactParent: t.Predicted.Members[0].Measured, accepted: t.Order[0] == 1,
			})
		}
		spent, resolved = t.Evaluations, resolved && distance > leastDistance
		model.HalfWidth = d.epsilon(len(moves), distance)
		if !d.lasting {
			model.Seed = l.random.Uint64()
		}
	}
	abortOn(l.optimise(offCenter(d.dimension, startDistance), sphere, sapeo.Config{
		Host: scaledHost(d.dimension, oneSphere).New, Model: model, Selection: l.selection(d.policy), Alpha: l.Alpha,
		MaxGenerations: d.generations + 1, MaxIdle: math.MaxInt, Seed: l.random.Uint64(), Trace: trace,
	}))
	return moves
}

// runLength is a number of generations that stays clear of leastDistance.
func runLength(dimension int) int { return min(20*dimension, 100) }
