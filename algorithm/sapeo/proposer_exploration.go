package sapeo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// Exploration is the [Proposer] of the point, away from the best measurement,
// with the largest expected improvement times chance of being feasible. Its
// candidates change a category or an integer and let the other variables adjust
// on the model, which a host that has converged no longer does; or they start
// from anywhere. It proposes nothing for several objectives.
//
// It searches a [kriging.Anisotropic] model of its own, not the loop's.
type Exploration struct {
	model     kriging.Anisotropic
	landscape landscape
	pace      pace
}

// nearbyDistance is the distance within which the best point is left to the rest of the search.
const nearbyDistance = 0.05

// Propose implements [Proposer].
func (e *Exploration) Propose(v *View) Proposal {
	const descents, rounds, mutants = 4, 3, 32
	l := &e.landscape
	if !l.watch(v) {
		return Proposal{}
	}
	e.model.Spacing = 0.02 // a cluster at the best point must not crowd out the rest
	if e.pace.judge(v.Last); !e.pace.due() || !l.fit(&e.model) {
		return Proposal{}
	}
	var points [][]float64
	for range descents {
		points = append(points, e.jump())
	}
	leader := l.best.X
	for range rounds {
		for range mutants {
			points = append(points, e.mutant(leader))
		}
		if leader = l.choose(slices.DeleteFunc(points, e.isNearby)); leader == nil {
			e.pace.endTurn()
			return Proposal{}
		}
		points = append(points[:0], leader)
	}
	return e.pace.offer(leader, l.best)
}

// jump returns a local optimum of the model, after a change to one discrete variable or from anywhere.
func (e *Exploration) jump() []float64 {
	const discreteShare, anywhere = 0.75, 0.5
	l := &e.landscape
	random, start := l.view.Rand, slices.Clone(l.best.X)
	if len(l.discretes) == 0 || random.Float64() > discreteShare {
		start, _ = l.view.Snap(host.Setup{Dimension: len(start), Rand: random}.Uniform())
		return l.descend(start, l.around(start, anywhere, true), random.Float64())
	}
	b, d := l.around(start, firstRadius, true), l.discretes[random.IntN(len(l.discretes))]
	d.mutate(start, random)
	b.pin(d, start)
	return l.descend(start, b, random.Float64())
}

// mutant moves a random share of the variables, by a step of a random order of magnitude.
func (e *Exploration) mutant(parent []float64) []float64 {
	const shortest, longest = 0.01, 0.3
	random, discretes := e.landscape.view.Rand, e.landscape.discretes
	point := slices.Clone(parent)
	step, share := longest*math.Pow(shortest/longest, random.Float64()), random.Float64()
	for i := range point {
		if random.Float64() < share {
			point[i] = number.ClampUnit(point[i] + step*random.NormFloat64())
		}
	}
	for _, d := range discretes {
		if d.set(point, d.get(point)); random.IntN(len(discretes)+1) == 0 {
			d.mutate(point, random)
		}
	}
	return point
}

// isNearby reports whether only small moves of real variables separate point from the best.
func (e *Exploration) isNearby(point []float64) bool {
	best := e.landscape.best.X
	return floats.Distance(point, best, math.Inf(1)) < nearbyDistance &&
		!slices.ContainsFunc(e.landscape.discretes, func(d discrete) bool { return d.get(point) != d.get(best) })
}
