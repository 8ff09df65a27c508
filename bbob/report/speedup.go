package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sapeo-go/sapeo/bbob/internal/speedup"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

// Speedup says how many times fewer evaluations an algorithm needs than a baseline:
// the geometric mean of a ratio per problem. If one run reached more targets, the
// ratio sets the other's whole budget against the evaluations that it took to pass
// it. Otherwise it is that of the runtimes for their last target.
type Speedup struct {
	Algorithm string `json:"algorithm"`
	Baseline  string `json:"baseline"`
	// Pooled marks a published baseline, of which only the curve over all functions is
	// known. It reaches some fraction of the targets within a cell's budget, and the
	// factor is that budget over the evaluations that the algorithm needs for as many.
	Pooled bool `json:"pooled,omitempty"`
	// Mean is over all problems at the whole budget or, if Pooled, over the cells.
	Mean Factor `json:"mean"`
	// Dimensions are at the whole budget that both had, and Cells at the usual ones.
	Dimensions []SpeedupCell `json:"dimensions,omitempty"`
	Cells      []SpeedupCell `json:"cells"`
}

// SpeedupCell is the speed-up within Budget × Dimension evaluations.
type SpeedupCell struct {
	Dimension int `json:"dimension"`
	Budget    int `json:"budget"`
	Factor
}

// Factor is a ratio of evaluations.
type Factor struct {
	Value float64 `json:"value"`
	// Below is set when the algorithm's runs ended short of a published
	// fraction, so that the true factor is below Value.
	Below bool `json:"below"`
	// Low and High are a 95 % bootstrap interval over the problems, and P is that of
	// a signed-rank test. They are zero except at the whole budget on several problems.
	Low  float64 `json:"low,omitzero"`
	High float64 `json:"high,omitzero"`
	P    float64 `json:"p,omitzero"`
}

// String formats the factor with two decimals, after "<" if it is a bound.
func (f Factor) String() string {
	if f.Below {
		return fmt.Sprintf("<%.2f", f.Value)
	}
	return fmt.Sprintf("%.2f", f.Value)
}

func (f Factor) interval() string {
	if f.Low == 0 {
		return page.Missing
	}
	return fmt.Sprintf("%.2f–%.2f", f.Low, f.High)
}

func estimate(sample speedup.Sample) Factor {
	f := Factor{Value: sample.Value()}
	if len(sample) > 1 {
		f.Low, f.High = sample.Interval()
		f.P = sample.P()
	}
	return f
}

func (s *suite) speedups(versus []string) []Speedup {
	speedups := []Speedup{}
	for i, e := range s.entrants {
		baselines := versus
		if len(versus) == 0 {
			baselines = []string{s.entrants[len(s.entrants)-1].name}
			if i == 0 {
				baselines = append(baselines, list.Filter(usualCurves[s.name], func(name string) bool { return !s.hasEntrant(name) })...)
			}
		}
		for _, baseline := range baselines {
			measure := s.pooledSpeedup
			if s.hasEntrant(baseline) {
				measure = s.pairedSpeedup
			}
			if baseline == e.name {
				continue
			}
			if found := measure(e.name, baseline); len(found.Cells)+len(found.Dimensions) > 0 {
				speedups = append(speedups, found)
			}
		}
	}
	return speedups
}

func (s *suite) pairedSpeedup(name, baseline string) Speedup {
	result := Speedup{Algorithm: name, Baseline: baseline, Cells: []SpeedupCell{}}
	var all speedup.Sample
	for _, d := range s.comparable() {
		own, rival := d.sample(name), d.sample(baseline)
		if own == nil || rival == nil {
			continue
		}
		whole := commonBudget(own, rival)
		for _, budget := range d.budgetsShown() {
			if budget*d.size > whole {
				break
			}
			if sample := d.ratios(own, rival, budget*d.size); len(sample) > 0 {
				result.Cells = append(result.Cells, SpeedupCell{d.size, budget, Factor{Value: sample.Value()}})
			}
		}
		if sample := d.ratios(own, rival, whole); len(sample) > 0 {
			result.Dimensions = append(result.Dimensions, SpeedupCell{d.size, whole / d.size, estimate(sample)})
			all = append(all, sample...)
		}
	}
	result.Mean = estimate(all)
	return result
}

