package compare_test

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/bbob/compare"
	"github.com/sapeo-go/sapeo/bbob/report"
	"github.com/sapeo-go/sapeo/internal/list"
)

func few(suite bbob.Suite, budget int, functions ...int) bench.Settings {
	return bench.Settings{Suite: suite, Functions: functions, Dimensions: []int{2}, Instances: []int{1, 2}, Budget: budget}
}

func run(t *testing.T, settings compare.Settings, dir string, jobs int) (*compare.Comparison, *compare.Results) {
	t.Helper()
	comparison, err := compare.New(settings)
	require.NoError(t, err)
	results, err := comparison.Run(t.Context(), dir, bench.Options{Jobs: jobs})
	require.NoError(t, err)
	return comparison, results
}

// An exact oracle orders no pair wrongly and selects as the truth would, however
// the constraints rank the pool.
func TestConstraintsAreNoErrorsOfTheRelation(t *testing.T) {
	_, results := run(t, compare.Settings{
		Problems: few(bbob.Constrained, 40, 2, 21), Grid: compare.Grid{Chains: []string{"uf"}, Models: []string{"constant:width=1e-9"}},
	}, t.TempDir(), 1)
	row := results.Contests[0].Rows[0]
	require.Positive(t, row.Saved)
	require.Zero(t, row.Errors)
}

func specsOf(c *compare.Comparison) (specs []string) {
	for _, a := range c.Benchmark().Settings().Algorithms {
		specs = append(specs, a.Name)
	}
	return specs
}

func readCSV(t *testing.T, path ...string) [][]string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	require.NoError(t, err)
	return rows
}

func TestGrid(t *testing.T) {
	grid := compare.Grid{
		Hosts: []string{"es:mu=2"}, Chains: []string{"uf", "tau+f", "f"}, Taus: []string{"0.1", "0.2"},
		Epsilons: []string{"off", "geometric:rate=0.5"},
	}
	for oneAtATime, want := range map[bool][]string{
		true: {
			"es:mu=2,chain=uf", "es:mu=2,chain=tau+f", "es:mu=2", "es:mu=2,chain=tau+f,tau=0.1", "es:mu=2,chain=tau+f,tau=0.2",
			"es:mu=2,chain=uf,epsilon=off", "es:mu=2,chain=uf,epsilon=geometric,rate=0.5",
		},
		false: {
			"es:mu=2,chain=uf,epsilon=off", "es:mu=2,chain=tau+f,tau=0.1,epsilon=off", "es:mu=2",
			"es:mu=2,chain=tau+f,tau=0.2,epsilon=off", "es:mu=2,chain=uf,epsilon=geometric,rate=0.5",
			"es:mu=2,chain=tau+f,tau=0.1,epsilon=geometric,rate=0.5", "es:mu=2,chain=tau+f,tau=0.2,epsilon=geometric,rate=0.5",
		},
	} {
		grid.OneAtATime = oneAtATime
		comparison, err := compare.New(compare.Settings{Grid: grid})
		require.NoError(t, err)
		require.Equal(t, want, specsOf(comparison))
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	levels := strings.Fields("0.01 0.02 0.03 0.04 0.05 0.06 0.07 0.08")
	for want, settings := range map[string]compare.Settings{
		`unknown relation "x"`:   {Grid: compare.Grid{Chains: []string{"uf", "x"}}},
		"one objective":          {Specs: []string{"sapeo-uf-ho", "cmaes:chain=uf"}, Problems: bench.Settings{Suite: bbob.Biobjective}},
		"no function 25":         {Problems: bench.Settings{Functions: []int{25}}},
		"at most 200 settings":   {Grid: compare.Grid{Alphas: levels, Taus: levels, Epsilons: levels}},
		"no chain holds tau":     {Grid: compare.Grid{Chains: []string{"uf"}, Taus: levels}},
		"RELATION:OPTION=LEVELS": {Sweeps: []string{"tau=0.1"}},
		`unknown option "width"`: {Sweeps: []string{"tau:width=1"}},
		`"high" is not a number`: {Sweeps: []string{"tau:tau=high"}},
		"0.7":                    {Sweeps: []string{"tau:tau=0.1,0.7"}},
		"no setting has a model": {Specs: []string{"cmaes"}},
	} {
		_, err := compare.New(settings)
		require.ErrorContains(t, err, want)
	}
}

func TestRunsEqualTheBenchmarksAndResume(t *testing.T) {
	var generations atomic.Int64
	settings := compare.Settings{
		Problems: few(bbob.Classic, 15, 1, 2), Grid: compare.Grid{Chains: []string{"uf", "p"}},
		Observe: func(bench.Job, compare.Generation) { generations.Add(1) },
	}
	dir, plainDir := t.TempDir(), t.TempDir()
	comparison, results := run(t, settings, dir, 3)
	require.Len(t, results.Contests, 2)
	want, err := json.Marshal(results)
	require.NoError(t, err)
	observed := generations.Swap(0)

	for _, again := range []string{dir, t.TempDir()} {
		_, results := run(t, settings, again, 1)
		got, err := json.Marshal(results)
		require.NoError(t, err)
		require.JSONEq(t, string(want), string(got))
	}
	require.Equal(t, observed, generations.Load(), "only the new folder's runs are made")

	plain := settings.Problems
	plain.Algorithms = bench.FromCatalog(catalog.New(), specsOf(comparison)...)
	benchmark, err := bench.New(plain)
	require.NoError(t, err)
	_, err = benchmark.Run(t.Context(), plainDir, bench.Options{})
	require.NoError(t, err)
	audited, unaudited := readCSV(t, dir, "runs.csv"), readCSV(t, plainDir, "runs.csv")
	hits := slices.Index(audited[0], "hits")
	for i := range audited {
		require.Equal(t, unaudited[i][hits], audited[i][hits])
	}
	_, audit := run(t, settings, plainDir, 1)
	got, err := json.Marshal(audit)
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(got), "runs without an audit are made again")

	require.NoError(t, comparison.WriteTraces(t.Context(), dir, 2))
	files, err := filepath.Glob(filepath.Join(dir, "traces", "*", "*.csv"))
	require.NoError(t, err)
	require.Len(t, files, len(audited)-1)
	for _, file := range files {
		observed -= int64(len(readCSV(t, file)) - 1)
	}
	require.Zero(t, observed)

	require.NoError(t, results.Write(dir))
	require.Equal(t, []string{"cmaes:chain=uf", "1", "all", "all"}, readCSV(t, dir, "relations.csv")[1][:4])
	require.FileExists(t, filepath.Join(dir, "figures", "pools-m2.svg"))
}

