package bbob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// Entry is one function of a suite of your own. Runs are scored by the values
// that they measured, and only feasible points count.
type Entry struct {
	Name string
	// Problem has one dimension, and its instances only repeat a run with
	// another seed. Runs call it concurrently.
	Problem problems.Problem
	// Family, in place of Problem, makes the problem for each run. It must take
	// any dimension from 2, and keep the number of objectives.
	Family func(instance, dimension int) problems.Problem

	// Ideal holds the optimal value. If it is nil the optimum is unknown, and a
	// report measures Δ from the best value that any of its runs found.
	//
	// Several objectives need an Ideal and a Nadir, or guesses of them: the box in
	// which the hypervolume is measured. Hypervolume is the share of it that the
	// Pareto front dominates, or zero if that is unknown.
	Ideal, Nadir []float64
	Hypervolume  float64
	// Unit is the excess in a single objective that counts as Δ = 1. Zero means 1.
	Unit float64
}

// own holds the suites that were registered.
var own struct {
	sync.RWMutex
	suites []suite
}

var validSuiteName = regexp.MustCompile(`^[a-z][a-z0-9-]{0,39}$`)

// Register adds a suite of your own, or replaces the one of that name. It then
// works wherever the built-in ones do. Functions are numbered from 1 in the order
// given, so add new ones at the end.
func Register(name Suite, entries ...Entry) error {
	switch {
	case !validSuiteName.MatchString(string(name)):
		return fmt.Errorf("the name of a suite is up to 40 lower-case letters, digits and hyphens, not %q", name)
	case name.Functions() > 0 && !name.Own():
		return fmt.Errorf("%s is a built-in suite; choose another name", name)
	case len(entries) == 0:
		return fmt.Errorf("the suite %s needs at least one function", name)
	}
	row := suite{name: name, ownBox: true, own: true}
	for i, e := range entries {
		f, err := e.family(string(name))
		if err != nil {
			return fmt.Errorf("%s function %d (%q): %w", name, i+1, e.Name, err)
		}
		row.functions = append(row.functions, f)
	}
	own.Lock()
	defer own.Unlock()
	own.suites = append(list.Filter(own.suites, func(old suite) bool { return old.name != name }), row)
	return nil
}

func ownSuites() []suite {
	own.RLock()
	defer own.RUnlock()
	return own.suites
}

// Own reports whether the suite was added by [Register].
func (s Suite) Own() bool { return s.row().own }

// Unsolved reports whether the problem is an [Entry] whose optimum is unknown. Its
// Δ is then measured from the value 0 or the hypervolume 1, and it is not [ID.Scored].
func (id ID) Unsolved() bool { return id.family().unsolved }

func (e Entry) family(group string) (f family, err error) {
	if (e.Problem == nil) == (e.Family == nil) {
		return f, errors.New("it needs either a Problem or a Family")
	}
	if e.Problem != nil {
		f.dimension = len(e.Problem.Task().Space)
		e.Family = func(int, int) problems.Problem { return e.Problem }
	}
	sample, err := e.problem(ID{Instance: 1, Dimension: cmp.Or(f.dimension, 2)})
	if err != nil {
		return f, err
	}
	f.name, f.group, f.objectives, f.unsolved, f.build = e.Name, group, len(sample.Ideal), sample.unsolved, e.problem
	return f, nil
}

func (e Entry) problem(id ID) (*Problem, error) {
	problem := e.Family(id.Instance, id.Dimension)
	if problem == nil {
		return nil, fmt.Errorf("there is no problem in %d dimensions", id.Dimension)
	}
	task := problem.Task()
	if err := cmp.Or(task.Validate(), e.check(task.Objectives)); err != nil {
		return nil, err
	}
	if len(task.Space) != id.Dimension {
		return nil, fmt.Errorf("asked for %d variables, the Family gave %d", id.Dimension, len(task.Space))
	}
	p := &Problem{
		ID: id, Ideal: slices.Clone(e.Ideal), Nadir: slices.Clone(e.Nadir), Reference: cmp.Or(e.Hypervolume, 1),
		task: task, source: problem, values: valuesOf(problem), physical: true, unit: e.Unit,
		unsolved: len(e.Ideal) == 0 || task.Objectives > 1 && e.Hypervolume == 0,
	}
	if len(e.Ideal) == 0 {
		p.Ideal = []float64{0}
	}
	return p, nil
}

func (e Entry) check(objectives int) error {
	switch {
	case strings.TrimSpace(e.Name) == "" || strings.ContainsFunc(e.Name, unicode.IsControl):
		return errors.New("it needs a Name of one line")
	case !number.AllFinite(slices.Concat(e.Ideal, e.Nadir, []float64{e.Unit})) || e.Unit < 0:
		return errors.New("its Ideal and Nadir must be finite, and its Unit positive")
	case !(e.Hypervolume >= 0 && e.Hypervolume <= 1):
		return fmt.Errorf("its Hypervolume is a share from 0 to 1, not %v", e.Hypervolume)
	case objectives == 1 && len(e.Ideal) > 1:
		return fmt.Errorf("it has one objective, but %d values in Ideal", len(e.Ideal))
	case objectives == 1:
		return nil
	case len(e.Ideal) != objectives || len(e.Nadir) != objectives:
		return fmt.Errorf("it needs an Ideal and a Nadir with a value for each of its %d objectives", objectives)
	}
	for k, ideal := range e.Ideal {
		if ideal >= e.Nadir[k] {
			return fmt.Errorf("in objective %d its Ideal %v is not below its Nadir %v", k+1, ideal, e.Nadir[k])
		}
	}
	return nil
}

// ErrFailed marks the error of an [Entry]'s problem. It is a failed trial, and no end of a run.
var ErrFailed = errors.New("the evaluation failed")

// measure gives NaN for each value of a failed evaluation.
func measure(problem problems.Problem, task problems.Task, x []float64) (outcome problems.Outcome, values []float64, err error) {
	if outcome, err = problem.Evaluate(context.Background(), slices.Clone(x)); err == nil {
		outcome = outcome.Summed().Clone()
		err = task.Check(outcome)
	}
	if err != nil {
		values = slices.Repeat([]float64{math.NaN()}, task.Objectives+task.Constraints)
		return problems.Outcome{Objectives: slices.Clone(values[:task.Objectives])}, values, fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return outcome, slices.Concat(outcome.Objectives, outcome.Constraints), nil
}

func valuesOf(problem problems.Problem) func(dst, x []float64) []float64 {
	task := problem.Task()
	return func(dst, x []float64) []float64 {
		_, values, _ := measure(problem, task, x) // They are NaN after an error.
		return append(dst, values...)
	}
}
