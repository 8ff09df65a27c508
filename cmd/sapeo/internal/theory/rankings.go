package theory

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/internal/list"
)

// normal is a multivariate normal law whose covariance may be singular.
type normal struct {
	mean    []float64
	loading *mat.Dense
}

func newNormal(mean []float64, covariance *mat.SymDense) normal {
	var eigen mat.EigenSym
	if !eigen.Factorize(covariance, true) {
		abortOn(errors.New("a covariance has no eigendecomposition"))
	}
	var loading mat.Dense
	loading.Apply(func(_, k int, q float64) float64 { return q * math.Sqrt(max(0, eigen.RawValues()[k])) }, eigen.RawQ())
	return normal{mean, &loading}
}

func (n normal) draw(random *rand.Rand) []float64 {
	xi := list.Map(n.mean, func(float64) float64 { return random.NormFloat64() })
	x := slices.Clone(n.mean)
	for i := range x {
		x[i] += floats.Dot(n.loading.RawRowView(i), xi)
	}
	return x
}

// squaredExponential is written out here, so that what is drawn from a prior
// does not depend on the models under test.
func squaredExponential(x [][]float64, length float64) *mat.SymDense {
	kernel := mat.NewSymDense(len(x), nil)
	for i := range x {
		for j := range i + 1 {
			r := floats.Distance(x[i], x[j], 2) / length
			kernel.SetSym(i, j, math.Exp(-r*r/2))
		}
	}
	return kernel
}

// population is a set of predictions, with the ranks that relation u gives them.
type population struct {
	normal
	pool  *dominance.Pool
	ranks [][]int
	right bounds.Estimate
}

func (l *lab) rank(mean []float64, covariance *mat.SymDense, alpha float64) population {
	pool := poolOf(mean, covariance, alpha)
	ranks := new(dominance.Sorter).Sort(pool, l.u)
	return population{newNormal(mean, covariance), pool, ranks, must(l.rankingProbability(mean, covariance, ranks, 3e-4))}
}

// populations returns six predictions each, with errors made of 1 to 8 factors.
// Their means spread with the intervals, so that u finds several ranks at any α.
func (l *lab) populations() (populations []population) {
	const members = 6
	for _, factors := range []int{1, 2, 3, 4, 6, 8} {
		loading, mean := mat.NewDense(members, factors, nil), make([]float64, members)
		for i := range mean {
			mean[i] = 2 * bounds.Z(l.Alpha) * (float64(i) + l.random.Float64())
			row := list.Map(make([]float64, factors), func(float64) float64 { return l.random.NormFloat64() })
			floats.Scale((0.3+2*l.random.Float64())/floats.Norm(row, 2), row)
			loading.SetRow(i, row)
		}
		var covariance mat.SymDense
		covariance.SymOuterK(1, loading)
		populations = append(populations, l.rank(mean, &covariance, l.Alpha))
	}
	return populations
}

func independent(deviations ...float64) *mat.SymDense {
	covariance := mat.NewSymDense(len(deviations), nil)
	for i, s := range deviations {
		covariance.SetSym(i, i, s*s)
	}
	return covariance
}

func (n normal) inOrder(random *rand.Rand, draws int, ranks [][]int) (right share) {
	for range draws {
		x, ordered := n.draw(random), true
		for r, rank := range ranks[1:] {
			for _, worse := range rank {
				ordered = ordered && !slices.ContainsFunc(ranks[r], func(better int) bool { return x[better] > x[worse] })
			}
		}
		right.add(ordered)
	}
	return right
}

func wholeRanking(l *lab) {
	// Error is a 99.9 % limit; twice that is beyond the risk of a verdict.
	for _, p := range l.populations() {
		l.test("P(u's ranking is right)", fmt.Sprint(p.ranks), around(p.right.Value, 2*p.right.Error), p.inOrder(l.random, l.Trials, p.ranks))
	}
	twoByTwo := [][]int{{0, 1}, {2, 3}}
	equal := must(l.rankingProbability(make([]float64, 4), independent(1, 1, 1, 1), twoByTwo, 0))
	l.test("equal members give ∏nᵢ!/(Σnᵢ)!", fmt.Sprint(twoByTwo), exactly(2.0*2/24), computed{equal.Value, equal.Error})

	comparisons := mat.NewDense(4, 4, []float64{1, 0, -1, 0, 1, 0, 0, -1, 0, 1, -1, 0, 0, 1, 0, -1})
	var svd mat.SVD
	if !svd.Factorize(comparisons, mat.SVDNone) {
		abortOn(errors.New("the matrix B has no singular values"))
	}
	l.control("printed eq. 30: B⁻¹ exists, so B has full rank", fmt.Sprint(twoByTwo), exactly(4), count(svd.Rank(1e-12)))
}

// wronglySelected returns how many of those that fronts of u, then p, select are
// not among the truly best.
func (l *lab) wronglySelected(p population, survivors, draws int) average {
	selection := l.fronts(l.u, l.p)
	selected := selection.Select(p.pool, survivors, nil).Order[:survivors]
	wrong := average{rare: float64(survivors)}
	for range draws {
		x := p.draw(l.random)
		cut := slices.Sorted(slices.Values(x))[survivors-1]
		wrong.add(float64(shareOf(selected, func(i int) bool { return x[i] > cut }).hits))
	}
	return wrong
}

func selectionErrors(l *lab) {
	for _, p := range l.populations() {
		survivors := 0
		for _, rank := range p.ranks[:len(p.ranks)-1] {
			survivors += len(rank)
			bound := bounds.SelectionErrors(survivors, len(p.mean), max(0, p.right.Value-2*p.right.Error))
			l.test("wrong survivors", fmt.Sprint(p.ranks, " μ=", survivors), atMost(bound), l.wronglySelected(p, survivors, l.Trials/2))
		}
	}
	const where = "intervals [0,1] [0,10] [2,3]"
	z := bounds.Z(paperAlpha)
	trap := l.rank([]float64{0.5, 5, 2.5}, independent(0.5/z, 5/z, 0.5/z), paperAlpha)
	wrong := l.wronglySelected(trap, 2, paperTrials)
	l.test("attained when one member is dropped", where, around(bounds.SelectionErrors(2, 3, trap.right.Value), 2*trap.right.Error), wrong)
	l.control("if each of the two pairs risked only α/2", where, atMost(paperAlpha), wrong)

	tied := l.rank([]float64{0, 0.1, 0.2, 0.3}, independent(1, 1, 1, 1), paperAlpha)
	l.control("printed eq. 31: μ(1−p) for any cut", "inside a single rank", atMost(2*(1-tied.right.Value)), l.wronglySelected(tied, 2, 10_000))
}
