package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
)

// MaxRuns is the most runs that one benchmark may have.
const MaxRuns = 1_000_000

// DefaultBudget is in evaluations per dimension.
const DefaultBudget = 50

// Settings are all that decides a benchmark's results.
type Settings struct {
	// Suite is bbob if empty.
	Suite bbob.Suite `json:"suite"`
	// Functions are all of the suite if empty, Dimensions their
	// [bbob.Suite.UsualDimensions], and Instances 1 to 5. An engineering design
	// runs only if its own dimension is among them.
	Functions  []int `json:"functions"`
	Dimensions []int `json:"dimensions"`
	Instances  []int `json:"instances"`
	// Repeats is the number of runs on each problem, each with its own seed. Zero means 1.
	Repeats int `json:"repeats"`
	// Budget is the evaluations a run may make, divided by its dimension. Zero means
	// [DefaultBudget].
	Budget int `json:"budget"`
	// Seed and the problem decide a run's seed and its noise, which are thus the
	// same for every algorithm.
	Seed uint64 `json:"seed"`
	// Bound makes the search box [−Bound, Bound]^D. Zero means 5. A suite with
	// its [bbob.Suite.OwnBox] takes no other.
	Bound float64 `json:"bound"`
	// Algorithms must hold at least one.
	Algorithms []Algorithm `json:"algorithms"`
}

// withDefaults also sorts the lists, so that equal benchmarks have equal settings.
func (s Settings) withDefaults() Settings {
	s.Suite, s.Budget, s.Bound = cmp.Or(s.Suite, bbob.Single), cmp.Or(s.Budget, DefaultBudget), cmp.Or(s.Bound, bbob.Bound)
	s.Functions, s.Instances = setOr(s.Functions, s.Suite.Numbers()...), setOr(s.Instances, 1, 2, 3, 4, 5)
	s.Dimensions = setOr(s.Dimensions, slices.Concat(list.Map(s.Functions, s.Suite.UsualDimensions)...)...)
	s.Repeats, s.Algorithms = cmp.Or(s.Repeats, 1), withFolders(s.Algorithms)
	return s
}

func setOr(values []int, fallback ...int) []int {
	if len(values) == 0 {
		values = fallback
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

var (
	validName = regexp.MustCompile(`^[\pL\pN][^\pC]*$`)
	unsafe    = regexp.MustCompile(`[^A-Za-z0-9.=+-]`)
)

// withFolders gives each algorithm a folder of its own, also where case is ignored.
func withFolders(algorithms []Algorithm, others ...Algorithm) []Algorithm {
	algorithms = slices.Clone(algorithms)
	taken := map[string]bool{"figures": true, "tables": true, "report.html": true, TracesFolder: true, tableFile: true, settingsFile: true}
	for _, other := range others {
		taken[strings.ToLower(other.Folder)] = true
	}
	for i, a := range algorithms {
		stem := fmt.Sprintf("%.100s", unsafe.ReplaceAllString(a.Name, "_"))
		folder := stem
		for n := 2; taken[strings.ToLower(folder)]; n++ {
			folder = fmt.Sprint(stem, "-", n)
		}
		algorithms[i].Folder, taken[strings.ToLower(folder)] = folder, true
	}
	return algorithms
}

// countProblems returns the pairs of function and dimension that exist. Each
// dimension must be in one.
func (s Settings) countProblems() (count int, err error) {
	if err := s.Suite.Validate(); err != nil {
		return 0, err
	}
	for _, end := range []func([]int) int{slices.Min[[]int], slices.Max[[]int]} {
		if err := s.Suite.Check(end(s.Functions), end(s.Instances)); err != nil {
			return 0, err
		}
	}
	for _, dimension := range s.Dimensions {
		functions := list.Filter(s.Functions, func(function int) bool { return s.has(function, dimension) })
		if len(functions) == 0 {
			return 0, fmt.Errorf("no function can run in %d dimensions: %w", dimension, s.id(s.Functions[0], 1, dimension).Validate())
		}
		count += len(functions)
	}
	return count, nil
}

func (s Settings) validate() error {
	count, err := s.countProblems()
	if err != nil {
		return err
	}
	runs := float64(len(s.Algorithms)*count) * float64(len(s.Instances)) * float64(s.Repeats)
	switch maxBudget := math.MaxInt32 / slices.Max(s.Dimensions); {
	case s.Budget < 1 || s.Budget > maxBudget:
		return fmt.Errorf("the budget must be 1-%d evaluations per dimension, not %d", maxBudget, s.Budget)
	case !(s.Bound >= bbob.Bound && s.Bound <= 100):
		return fmt.Errorf("the bound must be from 5, which holds the optima, to 100, not %v", s.Bound)
	case s.Suite.OwnBox() && s.Bound != bbob.Bound:
		return fmt.Errorf("the %s problems have boxes of their own, and take no bound", s.Suite)
	case s.Repeats < 1:
		return fmt.Errorf("the repeats must be at least 1, not %d", s.Repeats)
	case runs == 0:
		return errors.New("a benchmark needs at least one algorithm")
	case runs > MaxRuns:
		return fmt.Errorf("these settings make %.0f runs, and the limit is %d", runs, MaxRuns)
	}
	for i, a := range s.Algorithms {
		switch {
		case !validName.MatchString(a.Name):
			return fmt.Errorf("algorithm name %q must be one line that starts with a letter or digit", a.Name)
		case a.New == nil && a.Audit == nil && a.catalog == nil:
			return fmt.Errorf("algorithm %q has no New function", a.Name)
		case s.index(a.Name) < i:
			return fmt.Errorf("algorithm %q is given twice", a.Name)
		}
	}
	return nil
}

func (s Settings) names() []string {
	return list.Map(s.Algorithms, func(a Algorithm) string { return a.Name })
}

// index returns the place of the named algorithm, or −1.
func (s Settings) index(name string) int {
	return slices.IndexFunc(s.Algorithms, func(a Algorithm) bool { return a.Name == name })
}

func (s Settings) id(function, instance, dimension int) bbob.ID {
	return bbob.ID{Suite: s.Suite, Function: function, Instance: instance, Dimension: dimension}
}

func (s Settings) has(function, dimension int) bool {
	return s.id(function, 1, dimension).Validate() == nil
}

func (s Settings) dimensionsOf(function int) []int {
	return list.Filter(s.Dimensions, func(dimension int) bool { return s.has(function, dimension) })
}

// Task returns what an optimiser is told of a problem.
func (s Settings) Task(problem *bbob.Problem) problems.Task {
	task := problem.Task()
	if !s.Suite.OwnBox() {
		task.Space = problems.Cube(len(task.Space), -s.Bound, s.Bound)
	}
	return task
}
