// Package trace shows a single run of a benchmark: what each evaluation gained,
// which part of the optimiser proposed it, and how the search stood then.
//
// For a run outside the suites, [sapeo.Optimizer.Origin] gives the same facts.
package trace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems"
)

// Settings name a run. It is the one that a benchmark with these settings makes.
type Settings struct {
	// Job's Algorithm is a SPEC.
	bench.Job
	// Budget, Seed and Bound are as in [bench.Settings].
	Budget int     `json:"budget"`
	Seed   uint64  `json:"seed"`
	Bound  float64 `json:"bound"`
	// Catalog holds the parts. Nil means the built-in ones.
	Catalog *catalog.Catalog `json:"-"`
	// Contours allows some thousand more evaluations of a problem with two real
	// variables, to draw it.
	Contours bool `json:"-"`
}

// Run is the course of one run.
type Run struct {
	Settings    Settings
	Evaluations []Evaluation
	Stop        algorithm.Reason
	// Failure is the optimiser's error, if one ended the run.
	Failure string

	problem *bbob.Problem
	task    problems.Task
	path    []page.Panel
}

// Evaluation is one step of a run.
type Evaluation struct {
	X []float64
	problems.Outcome
	// Part made the point: a proposer by its name, "host" or "start". Outside
	// the SAPEO loop it is "optimiser", and Origin is zero.
	Part string
	sapeo.Origin
	// Delta is the run's Δ after it, and Gain the powers of ten by which it
	// lowered that, down to the smallest target. Where the optimum is unknown,
	// the run's best value stands in.
	Delta, Gain float64
}

// Record makes the run. If ctx ends it returns the run so far, so an error means
// that the settings are bad.
func Record(ctx context.Context, s Settings) (*Run, error) {
	s.Catalog, s.Suite = cmp.Or(s.Catalog, catalog.New()), cmp.Or(s.Suite, bbob.Single)
	problem, err := bbob.New(s.ID)
	if err != nil {
		return nil, err
	}
	benchmark, err := bench.New(bench.Settings{
		Suite: s.Suite, Functions: []int{s.Function}, Dimensions: []int{s.Dimension}, Instances: []int{s.Instance}, Repeats: s.Repeat + 1,
		Budget: s.Budget, Seed: s.Seed, Bound: s.Bound, Algorithms: bench.FromCatalog(s.Catalog, s.Algorithm),
	})
	if err != nil {
		return nil, err
	}
	s.Budget, s.Bound = benchmark.Settings().Budget, benchmark.Settings().Bound
	r := &Run{Settings: s, problem: problem, task: benchmark.Settings().Task(problem)}
	proposers := r.proposerNames()
	result, err := benchmark.Follow(context.WithoutCancel(ctx), s.Job, func(step bench.Step) bool {
		r.Evaluations = append(r.Evaluations, newEvaluation(step, proposers))
		return ctx.Err() == nil
	})
	if err != nil {
		return nil, err
	}
	r.Stop, r.Failure = result.Record.Stop, result.Record.Failure
	r.creditGains()
	if ctx.Err() != nil {
		r.Stop = algorithm.Interrupted
	}
	r.path = r.survey(s.Contours && ctx.Err() == nil)
	return r, nil
}

func (r *Run) proposerNames() []string {
	_, options, _ := r.Settings.Catalog.Expand(r.Settings.Algorithm, catalog.Run{Task: r.task}) // The benchmark has checked it.
	for _, option := range options {
		if option.Name == "proposer" {
			return list.Map(strings.Split(option.Default, "+"), strings.TrimSpace)
		}
	}
	return nil
}

func newEvaluation(step bench.Step, proposers []string) Evaluation {
	e := Evaluation{X: slices.Clone(step.X), Outcome: step.Outcome, Delta: step.Delta, Part: "optimiser"}
	loop, ok := step.Optimizer.(interface{ Origin() sapeo.Origin })
	if !ok {
		return e
	}
	switch e.Origin = loop.Origin(); {
	case e.Proposer > len(proposers):
		e.Part = fmt.Sprint("proposer ", e.Proposer)
	case e.Proposer > 0:
		e.Part = proposers[e.Proposer-1]
	case e.Cause == sapeo.Proposed:
		e.Part = "start"
	default:
		e.Part = "host"
	}
	return e
}

func (r *Run) creditGains() {
	var best float64
	if last := len(r.Evaluations) - 1; last >= 0 && r.Settings.Unsolved() && number.Finite(r.Evaluations[last].Delta) {
		best = r.Evaluations[last].Delta
	}
	floor, before := r.Settings.SmallestTarget(), math.Inf(1)
	for i := range r.Evaluations {
		e := &r.Evaluations[i]
		e.Delta -= best
		after := max(e.Delta, floor)
		if number.Finite(before) {
			e.Gain = math.Log10(before / after)
		}
		before = after
	}
}

// modelError is how far the first objective was from its prediction, or NaN.
func (e Evaluation) modelError() float64 { return math.Abs(e.Objectives[0] - first(e.Predicted)) }

func first(values []float64) float64 { return nth(values, 0) }

func nth(values []float64, i int) float64 {
	if i < len(values) {
		return values[i]
	}
	return math.NaN()
}

// Part sums up what one part of the optimiser did.
type Part struct {
	Name   string `json:"name"`
	Points int    `json:"points"`
	// Improvements counts the points that had a Gain, which is their sum.
	Improvements int     `json:"improvements"`
	Gain         float64 `json:"gain"`
}

// Parts lists the parts in the order of their first points.
func (r *Run) Parts() []Part {
	return list.Map(list.Groups(r.Evaluations, func(e Evaluation) string { return e.Part }), func(own []Evaluation) Part {
		part := Part{Name: own[0].Part, Points: len(own)}
		for _, e := range list.Filter(own, func(e Evaluation) bool { return e.Gain > 0 }) {
			part.Improvements++
			part.Gain += e.Gain
		}
		return part
	})
}
