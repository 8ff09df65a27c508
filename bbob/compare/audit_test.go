package compare_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/random"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/threshold"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/compare"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

func TestAuditDoesNotChangeARun(t *testing.T) {
	for spec, suite := range map[string]bbob.Suite{
		"cmaes:chain=tau+f": bbob.Single, "sapeo-ucp": bbob.Single, "sapeo": bbob.Single, "oneplusone:proposer=preselect": bbob.Single,
		"smsemoa:chain=uf,epsilon=proportional": bbob.Biobjective, "nsga2:selection=certified": bbob.Biobjective,
	} {
		problem, err := bbob.New(bbob.ID{Suite: suite, Function: 8, Instance: 1, Dimension: 3})
		require.NoError(t, err)
		var results [2]algorithm.Result
		for audited := range results {
			config, err := catalog.New().Config(spec, catalog.Run{Task: problem.Task(), Seed: 3, Budget: 80})
			require.NoError(t, err)
			audit := compare.NewAudit(config, func(x []float64) []float64 { return problem.Values(nil, x) })
			if audited == 1 {
				config.Trace = func(t sapeo.Trace) { audit.Observe(t) }
			}
			optimizer, err := sapeo.New(problem.Task(), config)
			require.NoError(t, err)
			results[audited], err = algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: 80})
			require.NoError(t, err)
			require.Equal(t, audited == 1, audit.Total().Pairs.Total > 0, spec)
		}
		require.Equal(t, results[0], results[1], spec)
	}
}

// synthetic is a problem on the unit cube together with a model of it. Objective
// k is x[k] plus normal noise whose deviation is set by the last coordinate. The
// model knows all but the noise, so it is calibrated when claimed is 1.
type synthetic struct {
	objectives int
	claimed    float64
}

func (s synthetic) deviation(x []float64) float64 { return 0.02 + 0.1*x[s.objectives] }

func (s synthetic) truth(x []float64) []float64 {
	noise := rand.New(rand.NewPCG(math.Float64bits(x[0]), math.Float64bits(x[1])))
	values := make([]float64, s.objectives)
	for k := range values {
		values[k] = x[k] + s.deviation(x)*noise.NormFloat64()
	}
	return values
}

func (s synthetic) Fit(*archive.Archive, surrogate.Region) (surrogate.Posterior, error) {
	return s, nil
}

func (synthetic) Condition(_, _ []float64) error { return nil }

func (synthetic) Scale(int) surrogate.Scale { return surrogate.Identity{} }

func (s synthetic) Predict(dst *surrogate.Prediction, points [][]float64, _ surrogate.Detail) {
	dst.Resize(s.objectives, len(points))
	for j, x := range points {
		for k := range s.objectives {
			dst.Mean[k][j], dst.SD[k][j] = x[k], s.claimed*s.deviation(x)
		}
	}
}

// orphans is random search without parents, which makes the pools independent.
type orphans struct{ host.Host }

func (orphans) Update([]*host.Individual) {}

func fresh(setup host.Setup) (host.Host, error) {
	search, err := random.New(setup)
	return orphans{search}, err
}

func (s synthetic) audit(t *testing.T, config sapeo.Config) (compare.Tally, int) {
	t.Helper()
	task := problems.Task{Space: problems.Cube(s.objectives+1, 0, 1), Objectives: s.objectives}
	problem := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		return problems.Outcome{Objectives: s.truth(x)}, nil
	})
	config.Host, config.Model, config.MaxGenerations, config.MaxIdle = fresh, s, 1500, 1e6
	audit := compare.NewAudit(config, s.truth)
	config.Trace = func(t sapeo.Trace) { audit.Observe(t) }
	optimizer, err := sapeo.New(task, config)
	require.NoError(t, err)
	result, err := algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: 1e6})
	require.NoError(t, err)
	return audit.Total(), len(result.Trials)
}

func chainOf(relation dominance.Relation) *dominance.Fronts {
	return &dominance.Fronts{Chain: []dominance.Relation{relation, dominance.Exact{}}}
}

func TestCalibratedErrorsMatchTheory(t *testing.T) {
	// Pairs that share a member err together, which at most triples the variance.
	tolerance := func(expected float64) float64 { return 4.5 * math.Sqrt(3*expected) }
	for objectives := 1; objectives <= 2; objectives++ {
		pool := &dominance.Pool{Z: bounds.Z(0.05), Members: []dominance.Member{{Value: make([]float64, objectives)}}}
		fewer := 0
		for _, relation := range []dominance.Relation{dominance.Separated{}, dominance.Risk{Level: 0.1}, dominance.Means{}} {
			total, _ := synthetic{objectives, 1}.audit(t, sapeo.Config{Selection: chainOf(relation), Trusting: true})
			pairs := total.Pairs
			require.InDelta(t, pairs.Expected, pairs.Wrong, tolerance(pairs.Expected), "%T", relation)
			require.Positive(t, pairs.Wrong)
			require.Less(t, float64(pairs.Wrong), relation.(dominance.Promiser).Promise(pool)*float64(pairs.Ordered))
			require.Greater(t, pairs.Ordered, fewer)
			fewer = pairs.Ordered
			require.InDelta(t, 0.95, float64(total.Covered)/float64(total.Intervals), 0.02)
			// With one survivor the bound of A.4 is the expected number of errors.
			require.InDelta(t, total.ErrorBound, total.Errors, tolerance(total.ErrorBound), "%T", relation)
		}
	}

	total, _ := synthetic{1, 0.3}.audit(t, sapeo.Config{Selection: chainOf(dominance.Separated{}), Trusting: true})
	require.Greater(t, float64(total.Pairs.Wrong), total.Pairs.Expected+tolerance(total.Pairs.Expected), "over-confidence must show")
	require.InDelta(t, 1-2*bounds.NormalCDF(-0.3*bounds.Z(0.05)), float64(total.Covered)/float64(total.Intervals), 0.03)
}

