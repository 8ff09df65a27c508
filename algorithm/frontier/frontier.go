// Package frontier is a steady-state host for package sapeo whose population is
// the whole non-dominated set found so far.
//
// Each generation picks one member of that set, preferring those that stand
// alone and have seldom been picked, and varies it and the members around it.
// The step shrinks as measurements crowd in, so it needs no adaptation of its
// own, and a warm start or late results need no special care. The host is made
// for a proposer that searches a model near its parents.
//
// Now and then a generation leaps far from its parent.
package frontier

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/internal/option"
)

// Config holds the options. Its method New is a [host.Factory].
type Config struct {
	// Step is the largest root mean square step of a variable, as a share of
	// its range. Zero means [DefaultStep].
	Step float64
}

// DefaultStep is the largest step of a variable, as a share of its range.
const DefaultStep = 0.14

const (
	longestProbe = 0.25 // along one axis
	// A step goes at most reachShare of the way to the measurement that is
	// (baseCrowd + crowdPerVariable·n)th nearest.
	reachShare       = 0.55
	baseCrowd        = 10
	crowdPerVariable = 3
	// In stretchShare of the generations it may go further, lest a crowd trap the search.
	stretchShare = 0.2
)

// New starts from setup.Start, or from the centre of the box.
func (c Config) New(setup host.Setup) (host.Host, error) {
	if err := option.CheckStep(c.Step); err != nil {
		return nil, err
	}
	n := setup.Dimension
	longest := cmp.Or(c.Step, DefaultStep) * math.Sqrt(float64(n))
	return &search{Setup: setup, longest: longest, draw: setup.Uniform, metric: mat.NewDense(n, n, nil)}, nil
}

type search struct {
	host.Setup
	longest float64 // Step as a Euclidean length
	began   bool
	chooser chooser

	// The generation under way.
	parents []*host.Individual
	draw    func() []float64
	reach   float64
	metric  *mat.Dense
	nearest []int
}

// Generation implements host.Host.
func (s *search) Generation() host.Generation {
	if !s.began && s.Measured.Len() <= s.Dimension {
		s.began = true
		design := s.design()
		return host.Generation{Offspring: design, Survivors: len(design)}
	}
	s.draw = s.Uniform
	chosen, ok := s.chooser.choose(s.Setup)
	if !ok {
		return host.Generation{Offspring: [][]float64{s.Uniform()}, Survivors: 1}
	}
	s.parents = []*host.Individual{s.individual(chosen)}
	generation := host.Generation{Center: s.parents[0].X, Leap: true}
	if leap := s.leap(); leap != nil {
		s.draw = leap
	} else if s.gather(chosen); !s.onPlateau() {
		s.draw, generation.Metric, generation.Leap = s.step, s.metric, false
	}
	generation.Parents, generation.Offspring, generation.Survivors = s.parents, [][]float64{s.draw()}, len(s.parents)
	return generation
}

// design returns the start and one step from it along each axis.
func (s *search) design() [][]float64 {
	start, step := s.Origin(), min(s.longest, longestProbe)
	points := [][]float64{slices.Clone(start)}
	for a := range s.Dimension {
		x, signed := slices.Clone(start), step*float64(2*s.Rand.IntN(2)-1)
		if x[a] += signed; x[a] < 0 || x[a] > 1 {
			x[a] -= 2 * signed
		}
		points = append(points, x)
	}
	return points
}

// gather makes parents of the chosen entry and the front's members around it.
func (s *search) gather(chosen int) {
	center := s.Measured.At(chosen).X
	crowd := baseCrowd + crowdPerVariable*s.Dimension
	s.nearest = s.Measured.Nearest(s.nearest, center, crowd, nil)
	s.reach = s.longest
	if len(s.nearest) == crowd {
		s.reach = min(max(reachShare*floats.Distance(center, s.Measured.At(s.nearest[crowd-1]).X, 2), 1e-9), s.longest)
	}
	if s.Rand.Float64() < stretchShare {
		s.reach *= math.Pow(s.longest/s.reach, s.Rand.Float64())
	}
	for a := range s.Dimension {
		s.metric.Set(a, a, math.Sqrt(float64(s.Dimension))/s.reach)
	}
	for _, i := range s.nearest {
		if i != chosen && s.Measured.OnFront(i) {
			s.parents = append(s.parents, s.individual(i))
		}
	}
}

// onPlateau reports whether the nearest measurements are alike, and so show no way to go.
func (s *search) onPlateau() bool {
	parent := s.parents[0]
	return len(s.nearest) > s.Dimension && !slices.ContainsFunc(s.nearest, func(i int) bool {
		e := s.Measured.At(i)
		return !e.Failed && (e.Violation() != parent.Violation || !slices.Equal(e.Objectives, parent.Objectives))
	})
}

func (s *search) individual(index int) *host.Individual {
	entry := s.Measured.At(index)
	return &host.Individual{X: entry.X, Objectives: entry.Objectives, Violation: entry.Violation(), Measured: true}
}

// Sample implements host.Host.
func (s *search) Sample() []float64 { return s.draw() }

// Update implements host.Host. The archive has done the selecting.
func (*search) Update([]*host.Individual) {}
