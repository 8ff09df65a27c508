package theory

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/surrogate"
)

// lipschitzModel fits the Lipschitz model to f at the given points.
func (p parts) lipschitzModel(x [][]float64, f func([]float64) float64, constant, z float64) surrogate.Posterior {
	var measured archive.Archive
	for _, point := range x {
		measured.Add(archive.Entry{X: point, Objectives: []float64{f(point)}})
	}
	model := p.lipschitz(surrogate.Lipschitz{L: constant, Z: z, Neighbours: len(x)})
	return must(model.Fit(&measured, surrogate.Region{}))
}

// crossing is a parent near the only archive point of a Lipschitz model whose
// half-width reaches ε at the given radius.
type crossing struct {
	bounds.Sphere
	radius, alpha float64
}

func (c crossing) String() string {
	return fmt.Sprintf("N=%d d=%.3g σ=%.3g r=%.3g", c.Dimension, c.Distance, c.Sigma, c.radius)
}

func (c crossing) constant() float64 { return c.Epsilon / (c.radius * bounds.Z(c.alpha)) }

var counterCrossing = crossing{bounds.Sphere{Dimension: 3, Distance: 1, Sigma: 0.5, Epsilon: 0.5}, 1.2, paperAlpha}

// crossings put the radius where the children are, so that both outcomes occur.
func (s Settings) crossings() (all []crossing) {
	for _, n := range s.Dimensions {
		for _, d := range []float64{0, 1, 3} {
			sphere := bounds.Sphere{Dimension: n, Distance: d * s.Sigma, Sigma: s.Sigma, Epsilon: s.Epsilon}
			all = append(all, crossing{sphere, s.Sigma * math.Sqrt(float64(n)+d*d), s.Alpha})
		}
	}
	return all
}

// nextDistances counts children by their distance to the archive after the
// threshold: in equal bins up to the radius, or 0 because they were evaluated.
func (l *lab) nextDistances(c crossing, trials int) (evaluated share, bins [4]share) {
	m := l.newMutator(c.Sphere, l.random)
	z := bounds.Z(c.alpha)
	model := l.lipschitzModel([][]float64{offCenter(c.Dimension, 0)}, m.value, c.constant()*m.side, z)
	var prediction surrogate.Prediction
	child := make([][]float64, 1)
	for range trials {
		child[0] = m.Sample()
		model.Predict(&prediction, child, surrogate.Deviations)
		tooWide := z*prediction.SD[0][0] > c.Epsilon
		evaluated.add(tooWide)
		bin := int(m.distance(child[0]) / c.radius * float64(len(bins)))
		for k := range bins {
			bins[k].add(!tooWide && k == bin)
		}
	}
	return evaluated, bins
}

func thresholdEvaluation(l *lab) {
	for _, c := range l.crossings() {
		evaluated, _ := l.nextDistances(c, l.Trials)
		l.test("P(evaluation)", c.String(), exactly(c.LipschitzEvaluation(c.constant(), c.alpha)), evaluated)
	}
	c := counterCrossing
	evaluated, _ := l.nextDistances(c, paperTrials)
	l.control("printed eq. 32: P(evaluation) = Pε", c.String(), exactly(1-c.LipschitzEvaluation(c.constant(), c.alpha)), evaluated)
}

func mass(density func(float64) float64, from, to float64) float64 {
	return quad.Fixed(density, from, to, 100, nil, 0)
}

func nextDistance(l *lab) {
	inBin := func(c crossing, k, bins int) float64 {
		width := c.radius / c.Sigma / float64(bins)
		return mass(c.Child().Prob, float64(k)*width, float64(k+1)*width)
	}
	for _, c := range l.crossings() {
		evaluated, bins := l.nextDistances(c, l.Trials)
		atom, beyond := c.LipschitzEvaluation(c.constant(), c.alpha), evaluated.complement().hits
		l.test("atom at 0", c.String(), exactly(atom), evaluated)
		for k, bin := range bins {
			l.test("mass of each quarter of (0, r]", fmt.Sprint(c, " #", k+1), exactly(inBin(c, k, len(bins))), bin)
			beyond -= bin.hits
		}
		l.test("children left beyond r", c.String(), exactly(0), count(beyond))
		l.test("total mass", c.String(), exactly(1), computed{atom + inBin(c, 0, 1), 1e-9})
	}
	c := counterCrossing
	evaluated, _ := l.nextDistances(c, paperTrials)
	l.control("printed eq. 41: a factor Pε on the density", c.String(), exactly(inBin(c, 0, 1)*c.Child().CDF(c.radius/c.Sigma)), evaluated.complement())
}

func (l *lab) uniformPoints(n, dimension int) [][]float64 {
	return list.Map(make([]int, n), func(int) []float64 { return host.Setup{Dimension: dimension, Rand: l.random}.Uniform() })
}

// lipschitzPairs counts random pairs under the Lipschitz model of a random archive.
type lipschitzPairs struct{ comparable, disagreeing, escaped share }

func (l *lab) compareLipschitz(dimension, size, pairs int, alpha float64) (result lipschitzPairs) {
	// The distance from a corner has Lipschitz constant 1.
	const slope = 1.05
	f := func(x []float64) float64 { return floats.Norm(x, 2) }
	z, measured := bounds.Z(alpha), l.uniformPoints(size, dimension)
	model := l.lipschitzModel(measured, f, slope/z, z)
	var prediction surrogate.Prediction
	model.Predict(&prediction, l.uniformPoints(2, dimension), surrogate.Deviations)
	pool, values := viewOf(&prediction, z), list.Map(measured, f)
	for range pairs {
		x := l.uniformPoints(2, dimension)
		model.Predict(&prediction, x, surrogate.Deviations)
		better := l.u.Better(pool, 0, 1)
		result.comparable.add(better || l.u.Better(pool, 1, 0))
		least := math.Inf(1)
		for i, a := range measured {
			for j, b := range measured {
				least = min(least, values[i]-values[j]+slope*(floats.Distance(x[0], a, 2)+floats.Distance(x[1], b, 2)))
			}
		}
		result.disagreeing.add(better != (least < 0))
		result.escaped.add(f(x[0]) < pool.Lower(0, 0) || f(x[0]) > pool.Upper(0, 0))
	}
	return result
}

func singleArchivePoint(l *lab) {
	for _, n := range l.Dimensions {
		pairs := l.compareLipschitz(n, 1, l.draws()/len(l.Dimensions), l.Alpha)
		l.test("comparable pairs", fmt.Sprint("N=", n), exactly(0), pairs.comparable)
	}
}

func largerArchives(l *lab) {
	for _, n := range l.Dimensions {
		for _, size := range []int{2, 5, 20} {
			pairs := l.compareLipschitz(n, size, l.Trials/50, l.Alpha)
			where := fmt.Sprint("N=", n, " archive=", size)
			l.test("pairs on which u and eq. 46 disagree", where, exactly(0), count(pairs.disagreeing.hits))
			l.test("intervals that miss f when Lz bounds its slope", where, exactly(0), count(pairs.escaped.hits))
		}
	}
	for _, size := range []int{2, 5, 20} {
		pairs := l.compareLipschitz(2, size, 2000, paperAlpha)
		l.control("printed eq. 47: never comparable", fmt.Sprint("N=2 archive=", size), exactly(0), pairs.comparable)
	}
}
