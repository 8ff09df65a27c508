package theory

import (
	"math"
	"math/rand/v2"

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
	task := problems.Task{Space: problems.Cube(len(start), 0, 1), Objectives: len(f(start)), Start: start}
	optimizer, err := sapeo.New(task, config)
	if err != nil {
		return err
	}
	for s.ctx.Err() == nil {
		request, err := optimizer.Ask()
		if err != nil || request.X == nil {
			return err
		}
		if err := optimizer.Tell(algorithm.NewTrial(task, request.X, problems.Outcome{Objectives: f(request.X)}, nil)); err != nil {
			return err
		}
	}
	return s.ctx.Err()
}

func sphere(x []float64) []float64 { return []float64{fromCenter(x)} }

func (s *campaign) descend(d descent, random *rand.Rand) (moves []move, err error) {
	model := &surrogate.Constant{Truth: sphere, HalfWidth: d.epsilon(0, startDistance), Z: bounds.Z(s.Alpha), Seed: random.Uint64()}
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
		if model.HalfWidth = d.epsilon(len(moves), distance); !d.lasting {
			model.Seed = random.Uint64()
		}
	}
	err = s.optimise(offCenter(d.dimension, startDistance), sphere, sapeo.Config{
		Host: scaledHost(d.dimension, oneSphere).New, Model: model, Selection: s.selection(d.policy), Alpha: s.Alpha,
		MaxGenerations: d.generations + 1, MaxIdle: math.MaxInt, Seed: random.Uint64(), Trace: trace,
	})
	return moves, err
}

// descents repeats a descent, and gives each run to the receiver.
func (l *lab) descents(d descent, runs int, receive func([]move)) error {
	for range runs {
		moves, err := l.descend(d, l.random)
		if err != nil {
			return err
		}
		receive(moves)
	}
	return nil
}

// runLength is a number of generations that stays clear of leastDistance.
func runLength(dimension int) int { return min(20*dimension, 100) }
