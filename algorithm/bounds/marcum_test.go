package bounds_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
)

func TestMarcumOfOrderOneHalfIsNormal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		a := math.Pow(10, 6*random.Float64()-2)
		b := math.Abs(a + 70*(random.Float64()-0.5))
		assert.InEpsilon(t, bounds.NormalCDF(a-b)+bounds.NormalCDF(-a-b), bounds.MarcumQ(0.5, a, b), 1e-9, "a=%v b=%v", a, b)
		assert.InEpsilon(t, bounds.NormalCDF(b-a)-bounds.NormalCDF(-a-b), bounds.MarcumP(0.5, a, b), 1e-9, "a=%v b=%v", a, b)
	}
}

// Q_{M+1} − Q_M is twice the χ² density with 2M+2 degrees of freedom.
func TestMarcumRecurrenceInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		order, a := math.Pow(10, 7.9*random.Float64()-3), math.Pow(10, 5*random.Float64()-2)
		b := math.Sqrt(a*a+2*order) + 10*random.Float64()
		step := bounds.NoncentralChi{K: 2*order + 2, Lambda: a}.Prob(b) / b
		assert.InEpsilon(t, bounds.MarcumQ(order+1, a, b), bounds.MarcumQ(order, a, b)+step, 1e-9, "M=%v a=%v b=%v", order, a, b)
	}
}

func TestCentralCaseMatchesGonum(t *testing.T) {
	for _, k := range []float64{0.3, 1, 2, 7.5, 80} {
		for _, x := range []float64{0.01, 1, 9, 100} {
			ours, theirs := bounds.NoncentralChi{K: k}, distuv.ChiSquared{K: k}
			root := math.Sqrt(x)
			assert.InEpsilon(t, theirs.CDF(x), ours.CDF(root), 1e-11)
			assert.InEpsilon(t, theirs.Survival(x), ours.Survival(root), 1e-11)
			assert.InEpsilon(t, theirs.Prob(x), ours.Prob(root)/(2*root), 1e-11)
		}
	}
}

func TestDensityIntegratesToCDF(t *testing.T) {
	for _, law := range []bounds.NoncentralChi{{K: 1, Lambda: 0.5}, {K: 3, Lambda: 2}, {K: 40, Lambda: 9}} {
		assert.InEpsilon(t, law.CDF(law.Lambda+1), quad.Fixed(law.Prob, 0, law.Lambda+1, 100, nil, 0), 1e-10)
	}
}

func TestEdgesOfTheSupport(t *testing.T) {
	law := bounds.NoncentralChi{K: 1, Lambda: 1}
	assert.Zero(t, law.CDF(-1))
	assert.Zero(t, law.Prob(-1))
	assert.Zero(t, law.Survival(math.Inf(1)))
	assert.Zero(t, law.Prob(math.Inf(1)))
	assert.InEpsilon(t, 2*bounds.NormalPDF(1), law.Prob(0), 1e-14)
	assert.InEpsilon(t, 2e-200*bounds.NormalPDF(1), law.CDF(1e-200), 1e-12)
}

func BenchmarkMarcumQ(b *testing.B) {
	for b.Loop() {
		bounds.MarcumQ(2.5, 10, 10)
	}
}
