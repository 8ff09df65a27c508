package theory

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/es"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/smsemoa"
	"github.com/sapeo-go/sapeo/algorithm/threshold"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

const (
	krigingRuns = 8
	// Beyond this dimension the study would take many minutes.
	maxKrigingDimension = 20
	krigingEpsilonStar  = 0.25
	// scaledName is the host whose σ, and on the sphere ε, follow N3.
	scaledName = "(1+1)-EA"
)

// landscape is a sphere problem in the unit cube.
type landscape struct {
	name string
	f    func(x []float64) []float64
	// distance is that from the optimum, or from the Pareto set.
	distance func(x []float64) float64
}

// The optima of the bi-objective sphere lie this far from the centre, on the first axis.
const halfSegment = 0.1

var (
	oneSphere = landscape{"sphere", sphere, func(x []float64) float64 { return math.Sqrt(fromCenter(x)) }}
	twoSphere = landscape{
		"bi-sphere",
		func(x []float64) []float64 {
			left, right, across := x[0]-0.5+halfSegment, x[0]-0.5-halfSegment, fromCenter(x[1:])
			return []float64{left*left + across, right*right + across}
		},
		func(x []float64) float64 {
			return math.Hypot(math.Sqrt(fromCenter(x[1:])), max(0, math.Abs(x[0]-0.5)-halfSegment))
		},
	}
)

// dominating is the (1+1)-EA for two objectives: a child must dominate its parent.
// That host never reads a value, so only its rule for ties has to change.
type dominating struct{ host.Host }

func newDominating(setup host.Setup) (host.Host, error) {
	setup.Objectives = 1
	h, err := scaledHost(setup.Dimension, twoSphere).New(setup)
	return dominating{h}, err
}

func (d dominating) Generation() host.Generation {
	g := d.Host.Generation()
	g.TieBreak = dominance.Oldest{}
	return g
}

// krigingCase is SAPEO-uf with one host and one real model.
type krigingCase struct {
	landscape
	hostName, modelName    string
	host                   host.Factory
	model                  func() surrogate.Model
	schedule               threshold.Schedule // without state, as runs share it
	dimension, generations int
}

func krigingCases(n int) (cases []krigingCase) {
	for _, c := range []krigingCase{
		{landscape: oneSphere, hostName: scaledName, host: scaledHost(n, oneSphere).New, generations: 40 * n, schedule: scaledThreshold{n}},
		{landscape: oneSphere, hostName: scaledName + " ε=∞", host: scaledHost(n, oneSphere).New, generations: 40 * n, schedule: threshold.Off{}},
		{landscape: oneSphere, hostName: "(3+12)-ES", host: es.Config{Plus: true}.New, generations: 8 * n, schedule: threshold.Proportional{}},
		{landscape: twoSphere, hostName: scaledName, host: newDominating, generations: 40 * n, schedule: threshold.Proportional{}},
		{landscape: twoSphere, hostName: "SMS-EMOA", host: smsemoa.Config{}.New, generations: 60 * n, schedule: threshold.Proportional{}},
	} {
		c.dimension = n
		c.modelName, c.model = "published", func() surrogate.Model { return &kriging.Ordinary{Kernel: kriging.SquaredExponential} }
		cases = append(cases, c)
		c.modelName, c.model = "local", func() surrogate.Model { return &kriging.Local{} }
		cases = append(cases, c)
	}
	return cases
}

func (c krigingCase) String() string {
	return fmt.Sprintf("%s, %s, N=%d, %s", c.hostName, c.name, c.dimension, c.modelName)
}

// scaledThreshold is N3's ε = ε*·R²/N, with the parent's value for R².
type scaledThreshold struct{ dimension int }

func (t scaledThreshold) Next(pool *dominance.Pool) []float64 {
	return []float64{krigingEpsilonStar * max(0, pool.Members[0].Value[0]) / float64(t.dimension)}
}

// firstLook is a selection that keeps the first pool of each generation: the
// state after the threshold and before any evaluation for ranking.
type firstLook struct {
	dominance.Selection
	pool *dominance.Pool
}

func (f *firstLook) Select(pool *dominance.Pool, survivors int, tieBreak dominance.Criterion) dominance.Decision {
	if f.pool == nil {
		f.pool = pool.Clone()
	}
	return f.Selection.Select(pool, survivors, tieBreak)
}

// forecast is the first prediction of one objective of an offspring.
type forecast struct{ distance, epsilon, halfWidth, miss float64 }

// krigingTally is what the runs of one case showed.
type krigingTally struct {
	forecasts []forecast
	// Over pairs of a parent and an offspring: what u decided, what the truth is,
	// and what intervals that hold would be forced to decide.
	accepted, rejected, better, worse, mustAccept, mustReject share
	// Over offspring, and decisions that rest on a prediction.
	byThreshold, undecided, wrong share
}

func (s *campaign) runKriging(c krigingCase, random *rand.Rand) (t krigingTally) {
	for range krigingRuns {
		look := &firstLook{Selection: s.selection(bounds.Evaluate)}
		err := s.optimise(offCenter(c.dimension, 0.25), c.f, sapeo.Config{
			Host: c.host, Model: c.model(), Selection: look, Schedule: c.schedule, Alpha: s.Alpha,
			MaxGenerations: c.generations, Seed: random.Uint64(),
			Trace: func(trace sapeo.Trace) {
				if trace.Predicted != nil && len(look.pool.Members) == len(trace.Points) {
					t.add(c, s.u, trace, look.pool)
				}
				look.pool = nil
			},
		})
		if err != nil {
			abortOn(fmt.Errorf("%v: %w", c, err))
		}
	}
	return t
}

func (t *krigingTally) add(c krigingCase, u dominance.Relation, trace sapeo.Trace, pool *dominance.Pool) {
	truth := list.Map(trace.Points, c.f)
	for child := trace.Parents; child < len(truth); child++ {
		if first := trace.Predicted.Members[child]; !first.Measured {
			for k, f := range truth[child] {
				t.forecasts = append(t.forecasts, forecast{c.distance(trace.Points[child]), trace.Epsilon[k], pool.Z * first.SD[k], math.Abs(first.Value[k] - f)})
			}
		}
		t.byThreshold.add(trace.Causes[child] == sapeo.Threshold)
		t.undecided.add(trace.Causes[child] == sapeo.Undecided)
		for parent := range trace.Parents {
			accepted, rejected := u.Better(pool, child, parent), u.Better(pool, parent, child)
			better, worse := archive.Dominates(truth[child], truth[parent]), archive.Dominates(truth[parent], truth[child])
			t.accepted.add(accepted)
			t.rejected.add(rejected)
			t.better.add(better)
			t.worse.add(worse)
			t.mustAccept.add(forced(pool, truth, child, parent))
			t.mustReject.add(forced(pool, truth, parent, child))
			if (accepted || rejected) && (!pool.Members[child].Measured || !pool.Members[parent].Measured) {
				t.wrong.add(accepted && !better || rejected && !worse)
			}
		}
	}
}

// forced is the left side of the report's eq. 50 with each member's own
// half-width for ε: i leads j by so much that intervals which hold must part.
func forced(pool *dominance.Pool, truth [][]float64, i, j int) bool {
	for k := range truth[i] {
		if !(truth[j][k]-truth[i][k] > 2*pool.Z*(pool.Members[i].SD[k]+pool.Members[j].SD[k])) {
			return false
		}
	}
	return true
}
