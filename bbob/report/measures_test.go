package report

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/internal/reference"
)

func reportOf(entrants ...*entrant) *Report {
	return &Report{entrants: entrants, suites: splitIntoSuites(entrants)}
}

// peer rebuilds the runs of an optimiser that was measured on the real COCO.
func peer(tb testing.TB, name string) *entrant {
	e := &entrant{name: name, settings: &settings{Budget: 250}}
	for _, row := range reference.Table(tb, "peers", "bbob.csv.gz") {
		if row.Text("algorithm") != name {
			continue
		}
		run := cocolog.Run{Evaluations: row.Int("evaluations"), ID: bbob.ID{
			Suite: bbob.Single, Function: row.Int("function"), Instance: row.Int("instance"), Dimension: row.Int("dimension"),
		}}
		for i, hit := range row.Floats("hits") {
			if hit > 0 {
				run.Trace = append(run.Trace, cocolog.Point{Evaluation: int(hit), Delta: bbob.Targets(1)[i]})
			}
		}
		e.runs = append(e.runs, run)
	}
	return e
}

// The expected figures were computed from the same runs by an independent program.
func TestSummaryOfPeers(t *testing.T) {
	summary := reportOf(peer(t, "lq-cma-es"), peer(t, "ipop-cma-es")).Summary().Suites[0]
	var fractions []float64
	for _, f := range summary.Fractions {
		if f.Algorithm == "lq-cma-es" && f.Dimension == 5 {
			fractions = append(fractions, f.Reached)
		}
	}
	assert.InDeltaSlice(t, []float64{0.151, 0.231, 0.384, 0.490, 0.571}, fractions, 0.0005)
	require.Len(t, fractions, 5)

	require.Len(t, summary.Speedups, 3)
	overPeer, overPublished := summary.Speedups[0], summary.Speedups[2]
	assert.Equal(t, "ipop-cma-es 2.08", overPeer.Baseline+" "+overPeer.Mean.String())
	var cells []string
	for _, cell := range overPublished.Cells[5:10] {
		cells = append(cells, cell.String())
	}
	assert.Equal(t, "highest published", overPublished.Baseline)
	assert.Equal(t, []string{"0.63", "0.80", "0.93", "0.79", "<1.00"}, cells)
	assert.True(t, overPublished.Mean.Below)
}

func TestPublishedFiguresMatchTheirSource(t *testing.T) {
	key := func(row reference.Row) publication {
		return publication{bbob.Suite(row.Text("suite")), row.Text("algorithm"), row.Int("dimension"), 0}
	}
	for _, row := range slices.Concat(reference.Table(t, "coco", "published.csv"), reference.Table(t, "coco", "published-more.csv")) {
		require.Equal(t, row.Float("fraction"), publishedFractions()[key(row)][slices.Index(budgets, row.Int("budget_per_dim"))])
	}
	for _, row := range reference.Table(t, "coco", "published-ert.csv.gz") {
		if k := key(row); slices.Contains(usualRuntimes[k.suite], k.algorithm) {
			k.function = row.Int("function")
			require.Equal(t, row.Float("ert"), publishedRuntimes()[k][slices.Index(tableTargets, row.Float("target"))])
		}
	}
}

// solver has one run of 100 evaluations per runtime. Each reaches all targets
// at once, or none if its runtime is 0.
func solver(name string, function int, runtimes ...int) *entrant {
	e := &entrant{name: name, settings: &settings{Budget: 50}}
	for i, runtime := range runtimes {
		run := cocolog.Run{
			ID:          bbob.ID{Suite: bbob.Single, Function: function, Instance: i + 1, Dimension: 2},
			Evaluations: 100, Trace: []cocolog.Point{{Evaluation: 1, Delta: 1000}},
		}
		if runtime > 0 {
			run.Evaluations, run.Trace = runtime, append(run.Trace, cocolog.Point{Evaluation: runtime})
		}
		e.runs = append(e.runs, run)
	}
	return e
}

func TestRuntimeTable(t *testing.T) {
	for _, test := range []struct {
		name string
		a, b []int
		want [2]string
	}{
		{"failures are paid for", []int{20, 0, 40}, []int{0, 0}, [2]string{"80 (2/3)", "∞"}},
		{"overlap earns no star", []int{10, 30, 50, 70}, []int{20, 40, 60, 80}, [2]string{"40", "50"}},
		{"p = 2/70", []int{11, 12, 13, 16}, []int{20, 40, 0, 80}, [2]string{"13*", "80 (3/4)"}},
		{"p = 2/924, times 7 tests", []int{31, 32, 33, 34, 35, 39}, []int{2, 3, 4, 5, 6, 7}, [2]string{"34", "4.5**"}},
	} {
		s := reportOf(solver("a", 1, test.a...), solver("b", 1, test.b...)).suites[0]
		rows := s.runtimeTable(s.dimensions[0]).Rows
		assert.Equal(t, test.want, [2]string{rows[0][2], rows[1][2]}, test.name)
	}
}

