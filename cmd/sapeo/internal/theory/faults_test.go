package theory

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/oneplusone"
	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/surrogate"
)

// A fault is a mistake that someone could make in the product, with the claims that must notice.
type fault struct {
	mistake string
	claims  string
	plant   func(*parts)
}

var faults = []fault{
	{"τ drops the covariance", "T1", func(p *parts) {
		p.tau = func(level float64) dominance.Relation {
			return altered{dominance.Risk{Level: level}, func(pool *dominance.Pool) { pool.Cov = nil }}
		}
	}},
	{"p compares lower ends, not means", "T2", func(p *parts) { p.p = dominance.Optimistic{} }},
	{"u compares lower end with lower end", "T12 T20", func(p *parts) { p.u = dominance.Optimistic{} }},
	{"u takes the quantile 1−α", "T3 T4 T5 T14 T16 T17 T18 N2", tails(2)},
	{"u takes the quantile 1−α/4", "T3 T6 T13 N4", tails(0.5)},
	{"the chance of a right ranking drops the correlations", "T7", func(p *parts) {
		p.rankingProbability = func(mean []float64, covariance mat.Symmetric, ranks [][]int, tolerance float64) (bounds.Estimate, error) {
			diagonal := mat.NewDiagDense(len(mean), nil)
			diagonal.DiagFrom(covariance)
			return bounds.RankingProbability(mean, diagonal, ranks, tolerance)
		}
	}},
	{"the chance of a right ranking counts one member of each rank", "T7 T8", func(p *parts) {
		p.rankingProbability = func(mean []float64, covariance mat.Symmetric, ranks [][]int, tolerance float64) (bounds.Estimate, error) {
			return bounds.RankingProbability(mean, covariance, list.Map(ranks, func(rank []int) []int { return rank[:1] }), tolerance)
		}
	}},
	{"the Lipschitz model applies z twice", "T9 T11", lipschitzWith(func(m *surrogate.Lipschitz) { m.L *= m.Z })},
	{"the Lipschitz model reads only the nearest point", "T13", lipschitzWith(func(m *surrogate.Lipschitz) { m.Neighbours = 1 })},
	{"σ is the length of a mutation, not of each coordinate", "T10 T19", func(p *parts) {
		p.onePlusOne = func(c oneplusone.Config, setup host.Setup) (host.Host, error) {
			c.Step /= math.Sqrt(float64(setup.Dimension))
			return c.New(setup)
		}
	}},
	{"Marcum's Q rounds its order up", "T15", func(p *parts) {
		p.marcumQ = func(order, a, b float64) float64 { return bounds.MarcumQ(math.Ceil(order), a, b) }
	}},
	{"the selection stops at the first relation of its chain", "N1 N3", func(p *parts) {
		sound := p.fronts
		p.fronts = func(chain ...dominance.Relation) dominance.Selection { return sound(chain[0]) }
	}},
	{"the calibration makes no spot checks", "N5", func(p *parts) {
		sound := p.calibration
		p.calibration = func(s dominance.Selection, z float64) calibration { return unchecked{sound(s, z)} }
	}},
	{"a predicted violation counts as certain", "N6", func(p *parts) {
		p.precedes = func(pool *dominance.Pool, relation dominance.Relation, i, j int) bool {
			x, y := pool.Members[i].Violation, pool.Members[j].Violation
			return x < y || x == y && relation.Better(pool, i, j)
		}
	}},
	{"τ takes a noisy measurement for certain", "N7", func(p *parts) {
		p.tau = func(level float64) dominance.Relation { return certainIfMeasured{dominance.Risk{Level: level}} }
	}},

	{"β_t is 2 % too small", "P1", configured(func(c *pal.Config) { c.WidthScale = 0.99 })},
	{"the model takes the deviation of the noise for its variance", "P2", configured(func(c *pal.Config) { c.Prior.Noise = math.Sqrt(c.Prior.Noise) })},
	{"the intervals keep the experiments' third of their width", "P11", configured(func(c *pal.Config) { c.WidthScale = 1.0 / 3 })},
	{"PAL measures the narrowest rectangle", "P3 P4 P6 P7", func(p *parts) {
		p.palSearch = func(s *pal.Search) searcher { return narrowest{s} }
	}},
	{"a rectangle is not intersected with the one before", "P5", func(p *parts) {
		p.palSearch = func(s *pal.Search) searcher { return forgetful{s} }
	}},
	{"the bound on the gain takes σ for σ²", "P7", func(p *parts) {
		p.maxGain = func(setting bounds.PAL, t int) float64 {
			setting.Noise = math.Sqrt(setting.Noise)
			return setting.MaxGain(t)
		}
	}},
	{"the greedy gain lacks the factor 1/(1−1/e)", "P7", func(p *parts) {
		p.greedyGain = func(kernel mat.Symmetric, noise float64, steps int) ([]bounds.Interval, error) {
			gains, err := bounds.GreedyGain(kernel, noise, steps)
			return list.Map(gains, func(gain bounds.Interval) bounds.Interval { return exactly(gain.Lower) }), err
		}
	}},
	{"the safe rule lets any row discard another, as in 2013", "P8", func(p *parts) {
		p.classify = func(rule pal.Rule, classes []pal.Class, r pal.Rectangles, epsilon []float64) error {
			if rule == pal.Safe {
				rule, epsilon = pal.PAL, scaled(0.5, epsilon)
			}
			return rule.Classify(classes, r, epsilon)
		}
	}},
	{"the rule of 2013 works with ε, not 2ε", "P9", toleranceOf(pal.PAL, 0.5)},
	{"the safe rule works with 2ε", "P8 P11", toleranceOf(pal.Safe, 2)},
	{"the bound on the loss keeps the paper's 1/(n−1)!", "P10", func(p *parts) { p.hypervolumeError = printedLoss }},
	{"the tolerance takes values to span a, not 2a", "P11", func(p *parts) {
		p.tolerance = func(setting bounds.PAL, eta float64) float64 {
			return eta / bounds.HypervolumeError(setting.Objectives, setting.Amplitude(), 1)
		}
	}},
	{"the stopping time takes the half-width for the width", "P11", func(p *parts) {
		p.stoppingTime = func(setting bounds.PAL, tolerance float64) (int, error) { return setting.StoppingTime(2 * tolerance) }
	}},
	{"ε in per cent is not divided by 100", "P12", configured(func(c *pal.Config) { c.Epsilon = []pal.Tolerance{{Share: 100 * c.Epsilon[0].Share}} })},
	{"PAL measures at random whatever it is told", "P13", configured(func(c *pal.Config) { c.RandomSampling = true })},
	{"one measured row stands for its replicates", "P14", func(p *parts) { p.palSearch = func(s *pal.Search) searcher { return oncePerDesign{s} } }},
	{"an objective that has not varied is taken for constant", "P15", func(p *parts) { p.palSearch = func(s *pal.Search) searcher { return credulous{s} } }},
	{"limits only filter the answer", "P16", func(p *parts) { p.palSearch = func(s *pal.Search) searcher { return &lateLimits{Search: s} } }},
}