// ratios pairs the runs on each instance that both ran. Where there is none,
// other instances stand in, in their order.
func (d *dimension) ratios(own, rival *sample, budget int) speedup.Sample {
	var pairs []speedup.Pair
	pair := func(mine, theirs []scoredRun) {
		for i := range max(len(mine), len(theirs)) {
			run := mine[i%len(mine)]
			pairs = append(pairs, speedup.Pair{Problem: run.ID, Own: run.hits, Rival: theirs[i%len(theirs)].hits, Budget: budget})
		}
	}
	for _, function := range d.common {
		before := len(pairs)
		for _, mine := range list.Groups(own.scored[function], func(run scoredRun) int { return run.Instance }) {
			theirs := list.Filter(rival.scored[function], func(run scoredRun) bool { return run.Instance == mine[0].Instance })
			if len(theirs) > 0 {
				pair(mine, theirs)
			}
		}
		if len(pairs) == before {
			pair(own.scored[function], rival.scored[function])
		}
	}
	return speedup.Of(pairs)
}

func (s *suite) pooledSpeedup(name, baseline string) Speedup {
	const longest = 250 // Beyond it, evaluations are not what one would call expensive.
	result := Speedup{Algorithm: name, Baseline: baseline, Pooled: true}
	for _, d := range s.comparable() {
		own, shown := d.sample(name), d.budgetsShown()
		for i, reached := range s.publishedCurve(baseline, d) {
			spent := budgets[i] * d.size
			if own == nil || !(reached > 0) || budgets[i] > longest || !own.covers(spent) || !slices.Contains(shown, budgets[i]) {
				continue
			}
			factor := Factor{Value: float64(spent) / float64(own.budget), Below: true}
			if needed := own.curve.needed(reached); needed > 0 {
				factor = Factor{Value: float64(spent) / float64(needed)}
			}
			result.Cells = append(result.Cells, SpeedupCell{d.size, budgets[i], factor})
		}
	}
	result.Mean = geometricMean(result.Cells)
	return result
}

func geometricMean(cells []SpeedupCell) Factor {
	mean := Factor{Value: 1}
	for _, cell := range cells {
		mean.Value *= math.Pow(cell.Value, 1/float64(len(cells)))
		mean.Below = mean.Below || cell.Below
	}
	return mean
}

// speedupRow is one dimension of a speed-up, as a table shows it.
type speedupRow struct {
	dimension int
	cells     []SpeedupCell
	overall   Factor
}

func (s Speedup) rows() []speedupRow {
	if s.Pooled {
		return list.Map(list.Groups(s.Cells, func(c SpeedupCell) int { return c.Dimension }), func(cells []SpeedupCell) speedupRow {
			return speedupRow{cells[0].Dimension, cells, geometricMean(cells)}
		})
	}
	return list.Map(s.Dimensions, func(whole SpeedupCell) speedupRow {
		shorter := func(c SpeedupCell) bool { return c.Dimension == whole.Dimension && c.Budget < whole.Budget }
		return speedupRow{whole.Dimension, list.Filter(s.Cells, shorter), whole.Factor}
	})
}

func (s SuiteSummary) speedupTable(pooled bool) page.Table {
	speedups := list.Filter(s.Speedups, func(s Speedup) bool { return s.Pooled == pooled })
	var all []int
	for _, row := range slices.Concat(list.Map(speedups, Speedup.rows)...) {
		all = append(all, list.Map(row.cells, func(c SpeedupCell) int { return c.Budget })...)
	}
	columns, headers := budgetColumns(all)
	table := page.Table{
		Name: s.title + " speed-up",
		Caption: "Speed-up: how many times fewer evaluations than the baseline the algorithm needs, within shorter budgets and " +
			"within the whole that both had. It is the geometric mean of one ratio per problem: the weaker run's budget over the " +
			"evaluations that the stronger took to pass it. The interval is bootstrapped over the problems.",
		Header: slices.Concat([]string{"algorithm", "baseline", "D"}, headers, []string{"speed-up", "95 % interval"}),
	}
	last := 3 + len(columns)
	if pooled {
		table.Name, table.Header = s.title+" pooled speed-up", append(table.Header[:last], "mean")
		table.Caption = "Pooled speed-up over published curves: their evaluations over those that the algorithm needs to reach the " +
			"same fraction of all targets. A few easy functions can decide it, so it is not to be set beside the speed-up per " +
			"problem. Means are geometric. A “<” marks a bound: the runs ended before they reached that fraction."
	}
	for _, found := range speedups {
		names := []string{found.Algorithm, found.Baseline}
		add := func(dimension string, cells []string, overall Factor) {
			table.Add(slices.Concat(names, []string{dimension}, cells, []string{overall.String(), overall.interval()})[:len(table.Header)]...)
			names = []string{"", ""}
		}
		rows := found.rows()
		for _, row := range rows {
			cells := blankRow(len(columns))
			for _, cell := range row.cells {
				cells[slices.Index(columns, cell.Budget)] = cell.String()
			}
			add(strconv.Itoa(row.dimension), cells, row.overall)
		}
		if len(rows) > 1 {
			add("all", make([]string, len(columns)), found.Mean)
		}
		table.Embolden(last)
	}
	return table
}
