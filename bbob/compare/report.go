package compare

//go:generate go run picture.go

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/internal/stats"
)

func (r *Results) page() page.Page {
	p := page.Page{Title: "Dominance relations compared", Subtitle: r.title(r.Contests[0]), Paper: true}
	for _, c := range r.Contests {
		heading, stem := "", ""
		if len(r.Contests) > 1 {
			p.Subtitle = string(r.Problems.Suite)
			heading, stem = fmt.Sprintf(" (m = %d)", c.Objectives), fmt.Sprintf("-m%d", c.Objectives)
		}
		add := func(title string, blocks ...page.Block) {
			p.Add(title+heading, slices.DeleteFunc(blocks, isEmpty)...)
		}
		add("Notes", list.Map(c.notes(), func(note string) page.Block { return page.Note(note) })...)
		fits, duels := c.decayTables()
		add("Risk against saving", c.riskFigure("risk"+stem), c.gainTable())
		add("Promised against observed error", c.promiseFigure("promise"+stem), c.riskTable())
		add("Identical pools", c.poolFigure("pools"+stem), c.poolTable())
		add("ε over a run", c.epsilonFigure("epsilon"+stem, r.Problems.Budget), duels, page.Fold{Title: "Fitted decay", Blocks: []page.Block{fits}})
		add("Ranking per function group", c.rankTable(), page.Fold{Title: "Intervals and tests per dimension", Blocks: []page.Block{c.dimensionTable()}})
	}
	s := r.Problems
	p.Add("Settings", page.Text(fmt.Sprintf("Suite %s, functions %v, dimensions %v, instances %v, %d × D evaluations, seed %d. "+
		"Every run has the same weight.", s.Suite, s.Functions, s.Dimensions, s.Instances, s.Budget, s.Seed)))
	if r.Command != "" {
		p.Add("To repeat it", page.Code(r.Command))
	}
	return p
}

func isEmpty(b page.Block) bool {
	switch b := b.(type) {
	case page.Table:
		return len(b.Rows) == 0
	case page.Fold:
		return isEmpty(b.Blocks[0])
	case page.Figure:
		return !slices.ContainsFunc(b.Panels, func(p page.Panel) bool { return len(p.Series) > 0 })
	}
	return false
}

// scatter gives each setting with a model a numbered point.
func (c Contest) scatter(point func(Row) (x Number, y Estimate)) (series []page.Series) {
	for i, row := range c.Rows {
		if x, y := point(row); row.Host != nil {
			series = append(series, page.Series{
				Kind: page.Scatter, Label: fmt.Sprint(i+1, " ", c.label(row)), Color: page.Nth(i), Notes: []string{strconv.Itoa(i + 1)},
				X: []float64{float64(x)}, Y: []float64{float64(y.Value)}, Low: []float64{float64(y.Low)}, High: []float64{float64(y.High)},
			})
		}
	}
	return series
}

func (e Estimate) times(factor Number) Estimate {
	return Estimate{factor * e.Value, factor * e.Low, factor * e.High}
}

func (c Contest) riskFigure(name string) page.Figure {
	risk := page.Axis{Label: "selection errors per generation"}
	return page.Figure{
		Name: name, Columns: 2, Aspect: 0.8,
		Caption: "What each setting saves for the risk it takes, and what the saving is worth. Up and left is better. Bars are 95 % intervals.",
		Panels: []page.Panel{
			{X: risk, Y: page.Axis{Label: "offspring not evaluated, %"}, Series: c.scatter(func(row Row) (Number, Estimate) {
				return row.Errors, exactly(100 * row.Saved)
			})},
			{X: risk, Y: page.Axis{Label: "speed-up over the plain host"}, Series: c.scatter(func(row Row) (Number, Estimate) {
				return row.Errors, cmp.Or(row.Host, &Gain{}).Speedup
			})},
		},
	}
}