func TestAPlantedFaultTurnsEveryVerdict(t *testing.T) {
	for _, e := range experiments {
		assert.True(t, slices.ContainsFunc(faults, func(f fault) bool { return slices.Contains(strings.Fields(f.claims), e.id) }),
			"%s needs a fault that turns its verdict", e.id)
	}
	if testing.Short() {
		t.Skip("runs every experiment")
	}
	for _, f := range faults {
		t.Run(f.mistake, func(t *testing.T) {
			plan := quickPlan(t, strings.Fields(f.claims)...)
			f.plant(&plan.parts)
			for _, claim := range run(t, plan).Claims {
				assert.Equal(t, fails, claim.Verdict, claim.ID)
				assert.True(t, slices.ContainsFunc(claim.Checks, contradicts), "no measurement contradicts %s", claim.ID)
			}
		})
	}
}

// contradicts leaves out the failures that say nothing about the claim itself: a
// control that is no longer refuted, and an experiment that broke.
func contradicts(c Check) bool {
	return c.Kind != control && c.Verdict == fails && !math.IsInf(c.strain, 1)
}

// altered is a relation that sees a changed copy of the pool.
type altered struct {
	dominance.Relation
	alter func(*dominance.Pool)
}

func (a altered) Better(pool *dominance.Pool, i, j int) bool {
	changed := *pool
	a.alter(&changed)
	return a.Relation.Better(&changed, i, j)
}

