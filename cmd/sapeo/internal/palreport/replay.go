package palreport

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// goodError is the hypervolume error whose cost is reported.
const goodError = 0.01

// A Rule holds the replays of one rule, for the seeds from Seed up.
type Rule struct {
	Name string
	Seed uint64
	Runs []pal.Run
}

// Figures are the costs and errors of a run, or their medians. Errors are shares.
// The union is the answer together with the measured rows.
type Figures struct {
	Measurements          float64 `json:"measurements"`
	Cost                  float64 `json:"cost"`
	HypervolumeError      float64 `json:"hypervolume_error"`
	EpsilonError          float64 `json:"epsilon_error"`
	MeanEpsilonError      float64 `json:"mean_epsilon_error"`
	UnionMeanEpsilonError float64 `json:"union_mean_epsilon_error"`
	// ToOnePercent counts the measurements until the measured rows had 1 %
	// hypervolume error; 0 if they never did.
	ToOnePercent float64 `json:"to_1_percent_hypervolume"`
}

// A RunSummary is one replay as JSON.
type RunSummary struct {
	Rule string `json:"rule"`
	Seed uint64 `json:"seed"`
	Answer
	Figures
	Kept bool `json:"within_epsilon"`
}

// A RuleSummary holds the medians of a rule's replays.
type RuleSummary struct {
	Rule      string `json:"rule"`
	Runs      int    `json:"runs"`
	Converged int    `json:"converged"`
	// Broken counts the converged runs that were not within ε.
	Broken int `json:"promises_broken"`
	Kept   int `json:"within_epsilon"`
	Figures
}

func figuresOf(runs ...pal.Run) Figures {
	median := func(of func(pal.Run) float64) float64 { return stats.Quantile(list.Map(runs, of), 0.5) }
	const never = 1e18
	f := Figures{
		Measurements:          median(func(r pal.Run) float64 { return float64(r.Last.Measurements) }),
		Cost:                  median(func(r pal.Run) float64 { return float64(r.Last.Cost) }),
		HypervolumeError:      median(func(r pal.Run) float64 { return r.Last.HypervolumeError }),
		EpsilonError:          median(func(r pal.Run) float64 { return r.Last.EpsilonError }),
		MeanEpsilonError:      median(func(r pal.Run) float64 { return r.Last.MeanEpsilonError }),
		UnionMeanEpsilonError: median(func(r pal.Run) float64 { return r.Last.Union.MeanEpsilonError }),
		ToOnePercent:          median(func(r pal.Run) float64 { return cmp.Or(float64(r.Reached(goodError)), never) }),
	}
	if f.ToOnePercent > never/4 {
		f.ToOnePercent = 0
	}
	return f
}

func (r Rule) runs() (runs []RunSummary) {
	for i, run := range r.Runs {
		runs = append(runs, RunSummary{r.Name, r.Seed + uint64(i), answerOf(run.Result), figuresOf(run), run.Kept})
	}
	return runs
}

func (r Rule) summary() RuleSummary {
	converged := list.Filter(r.Runs, func(run pal.Run) bool { return run.Stop == algorithm.Converged })
	kept := func(runs []pal.Run) int { return len(list.Filter(runs, func(run pal.Run) bool { return run.Kept })) }
	return RuleSummary{
		Rule: r.Name, Runs: len(r.Runs), Figures: figuresOf(r.Runs...),
		Converged: len(converged), Broken: len(converged) - kept(converged), Kept: kept(r.Runs),
	}
}

func (o *Outcome) scoreTable() page.Table {
	t := page.Table{
		Caption: "Scored against the whole table",
		Header:  []string{"rule", "runs", "converged", "falsely", "within ε", "measured", "cost", "HV error", "ε error", "mean ε error", "to 1% HV"},
	}
	if o.isComparison() {
		t.Caption += " (counts of runs, then medians)"
	}
	for _, rule := range o.Rules {
		s := rule.summary()
		t.Add(s.Rule, strconv.Itoa(s.Runs), strconv.Itoa(s.Converged), strconv.Itoa(s.Broken), strconv.Itoa(s.Kept),
			page.Number(s.Measurements), page.Number(s.Cost), percent(s.HypervolumeError), percent(s.EpsilonError),
			percent(s.MeanEpsilonError), page.Number(cmp.Or(s.ToOnePercent, math.NaN())))
	}
	return t
}