func TestEveryEvaluationHasItsCause(t *testing.T) {
	model := synthetic{1, 1}
	// A fifth of the deviations exceed 0.1.
	total, evaluations := model.audit(t, sapeo.Config{Selection: new(dominance.Certified), Schedule: threshold.Constant{Epsilon: 0.1 * bounds.Z(0.05)}})
	require.Equal(t, 15000, total.Offspring)
	require.InDelta(t, 3000, total.ByThreshold, 220)
	require.Positive(t, total.Undecided)
	require.Positive(t, total.SpotChecks)
	require.Equal(t, evaluations, total.ByThreshold+total.Undecided+total.SpotChecks)
}

func TestSelectionBoundMatchesTheOrthantProbability(t *testing.T) {
	mean := []float64{0, 0.4, 1, 1.2, 2}
	var cov mat.SymDense
	cov.SymOuterK(1, mat.NewDense(5, 2, []float64{0, 0, 0.9, 0.3, -0.4, 0.2, 0.7, 0.5, 0.1, -0.9}))
	pool := &dominance.Pool{Cov: []*mat.SymDense{&cov}, Z: 2}
	var points [][]float64
	for i, m := range mean {
		member := dominance.Prediction([]float64{m}, []float64{math.Sqrt(cov.At(i, i))})
		member.Measured = i == 0
		pool.Members, points = append(pool.Members, member), append(points, []float64{-m})
	}
	scales := []surrogate.Scale{surrogate.Identity{}}
	trace := sapeo.Trace{
		Points: points, Predicted: pool, Final: pool, Scales: scales, FinalScales: scales, Order: []int{0, 1, 2, 3, 4}, Survivors: 2,
	}
	audit := compare.NewAudit(sapeo.Config{Selection: chainOf(dominance.Means{})}, func(x []float64) []float64 { return x })
	const repeats = 1000
	for range repeats {
		g := audit.Observe(trace)
		require.Equal(t, []int{2, 10, 10}, []int{g.Errors, g.Pairs.Ordered, g.Pairs.Wrong}, "the truth is the reverse order")
	}
	p, err := bounds.RankingProbability(mean, &cov, [][]int{{0, 1}, {2, 3, 4}}, 1e-3)
	require.NoError(t, err)
	require.InDelta(t, bounds.SelectionErrors(2, 5, p.Value), audit.Total().ErrorBound/repeats, 0.035)
}

func TestRelationsKeepTheirPromiseWithARealModel(t *testing.T) {
	problems := few(bbob.Single, 50, 6, 8, 13, 15, 17, 20)
	problems.Dimensions, problems.Instances = []int{3}, []int{1, 2, 3}
	_, results := run(t, compare.Settings{
		Problems: problems, Specs: []string{"cmaes:chain=tau+f", "cmaes:chain=tau+f,calibrate=false"}, Sweeps: []string{"tau:tau=0.1", "u:alpha=0.05"},
	}, t.TempDir(), 1)
	calibrated, trusting := results.Contests[0].Rows[0], results.Contests[0].Rows[1]
	require.Positive(t, calibrated.SpotChecks)
	require.Greater(t, calibrated.Ordered, compare.Number(0.02))
	require.Less(t, calibrated.Wrong.Value, calibrated.Promised)
	require.Zero(t, trusting.SpotChecks)
	require.Greater(t, trusting.Wrong.Value, trusting.Promised)
}

func TestTheAuditJudgesPredictedViolations(t *testing.T) {
	feasible := dominance.Prediction([]float64{0}, []float64{0.01})
	pool := &dominance.Pool{Z: 2, Members: []dominance.Member{feasible, dominance.Measurement(1)}}
	scales := []surrogate.Scale{surrogate.Identity{}}
	trace := sapeo.Trace{
		Points: [][]float64{{0}, {1}}, Predicted: pool, Final: pool, Scales: scales, FinalScales: scales, Order: []int{0, 1}, Survivors: 1,
	}
	audit := compare.NewAudit(sapeo.Config{Selection: new(dominance.Certified)}, func(x []float64) []float64 { return []float64{x[0], 0.5 - x[0]} })
	g := audit.Observe(trace)
	require.Equal(t, []int{1, 1, 1}, []int{g.Pairs.Ordered, g.Pairs.Wrong, g.Errors})
}
