package sapeo_test

import (
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/engineering"
)

var measureDesigns = flag.Bool("engineering", false, "measure the tables of docs/performance-engineering.md, which takes minutes")

// peerMedians holds the least of the medians that problems/engineering/testdata/peers.py prints.
var peerMedians = map[string]float64{
	"three-bar-truss":       264.18804,
	"spring":                0.013898285,
	"welded-beam":           2.20259,
	"himmelblau":            -30406.405,
	"pressure-vessel":       7103.6164,
	"speed-reducer":         3016.3582,
	"coil-spring":           2.9386631,
	"concrete-beam":         359.45485,
	"stepped-cantilever":    73306.145,
	"gear-train":            4.5033042e-09,
	"welded-beam-materials": 2.567774,
	"tubular-column":        26.664969,
	"i-beam":                0.013554071,
	"bulkhead":              7.5022564,
	"hollow-cantilever":     1.4554602,
	"clutch-brake":          0.31365661,
}

// designRun is one run of an assembly on a design.
type designRun struct {
	engineering.Design
	budget   int
	seed     uint64
	failRate float64
	adjust   func(*sapeo.Config)
}

// progress returns the best feasible value after each evaluation.
func (r designRun) progress(t *testing.T) []float64 {
	t.Helper()
	config, luck := sapeo.Default(r.Task()), rand.New(rand.NewPCG(r.seed, 7))
	if config.Seed = r.seed; r.adjust != nil {
		r.adjust(&config)
	}
	optimizer, err := sapeo.New(r.Task(), config)
	require.NoError(t, err)
	result, err := algorithm.Run(t.Context(), problems.New(r.Task(), func(ctx context.Context, x []float64) (problems.Outcome, error) {
		if luck.Float64() < r.failRate {
			return problems.Outcome{}, errors.New("bad luck")
		}
		return r.Evaluate(ctx, x)
	}), optimizer, algorithm.Settings{Budget: r.budget})
	require.NoError(t, err)

	best, progress := math.Inf(1), make([]float64, r.budget)
	for i, trial := range result.Trials {
		if !trial.Failed() && !slices.ContainsFunc(trial.Constraints, func(excess float64) bool { return excess > 0 }) {
			best = min(best, trial.Objectives[0])
		}
		progress[i] = best
	}
	return progress
}

// medianProgress returns the median over seeds from 1 of the best value after each evaluation.
func (r designRun) medianProgress(t *testing.T, seeds int) []float64 {
	t.Helper()
	byEvaluation := make([][]float64, r.budget)
	for r.seed = 1; r.seed <= uint64(seeds); r.seed++ {
		for i, best := range r.progress(t) {
			byEvaluation[i] = append(byEvaluation[i], best)
		}
	}
	medians := make([]float64, r.budget)
	for i, values := range byEvaluation {
		slices.Sort(values)
		medians[i] = values[seeds/2]
	}
	return medians
}

// reaches returns the first evaluation at which progress is at most level, or 0.
func reaches(progress []float64, level float64) int {
	return 1 + slices.IndexFunc(progress, func(best float64) bool { return best <= level })
}

func TestDesignsAreSolvedDespiteFailures(t *testing.T) {
	for _, design := range []engineering.Design{
		engineering.PressureVessel(), engineering.WeldedBeam(), engineering.ConcreteBeam(), engineering.Himmelblau(),
	} {
		medians := designRun{Design: design, budget: 80, failRate: 0.1}.medianProgress(t, 3)
		assert.InEpsilon(t, design.Best, medians[79], 1e-3, design.Name)
	}
}

// Each category moves the best value of the real variable, so a better category
// looks worse until that has moved too.
func TestExplorationChangesACategory(t *testing.T) {
	places, costs := []float64{0, 0.5, -1, 3, -0.5}, []float64{1, 2, 1.5, 0, 3}
	space := problems.Space{{Min: -4, Max: 4}, {Kind: problems.Categorical, Values: []string{"a", "b", "c", "d", "e"}}}
	result := optimize(t, problems.Scalar(space, func(x []float64) float64 {
		return costs[int(x[1])] + math.Pow(x[0]-places[int(x[1])], 2)
	}), 70)
	assert.InDeltaSlice(t, []float64{3, 3}, result.Best()[0].X, 0.01)
}

func TestEngineeringFigures(t *testing.T) {
	if !*measureDesigns {
		t.Skip("needs -engineering")
	}
	const budget, seeds = 250, 11
	for _, design := range engineering.All() {
		t.Run(design.Name, func(t *testing.T) {
			peer := peerMedians[design.Name]
			peer += 1e-7 * math.Abs(peer) // it is given to eight digits
			for _, failRate := range []float64{0, 0.1} {
				medians := designRun{Design: design, budget: budget, failRate: failRate}.medianProgress(t, seeds)
				t.Logf("failure rate %.1f: median %.8g; evaluations to the peer's value: %d, to within 0.1%% of the best: %d", failRate,
					medians[budget-1], reaches(medians, peer), reaches(medians, design.Best+1e-3*math.Abs(design.Best)))
				assert.LessOrEqual(t, medians[budget-1], peer)
			}
		})
	}
}

func TestEngineeringAblation(t *testing.T) {
	if !*measureDesigns {
		t.Skip("needs -engineering")
	}
	for _, variant := range []struct {
		name string
		keep func(sapeo.Proposer) bool
	}{
		{"default", func(sapeo.Proposer) bool { return true }},
		{"no refinement", func(p sapeo.Proposer) bool { _, is := p.(*sapeo.Refinement); return !is }},
		{"no exploration", func(p sapeo.Proposer) bool { _, is := p.(*sapeo.Exploration); return !is }},
		{"no proposer", func(sapeo.Proposer) bool { return false }},
	} {
		var solved [3]int
		for _, design := range engineering.All() {
			medians := designRun{Design: design, budget: 100, adjust: func(c *sapeo.Config) {
				c.Proposers = slices.DeleteFunc(c.Proposers, func(p sapeo.Proposer) bool { return !variant.keep(p) })
			}}.medianProgress(t, 5)
			for i, budget := range []int{25, 50, 100} {
				if medians[budget-1] <= design.Best+1e-3*math.Abs(design.Best) {
					solved[i]++
				}
			}
		}
		t.Logf("%s: designs within 1e-3 after 25, 50 and 100 evaluations: %v", variant.name, solved)
	}
}
