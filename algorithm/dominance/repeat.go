package dominance

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// worthRepeating returns a noisy member whose place is in doubt, but would be proved
// by one more measurement that left the means as they are. Without one it returns −1.
// So nothing is spent on ties, or on noise that a repeat cannot overcome.
func (p *Pool) worthRepeating(relations []Relation, survivors int) int {
	for i, m := range p.Members {
		if m.Noise != nil && !p.proves(relations, i, survivors) && p.repeated(i).proves(relations, i, survivors) {
			return i
		}
	}
	return -1
}

// repeated returns the pool with the deviations that remain once member i is measured
// again. With s its deviation, c its covariances and ν the noise, that takes c·cᵀ/(s² + ν²)
// from the covariance.
func (p *Pool) repeated(i int) *Pool {
	after := p.Clone()
	for k, noise := range p.Members[i].Noise {
		deviation := p.Members[i].SD[k]
		total := math.Hypot(deviation, noise)
		if total == 0 {
			continue
		}
		if len(p.Cov) == 0 {
			after.Members[i].SD[k] *= noise / total
			continue
		}
		shared := mat.Col(nil, i, p.Cov[k])
		after.Cov[k].SymRankOne(after.Cov[k], -1/(total*total), mat.NewVecDense(len(shared), shared))
		for j, m := range after.Members {
			m.SD[k] = math.Sqrt(max(after.Cov[k].At(j, j), 0))
		}
	}
	return after
}
