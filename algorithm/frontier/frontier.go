// Package frontier is a steady-state host for package sapeo whose population is
// the whole non-dominated set found so far.
//
// Each generation picks one member of that set, preferring those that stand
// alone and have seldom been picked, and varies it and the members around it.
// The step shrinks as measurements crowd in, so it needs no adaptation of its
// own, and a warm start or late results need no special care. The host is made
// for a proposer that searches a model near its parents.
package frontier

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/host"
)

// Config holds the options. Its method New is a [host.Factory].
type Config struct {
	// Step is the largest root mean square step of a variable, as a share of
	// its range. Zero means 0.18.
	Step float64
}

const (
	defaultStep  = 0.18
	firstStep    = 0.15
	longestProbe = 0.3
	baseCrowd    = 10
	crowdPerDim  = 3
	reachShare   = 1.0
)

// New starts from setup.Start, or from the centre of the box.
func (c Config) New(setup host.Setup) (host.Host, error) {
	if !(c.Step >= 0 && c.Step <= 1) {
		return nil, fmt.Errorf("the step is a share of the box between 0 and 1, not %v", c.Step)
	}
	n := setup.Dimension
	return &search{Setup: setup, longest: cmp.Or(c.Step, defaultStep) * math.Sqrt(float64(n)), metric: mat.NewDense(n, n, nil)}, nil
}

type search struct {
	host.Setup
	longest float64 // Step as a Euclidean length
	began   bool
	chooser chooser

	// The generation under way.
	parents []*host.Individual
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
	s.parents = nil
	chosen, ok := s.chooser.choose(s.Setup)
	if !ok {
		return host.Generation{Offspring: [][]float64{s.Uniform()}, Survivors: 1}
	}
	s.gather(chosen)
	for a := range s.Dimension {
		s.metric.Set(a, a, math.Sqrt(float64(s.Dimension))/s.reach)
	}
	return host.Generation{
		Parents: s.parents, Offspring: [][]float64{s.Sample()}, Survivors: len(s.parents),
		Center: s.parents[0].X, Metric: s.metric,
	}
}

// design returns the start and one step from it along each axis.
func (s *search) design() [][]float64 {
	start := s.Start
	if start == nil {
		start = slices.Repeat([]float64{0.5}, s.Dimension)
	}
	step := min(firstStep*math.Sqrt(float64(s.Dimension)), longestProbe)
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
	crowd := baseCrowd + crowdPerDim*s.Dimension
	s.nearest = s.Measured.Nearest(s.nearest, center, crowd, nil)
	s.reach = s.longest
	if len(s.nearest) == crowd {
		s.reach = min(max(reachShare*floats.Distance(center, s.Measured.At(s.nearest[crowd-1]).X, 2), 1e-9), s.longest)
	}
	s.parents = append(s.parents, s.individual(chosen))
	for _, i := range s.nearest {
		if i != chosen && s.Measured.OnFront(i) {
			s.parents = append(s.parents, s.individual(i))
		}
	}
}

func (s *search) individual(index int) *host.Individual {
	entry := s.Measured.At(index)
	return &host.Individual{X: entry.X, Objectives: entry.Objectives, Violation: entry.Violation(), Measured: true}
}

const stepDecades = 3.0

// Sample implements host.Host. Half of the offspring lie near a line through
// two parents, where a smooth front goes on. The rest are normal steps of
// every length within reach.
func (s *search) Sample() []float64 {
	if len(s.parents) == 0 {
		return s.Uniform()
	}
	pick := s.Rand.IntN(len(s.parents))
	x := slices.Clone(s.parents[pick].X)
	step := s.reach * math.Exp(-stepDecades*s.Rand.Float64()) / math.Sqrt(float64(len(x)))
	if len(s.parents) > 1 && s.Rand.IntN(2) == 0 {
		mate := s.parents[(pick+1+s.Rand.IntN(len(s.parents)-1))%len(s.parents)].X
		share := (1.2*s.Rand.Float64() - 0.5) * min(1, s.reach/floats.Distance(x, mate, 2))
		for a := range x {
			x[a] += share * (mate[a] - x[a])
		}
		step /= 10
	}
	for a := range x {
		x[a] = min(max(x[a]+step*s.Rand.NormFloat64(), 0), 1)
	}
	return x
}

// Update implements host.Host. The archive has done the selecting.
func (*search) Update([]*host.Individual) {}
