package theory

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/oneplusone"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/surrogate"
)

// errorLaw draws the error of a prediction, in half-widths. Lead is the sign of
// this individual's true value minus its rival's, and z the half-width in
// deviations.
type errorLaw func(random *rand.Rand, lead, z float64) float64

// The two laws that attain the bounds, and the one that breaks their assumption.
const (
	blurring   = "blurring"
	sharpening = "sharpening"
	unbounded  = "normal"
)

var errorLaws = map[string]errorLaw{
	"uniform":    func(r *rand.Rand, _, _ float64) float64 { return 2*r.Float64() - 1 },
	"triangular": func(r *rand.Rand, _, _ float64) float64 { return r.Float64() - r.Float64() },
	"two-point":  func(r *rand.Rand, _, _ float64) float64 { return float64(2*r.IntN(2) - 1) },
	unbounded:    func(r *rand.Rand, _, z float64) float64 { return r.NormFloat64() / z },
	blurring:     func(_ *rand.Rand, lead, _ float64) float64 { return -lead },
	sharpening:   func(_ *rand.Rand, lead, _ float64) float64 { return lead },
}

var (
	policies    = []bounds.Policy{bounds.Evaluate, bounds.KeepParent, bounds.FollowMeans}
	policyNames = [...]string{"evaluate", "keep", "means"}
	gains       = []bounds.Gain{bounds.DistanceGain, bounds.FitnessGain, bounds.LogGain}
	gainNames   = [...]string{"distance", "fitness", "log"}
)

// selection returns the product's selection that follows a policy.
func (p parts) selection(policy bounds.Policy) dominance.Selection {
	chains := [][]dominance.Relation{
		bounds.Evaluate:    {p.u, dominance.Exact{}},
		bounds.KeepParent:  {p.u},
		bounds.FollowMeans: {p.u, p.p},
	}
	return p.fronts(chains[policy]...)
}

// fromCenter returns the squared distance from the centre of the unit cube.
func fromCenter(x []float64) (sum float64) {
	for _, v := range x {
		sum += (v - 0.5) * (v - 0.5)
	}
	return sum
}

// offCenter returns a point at the given distance from the centre of the cube.
func offCenter(dimension int, distance float64) []float64 {
	return slices.Repeat([]float64{0.5 + distance/math.Sqrt(float64(dimension))}, dimension)
}

// mutator is a (1+1)-EA held at one parent. It searches the unit cube, which
// stands for a cube around the optimum so large that no child leaves it.
type mutator struct {
	host.Host
	parent []float64
	side   float64
}

func (p parts) newMutator(s bounds.Sphere, random *rand.Rand) (m mutator) {
	m.side = 2 * (s.Distance + 10*s.Sigma)
	m.parent = offCenter(s.Dimension, s.Distance/m.side)
	setup := host.Setup{Dimension: s.Dimension, Objectives: 1, Start: m.parent, Rand: random}
	m.Host = must(p.onePlusOne(oneplusone.Config{Step: s.Sigma / m.side, Fixed: true}, setup))
	return m
}

func (m mutator) value(x []float64) float64 { return m.side * m.side * fromCenter(x) }

func (m mutator) distance(x []float64) float64 { return math.Sqrt(m.value(x)) }

// duel is one generation of the (1+1)-EA under the constant-uncertainty model,
// repeated from the same parent.
type duel struct {
	bounds.Sphere
	alpha  float64
	law    errorLaw
	trials int
}

// tally is what a duel counted.
type tally struct {
	accepted, rejected, incomparable share
	// progress is indexed by policy, then by gain.
	progress [3][3]average
}

func (s *campaign) fight(d duel, random *rand.Rand) (t tally) {
	m := s.newMutator(d.Sphere, random)
	z := bounds.Z(d.alpha)
	pair, values := [][]float64{m.parent, nil}, []float64{m.value(m.parent), 0}
	index := func(x []float64) int {
		if &x[0] == &m.parent[0] {
			return 0
		}
		return 1
	}
	model := &surrogate.Constant{
		HalfWidth: d.Epsilon, Z: z,
		Truth: func(x []float64) []float64 { return values[index(x):][:1] },
		Error: func(_ *rand.Rand, x []float64, _ int) float64 {
			return d.law(random, math.Copysign(1, values[index(x)]-values[1-index(x)]), z)
		},
	}
	posterior := must(model.Fit(nil, surrogate.Region{}))

	var prediction surrogate.Prediction
	posterior.Predict(&prediction, [][]float64{m.parent, m.parent}, surrogate.Deviations)
	predicted, measured := viewOf(&prediction, z), &dominance.Pool{Members: []dominance.Member{
		dominance.Measurement(values[:1]...), dominance.Measurement(values[1:]...),
	}}
	selections := list.Map(policies, s.selection)
	for range d.trials {
		pair[1] = m.Sample()
		values[1] = m.value(pair[1])
		posterior.Predict(&prediction, pair, surrogate.Deviations)
		accepted, rejected := s.u.Better(predicted, 1, 0), s.u.Better(predicted, 0, 1)
		t.accepted.add(accepted)
		t.rejected.add(rejected)
		t.incomparable.add(!accepted && !rejected)
		for policy, selection := range selections {
			decision := selection.Select(predicted, 1, nil)
			if len(decision.Evaluate) > 0 {
				decision = selection.Select(measured, 1, nil)
			}
			if decision.Order[0] == 1 {
				for _, gain := range gains {
					t.progress[policy][gain].add(gain.Of(d.Distance, math.Sqrt(values[1])))
				}
			}
		}
	}
	// Generations that kept the parent count as gains of zero, though they might
	// have taken a step of this size.
	step := d.Sigma * math.Sqrt(float64(d.Dimension))
	for _, policy := range policies {
		for _, gain := range gains {
			a := &t.progress[policy][gain]
			a.n, a.rare = d.trials, math.Abs(gain.Of(d.Distance, d.Distance+step))
		}
	}
	return t
}

// viewOf returns a pool that shares its numbers with a prediction of one output,
// and so follows it when it is refilled for as many points.
func viewOf(p *surrogate.Prediction, z float64) *dominance.Pool {
	pool := &dominance.Pool{Z: z}
	for i := range p.Mean[0] {
		pool.Members = append(pool.Members, dominance.Prediction(p.Mean[0][i:i+1], p.SD[0][i:i+1]))
	}
	return pool
}