func (c Contest) promiseFigure(name string) page.Figure {
	panel := func(x, y string, point func(Row) (Number, Estimate)) page.Panel {
		series := c.scatter(point)
		values := slices.Concat(list.Map(series, func(s page.Series) []float64 { return slices.Concat(s.X, s.Y) })...)
		if shown := list.Filter(values, func(v float64) bool { return v > 0 }); len(shown) > 0 {
			ends := []float64{slices.Min(shown) / 1.5, slices.Max(shown) * 1.5}
			series = slices.Insert(series, 0, page.Series{X: ends, Y: ends, Color: page.Grey, Dashed: true})
		}
		return page.Panel{X: page.Axis{Label: x, Log: true}, Y: page.Axis{Label: y, Log: true}, Series: series}
	}
	return page.Figure{
		Name: name, Columns: 2, Aspect: 0.8,
		Caption: "Observed against promised error. Below the diagonal a bound holds. " +
			"The model's own forecast, and the intervals, would lie on it if the model were calibrated.",
		Panels: []page.Panel{
			panel("promised, at most, %", "pairs wrong, %", func(r Row) (Number, Estimate) { return 100 * r.Promised, r.Wrong.times(100) }),
			panel("bound of appendix A.4", "selection errors per generation", func(r Row) (Number, Estimate) { return r.ErrorBound, exactly(r.Errors) }),
			panel("forecast by the model, %", "pairs wrong, %", func(r Row) (Number, Estimate) { return 100 * r.Expected, r.Wrong.times(100) }),
			panel("α, %", "intervals that missed, %", func(r Row) (Number, Estimate) {
				return 100 * (1 - r.Nominal), exactly(100 * (1 - r.Coverage))
			}),
		},
	}
}

func (c Contest) poolFigure(name string) page.Figure {
	curves := func(x, y func(Trial) float64) (series []page.Series) {
		for _, ladder := range list.Groups(c.Pools, Trial.curve) {
			s := page.Series{Label: ladder[0].curve(), Markers: true, X: list.Map(ladder, x), Y: list.Map(ladder, y)}
			if len(ladder) == 1 {
				s.Kind = page.Scatter
			}
			series = append(series, s)
		}
		return series
	}
	return page.Figure{
		Name: name, Columns: 2, Aspect: 0.8,
		Caption: "The relations on identical pools, those with an option at several levels. At equal risk, the better relation orders more and evaluates less.",
		Panels: []page.Panel{
			{
				X: page.Axis{Label: "ordered pairs that are wrong, %", Log: true}, Y: page.Axis{Label: "pairs ordered, %"},
				Series: curves(func(t Trial) float64 { return float64(100 * t.Wrong.Value) }, func(t Trial) float64 { return float64(100 * t.Ordered) }),
			},
			{
				X: page.Axis{Label: "selection errors per pool"}, Y: page.Axis{Label: "evaluations per pool"},
				Series: curves(func(t Trial) float64 { return float64(t.Errors) }, func(t Trial) float64 { return float64(t.Evaluations) }),
			},
		},
	}
}

func (c Contest) epsilonFigure(name string, budget int) page.Figure {
	figure := page.Figure{Name: name, Caption: "The threshold relative to its first value: the median over the runs of each function group."}
	for _, decays := range list.Groups(c.Decays, func(d Decay) string { return d.Setting }) {
		figure.Panels = append(figure.Panels, page.Panel{
			Title: c.name(decays[0].Setting), X: page.Axis{Label: "evaluations / D"}, Y: page.Axis{Label: "ε / first ε", Log: true},
			Series: list.Map(decays, func(d Decay) page.Series { return c.medianCourse(d, budget) }),
		})
	}
	return figure
}

// medianCourse keeps a run that ended early at its last ε.
func (c Contest) medianCourse(d Decay, budget int) page.Series {
	const steps = 25
	runs := list.Filter(c.runs[d.Setting], func(r run) bool { return r.Group() == d.Group && len(r.Course) > 0 })
	series := page.Series{Label: shortGroup(d.Group)}
	for step := range steps + 1 {
		spent := float64(budget*step) / steps
		logs := list.Map(runs, func(r run) float64 {
			after := sort.Search(len(r.Course), func(i int) bool { return float64(r.Course[i].Evaluations) > spent*float64(r.Dimension) })
			return math.Log(r.Course[max(after-1, 0)].Epsilon / r.Course[0].Epsilon)
		})
		series.X, series.Y = append(series.X, spent), append(series.Y, math.Exp(stats.Quantile(logs, 0.5)))
	}
	return series
}