func TestALongerBudgetEarnsNoStar(t *testing.T) {
	s := reportOf(solver("long", 1, 500, 600, 700, 800, 900), solver("short", 1, 0, 0, 0, 0, 0)).suites[0]
	assert.Equal(t, "700", s.runtimeTable(s.dimensions[0]).Rows[0][2])
}

func TestSpeedupIsARatioOfRuntimes(t *testing.T) {
	speedup := reportOf(solver("a", 1, 5), solver("b", 1, 15)).Summary().Suites[0].Speedups[0]
	assert.Len(t, speedup.Cells, 3)
	assert.Equal(t, "3.00", speedup.Mean.String())
	stalled := reportOf(solver("a", 1, 5, 0), solver("b", 1, 5, 0)).Summary().Suites[0].Speedups[0]
	assert.Equal(t, "1.00", stalled.Mean.String())
}

func TestEqualRunsScoreExactlyOne(t *testing.T) {
	speedup := reportOf(solver("a", 1, 7, 31, 0, 99), solver("b", 1, 7, 31, 0, 99)).Summary().Suites[0].Speedups[0]
	assert.Equal(t, Factor{Value: 1, Low: 1, High: 1, P: 1}, speedup.Mean)
	for _, cell := range slices.Concat(speedup.Cells, speedup.Dimensions) {
		assert.Equal(t, 1.0, cell.Value)
	}
}

// spread has a run on each function.
func spread(name string, runtimes ...int) *entrant {
	e := solver(name, 1)
	for i, runtime := range runtimes {
		e.runs = append(e.runs, solver(name, i+1, runtime).runs...)
	}
	return e
}

func TestTwoSolvedFunctionsDecideNothing(t *testing.T) {
	r := reportOf(spread("lucky", 10, 10, 0, 0, 0, 0), spread("steady", 30, 30, 30, 30, 30, 30), spread("base", 90, 90, 90, 90, 90, 90))
	summary := r.Summary().Suites[0]
	assert.InDelta(t, math.Pow(9*9*0.9*0.9*0.9*0.9, 1.0/6), summary.Speedups[0].Mean.Value, 1e-12)
	assert.InDelta(t, 3, summary.Speedups[1].Mean.Value, 1e-12)
	best := summary.Rankings[0].Ranks[0]
	assert.Equal(t, "steady", best.Algorithm)
	assert.InDelta(t, 8.0/6, best.Mean, 1e-12)
}

func TestOtherInstancesStandIn(t *testing.T) {
	theirs := solver("theirs", 1, 40, 80)
	theirs.runs[0].Instance, theirs.runs[1].Instance = 71, 72
	assert.Equal(t, "2.00", reportOf(solver("ours", 1, 20, 40), theirs).Summary().Suites[0].Speedups[0].Mean.String())
}

func TestErrorsAtFixedBudgets(t *testing.T) {
	s := reportOf(solver("a", 1, 10, 30, 0), solver("b", 1, 60, 60, 60)).suites[0]
	table := s.errorTables()[0].(page.Table)
	assert.Equal(t, [][]string{{"f1 sphere", "a", "1000 (500)", "1e-8 (500)", "1e-8 (500)"}, {"", "b", "1000", "1000", "1e-8"}}, table.Rows)
	assert.Equal(t, map[page.Cell]bool{{Row: 0, Column: 3}: true}, table.Strong)
}

func TestBarsJoinWhatCannotBeToldApart(t *testing.T) {
	r := Ranking{Ranks: []Rank{{Mean: 1}, {Mean: 2.2}, {Mean: 3}, {Mean: 3.8}, {Mean: 5}}, CriticalDifference: 1.1}
	assert.Equal(t, [][2]float64{{2.2, 3}, {3, 3.8}}, r.cliques())
	r.P = 0.2
	assert.Equal(t, [][2]float64{{1, 5}}, r.cliques())
}

func TestOnlyCommonFunctionsArePooled(t *testing.T) {
	a, b := solver("a", 1, 10), solver("b", 1, 10, 10, 10)
	a.runs = slices.Concat(a.runs, solver("", 2, 0, 0, 0).runs, solver("", 3, 10).runs)
	b.runs = append(b.runs, solver("", 2, 0).runs...)
	summary := reportOf(a, b).Summary().Suites[0]
	require.Len(t, summary.Fractions, 6)
	for _, f := range summary.Fractions {
		assert.InDelta(t, 0.5, f.Reached, 1e-12)
	}
	require.Len(t, summary.Notes, 2)
	assert.Contains(t, summary.Notes[0], "not every algorithm ran: 3.")
	assert.Contains(t, summary.Notes[1], "instances differ")
}

func TestDeltaBeforeTheFirstEvaluation(t *testing.T) {
	assert.True(t, math.IsInf(deltaAt(solver("a", 1, 5).runs[0], 0), 1))
}

func TestRanges(t *testing.T) {
	assert.Equal(t, "1-5,8,9,71-73", ranges([]int{9, 8, 1, 2, 3, 3, 4, 5, 71, 72, 73}))
}
