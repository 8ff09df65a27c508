// Package engineering holds standard design problems with constraints, and
// with real, integer and categorical variables. Each has one objective.
package engineering

import (
	"context"

	"github.com/sapeo-go/sapeo/problems"
)

// Design is a [problems.Problem] with the best solution known for it.
type Design struct {
	Name  string
	Space problems.Space
	// Best is the least known feasible objective, attained near Solution.
	Best     float64
	Solution []float64

	evaluate func(x []float64) (objective float64, constraints []float64)
}

// All returns every design of the package.
func All() []Design {
	return []Design{
		ThreeBarTruss(), Spring(), WeldedBeam(), Himmelblau(),
		PressureVessel(), SpeedReducer(), CoilSpring(), ConcreteBeam(), SteppedCantilever(), GearTrain(),
		WeldedBeamWithMaterials(), TubularColumn(), IBeam(), Bulkhead(), HollowCantilever(), ClutchBrake(),
	}
}

// Task implements [problems.Problem].
func (d Design) Task() problems.Task {
	_, constraints := d.evaluate(d.Solution)
	return problems.Task{Space: d.Space, Objectives: 1, Constraints: len(constraints)}
}

// Evaluate implements [problems.Problem].
func (d Design) Evaluate(_ context.Context, x []float64) (problems.Outcome, error) {
	if err := d.Space.Check(x); err != nil {
		return problems.Outcome{}, err
	}
	objective, constraints := d.evaluate(x)
	return problems.Outcome{Objectives: []float64{objective}, Constraints: constraints}, nil
}

func between(name string, lower, upper float64) problems.Variable {
	return problems.Variable{Name: name, Min: lower, Max: upper}
}

func whole(name string, lower, upper float64) problems.Variable {
	return problems.Variable{Name: name, Kind: problems.Integer, Min: lower, Max: upper}
}

// oneOf is an index into a rising list of stock sizes.
func oneOf(name string, sizes []float64) problems.Variable {
	return whole(name, 0, float64(len(sizes)-1))
}

func square(x float64) float64 { return x * x }
func cube(x float64) float64   { return x * x * x }
