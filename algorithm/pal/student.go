package pal

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// student is Student's t law with twice this many degrees of freedom, at most 8.
// For an even number its distribution function is a short polynomial, which
// matters with a million rows.
type student int

func (t student) freedom() float64 { return 2 * float64(t) }

// terms returns the distribution function at z, and the last term of its series.
func (t student) terms(z float64) (cdf, last, cosine2 float64) {
	z = min(max(z, -1e9), 1e9)
	inverse := 1 / (t.freedom() + z*z)
	cosine2, last = t.freedom()*inverse, 1
	sum := 1.0
	for _, ratio := range seriesRatios[:t-1] {
		last *= cosine2 * ratio
		sum += last
	}
	return 0.5 + 0.5*z*math.Sqrt(inverse)*sum, last, cosine2
}

// seriesRatios holds (2k−1)/2k from k = 1.
var seriesRatios = [...]float64{1. / 2, 3. / 4, 5. / 6}

func (t student) cdf(z float64) float64 {
	cdf, _, _ := t.terms(z)
	return cdf
}

// shortfall returns the mean of max(z − T, 0).
func (t student) shortfall(z float64) float64 {
	cdf, last, cosine2 := t.terms(z)
	return max(z*cdf+last*math.Sqrt(t.freedom()*cosine2)/2, 0)
}

// reach returns the 97.5 % quantile.
func (t student) reach() float64 { return distuv.StudentsT{Sigma: 1, Nu: t.freedom()}.Quantile(0.975) }