// percent has two decimals, since errors are often far below 1 %.
func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// caveats lists what the rules say against their own answers.
func (o *Outcome) caveats() (lines []string) {
	for _, rule := range o.Rules {
		if i := slices.IndexFunc(rule.Runs, func(run pal.Run) bool { return run.Caveat != "" }); i >= 0 {
			lines = append(lines, fmt.Sprintf("Note on %s: %s.", rule.Name, rule.Runs[i].Caveat))
		}
	}
	return lines
}

func (o *Outcome) runRows() [][]string {
	rows := [][]string{{"rule", "seed", "stop", "measurements", "cost", "hypervolume_error", "epsilon_error", "mean_epsilon_error", "to_1_percent_hypervolume", "within_epsilon"}}
	for _, rule := range o.Rules {
		for _, r := range rule.runs() {
			row := appendNumbers([]string{r.Rule, strconv.FormatUint(r.Seed, 10), string(r.Stop)},
				r.Measurements, r.Cost, r.HypervolumeError, r.EpsilonError, r.MeanEpsilonError, r.ToOnePercent)
			rows = append(rows, append(row, strconv.FormatBool(r.Kept)))
		}
	}
	return rows
}

func (o *Outcome) stepRows() [][]string {
	rows := [][]string{{"rule", "seed", "measurements", "cost", "hypervolume_error", "epsilon_error", "mean_epsilon_error", "union_hypervolume_error", "union_mean_epsilon_error"}}
	for _, rule := range o.Rules {
		for i, run := range rule.Runs {
			for _, s := range run.Steps {
				rows = append(rows, appendNumbers([]string{rule.Name, strconv.FormatUint(rule.Seed+uint64(i), 10)}, float64(s.Measurements), float64(s.Cost),
					s.HypervolumeError, s.EpsilonError, s.MeanEpsilonError, s.Union.HypervolumeError, s.Union.MeanEpsilonError))
			}
		}
	}
	return rows
}

func appendNumbers(row []string, numbers ...float64) []string {
	return append(row, list.Map(numbers, func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) })...)
}

// errorFigure draws each rule's errors against its measurements.
func (o *Outcome) errorFigure() page.Figure {
	panel := func(label string, of func(pal.Step) float64) page.Panel {
		return page.Panel{
			X: page.Axis{Label: "measurements", Log: true}, Y: page.Axis{Label: label, Log: true, Min: 0.03, Max: 100},
			Series: list.Map(o.Rules, func(rule Rule) page.Series { return rule.curve(of) }),
		}
	}
	return page.Figure{Name: "error", Panels: []page.Panel{
		panel("hypervolume error (%)", func(s pal.Step) float64 { return s.HypervolumeError }),
		panel("ε error (% of range)", func(s pal.Step) float64 { return s.EpsilonError }),
	}, Caption: "Error of the answer that each rule would give, against the number of measurements. " +
		"Lines are medians over the seeds and bands quartiles; a run that has stopped keeps its last error. An error of zero lies below the axis."}
}

func (r Rule) curve(of func(pal.Step) float64) page.Series {
	series := page.Series{Kind: page.Step, Label: r.Name}
	longest := slices.MaxFunc(r.Runs, func(a, b pal.Run) int { return a.Last.Measurements - b.Last.Measurements })
	errors := make([]float64, len(r.Runs))
	for _, step := range longest.Steps {
		for i, run := range r.Runs {
			after := sort.Search(len(run.Steps), func(k int) bool { return run.Steps[k].Measurements > step.Measurements })
			errors[i] = 100 * of(run.Steps[max(after-1, 0)])
		}
		series.X, series.Y = append(series.X, float64(step.Measurements)), append(series.Y, stats.Quantile(errors, 0.5))
		series.Low, series.High = append(series.Low, stats.Quantile(errors, 0.25)), append(series.High, stats.Quantile(errors, 0.75))
	}
	return series
}
