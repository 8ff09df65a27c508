package pal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/penalty"
	"github.com/sapeo-go/sapeo/problems/table"
)

// A Replay lets a complete table stand in for the laboratory. A search sees a
// row's values only when it has asked for them; the whole table serves to score
// its answers. Its methods are safe for concurrent use.
type Replay struct {
	// Budget is the most measurements of a run. Zero means as many as there are rows.
	Budget int
	// Batch is the number of rows chosen before any of them is measured. Zero means one.
	Batch int

	table       *table.Table
	failed      []bool // by row; a penalty counts too
	least, span []float64
	front       [][]float64 // the distinct points of the true Pareto set, in shares of the ranges
	reference   []float64
	volume      float64
}

// NewReplay prepares replays of a table whose rows are all measured or failed.
func NewReplay(t *table.Table) (*Replay, error) {
	r := &Replay{table: t, failed: make([]bool, t.Len())}
	for _, o := range t.Objectives {
		costs := floats.ScaleTo(make([]float64, t.Len()), o.Sign(), o.Values)
		isPenalty := penalty.Among(costs)
		for row, cost := range costs {
			r.failed[row] = r.failed[row] || t.Failed(row) || isPenalty(cost)
		}
	}
	for _, l := range t.Limits {
		excesses := list.Map(count(t.Len()), l.Excess)
		isPenalty := penalty.Among(excesses)
		for row, excess := range excesses {
			r.failed[row] = r.failed[row] || isPenalty(excess)
			if math.IsNaN(excess) && !r.isOut(row) {
				return nil, t.Sheet.Errorf(row, l.Column, "a replay needs a value or \"failed\" in every cell of a limit")
			}
		}
	}
	rows := slices.DeleteFunc(count(t.Len()), r.isOut)
	if len(rows) == 0 && len(t.Limits) > 0 {
		return nil, errors.New("no row meets the limits, so a replay has nothing to find")
	}
	if len(rows) == 0 || len(t.Objectives) == 0 {
		return nil, fmt.Errorf("a replay needs a measured row and an objective, but there are %d and %d", len(rows), len(t.Objectives))
	}
	for _, o := range t.Objectives {
		least, most := math.Inf(1), math.Inf(-1)
		for _, row := range rows {
			if math.IsNaN(o.Values[row]) {
				return nil, t.Sheet.Errorf(row, o.Column, "a replay needs a value or \"failed\" in every objective cell")
			}
			least, most = min(least, o.Sign()*o.Values[row]), max(most, o.Sign()*o.Values[row])
		}
		r.least, r.span, r.reference = append(r.least, least), append(r.span, most-least), append(r.reference, 1)
	}
	points := r.points(rows)
	for _, i := range nonDominated(count(len(rows)), func(i int) []float64 { return points[i] }) {
		r.front = append(r.front, points[i])
	}
	slices.SortFunc(r.front, slices.Compare)
	r.front = slices.CompactFunc(r.front, slices.Equal)
	r.volume = archive.Hypervolume(r.front, r.reference)
	return r, nil
}

// isOut reports whether a row fails or misses a limit.
func (r *Replay) isOut(row int) bool { return r.failed[row] || r.table.Infeasible(row) }

// points returns the true values of the feasible rows, in shares of the ranges.
func (r *Replay) points(rows []int) (points [][]float64) {
	for _, row := range rows {
		if r.isOut(row) {
			continue
		}
		point := r.table.Costs(make([]float64, 0, len(r.span)), row)
		for j, v := range point {
			point[j] = (v - r.least[j]) / cmp.Or(r.span[j], 1)
		}
		points = append(points, point)
	}
	return points
}

// A Score rates a set of rows by their true values.
type Score struct {
	// HypervolumeError is the share of the true front's hypervolume that is
	// missed, with the worst value of each objective as the reference point.
	HypervolumeError float64
	// A true Pareto point's shortfall is the least, over the rows, of the largest
	// share of a range by which that row is worse. EpsilonError is the greatest
	// shortfall, which the promise is about; the papers report the mean.
	EpsilonError, MeanEpsilonError float64
}

// Score rates the rows as an answer.
func (r *Replay) Score(rows []int) (score Score) {
	points := r.points(rows)
	if r.volume > 0 {
		score.HypervolumeError = max(0, 1-archive.Hypervolume(points, r.reference)/r.volume)
	}
	for _, target := range r.front {
		gap := shortfall(points, target, make([]float64, len(target)))
		score.EpsilonError = max(score.EpsilonError, gap)
		score.MeanEpsilonError += gap / float64(len(r.front))
	}
	return score
}

