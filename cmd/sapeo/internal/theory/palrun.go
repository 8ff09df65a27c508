package theory

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/table"
)

// The papers maximise and package pal minimises. The priors are symmetric, so the
// experiments simply minimise; only the counter-examples need negating.

// palExperiment runs PAL in theory mode on functions drawn from the very prior
// that it assumes, on a square grid.
type palExperiment struct {
	bounds.PAL
	name          string
	side          int
	length        float64
	rule          pal.Rule
	epsilon       float64
	widthScale    float64
	runs, longest int
	// flat makes every value, and every measurement of it, zero.
	flat bool
}

func (s *campaign) reference() palExperiment {
	return palExperiment{
		PAL:  bounds.PAL{Objectives: 2, Designs: 100, Delta: 0.05, Noise: 0.05},
		name: "reference", side: 10, length: 0.25, rule: pal.Safe, epsilon: 0.4, runs: s.priorRuns, longest: 100,
	}
}

// tied is the case in which PAL learns slowest: no design tells about another, and
// no measurement sets one apart or trims a rectangle by chance. The bounds on widths
// and on the stopping time hold whatever is measured, and come close here.
func tied() palExperiment {
	return palExperiment{
		PAL:  bounds.PAL{Objectives: 1, Designs: 4, Delta: 0.05, Noise: 1},
		name: "tied", side: 2, length: 1e-3, rule: pal.Safe, runs: 1, longest: 400, flat: true,
	}
}

func (e palExperiment) grid() (x [][]float64) {
	for _, a := range span(0, 1, e.side) {
		for _, b := range span(0, 1, e.side) {
			x = append(x, []float64{a, b})
		}
	}
	return x
}

func (e palExperiment) kernel() *mat.SymDense { return squaredExponential(e.grid(), e.length) }

// palRun is one run, with the truth that it could not see.
type palRun struct {
	truth [][]float64 // by design, then objective
	steps []palStep
	// first and last are the beliefs before any measurement and at the end.
	first, last pal.Snapshot
	answer      []int
	// escaped says that a true value left a live rectangle.
	stopped, escaped bool
}

// palStep is iteration t, up to and including its measurement.
type palStep struct {
	t, row int
	// width is the greatest of a live rectangle, and chosen that of the row measured.
	width, chosen float64
	// beta is what PAL used, read off its rectangles; NaN if none shows it.
	beta float64
	// gain is the information of all measurements so far.
	gain float64
	// surprise is the first objective's measurement, in predicted deviations.
	surprise float64
}

func (s *campaign) runPAL(e palExperiment) []palRun {
	prior := newNormal(make([]float64, e.Designs), e.kernel())
	features := make([]table.Feature, 2)
	for k := range features {
		features[k] = table.Feature{Name: fmt.Sprint("x", k), Values: list.Map(e.grid(), func(x []float64) float64 { return x[k] })}
	}
	return repeat(s, e.name, e.runs, func(_ int, random *rand.Rand) palRun {
		noise, draw := random.NormFloat64, prior.draw
		if e.flat {
			noise, draw = func() float64 { return 0 }, func(*rand.Rand) []float64 { return prior.mean }
		}
		truth := make([][]float64, e.Designs)
		for range e.Objectives {
			for row, value := range draw(random) {
				truth[row] = append(truth[row], value)
			}
		}
		search := must(pal.New(features, e.Objectives, s.palConfig(pal.Config{
			Rule: e.rule, Epsilon: []pal.Tolerance{{Absolute: e.epsilon}}, Delta: e.Delta, Initial: -1,
			Prior: &pal.Prior{Length: e.length, Noise: e.Noise}, WidthScale: e.widthScale, Seed: random.Uint64(),
		})))
		return e.play(s.palSearch(search), truth, noise)
	})
}

func (e palExperiment) play(search searcher, truth [][]float64, noise func() float64) (run palRun) {
	run.truth = truth
	for gain := 0.0; ; {
		before := run.last
		now := must(search.Snapshot())
		run.last = now
		if len(run.steps) == 0 {
			run.first = now
		}
		// Discarded rows keep the rectangle that they had when last live.
		run.escaped = run.escaped || !contains(now.Rectangles, truth)
		request := must(search.Ask())
		run.stopped = request.X == nil
		if run.stopped || len(run.steps) == e.longest {
			run.answer = must(search.Result()).Pareto
			return run
		}
		row := int(request.X[0])
		y := list.Map(truth[row], func(f float64) float64 { return f + e.Noise*noise() })
		at := row * e.Objectives
		for _, s := range now.Deviation[at : at+e.Objectives] {
			gain += bounds.MeasurementGain(s*s, e.Noise)
		}
		run.steps = append(run.steps, palStep{
			t: len(run.steps) + 1, row: row, width: now.Width, chosen: now.Rectangles.Width(row), gain: gain, beta: usedBeta(before, now),
			surprise: (y[0] - now.Mean[at]) / math.Hypot(now.Deviation[at], e.Noise),
		})
		abortOn(search.Tell(algorithm.Trial{X: request.X, Outcome: problems.Outcome{Objectives: y}}))
	}
}

func contains(r pal.Rectangles, truth [][]float64) bool {
	for i, f := range slices.Concat(truth...) {
		if f < r.Lo[i] || f > r.Up[i] {
			return false
		}
	}
	return true
}

// usedBeta finds an upper edge that this iteration moved, to μ + √β·s.
func usedBeta(before, now pal.Snapshot) float64 {
	for i, up := range now.Up {
		if before.Up == nil || up < before.Up[i] {
			reach := (up - now.Mean[i]) / now.Deviation[i]
			return reach * reach
		}
	}
	return math.NaN()
}
