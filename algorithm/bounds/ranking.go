package bounds

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/number"
)

const (
	maxVariables   = 200
	maxConstraints = 2500
	// Relative sizes below this are what rounding leaves of an exact zero.
	negligible = 1e-12
)

// Estimate is a computed probability. The true one lies within Error of Value,
// at a confidence of about 99.9 %.
type Estimate struct{ Value, Error float64 }

// Orthant returns P(y ≤ 0) for a normal vector y of up to 200 components. The
// covariance may be singular. The work ends once Error is within the tolerance
// (0 means 1e-4), or after a few seconds' worth of samples with a larger Error.
// Equal arguments give equal results.
func Orthant(mean []float64, covariance mat.Symmetric, tolerance float64) (Estimate, error) {
	variables, err := factorize(mean, covariance)
	if err != nil {
		return Estimate{}, err
	}
	return allNonPositive(variables, tolerance)
}

// RankingProbability returns the probability that no member of a rank has a
// higher value than a member of the next (T7). Ranks hold indices into the normal
// vector of values, best rank first, and may give up to 2,500 such pairs. The
// other arguments are those of [Orthant].
func RankingProbability(mean []float64, covariance mat.Symmetric, ranks [][]int, tolerance float64) (Estimate, error) {
	members, err := factorize(mean, covariance)
	if err != nil {
		return Estimate{}, err
	}
	if err := checkRanks(ranks, len(mean)); err != nil {
		return Estimate{}, err
	}
	var differences []affine
	for r := 1; r < len(ranks); r++ {
		for _, better := range ranks[r-1] {
			for _, worse := range ranks[r] {
				differences = append(differences, members[better].minus(members[worse]))
			}
		}
	}
	if len(differences) > maxConstraints {
		return Estimate{}, fmt.Errorf("adjacent ranks give %d pairs; the limit is %d", len(differences), maxConstraints)
	}
	return allNonPositive(differences, tolerance)
}

// SelectionErrors bounds the expected number of wrongly chosen members when the
// best survivors of a population are taken from a ranking that is right with
// probability p (T8). The cut must fall between two ranks, or inside one that is
// then ordered exactly.
func SelectionErrors(survivors, population int, p float64) float64 {
	if survivors < 0 || survivors > population || !(p >= 0 && p <= 1) {
		return math.NaN()
	}
	return float64(min(survivors, population-survivors)) * (1 - p)
}

func checkRanks(ranks [][]int, members int) error {
	ranked := make([]bool, members)
	for r, rank := range ranks {
		if len(rank) == 0 {
			return fmt.Errorf("rank %d is empty", r)
		}
		for _, i := range rank {
			if i < 0 || i >= members {
				return fmt.Errorf("rank %d names member %d, but there are %d members", r, i, members)
			}
			if ranked[i] {
				return fmt.Errorf("member %d is ranked twice", i)
			}
			ranked[i] = true
		}
	}
	return nil
}

// affine is the normal variable mean + loading·ξ, with ξ standard normal.
type affine struct {
	mean    float64
	loading []float64
}

func (a affine) minus(b affine) affine {
	loading := floats.SubTo(make([]float64, len(a.loading)), a.loading, b.loading)
	if floats.Norm(loading, 2) <= negligible*floats.Norm(a.loading, 2) {
		clear(loading)
	}
	return affine{a.mean - b.mean, loading}
}

// factorize writes each component in terms of one shared ξ. It decomposes the
// correlation matrix, so that variances of any size keep their accuracy.
func factorize(mean []float64, covariance mat.Symmetric) ([]affine, error) {
	n := len(mean)
	switch {
	case n == 0 || n > maxVariables:
		return nil, fmt.Errorf("the mean has %d components; it must have from 1 to %d", n, maxVariables)
	case covariance == nil || covariance.SymmetricDim() != n:
		return nil, fmt.Errorf("the covariance must be %d×%d, to match the mean", n, n)
	case !number.AllFinite(mean):
		return nil, errors.New("the mean is not finite")
	}
	correlation, err := correlationOf(covariance)
	if err != nil {
		return nil, err
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(correlation, true) {
		return nil, errors.New("the covariance has no eigendecomposition")
	}
	variables := make([]affine, n)
	for i := range variables {
		variables[i] = affine{mean[i], make([]float64, n)}
		for k, value := range eigen.RawValues() {
			if value > negligible/10 {
				variables[i].loading[k] = math.Sqrt(covariance.At(i, i)) * math.Sqrt(value) * eigen.RawQ().At(i, k)
			}
		}
	}
	return variables, nil
}

// correlationOf also checks that the covariance is positive semidefinite.
func correlationOf(covariance mat.Symmetric) (*mat.SymDense, error) {
	n := covariance.SymmetricDim()
	correlation := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			entry := covariance.At(i, j)
			if entry == 0 {
				continue
			}
			rho := entry / math.Sqrt(covariance.At(i, i)) / math.Sqrt(covariance.At(j, j))
			if !number.Finite(rho) {
				return nil, fmt.Errorf("the covariance is not finite and positive semidefinite at entry (%d, %d)", i, j)
			}
			correlation.SetSym(i, j, rho)
		}
	}
	padded := mat.NewSymDense(n, nil)
	padded.CopySym(correlation)
	for i := range n {
		padded.SetSym(i, i, 1+roundingSlack*float64(n))
	}
	if !new(mat.Cholesky).Factorize(padded) {
		return nil, errors.New("the covariance is not positive semidefinite")
	}
	return correlation, nil
}
