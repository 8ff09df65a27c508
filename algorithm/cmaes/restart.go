package cmaes

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/host"
)

// kind is the kind of a run. Without [Config.Mixed], all restarts are wide.
type kind int

const (
	wide  kind = iota // a growing population, which sees a trend through local optima
	far               // a quick descent from a place not yet searched
	near              // a search around the best point, in the shape that found it
	first             // the run that is no restart
)

var kinds = [first]struct {
	// share is that of the evaluations. handicap counts as spent already, in
	// units of the first run, and so sets the order of the first restarts.
	share, handicap float64
	// hopeless ends a run whose values spread less than this share of their
	// distance to the best value of all runs.
	hopeless float64
}{
	wide: {share: 1, handicap: 0.5, hopeless: 0.02},
	far:  {share: 1, handicap: 0.2, hopeless: 0.3},
	near: {share: 0.5, handicap: 0.6, hopeless: 0.05},
}

// history is what the finished runs leave to the next.
type history struct {
	// spent counts the evaluations of each kind of run.
	spent [first + 1]float64
	// optima holds the best point of each run.
	optima [][]float64
	// best is the best of them. A run of the kind finder reached it, and had
	// the distribution shape.
	best   *host.Individual
	finder kind
	shape  *distribution
}

// hopeless reports whether the run under way will not beat those before it.
func (s *strategy) hopeless() bool {
	if s.best == nil || len(s.progress.latest) == 0 {
		return false
	}
	behind := s.progress.best.Objectives[0] - s.best.Objectives[0]
	if s.best.Violation == 0 && s.progress.spread < kinds[s.kind].hopeless*behind {
		return true
	}
	return behind >= -rounding*math.Abs(s.best.Objectives[0]) && s.inKnownBasin()
}

// inKnownBasin reports whether the run is on its way to the optimum of an earlier one.
func (s *strategy) inKnownBasin() bool {
	const (
		nearby, narrow = 0.04, 0.1 // of the box
		hit            = 0.1       // of the run's width
	)
	width := s.run.width()
	if s.kind == far && width < nearby && s.distanceToOptima(s.center()) < nearby*math.Sqrt(float64(s.run.n)) {
		return true
	}
	return width < narrow && s.distanceToOptima(s.progress.best.X) < hit*width
}

func (s *strategy) distanceToOptima(x []float64) float64 {
	least := math.Inf(1)
	for _, optimum := range s.optima {
		least = min(least, floats.Distance(x, optimum, 2))
	}
	return least
}

func (s *strategy) restart() {
	s.remember()
	switch s.nextKind() {
	case far:
		s.begin(far, s.unsearchedPlace(), 0.05, s.Population)
	case near:
		// The width is log-uniform between 0.5 % and 10 % of the box.
		s.begin(near, s.best.X, 0.1*math.Pow(0.05, s.setup.Rand.Float64()), min(3*s.Population/2, maxPopulation))
		s.run.imitate(s.shape)
	default:
		start := s.unsearchedPlace()
		if s.best != nil {
			ordered := start[:s.run.n]
			floats.Scale(0.5, floats.AddTo(ordered, ordered, s.best.X[:s.run.n]))
		}
		s.begin(wide, start, max(s.Step, DefaultStep), int(s.population))
	}
}

// remember adds the run that has ended to the history.
func (s *strategy) remember() {
	// A run among known points is free, but still counts, so that kinds take turns.
	spent := float64(s.setup.Measured.Len() - s.began + 1)
	s.spent[s.kind], s.began = s.spent[s.kind]+spent, s.setup.Measured.Len()
	if (s.kind == wide || s.kind == first) && spent > 2*s.population {
		s.population = min(s.population*s.Growth, maxPopulation)
	}
	found := s.progress.best
	if !s.Mixed || found == nil || math.IsInf(found.Violation, 1) {
		return
	}
	s.optima = append(s.optima, found.X)
	if better(found, s.best) {
		// Polishing the same optimum further earns no credit.
		if s.best == nil || s.best.Objectives[0]-found.Objectives[0] > 1e-9*math.Abs(found.Objectives[0]) {
			s.finder = s.kind
		}
		s.best, s.shape = found, s.run
	}
}

// nextKind picks the kind that is furthest behind its share, which is doubled
// for the kind that found the best point.
func (s *strategy) nextKind() kind {
	if s.best == nil {
		return wide
	}
	var used [first]float64
	for k, rules := range kinds {
		if used[k] = (s.spent[k] + rules.handicap*s.spent[first]) / rules.share; kind(k) == s.finder {
			used[k] /= 2
		}
	}
	return kind(floats.MinIdx(used[:]))
}

// unsearchedPlace returns, of a few random points, the farthest from the known
// optima. It shuns those whose nearest evaluation has failed.
func (s *strategy) unsearchedPlace() []float64 {
	places := make([][]float64, 3)
	for i := range places {
		places[i] = s.setup.Uniform()
	}
	appeal := func(x []float64) float64 {
		measured := s.setup.Measured
		if s.Mixed && measured.Len() > 0 && measured.At(measured.Nearest(nil, x, 1, nil)[0]).Failed {
			return 0
		}
		return s.distanceToOptima(x)
	}
	return slices.MaxFunc(places, func(a, b []float64) int { return cmp.Compare(appeal(a), appeal(b)) })
}