// shortfall returns by how much the best of the points misses the target, beyond the allowance.
func shortfall(points [][]float64, target, allowance []float64) float64 {
	least := 1.0
	for _, point := range points {
		gap := 0.0
		for j, v := range point {
			gap = max(gap, v-target[j]-allowance[j])
		}
		least = min(least, gap)
	}
	return least
}

// covers reports whether every feasible row is within ε of one of the given rows.
func (r *Replay) covers(rows []int, epsilon []Tolerance) bool {
	points, allowance := r.points(rows), make([]float64, len(epsilon))
	for j, t := range epsilon {
		allowance[j] = t.over(r.span[j]) / cmp.Or(r.span[j], 1)
	}
	return !slices.ContainsFunc(r.front, func(target []float64) bool { return shortfall(points, target, allowance) > 0x1p-21 })
}

// A Step is the state of a run after some measurements.
type Step struct {
	Measurements int
	// Cost adds the returned rows that are not measured yet.
	Cost int
	// Score rates the answer that the rule would give.
	Score
	// Union rates that answer together with the measured rows, as the papers do.
	Union Score
	// MeasuredError is the hypervolume error of the measured rows alone.
	MeasuredError float64
}

// A Run is one scored replay.
type Run struct {
	Result
	// Steps has an entry for each batch, and Last is the final one.
	Steps []Step
	Last  Step
	// Kept says whether every feasible row is within ε of a returned row.
	Kept bool
	// Search is the search as it ended.
	Search *Search
}

// Reached returns after how many measurements the measured rows had at most the
// given hypervolume error, or 0 if they never did.
func (r Run) Reached(hypervolumeError float64) int {
	for _, step := range r.Steps {
		if step.MeasuredError <= hypervolumeError {
			return step.Measurements
		}
	}
	return 0
}

// Start returns a search that knows only what costs nothing: the limits on features.
func (r *Replay) Start(config Config) (*Search, error) {
	limits, objectives := r.table.Limits, len(r.span)
	config.Constraints = len(limits)
	search, err := New(r.table.Features, objectives, config)
	for k, l := range limits {
		values := slices.Repeat([]float64{math.NaN()}, objectives+len(limits))
		for row := 0; err == nil && l.Known && row < r.table.Len(); row++ {
			values[objectives+k] = l.Excess(row)
			search.tell(row, values, false)
		}
	}
	return search, err
}

// Run replays one search.
func (r *Replay) Run(ctx context.Context, config Config) (Run, error) {
	search, err := r.Start(config)
	if err != nil {
		return Run{}, err
	}
	if r.Batch < 0 || r.Budget < 0 {
		return Run{}, fmt.Errorf("a replay cannot have a batch of %d rows and a budget of %d", r.Batch, r.Budget)
	}
	run, left := Run{Search: search}, cmp.Or(r.Budget, r.table.Len())
	for left > 0 {
		rows, err := search.Next(min(max(r.Batch, 1), left))
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return Run{}, err
		}
		if len(rows) == 0 {
			break
		}
		for _, row := range rows {
			search.tell(row, r.table.Excesses(r.table.Costs(nil, row), row), r.failed[row])
		}
		if err := search.update(); err != nil {
			return Run{}, err
		}
		left -= len(rows)
		run.Last = r.step(search)
		run.Steps = append(run.Steps, run.Last)
	}
	run.Result, err = search.Result()
	ending := algorithm.Exhausted
	if left == 0 {
		ending = algorithm.BudgetSpent
	}
	run.Stop, run.Kept = cmp.Or(run.Stop, ending), r.covers(run.Pareto, search.ledger.Epsilon)
	return run, err
}

// step scores a search that is up to date.
func (r *Replay) step(search *Search) Step {
	l, answer := search.ledger, search.strategy.answer()
	unmeasured := list.Filter(answer, func(row int) bool { return !l.complete[row] })
	step := Step{Measurements: len(l.spent), Cost: len(l.spent) + len(unmeasured), Score: r.Score(answer)}
	step.Union, step.MeasuredError = step.Score, step.HypervolumeError
	if !slices.Equal(answer, l.front) {
		step.Union, step.MeasuredError = r.Score(slices.Concat(answer, l.front)), r.Score(l.front).HypervolumeError
	}
	return step
}
