package pal

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/table"
)

// Classified is the reason to stop of a published rule that has decided every
// row, but whose decisions carry no guarantee.
const Classified algorithm.Reason = "classified"

// A strategy is the part of a search that differs between rules.
type strategy interface {
	// update takes in the results told since its last call.
	update() error
	// stop says why nothing more should be measured, if that is so.
	stop() algorithm.Reason
	// choose returns a row that is not pending, or −1.
	choose() (int, error)
	// answer returns the rows now taken for the Pareto set, in table order.
	answer() []int
	// promise fills in what the answer is worth.
	promise(*Result) error
	// describe fills in what is believed of each row.
	describe(*Snapshot) error
}

// A Search chooses the rows of a table to measure. It is not safe for concurrent use.
type Search struct {
	ledger   *ledger
	strategy strategy
	stale    bool
}

var _ algorithm.Optimizer = (*Search)(nil)

// New returns a search over the rows that the features describe. It never sees
// a value that it has not been told.
func New(features []table.Feature, objectives int, config Config) (*Search, error) {
	if len(features) == 0 || len(features[0].Values) == 0 {
		return nil, errors.New("a search needs at least one feature and one row")
	}
	if objectives < 1 {
		return nil, fmt.Errorf("a search needs at least one objective, not %d", objectives)
	}
	rows := len(features[0].Values)
	config, err := config.resolve(rows, objectives)
	if err != nil {
		return nil, err
	}
	in, err := newInputs(features, rows, config.Prior != nil)
	if err != nil {
		return nil, err
	}
	l := &ledger{
		Config: config, inputs: in, rows: rows, objectives: objectives,
		values: slices.Repeat([]float64{math.NaN()}, rows*(objectives+config.Constraints)),
		failed: make([]bool, rows), complete: make([]bool, rows),
		infeasible: make([]bool, rows), isPending: make([]bool, rows),
	}
	s := &Search{ledger: l, stale: true}
	switch config.Rule {
	case Default:
		s.strategy = newCoverage(l)
	case ParEGO:
		s.strategy = newParEGO(l)
	case RandomOrder:
		s.strategy = randomOrder{l}
	default:
		s.strategy = newPublished(l)
	}
	return s, nil
}

// Resume returns a search that has been told all that the table holds. Only the
// default rule can resume, because a table does not record the order of measurement.
func Resume(t *table.Table, config Config) (*Search, error) {
	if config.Rule != Default {
		return nil, fmt.Errorf("rule %v depends on the order of measurement, which a table does not record; run it in a replay or a study", config.Rule)
	}
	config.Constraints = len(t.Limits)
	s, err := New(t.Features, len(t.Objectives), config)
	var costs []float64
	for row := 0; err == nil && row < t.Len(); row++ {
		costs = t.Excesses(t.Costs(costs[:0], row), row)
		s.tell(row, costs, t.Failed(row))
	}
	return s, err
}

// Task returns the task that the search works on: one integer variable, the row.
func (s *Search) Task() problems.Task {
	l := s.ledger
	space := problems.Space{{Name: "row", Kind: problems.Integer, Max: float64(l.rows - 1)}}
	return problems.Task{Space: space, Objectives: l.objectives, Constraints: l.Constraints, Noisy: l.Noisy}
}

// Ask returns the next row, chosen with the pending ones in mind.
func (s *Search) Ask() (algorithm.Request, error) {
	err := s.update()
	if err != nil {
		return algorithm.Request{}, err
	}
	l, row := s.ledger, -1
	stop := s.strategy.stop()
	if stop == "" || l.NoStop {
		row, err = s.strategy.choose()
	}
	switch {
	case err != nil:
		return algorithm.Request{}, err
	case row >= 0:
		l.pending, l.isPending[row] = append(l.pending, row), true
		return algorithm.Request{X: []float64{float64(row)}}, nil
	case len(l.pending) > 0: // a pending result may still overturn the answer
		return algorithm.Request{}, nil
	case stop == "":
		stop = algorithm.Exhausted
	}
	return algorithm.Request{Stop: stop}, nil
}

// Next asks for up to count rows, to be measured together.
func (s *Search) Next(count int) (rows []int, err error) {
	for len(rows) < count {
		request, err := s.Ask()
		if err != nil || request.X == nil {
			return rows, err
		}
		rows = append(rows, int(request.X[0]))
	}
	return rows, nil
}

