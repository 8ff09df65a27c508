package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/internal/list"
)

// suite holds the runs that share a numbering of functions and a set of targets.
type suite struct {
	name       bbob.Suite
	objectives int
	targets    []float64
	floor      float64 // the smallest target that a logarithmic axis can show
	entrants   []*entrant
	dimensions []*dimension // ascending; results are never pooled across them
}

// dimension holds a suite's runs in one dimension.
type dimension struct {
	size      int
	functions []bbob.ID // one problem of each function that any algorithm ran, ascending
	common    []int     // the functions that all algorithms were scored on
	leftOut   []int     // the functions that only some were scored on
	samples   []*sample
}

// sample holds one algorithm's runs in one dimension.
type sample struct {
	*entrant
	all      map[int][]cocolog.Run // by function
	scored   map[int][]scoredRun   // by function, where targets mean anything
	unscored []cocolog.Run         // where they do not
	budget   int                   // in evaluations; the longest run if it is not known
	curve    distribution          // over the common functions
}

type scoredRun struct {
	cocolog.Run
	hits []int
}

func splitIntoSuites(entrants []*entrant) []*suite {
	var suites []*suite
	for _, e := range entrants {
		for _, run := range e.runs {
			name, objectives := suiteOf(run), run.Objectives()
			s := findOrAdd(&suites, func(s *suite) bool { return s.name == name && s.objectives == objectives },
				func() *suite {
					return &suite{name: name, objectives: objectives, targets: run.Targets(), floor: run.SmallestTarget()}
				})
			s.add(e, run)
		}
	}
	slices.SortFunc(suites, func(a, b *suite) int { return cmp.Or(cmp.Compare(a.name, b.name), a.objectives-b.objectives) })
	for _, s := range suites {
		slices.SortFunc(s.dimensions, func(a, b *dimension) int { return a.size - b.size })
		for _, d := range s.dimensions {
			d.settle()
		}
	}
	return suites
}

func suiteOf(run cocolog.Run) bbob.Suite {
	if run.Suite == bbob.BiobjectiveExtended {
		return bbob.Biobjective // Its first functions are the same.
	}
	return run.Suite
}

func findOrAdd[T any](list *[]T, matches func(T) bool, create func() T) T {
	if i := slices.IndexFunc(*list, matches); i >= 0 {
		return (*list)[i]
	}
	*list = append(*list, create())
	return (*list)[len(*list)-1]
}

func (s *suite) add(e *entrant, run cocolog.Run) {
	if !slices.Contains(s.entrants, e) {
		s.entrants = append(s.entrants, e)
	}
	d := findOrAdd(&s.dimensions, func(d *dimension) bool { return d.size == run.Dimension },
		func() *dimension { return &dimension{size: run.Dimension} })
	findOrAdd(&d.functions, func(id bbob.ID) bool { return id.Function == run.Function }, func() bbob.ID { return run.ID })
	own := findOrAdd(&d.samples, func(own *sample) bool { return own.entrant == e },
		func() *sample {
			return &sample{entrant: e, all: map[int][]cocolog.Run{}, scored: map[int][]scoredRun{}}
		})

	own.all[run.Function] = append(own.all[run.Function], run)
	if hasTargets(run) {
		own.scored[run.Function] = append(own.scored[run.Function], scoredRun{run, run.Hits(s.targets)})
	} else {
		own.unscored = append(own.unscored, run)
	}
	own.budget = max(own.budget, run.Evaluations)
	if e.settings != nil {
		own.budget = e.settings.Budget * d.size
	}
}

// settle finds the functions on which the algorithms can be compared.
func (d *dimension) settle() {
	slices.SortFunc(d.functions, func(a, b bbob.ID) int { return a.Function - b.Function })
	scored := d.scoredSamples()
	for _, id := range d.functions {
		switch n := len(d.scoredOn(id.Function)); {
		case n == 0:
		case n == len(scored):
			d.common = append(d.common, id.Function)
		default:
			d.leftOut = append(d.leftOut, id.Function)
		}
	}
	for _, s := range scored {
		s.curve = s.distribution(d.common)
	}
}

func (d *dimension) scoredSamples() []*sample {
	return list.Filter(d.samples, func(s *sample) bool { return len(s.scored) > 0 })
}

func (d *dimension) scoredOn(function int) []*sample {
	return list.Filter(d.samples, func(s *sample) bool { return len(s.scored[function]) > 0 })
}

// comparable returns the dimensions that have functions common to all algorithms.
func (s *suite) comparable() []*dimension {
	return list.Filter(s.dimensions, func(d *dimension) bool { return len(d.common) > 0 })
}

// instances returns the instances of the scored runs on the function.
func (s *sample) instances(function int) (instances []int) {
	for _, run := range s.scored[function] {
		instances = append(instances, run.Instance)
	}
	return distinct(instances)
}

func distinct[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

func (s *suite) title() string {
	differs := func(function int) bool {
		return bbob.ID{Suite: s.name, Function: function}.Objectives() != s.objectives
	}
	if !slices.ContainsFunc(s.name.Numbers(), differs) {
		return string(s.name)
	}
	return fmt.Sprintf("%s, %s", s.name, count(s.objectives, "objective"))
}

// fileName names a figure of the suite; a dimension of 0 stands for all.
func (s *suite) fileName(figure string, dimension int) string {
	if dimension == 0 {
		return s.title() + " " + figure
	}
	return fmt.Sprintf("%s %s %dd", s.title(), figure, dimension)
}

func functionTitle(id bbob.ID) string { return fmt.Sprint("f", id.Function, " ", id.Name()) }
