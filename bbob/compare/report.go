package compare

//go:generate go run picture.go

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/internal/stats"
)

func (r *Results) page() page.Page {
	p := page.Page{Title: "Dominance relations compared", Subtitle: r.title(r.Contests[0])}
	for _, c := range r.Contests {
		heading, stem := "", ""
		if len(r.Contests) > 1 {
			p.Subtitle = string(r.Problems.Suite)
			heading, stem = fmt.Sprintf(" (m = %d)", c.Objectives), fmt.Sprintf("-m%d", c.Objectives)
		}
		add := func(title string, blocks ...page.Block) {
			p.Add(title+heading, slices.DeleteFunc(blocks, isEmpty)...)
		}
		var notes []page.Block
		for _, note := range c.notes() {
			notes = append(notes, page.Note(note))
		}
		add("Notes", notes...)
		fits, duels := c.decayTables()
		add("Risk against saving", c.riskFigure("risk"+stem), c.gainTable())
		add("Promised against observed error", c.promiseFigure("promise"+stem), riskTable(c.Rows))
		add("Identical pools", c.poolFigure("pools"+stem), c.poolTable())
		add("ε over a run", c.epsilonFigure("epsilon"+stem, r.Problems.Budget), duels, folded("Fitted decay", fits))
		add("Ranking per function group", c.rankTable(), folded("Intervals and tests per dimension", c.dimensionTable()))
	}
	s := r.Problems
	p.Add("Settings", page.Text(fmt.Sprintf("Suite %s, functions %v, dimensions %v, instances %v, %d × D evaluations, seed %d. "+
		"Every run has the same weight.", s.Suite, s.Functions, s.Dimensions, s.Instances, s.Budget, s.Seed)))
	if r.Command != "" {
		p.Add("To repeat it", page.Code(r.Command))
	}
	return p
}

func folded(title string, t page.Table) page.Block {
	if len(t.Rows) == 0 {
		return t
	}
	return page.Fold{Title: title, Blocks: []page.Block{t}}
}

func isEmpty(b page.Block) bool {
	switch b := b.(type) {
	case page.Table:
		return len(b.Rows) == 0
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
				Kind: page.Scatter, Label: fmt.Sprint(i+1, " ", row.label()), Color: page.Nth(i), Notes: []string{strconv.Itoa(i + 1)},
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
		low, high := math.Inf(1), 0.0
		for _, s := range series {
			for _, v := range []float64{s.X[0], s.Y[0]} {
				if v > 0 {
					low, high = min(low, v), max(high, v)
				}
			}
		}
		if high > 0 {
			ends := []float64{low / 1.5, high * 1.5}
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
	curves := func(point func(Trial) (x, y Number)) (series []page.Series) {
		for i, t := range c.Pools {
			if i == 0 || c.Pools[i-1].Relation != t.Relation {
				series = append(series, page.Series{Kind: page.Scatter, Label: t.Relation, Markers: true})
			}
			s := &series[len(series)-1]
			x, y := point(t)
			if s.X, s.Y = append(s.X, float64(x)), append(s.Y, float64(y)); len(s.X) > 1 {
				s.Kind = page.Line
			}
		}
		return series
	}
	return page.Figure{
		Name: name, Columns: 2, Aspect: 0.8,
		Caption: "The relations on identical pools, u and tau at five levels each. At equal risk, the better relation orders more and evaluates less.",
		Panels: []page.Panel{
			{
				X: page.Axis{Label: "ordered pairs that are wrong, %", Log: true}, Y: page.Axis{Label: "pairs ordered, %"},
				Series: curves(func(t Trial) (x, y Number) { return 100 * t.Wrong.Value, 100 * t.Ordered }),
			},
			{
				X: page.Axis{Label: "selection errors per pool"}, Y: page.Axis{Label: "evaluations per pool"},
				Series: curves(func(t Trial) (x, y Number) { return t.Errors, t.Evaluations }),
			},
		},
	}
}

func (c Contest) epsilonFigure(name string, budget int) page.Figure {
	figure := page.Figure{Name: name, Caption: "The threshold relative to its first value: the median over the runs of each function group."}
	for i, d := range c.Decays {
		if i == 0 || c.Decays[i-1].Setting != d.Setting {
			figure.Panels = append(figure.Panels, page.Panel{
				Title: d.Setting, X: page.Axis{Label: "evaluations / D"}, Y: page.Axis{Label: "ε / first ε", Log: true},
			})
		}
		series := medianCourse(filter(c.runs[d.Setting], func(id bbob.ID) bool { return id.Group() == d.Group }), budget)
		series.Label = shortGroup(d.Group)
		panel := &figure.Panels[len(figure.Panels)-1]
		panel.Series = append(panel.Series, series)
	}
	return figure
}

// medianCourse keeps a run that ended early at its last ε.
func medianCourse(runs []run, budget int) (series page.Series) {
	const steps = 25
	for step := range steps + 1 {
		spent := float64(budget*step) / steps
		var logs []float64
		for _, r := range runs {
			if len(r.Course) == 0 {
				continue
			}
			latest := r.Course[0]
			for _, m := range r.Course {
				if float64(m.Evaluations) <= spent*float64(r.Dimension) {
					latest = m
				}
			}
			logs = append(logs, math.Log(latest.Epsilon/r.Course[0].Epsilon))
		}
		series.X, series.Y = append(series.X, spent), append(series.Y, math.Exp(stats.Quantile(logs, 0.5)))
	}
	return series
}