func TestSpeedupAndTestOnKnownRuntimes(t *testing.T) {
	problems := few(bbob.Single, 300, 1, 2, 3, 4, 5)
	comparison, err := compare.New(compare.Settings{Problems: problems, Specs: []string{"cmaes:chain=uf", "cmaes:chain=p"}})
	require.NoError(t, err)
	var records []bench.Record
	for _, job := range comparison.Benchmark().Jobs() {
		pace := map[string]int{"cmaes:chain=uf": 2, "cmaes:chain=p": 12, "cmaes": 6}[job.Algorithm]
		record := bench.Record{Algorithm: job.Algorithm, ID: job.ID, Budget: 600, Evaluations: 600, Extra: []byte("{}")}
		for target := range 51 {
			record.Hits = append(record.Hits, pace*(target+job.Function+job.Instance))
		}
		if job.Algorithm == "cmaes:chain=p" {
			// It stalls just short of a target that the host reaches in half of the budget.
			clear(record.Hits[40:])
		} else {
			record.Hits[40] = pace * 50
		}
		records = append(records, record)
	}
	results, err := comparison.Summarize(records)
	require.NoError(t, err)
	rows := results.Contests[0].Rows
	for want, gain := range map[float64]*compare.Gain{3: rows[0].Host, 0.5: rows[1].Host, 1.0 / 6: rows[1].Reference} {
		for _, got := range []compare.Number{gain.Speedup.Value, gain.Speedup.Low, gain.Speedup.High} {
			require.InDelta(t, want, float64(got), 1e-12)
		}
	}
	// Ten wins out of ten, two-sided, and two tests.
	require.InDelta(t, 2*2.0/1024, float64(rows[0].Host.P), 1e-12)
}

