package threshold

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
)

// The values that zero options stand for.
const (
	DefaultRate   = 0.95
	DefaultLevel  = 0.05
	DefaultFactor = 0.1
)

// Off is ε = ∞: only the selection asks for evaluations.
type Off struct{}

// Next implements Schedule.
func (Off) Next(pool *dominance.Pool) []float64 { return Constant{math.Inf(1)}.Next(pool) }

// Constant is the schedule that Volz's 2017 report analyses. Unless ties are
// evaluated, it ends linear convergence once the values differ by about ε.
type Constant struct {
	// Epsilon applies to every objective. Zero evaluates everything.
	Epsilon float64
}

// Next implements Schedule.
func (c Constant) Next(pool *dominance.Pool) []float64 {
	return slices.Repeat([]float64{c.Epsilon}, pool.Objectives())
}

// Validate reports a negative ε.
func (c Constant) Validate() error {
	if !(c.Epsilon >= 0) {
		return fmt.Errorf("ε cannot be %g", c.Epsilon)
	}
	return nil
}

// Geometric is ε = Start·Rate^g in generation g, counted from 0.
type Geometric struct {
	// Start is the first ε. Zero means the standard deviation of each
	// objective in the first pool where it varies.
	Start float64
	// Rate lies in (0, 1]. Zero means DefaultRate.
	Rate float64

	epsilon []float64
	started []bool
}

// Next implements Schedule.
func (g *Geometric) Next(pool *dominance.Pool) []float64 {
	if g.epsilon == nil {
		g.epsilon, g.started = make([]float64, pool.Objectives()), make([]bool, pool.Objectives())
	}
	for k := range g.epsilon {
		if g.started[k] {
			g.epsilon[k] *= cmp.Or(g.Rate, DefaultRate)
			continue
		}
		g.epsilon[k] = cmp.Or(g.Start, deviation(pool, k))
		g.started[k] = g.epsilon[k] > 0
	}
	return slices.Clone(g.epsilon)
}

// Validate reports options that are out of range.
func (g *Geometric) Validate() error {
	if !(g.Rate >= 0 && g.Rate <= 1) {
		return fmt.Errorf("the rate of a geometric ε must lie between 0 and 1, not %g", g.Rate)
	}
	return Constant{g.Start}.Validate()
}

// Quantile is the schedule of SAPEO as published: ε is the lowest value so far
// of a quantile of the distances between the members' values. Distances of zero
// are skipped, since one batch of duplicates would fix ε at 0 for good.
type Quantile struct {
	// Level lies in (0, 1]. Zero means DefaultLevel.
	Level float64

	epsilon, distances []float64
}

// Next implements Schedule.
func (q *Quantile) Next(pool *dominance.Pool) []float64 {
	if q.epsilon == nil {
		q.epsilon = Off{}.Next(pool)
	}
	for k, epsilon := range q.epsilon {
		values := column(pool, k)
		slices.Sort(values)
		// Only distances below ε can lower it, and they soon are few.
		q.distances = q.distances[:0]
		pairs, larger := 0, 0
		for _, v := range values {
			for larger < len(values) && values[larger] <= v {
				larger++
			}
			pairs += len(values) - larger
			for j := larger; j < len(values) && values[j]-v < epsilon; j++ {
				q.distances = append(q.distances, values[j]-v)
			}
		}
		if rank := int(math.Ceil(cmp.Or(q.Level, DefaultLevel) * float64(pairs))); 0 < rank && rank <= len(q.distances) {
			slices.Sort(q.distances)
			q.epsilon[k] = q.distances[rank-1]
		}
	}
	return slices.Clone(q.epsilon)
}

// Validate reports a level that is out of range.
func (q *Quantile) Validate() error {
	if !(q.Level >= 0 && q.Level <= 1) {
		return fmt.Errorf("the quantile that sets ε must lie between 0 and 1, not %g", q.Level)
	}
	return nil
}

// Proportional is ε = Factor × the standard deviation of the pool's values. It
// follows the search down and up again, which keeps convergence linear. On the
// sphere a factor of 0.1 keeps at least 84 % of the progress, and one above
// 0.37 can make a chain that ends in p regress (N3 in docs/theory.md).
type Proportional struct {
	// Factor is positive. Zero means DefaultFactor.
	Factor float64
}

// Next implements Schedule.
func (p Proportional) Next(pool *dominance.Pool) []float64 {
	epsilon := make([]float64, pool.Objectives())
	for k := range epsilon {
		epsilon[k] = cmp.Or(p.Factor, DefaultFactor) * deviation(pool, k)
	}
	return epsilon
}

// Validate reports a factor that is negative or not finite.
func (p Proportional) Validate() error {
	if !(p.Factor >= 0) || math.IsInf(p.Factor, 0) {
		return fmt.Errorf("the factor of a proportional ε cannot be %g", p.Factor)
	}
	return nil
}

// column returns the finite values of objective k, leaving out failed trials.
func column(pool *dominance.Pool, k int) []float64 {
	return list.Filter(list.Map(pool.Members, func(m dominance.Member) float64 { return m.Value[k] }), number.Finite)
}

// deviation is 0, which means "evaluate", where the pool shows no spread.
func deviation(pool *dominance.Pool, k int) float64 {
	if sd := stat.StdDev(column(pool, k), nil); number.Finite(sd) {
		return sd
	}
	return 0
}
