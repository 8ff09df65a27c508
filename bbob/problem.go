package bbob

import (
	"context"
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/problems"
)

// Problem is one problem of a suite, with what is known of its solution. It is
// safe for concurrent use.
type Problem struct {
	ID ID
	// Ideal holds the lowest value of each objective. With several, Nadir
	// holds the highest on the Pareto front; the two scale the hypervolume.
	Ideal, Nadir []float64
	// Reference is the best known hypervolume, or COCO's placeholder 1 where
	// none is known.
	Reference float64

	space  problems.Space
	values func(dst, x []float64) []float64
}

// New returns the problem, or an error that says which ones exist.
func New(id ID) (*Problem, error) {
	if err := id.Validate(); err != nil {
		return nil, err
	}
	return id.family().build(id)
}

// boxed returns the problem of minimising the functions in [-Bound, Bound]^D.
func boxed(id ID, functions ...*Function) *Problem {
	p := &Problem{ID: id, space: problems.Cube(id.Dimension, -Bound, Bound)}
	for _, f := range functions {
		p.Ideal = append(p.Ideal, f.optimalValue)
	}
	p.values = func(dst, x []float64) []float64 {
		for _, f := range functions {
			dst = append(dst, f.Value(x))
		}
		return dst
	}
	return p
}

// Task implements [problems.Problem]. It gives away only the search box and the
// number of objectives.
func (p *Problem) Task() problems.Task {
	return problems.Task{Space: slices.Clone(p.space), Objectives: len(p.Ideal)}
}

// Evaluate implements [problems.Problem].
func (p *Problem) Evaluate(_ context.Context, x []float64) (problems.Outcome, error) {
	if len(x) != p.ID.Dimension {
		return problems.Outcome{}, fmt.Errorf("%v cannot be evaluated at a point with %d coordinates", p.ID, len(x))
	}
	return problems.Outcome{Objectives: p.values(make([]float64, 0, len(p.Ideal)), x)}, nil
}

// Values appends the objective values at x to dst. It panics if x has the
// wrong length.
func (p *Problem) Values(dst, x []float64) []float64 { return p.values(dst, x) }
