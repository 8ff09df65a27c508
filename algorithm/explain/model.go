// Package explain says what the results of a study mean: which variables matter and
// how, which limits bind, how far the best point can move, and what other points
// would give.
//
// [Fit] makes a Kriging [Model] of each output, and [Model.Explain] and
// [Model.Predict] question it. Where the results cannot support a figure, they give
// the reason instead. The same results always give the same answers. Package
// studyreport prints and draws them.
package explain

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/penalty"
)

// Model predicts each output of a study over its whole space. It is safe for
// concurrent use while the history does not change.
type Model struct {
	history *study.History
	space   space
	// results are the successful ones, and sample those that are well spread.
	results, sample []result
	failures        []result
	surfaces        []surface // by output
}

// result is an evaluation with its place in the unit cube.
type result struct {
	study.Evaluation
	point []float64
}

// Fit models the results of h. Failures and penalties are left out.
func Fit(h *study.History) *Model {
	m := &Model{history: h, space: newSpace(h)}
	var all []result
	for _, e := range h.Evaluations {
		if e.X != nil {
			all = append(all, result{e, m.space.encode(e.X)})
		}
	}
	unusable := unusableAmong(all, len(h.Definition.OutputNames()))
	m.failures = list.Filter(all, unusable)
	m.results = slices.DeleteFunc(all, unusable)
	sample, coarse := m.spread()
	m.sample, m.surfaces = sample[:coarse], m.fit(sample, coarse, m.space.probes())
	return m
}

// unusableAmong returns the test for a failure, or a penalty in one of the outputs.
func unusableAmong(all []result, outputs int) func(result) bool {
	measured := list.Filter(all, func(r result) bool { return !r.Failed() })
	penalised := make([]func(float64) bool, outputs)
	for k := range penalised {
		penalised[k] = penalty.Among(column(measured, k))
	}
	return func(r result) bool {
		for k, y := range r.Outputs {
			if penalised[k](y) {
				return true
			}
		}
		return r.Failed()
	}
}

// fit models each output from the first coarse results, or where it pays from all.
func (m *Model) fit(sample []result, coarse int, probes [][]float64) []surface {
	surfaces, points := make([]surface, len(m.history.Definition.OutputNames())), pointsOf(sample)
	t := tuner{cube: m.space.cube, noisy: m.history.Definition.Noisy, probes: probes}
	forEach(len(surfaces), func(k int) { surfaces[k] = t.surface(points, column(sample, k), coarse) })
	return surfaces
}

// Checks returns how well each output is predicted, objectives first.
func (m *Model) Checks() []Check {
	checks := make([]Check, len(m.surfaces))
	for k, s := range m.surfaces {
		if s.best != nil {
			checks[k] = s.best.Check
		}
	}
	return checks
}

func column(results []result, output int) []float64 {
	return list.Map(results, func(r result) float64 { return r.Outputs[output] })
}

func pointsOf(results []result) [][]float64 {
	return list.Map(results, func(r result) []float64 { return r.point })
}

// forEach shares the calls of do for 0 to n−1 among the processors.
func forEach(n int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait() // No call can fail.
}
