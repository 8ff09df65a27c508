package theory

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/internal/stats"
	"github.com/sapeo-go/sapeo/problems/table"
	"github.com/sapeo-go/sapeo/problems/table/example"
)

const (
	initialRows, replayBudget = 15, 80
	// A smaller table is exhausted within the budget, and a larger one takes many minutes.
	leastRows, mostRows = 100, 3000
)

func checkTable(t *table.Table) error {
	if t.Len() < leastRows || t.Len() > mostRows || len(t.Objectives) < 2 {
		return fmt.Errorf("the table has %d rows and %d objectives; P12 and P13 need %d to %d rows and at least two objectives",
			t.Len(), len(t.Objectives), leastRows, mostRows)
	}
	_, err := pal.NewReplay(t)
	return err
}

func (s Settings) tableName() string {
	return cmp.Or(s.TableName, "the example table (log₂ of its objectives)")
}

// exampleTable has logarithmic objectives, as PAL's authors advise.
func exampleTable() *table.Table {
	t := must(example.Table())
	for k, objective := range t.Objectives {
		t.Objectives[k].Values = list.Map(objective.Values, math.Log2)
	}
	return t
}

// replays holds the steps of runs, by initial sample and then by configuration.
type replays [][][]pal.Step

// replay runs each configuration from the same initial samples, on the given
// table or else the example.
func (l *lab) replay(name string, t *table.Table, samples int, configs ...pal.Config) replays {
	if t == nil {
		t = exampleTable()
	}
	laboratory := must(pal.NewReplay(t))
	laboratory.Budget = replayBudget
	return repeat(l.campaign, name, samples, func(_ int, random *rand.Rand) [][]pal.Step {
		seed := random.Uint64()
		return list.Map(configs, func(config pal.Config) []pal.Step {
			config.Seed, config.Initial = seed, initialRows
			return must(laboratory.Run(l.ctx, l.palConfig(config))).Steps
		})
	})
}

// final returns a number from the last step of configuration k, for each sample.
func (r replays) final(k int, of func(pal.Step) float64) []float64 {
	return list.Map(r, func(run [][]pal.Step) float64 { return of(run[k][len(run[k])-1]) })
}

// change pairs the runs of two configurations.
func (r replays) change(from, to int, of func(pal.Step) float64) (a average) {
	before := r.final(from, of)
	for i, after := range r.final(to, of) {
		a.add(after - before[i])
	}
	return a
}

func measurements(s pal.Step) float64 { return float64(s.Measurements) }
func cost(s pal.Step) float64         { return float64(s.Cost) }
func percentLost(s pal.Step) float64  { return 100 * s.HypervolumeError }

func within(rule pal.Rule, share float64) pal.Config {
	return pal.Config{Rule: rule, Epsilon: []pal.Tolerance{{Share: share}}}
}

// quartiles appends the median of the values to a series, and their quartiles to its band.
func quartiles(s *page.Series, x float64, values []float64) {
	s.X, s.Y = append(s.X, x), append(s.Y, stats.Quantile(values, 0.5))
	s.Low, s.High = append(s.Low, stats.Quantile(values, 0.25)), append(s.High, stats.Quantile(values, 0.75))
}

var (
	costAxis  = page.Axis{Label: "cost in evaluations"}
	errorAxis = page.Axis{Label: "hypervolume error in %"}
)