// The report's own setting: a (1+1)-EA on the sphere, with bounded errors.
func TestOracleKeepsTheReportsBounds(t *testing.T) {
	problems := few(bbob.Classic, 10, 1)
	problems.Dimensions, problems.Instances = []int{5}, []int{1, 2, 3, 4, 5, 6}
	spec := "oneplusone:chain=uf,model=constant,width=0.1,epsilon=geometric,start=0.2,rate=0.999"
	// Under this threshold every generation costs one evaluation.
	strict := "oneplusone:chain=uf,model=constant,epsilon=geometric,start=0.1,rate=0.9"
	_, results := run(t, compare.Settings{Problems: problems, Specs: []string{spec, strict}}, t.TempDir(), 1)
	row, decay := results.Contests[0].Rows[0], results.Contests[0].Decays[0]
	require.True(t, row.Oracle)
	require.Equal(t, []compare.Number{1, 0, 0}, []compare.Number{row.Coverage, row.Wrong.Value, row.Errors})
	require.InDelta(t, 1, float64(row.ByThreshold+row.Undecided+row.Other+row.Saved), 1e-12)
	require.InDelta(t, math.Pow(0.9, 5), float64(results.Contests[0].Decays[1].Rate), 1e-9)
	require.InDelta(t, 1, float64(results.Contests[0].Decays[1].Explained), 1e-9)
	b := decay.Bounds
	require.True(t, b.AcceptedLow < b.Accepted && b.Accepted < b.AcceptedHigh, "%+v", b)
	require.True(t, 0 < b.Undecided && b.Undecided < b.UndecidedHigh, "%+v", b)

	var text strings.Builder
	require.NoError(t, results.Print(&text))
	require.Contains(t, text.String(), "[oracle]")
}

func TestAReportGivesTheSameSpeedup(t *testing.T) {
	problems, dir := few(bbob.Single, 20, 1, 8, 15), t.TempDir()
	problems.Dimensions, problems.Repeats = []int{2, 3}, 2
	_, results := run(t, compare.Settings{Problems: problems, Specs: []string{"cmaes:chain=uf"}}, dir, 1)
	r, err := report.Read(dir)
	require.NoError(t, err)
	mean := r.Summary().Suites[0].Speedups[0].Mean
	want := compare.Estimate{Value: compare.Number(mean.Value), Low: compare.Number(mean.Low), High: compare.Number(mean.High)}
	require.Equal(t, want, results.Contests[0].Rows[0].Host.Speedup)
}

// apart is u, with its own number of deviations.
type apart float64

func (a apart) Better(pool *dominance.Pool, i, j int) bool {
	own := *pool
	own.Z = float64(a)
	return dominance.Separated{}.Better(&own, i, j)
}

func TestAnyRelationIsSwept(t *testing.T) {
	settings := compare.Settings{Problems: few(bbob.Single, 20, 8), Specs: []string{"cmaes:chain=uf,calibrate=false"}, Catalog: catalog.New()}
	settings.Catalog.Relations.Add("apart", "", func(o *catalog.Options) dominance.Relation { return apart(o.Positive("z", 1, "")) })
	dir := t.TempDir()
	trials := func(relation string) []compare.Trial {
		_, results := run(t, settings, dir, 1)
		return list.Filter(results.Contests[0].Pools, func(trial compare.Trial) bool { return trial.Relation == relation })
	}
	usual := trials("apart")
	require.Equal(t, []float64{0.25, 0.5, 1, 2, 4}, list.Map(usual, func(trial compare.Trial) float64 { return trial.Level }))
	require.IsDecreasing(t, list.Map(usual, func(trial compare.Trial) float64 { return float64(trial.Ordered) }))

	// The folder lacks these levels. Both stand for 95 % intervals.
	settings.Sweeps = []string{"apart:z=1.959963984540054", "u:alpha=0.05"}
	require.Equal(t, trials("u")[0].Wrong, trials("apart")[0].Wrong)
	require.Equal(t, trials("u")[0].Ordered, trials("apart")[0].Ordered)
}