// unchecked is a calibration whose spot checks are not paid for.
type unchecked struct{ calibration }

func (u unchecked) Select(pool *dominance.Pool, survivors int, tieBreak dominance.Criterion) dominance.Decision {
	if decision := u.calibration.Select(pool, survivors, tieBreak); !decision.SpotCheck {
		return decision
	}
	return dominance.Decision{}
}

// certainIfMeasured is τ that overlooks the noise.
type certainIfMeasured struct{ dominance.Risk }

func (c certainIfMeasured) Better(pool *dominance.Pool, i, j int) bool {
	return dominance.Exact{}.Better(pool, i, j) || c.Risk.Better(pool, i, j)
}

// tails multiplies the share of values that u's intervals leave out.
func tails(factor float64) func(*parts) {
	return func(p *parts) {
		p.u = altered{p.u, func(pool *dominance.Pool) { pool.Z = bounds.NormalQuantile(1 - factor*bounds.NormalCDF(-pool.Z)) }}
	}
}

func lipschitzWith(alter func(*surrogate.Lipschitz)) func(*parts) {
	return func(p *parts) {
		p.lipschitz = func(model surrogate.Lipschitz) surrogate.Model {
			alter(&model)
			return &model
		}
	}
}

func configured(alter func(*pal.Config)) func(*parts) {
	return func(p *parts) {
		p.palConfig = func(config pal.Config) pal.Config {
			alter(&config)
			return config
		}
	}
}

func scaled(factor float64, x []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(x)), factor, x)
}

// toleranceOf makes one rule classify with a multiple of its tolerance.
func toleranceOf(faulty pal.Rule, factor float64) func(*parts) {
	return func(p *parts) {
		p.classify = func(rule pal.Rule, classes []pal.Class, r pal.Rectangles, epsilon []float64) error {
			if rule == faulty {
				epsilon = scaled(factor, epsilon)
			}
			return rule.Classify(classes, r, epsilon)
		}
	}
}

func liveRows(s pal.Snapshot) (rows []int) {
	for row, class := range s.Classes {
		if class != pal.Discarded {
			rows = append(rows, row)
		}
	}
	return rows
}

// narrowest is PAL with the comparison of widths the wrong way round.
type narrowest struct{ *pal.Search }

func (n narrowest) Ask() (algorithm.Request, error) {
	s, err := n.Snapshot()
	if err != nil || !slices.Contains(s.Classes, pal.Undecided) {
		return algorithm.Request{}, err
	}
	rows := liveRows(s)
	return algorithm.Request{X: []float64{float64(rows[floats.MinIdx(list.Map(rows, s.Rectangles.Width))])}}, nil
}

// forgetful is PAL whose rectangles are just the latest intervals.
type forgetful struct{ *pal.Search }

func (f forgetful) Snapshot() (pal.Snapshot, error) {
	s, err := f.Search.Snapshot()
	if err != nil {
		return s, err
	}
	reach := math.Sqrt(bounds.Beta(s.Objectives, len(s.Classes), s.Iteration, 0.05))
	floats.AddScaledTo(s.Lo, s.Mean, -reach, s.Deviation)
	floats.AddScaledTo(s.Up, s.Mean, reach, s.Deviation)
	s.Width = slices.Max(list.Map(liveRows(s), s.Rectangles.Width))
	return s, nil
}