func toleranceTradeOff(l *lab) {
	samples := 80
	if l.Table != nil {
		samples = 240 // real tables show the effect less clearly than the example
	}
	shares := []float64{0.01, 0.04, 0.08, 0.16, 0.3}
	last := len(shares) - 1
	where := func(from, to int) string { return fmt.Sprintf("ε=%v%% to %v%%", 100*shares[from], 100*shares[to]) }
	figure := page.Figure{Name: "pal-figure-7", Caption: fmt.Sprintf("PAL's Figure 7 on %s: error against cost at the end of a run, as median "+
		"and quartiles of %d runs for each ε. The cost counts measurements and the unmeasured rows of the answer. The paper plots an error in f₂, "+
		"which its appendix does not define.", l.tableName(), samples)}
	for _, rule := range []struct {
		pal.Rule
		name string
	}{{pal.EpsilonPAL, "ε-PAL"}, {pal.PAL, "Lemma 11's rule"}} {
		runs := l.replay("P12", l.Table, samples, list.Map(shares, func(share float64) pal.Config { return within(rule.Rule, share) })...)
		l.note(effect, rule.name+": change in measurements", where(0, last), atMost(0), runs.change(0, last, measurements))
		if rule.Rule == pal.EpsilonPAL {
			l.note(effect, "ε-PAL: change in cost", where(0, last), atMost(0), runs.change(0, last, cost))
			l.note(effect, "ε-PAL: change in hypervolume error, in %", where(0, last), atLeast(0), runs.change(0, last, percentLost))
			for k := range last {
				l.test("ε-PAL: change in cost from one ε to the next", where(k, k+1), atMost(0), runs.change(k, k+1, cost))
				l.test("ε-PAL: change in error from one ε to the next", where(k, k+1), atLeast(0), runs.change(k, k+1, percentLost))
			}
		}
		figure.Panels = append(figure.Panels, page.Panel{Title: rule.name, X: costAxis, Y: errorAxis, Series: runs.tradeOff(shares)})
	}
	l.draw(figure)

	// That rule accepts before it discards, so a large ε accepts nearly every row.
	runs := l.replay("P12 control", nil, 40, within(pal.PAL, shares[0]), within(pal.PAL, shares[last]))
	l.control("Lemma 11's rule: the cost falls too", where(0, last), atMost(0), runs.change(0, 1, cost))
}

func (r replays) tradeOff(shares []float64) (series []page.Series) {
	for k, share := range shares {
		costs := r.final(k, cost)
		s := page.Series{
			Kind: page.Scatter, Label: fmt.Sprintf("ε = %v %%", 100*share),
			Left: []float64{stats.Quantile(costs, 0.25)}, Right: []float64{stats.Quantile(costs, 0.75)},
		}
		quartiles(&s, stats.Quantile(costs, 0.5), r.final(k, percentLost))
		series = append(series, s)
	}
	return series
}

// errorAt returns the hypervolume error, in %, of the last prediction that cost
// no more than the limit, together with the rows measured by then.
func errorAt(steps []pal.Step, limit int) float64 {
	for _, step := range slices.Backward(steps) {
		if step.Cost <= limit {
			return math.Round(1e11*step.Union.HypervolumeError) / 1e9 // so that rounding decides no tie
		}
	}
	return 100
}

func widthBeatsRandom(l *lab) {
	samples := l.pairedRuns
	byWidth, atRandom := within(pal.PAL, 1e-5), within(pal.PAL, 1e-5)
	atRandom.RandomSampling = true
	runs := l.replay("P13", l.Table, samples, byWidth, atRandom)
	l.note(effect, "paired runs in which the widest has the lower error", "at the cost at which it stops", atLeast(0.5), shareOf(runs, func(run [][]pal.Step) bool {
		spent := run[0][len(run[0])-1].Cost
		return errorAt(run[0], spent) < errorAt(run[1], spent)
	}))

	// The figure starts where a model first predicts, and cannot show an error of 0.
	const floor = 1e-3
	first := stats.Quantile(list.Map(runs, func(run [][]pal.Step) float64 { return cost(run[0][min(initialRows, len(run[0]))-1]) }), 0.25)
	last := stats.Quantile(runs.final(1, cost), 0.5)
	series := []page.Series{{Label: "widest rectangle"}, {Label: "at random"}}
	for limit := int(first); limit <= int(last); limit++ {
		for k := range series {
			quartiles(&series[k], float64(limit), list.Map(runs, func(run [][]pal.Step) float64 { return max(floor, errorAt(run[k], limit)) }))
		}
	}
	l.draw(page.Figure{
		Name: "pal-figure-8", Panels: []page.Panel{{X: costAxis, Y: page.Axis{Label: errorAxis.Label, Log: true}, Series: series}},
		Caption: fmt.Sprintf("PAL's Figure 8 on %s, at ε = 0.001 %%: error of the prediction, with the measured rows, against its cost. "+
			"Median and quartiles of %d paired runs; one that has stopped keeps its last error, and errors below 0.001 %% are drawn at that level.", l.tableName(), samples),
	})
}
