package pal

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// randomOrder measures rows in the seed's order and returns their Pareto set.
type randomOrder struct{ *ledger }

func (randomOrder) update() error            { return nil }
func (randomOrder) describe(*Snapshot) error { return nil }
func (r randomOrder) choose() (int, error)   { return r.randomRow(), nil }
func (r randomOrder) answer() []int          { return slices.Clone(r.front) }

func (r randomOrder) stop() algorithm.Reason {
	if len(r.spent)+len(r.known) >= r.rows && len(r.unmeasured()) == 0 {
		return algorithm.Exhausted
	}
	return ""
}

func (r randomOrder) promise(result *Result) error {
	if result.Stop == algorithm.Exhausted {
		result.Claim = make([]float64, r.objectives)
	} else {
		result.Caveat = "no guarantee: this baseline does not judge the rows that it has not measured"
	}
	return nil
}

// parEGO measures, after its random start, the row of greatest expected
// improvement in a random Chebyshev scalarisation.
type parEGO struct {
	randomOrder
	random *rand.Rand
	model  kriging.Process
}

func newParEGO(l *ledger) *parEGO {
	return &parEGO{randomOrder: randomOrder{l}, random: rand.New(rand.NewPCG(l.Seed, 2006))}
}

func (p *parEGO) choose() (int, error) {
	measured, candidates := p.measured(), p.unmeasured()
	if len(measured) < p.Initial || len(candidates) == len(p.pending) {
		return p.randomRow(), nil
	}
	costs := p.scalarize(measured)
	if err := fitTuned(&p.model, p.inputs.tuning(), p.inputs.points(nil, measured), costs); err != nil {
		return -1, err
	}
	mean, deviation := make([]float64, len(candidates)), make([]float64, len(candidates))
	p.inputs.inChunks(candidates, func(from int, x [][]float64) {
		p.model.Predict(0, x, mean[from:from+len(x)], deviation[from:from+len(x)])
	})
	lowest := slices.Min(costs)
	return p.best(candidates, func(i int) float64 {
		if deviation[i] == 0 {
			return max(lowest-mean[i], 0)
		}
		v := (lowest - mean[i]) / deviation[i]
		return deviation[i] * (v*bounds.NormalCDF(v) + bounds.NormalPDF(v))
	}), nil
}

// scalarize returns max λᵢgᵢ + 0.05·Σ λᵢgᵢ for the objectives g scaled to [0, 1].
func (p *parEGO) scalarize(rows []int) []float64 {
	largest, sum := make([]float64, len(rows)), make([]float64, len(rows))
	for j, weight := range p.weights() {
		scaled, _, _ := shares(p.valuesOf(rows, j))
		for i, g := range scaled {
			largest[i], sum[i] = max(largest[i], weight*g), sum[i]+weight*g
		}
	}
	return floats.AddScaledTo(largest, largest, 0.05, sum)
}

// weights draws λ uniformly from the simplex lattice, by stars and bars.
func (p *parEGO) weights() []float64 {
	steps := 4
	if p.objectives <= 2 {
		steps = 10
	}
	weights, j := make([]float64, p.objectives), 0
	for _, symbol := range p.random.Perm(steps + p.objectives - 1) {
		if symbol < steps {
			weights[j] += 1 / float64(steps)
		} else {
			j++
		}
	}
	return weights
}