// Tell reports a measurement. A failure takes its row out of the table, and so
// does an infinite value or a penalty such as 1e30. If only some values
// are NaN, the others are used, and the row can be asked for again unless it
// misses a limit. Unless the rule is noisy, a repeated measurement replaces the earlier one.
func (s *Search) Tell(trial algorithm.Trial) error {
	l := s.ledger
	if err := s.Task().Space.Check(trial.X); err != nil {
		return err
	}
	if !trial.Failed() && len(trial.Objectives) != l.objectives {
		return fmt.Errorf("got %d objective values, want %d", len(trial.Objectives), l.objectives)
	}
	if !trial.Failed() && len(trial.Constraints) != l.Constraints {
		return fmt.Errorf("got %d constraint values, want %d", len(trial.Constraints), l.Constraints)
	}
	values := slices.Concat(trial.Objectives, trial.Constraints)
	s.tell(int(trial.X[0]), values, trial.Failed() || !anyKnown(values))
	return nil
}

func (s *Search) tell(row int, values []float64, failed bool) {
	s.stale = true
	s.ledger.record(row, values, failed)
}

func (s *Search) update() error {
	if !s.stale {
		return nil
	}
	s.ledger.settle()
	err := s.strategy.update()
	s.stale = err != nil
	return err
}

// Result is the answer of a search so far.
type Result struct {
	// Stop is why nothing more needs measuring, or empty. It is
	// [algorithm.Converged] only if the tolerance is claimed to be met.
	Stop algorithm.Reason
	// Measured lists the rows paid for, failed ones included, in the order told.
	Measured []int
	// Failed lists the rows that are out of the table.
	Failed []int
	// Infeasible lists the rows that are known to miss a limit.
	Infeasible []int
	// Unmeasured counts the other rows that still lack a value.
	Unmeasured int
	// Pareto lists the rows returned. Only the rules that classify rectangles
	// may return rows that were not measured.
	Pareto []int
	// Epsilon is the tolerance asked for, and Range the range of the feasible rows
	// measured so far, both in the objectives' units.
	Epsilon, Range []float64
	// Claim is the tolerance within which Pareto covers every feasible row with
	// probability 1−δ; nil if there is none to claim.
	Claim []float64
	// Basis is what the default rule's Claim rests on; nil if it is exact or there is none.
	Basis *Basis
	// Caveat says why there is no guarantee, or what it assumes.
	Caveat string
}

// Result returns the best answer from what has been told. It can be called at any time.
func (s *Search) Result() (Result, error) {
	if err := s.update(); err != nil {
		return Result{}, err
	}
	l := s.ledger
	result := Result{Stop: s.strategy.stop(), Measured: slices.Clone(l.spent), Pareto: s.strategy.answer(), Epsilon: l.tolerances(), Range: l.spans()}
	result.Failed, result.Infeasible = rowsOf(l.failed, true), l.knownRows(func(row int) bool { return l.infeasible[row] })
	result.Unmeasured = len(l.unmeasured())
	err := s.strategy.promise(&result)
	return result, err
}

// A Snapshot is what a search believes of every row. The lists of numbers hold
// one value per objective for one row after another, and are predictions
// wherever a row was not measured. Without a model they are NaN, and the
// rectangles unbounded.
type Snapshot struct {
	Classes []Class
	// Rectangles are those that the rule classifies. For the default rule they
	// are central 95 % intervals.
	Rectangles
	// Mean is the prediction; under the default rule, the median.
	Mean []float64

	// Deviation is the posterior's, for the rules that classify rectangles.
	// They predict live rows only, so a discarded row keeps its last values.
	Deviation []float64
	// Iteration is the t of β_t, and Width the greatest diagonal of a live rectangle.
	Iteration int
	Width     float64
	// EmptyIntersections counts the intervals that missed their predecessor,
	// each of which proves the model wrong.
	EmptyIntersections int

	// Risk is, under the default rule, the chance that each row is feasible and
	// more than ε better than the answer.
	Risk []float64
	// Checks holds, under the default rule, each objective's leave-one-out predictions.
	Checks [][]Check
}

// A Check sets a value beside the prediction and 95 % interval made without it.
type Check struct {
	Row                      int
	Value, Predicted, Lo, Up float64
}

// Snapshot returns a copy of the search's beliefs.
func (s *Search) Snapshot() (Snapshot, error) {
	if err := s.update(); err != nil {
		return Snapshot{}, err
	}
	l := s.ledger
	snapshot := Snapshot{Classes: make([]Class, l.rows), Rectangles: unbounded(l.rows, l.objectives)}
	snapshot.Mean = make([]float64, 0, l.rows*l.objectives)
	for row := range l.rows {
		snapshot.Mean = append(snapshot.Mean, l.value(row)...)
	}
	for _, row := range l.measured() {
		snapshot.Classes[row] = Discarded
		copy(snapshot.lo(row), l.value(row))
		copy(snapshot.up(row), l.value(row))
	}
	for _, row := range l.front {
		snapshot.Classes[row] = Accepted
	}
	err := s.strategy.describe(&snapshot)
	for _, row := range rowsOf(l.infeasible, true) {
		snapshot.Classes[row] = Infeasible
	}
	for _, row := range rowsOf(l.failed, true) {
		snapshot.Classes[row] = Failed
	}
	return snapshot, err
}
