package sapeo_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/engineering"
)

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
	spec     string
}

// progress returns the best feasible value after each evaluation.
func (r designRun) progress(t testing.TB) []float64 {
	t.Helper()
	luck := rand.New(rand.NewPCG(r.seed, 7))
	optimizer, err := catalog.New().Build(r.spec, catalog.Run{Task: r.Task(), Seed: r.seed})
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
func (r designRun) medianProgress(t testing.TB, seeds int) []float64 {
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
		medians := designRun{Design: design, spec: "sapeo", budget: 80, failRate: 0.1}.medianProgress(t, 3)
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

// BenchmarkDesigns measures the table of design problems in docs/results.md. A count of 0 means never.
func BenchmarkDesigns(b *testing.B) {
	const budget, seeds = 250, 21
	for _, design := range engineering.All() {
		b.Run(design.Name, func(b *testing.B) {
			peer := peerMedians[design.Name]
			peer += 1e-7 * math.Abs(peer) // it is given to eight digits
			for b.Loop() {
				medians := designRun{Design: design, spec: "sapeo", budget: budget}.medianProgress(b, seeds)
				failing := designRun{Design: design, spec: "sapeo", budget: budget, failRate: 0.1}.medianProgress(b, seeds)
				b.Logf("median %.7g", medians[budget-1])
				b.ReportMetric(float64(reaches(medians, peer)), "to-peer")
				b.ReportMetric(float64(reaches(failing, peer)), "with-failures")
			}
		})
	}
}

// BenchmarkDesignsByProposer counts the designs whose median is within 0.1 % of the best known value.
func BenchmarkDesignsByProposer(b *testing.B) {
	budgets := []int{25, 50, 100}
	for _, proposers := range []string{"additive+newton+explore+curvature", "additive+newton+curvature", "additive+explore+curvature", "none"} {
		b.Run(proposers, func(b *testing.B) {
			for b.Loop() {
				var hits []int
				for _, design := range engineering.All() {
					medians := designRun{Design: design, spec: "sapeo:proposer=" + proposers, budget: slices.Max(budgets)}.medianProgress(b, 11)
					hits = append(hits, reaches(medians, design.Best+1e-3*math.Abs(design.Best)))
				}
				for _, budget := range budgets {
					solved := slices.DeleteFunc(slices.Clone(hits), func(hit int) bool { return hit == 0 || hit > budget })
					b.ReportMetric(float64(len(solved)), fmt.Sprint("solved-by-", budget))
				}
			}
		})
	}
}
