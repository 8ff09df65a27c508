package kriging

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/number"
)

func uniformPoints(random *rand.Rand, n, dimension int) [][]float64 {
	x := make([][]float64, n)
	for i := range x {
		for range dimension {
			x[i] = append(x[i], 2*random.Float64()-1)
		}
	}
	return x
}

func valuesOf(f func([]float64) float64, x [][]float64) []float64 {
	y := make([]float64, len(x))
	for i, point := range x {
		y[i] = f(point)
	}
	return y
}

func wavy(x []float64) float64 { return 3 + math.Sin(3*x[0]) + x[1]*math.Exp(x[len(x)-1]) }
func bowl(x []float64) float64 { return floats.Dot(x, x) + x[0]*x[1] - x[1] }

// eachSetting runs test on a fit of two outputs for every kernel and trend, with varying options.
func eachSetting(t *testing.T, test func(t *testing.T, p *Process, x [][]float64, y []float64)) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for kernel := Matern52; kernel <= SquaredExponential; kernel++ {
		for trend := ZeroMean; trend <= Quadratic; trend++ {
			p := &Process{Kernel: kernel, Trend: trend, Nugget: 1e-3, Lengths: []float64{0.7, 1.3, 0.9}}
			switch (int(kernel) + int(trend) + 1) % 5 {
			case 1:
				p.Lengths = p.Lengths[:1]
			case 2:
				p.Metric = mat.NewDense(3, 3, []float64{1, 0.3, 0, -0.5, 1, 0.2, 0.1, 0, 0.8})
			case 3:
				p.Variance = 2
			case 4:
				p.Unrestricted = true
			}
			x := uniformPoints(random, 15+random.IntN(30), 3)
			y := valuesOf(wavy, x)
			require.NoError(t, p.Fit(x, valuesOf(bowl, x), y))
			t.Run(fmt.Sprintf("kernel %d trend %d", kernel, trend), func(t *testing.T) { test(t, p, x, y) })
		}
	}
}

// textbook is Kriging by the bordered system [K F; Fᵀ 0], with no care for cost.
type textbook struct {
	*Process
	x        [][]float64
	bordered *mat.Dense
	weights  mat.VecDense
	variance float64
	deviance float64
}

func (b *textbook) correlation(x, y []float64) float64 {
	gap := mat.NewVecDense(len(x), floats.SubTo(make([]float64, len(x)), x, y))
	if b.Metric != nil {
		gap.MulVec(b.Metric, mat.VecDenseCopyOf(gap))
	}
	d := 0.0
	for a := range x {
		d = math.Hypot(d, gap.AtVec(a)/b.Lengths[a%len(b.Lengths)])
	}
	r3, r5 := math.Sqrt(3)*d, math.Sqrt(5)*d
	return []float64{(1 + r5 + r5*r5/3) * math.Exp(-r5), (1 + r3) * math.Exp(-r3), math.Exp(-d * d / 2)}[b.Kernel]
}

func (b *textbook) column(x []float64) *mat.VecDense {
	column := valuesOf(func(y []float64) float64 { return b.correlation(x, y) }, b.x)
	terms := []float64{1, x[0], x[1], x[2], x[0] * x[0], x[1] * x[1], x[2] * x[2], x[0] * x[1], x[0] * x[2], x[1] * x[2]}
	if b.Trend == Spherical {
		z := mat.NewVecDense(3, slices.Clone(x))
		if b.Metric != nil {
			z.MulVec(b.Metric, mat.VecDenseCopyOf(z))
		}
		terms[4] = mat.Dot(z, z)
	}
	column = append(column, terms[:b.Trend.Terms(3)]...)
	return mat.NewVecDense(len(column), column)
}

func newTextbook(t *testing.T, p *Process, x [][]float64, y []float64) *textbook {
	t.Helper()
	n, terms := len(x), p.Trend.Terms(3)
	b := &textbook{Process: p, x: x, bordered: mat.NewDense(n+terms, n+terms, nil)}
	for i, point := range x {
		column := b.column(point).RawVector().Data
		column[i] += p.Nugget
		if p.Noises != nil {
			column[i] += p.Noises[i]
		}
		b.bordered.SetRow(i, column)
		b.bordered.SetCol(i, column)
	}
	values := mat.NewVecDense(n+terms, slices.Concat(y, make([]float64, terms)))
	require.NoError(t, b.weights.SolveVec(b.bordered, values))
	misfit, freedom := mat.Dot(values, &b.weights), float64(n-terms)
	logDet, _ := mat.LogDet(b.bordered)
	if p.Unrestricted {
		freedom = float64(n)
		logDet, _ = mat.LogDet(b.bordered.Slice(0, n, 0, n))
	}
	if b.variance = p.Variance; b.variance == 0 {
		b.variance = misfit / freedom
	}
	b.deviance = freedom*math.Log(2*math.Pi*b.variance) + misfit/b.variance + logDet
	return b
}

func (b *textbook) mean(x []float64) float64 { return mat.Dot(b.column(x), &b.weights) }

func (b *textbook) covariance(x, y []float64) float64 {
	var solved mat.VecDense
	_ = solved.SolveVec(b.bordered, b.column(y))
	return b.variance * (b.correlation(x, y) - mat.Dot(b.column(x), &solved))
}

func requireMatchesTextbook(t *testing.T, p *Process, x [][]float64, y []float64) {
	t.Helper()
	want := newTextbook(t, p, x, y)
	at := uniformPoints(rand.New(rand.NewPCG(3, 4)), 37, 3)
	mean, deviation, jointMean := make([]float64, len(at)), make([]float64, len(at)), make([]float64, len(at))
	var joint mat.SymDense
	p.Predict(1, at, mean, deviation)
	p.Covariance(1, at, jointMean, &joint)
	require.Equal(t, mean, jointMean)
	for i, point := range at {
		require.InDelta(t, want.mean(point), mean[i], 1e-9)
		require.InEpsilon(t, math.Sqrt(want.covariance(point, point)), deviation[i], 1e-7)
		require.InDelta(t, want.covariance(point, at[9]), joint.At(i, 9), 1e-9)
	}
}

func TestPredictionsMatchTextbook(t *testing.T) { eachSetting(t, requireMatchesTextbook) }

func TestUnequalNoisesMatchTextbook(t *testing.T) {
	eachSetting(t, func(t *testing.T, p *Process, x [][]float64, y []float64) {
		p.Noises = valuesOf(func(point []float64) float64 { return point[0] * point[0] }, x)
		require.NoError(t, p.Fit(x, y, y))
		requireMatchesTextbook(t, p, x, y)
		require.ErrorContains(t, p.Fit(x[1:], y[1:]), "as many noises")
	})
}

func TestAddMatchesTextbook(t *testing.T) {
	eachSetting(t, func(t *testing.T, p *Process, x [][]float64, y []float64) {
		for _, point := range uniformPoints(rand.New(rand.NewPCG(5, 6)), 20, 3) {
			x, y = append(x, point), append(y, wavy(point))
			require.NoError(t, p.Add(point, bowl(point), wavy(point)))
		}
		requireMatchesTextbook(t, p, x, y)
		require.NoError(t, p.Refit())
		requireMatchesTextbook(t, p, x, y)
	})
}

// The restricted likelihood is defined up to a constant that depends on the trend's basis.
func TestLikelihoodDifferencesMatchTextbook(t *testing.T) {
	eachSetting(t, func(t *testing.T, p *Process, x [][]float64, y []float64) {
		before := p.LogLikelihood(1) + newTextbook(t, p, x, y).deviance/2
		p.Lengths[0], p.Nugget = 2, 0.1
		floats.Scale(7, y)
		require.NoError(t, p.Refit())
		require.NoError(t, p.SetOutputs(y))
		assert.InDelta(t, before, p.LogLikelihood(0)+newTextbook(t, p, x, y).deviance/2, 1e-7)
		if p.Trend <= Constant || p.Unrestricted {
			assert.InDelta(t, 0, before, 1e-7)
		}
	})
}

func TestLikelihoodGradientMatchesDifferences(t *testing.T) {
	eachSetting(t, func(t *testing.T, p *Process, x [][]float64, y []float64) {
		require.NoError(t, p.SetOutputs(valuesOf(func(x []float64) float64 { return math.Abs(x[0]) }, x), y))
		var got likelihoodGradient
		p.differentiate(&got)
		slope := func(outputs []int, set func(h float64)) float64 {
			defer set(0)
			return fd.Derivative(func(h float64) (sum float64) {
				set(h)
				require.NoError(t, p.Refit())
				for _, k := range outputs {
					sum += p.LogLikelihood(k)
				}
				return sum
			}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-5})
		}
		both, nugget := []int{0, 1}, p.Nugget
		assert.InDelta(t, slope(both, func(h float64) { p.Nugget = nugget * math.Exp(h) }), got.Nugget, 1e-5)
		for i, length := range p.Lengths {
			set := func(h float64) { p.Lengths[i] = length * math.Exp(h) }
			assert.InDelta(t, slope(both, set), got.Lengths[i], 1e-5)
		}
		if metric := p.Metric; metric != nil {
			assert.InDelta(t, slope(both, func(h float64) {
				p.Metric = mat.DenseCopyOf(metric)
				floats.AddScaled(p.Metric.RawRowView(0), h*p.Lengths[0]/p.Lengths[2], metric.RawRowView(2))
			}), got.Metric.At(0, 2), 1e-5)
		}
	})
}

func TestLeaveOneOutMatchesRefitting(t *testing.T) {
	eachSetting(t, func(t *testing.T, p *Process, x [][]float64, y []float64) {
		residual, deviation := make([]float64, len(x)), make([]float64, len(x))
		p.LeaveOneOut(1, residual, deviation)
		last := len(x) - 1
		without := newTextbook(t, p, x[:last], y[:last])
		assert.InDelta(t, y[last]-without.mean(x[last]), residual[last], 1e-9)
		unit := math.Sqrt(without.covariance(x[last], x[last])/without.variance + p.Nugget)
		assert.InEpsilon(t, unit*p.SignalDeviation(1), deviation[last], 1e-7)
	})
}

func TestDerivativesMatchDifferences(t *testing.T) {
	eachSetting(t, func(t *testing.T, p *Process, x [][]float64, y []float64) {
		want, at := newTextbook(t, p, x, y), []float64{0.2, -0.4, 0.6}
		gradient := make([]float64, 3)
		var hessian, wantHessian mat.SymDense
		assert.InDelta(t, want.mean(at), p.Derivatives(1, at, gradient, &hessian), 1e-9)
		assert.InDeltaSlice(t, fd.Gradient(nil, want.mean, at, &fd.Settings{Formula: fd.Central}), gradient, 1e-6)
		fd.Hessian(&wantHessian, want.mean, at, &fd.Settings{Formula: fd.Central, Step: 1e-4})
		assert.True(t, mat.EqualApprox(&wantHessian, &hessian, 1e-4))
	})
}

func predictOne(p *Process, x ...float64) (mean, deviation float64) {
	means, deviations := []float64{0}, []float64{0}
	p.Predict(0, [][]float64{x}, means, deviations)
	return means[0], deviations[0]
}

func TestDuplicatesAreAveraged(t *testing.T) {
	for _, nugget := range []float64{0, 1e-300} {
		p := Process{Kernel: SquaredExponential, Nugget: nugget}
		require.NoError(t, p.Fit([][]float64{{0}, {1}, {1}}, []float64{0, 1, 2}))
		require.NoError(t, p.Add([]float64{1 + 1e-13}, 1.5))
		mean, deviation := predictOne(&p, 1)
		assert.InDelta(t, 1.5, mean, 0.2)
		assert.True(t, number.Finite(deviation))
	}
}

func TestDegenerateDataGiveFinitePredictions(t *testing.T) {
	line := [][]float64{{0, 5, 0}, {1, 5, 2}, {2, 5, 4}, {3, 5, 6}, {4, 5, 8}}
	for trend := Constant; trend <= Quadratic; trend++ {
		for n := 1; n <= len(line); n++ {
			p := Process{Trend: trend}
			require.NoError(t, p.Fit(line[:n], []float64{7, 7, 7, 7, 7}[:n], []float64{0, 1, 4, 9, 16}[:n]))
			require.NoError(t, p.Tune(Tuning{FixedNugget: true}))
			mean, deviation := predictOne(&p, 1.5, 6, 1)
			assert.Equal(t, []float64{7, 0}, []float64{mean, deviation})
			means, deviations := []float64{0, 0}, []float64{0, 0}
			p.Predict(1, [][]float64{line[n-1], {1.5, 6, 1}}, means, deviations)
			assert.InDelta(t, float64((n-1)*(n-1)), means[0], 1e-3)
			assert.True(t, number.AllFinite(means) && number.AllFinite(deviations) && number.Finite(p.LogLikelihood(0)))
		}
	}
}

func TestIllConditionedQuadraticIsRecovered(t *testing.T) {
	f := func(x []float64) float64 { return 1e6*math.Pow(x[0]+x[1]-0.3, 2) + math.Pow(x[0]-x[2], 2) + x[2]*x[2] }
	x := uniformPoints(rand.New(rand.NewPCG(1, 2)), 30, 3)
	p := Process{Trend: Quadratic, Lengths: []float64{20}}
	require.NoError(t, p.Fit(x, valuesOf(f, x)))
	mean, _ := predictOne(&p, 0, 0.3, 0)
	assert.InDelta(t, 0, mean, 1e-7)
}

func TestUnitsDoNotMatter(t *testing.T) {
	x := uniformPoints(rand.New(rand.NewPCG(1, 2)), 30, 2)
	predict := func(xUnit, yUnit, shift float64) []float64 {
		scaled := make([][]float64, len(x))
		for i := range x {
			scaled[i] = []float64{x[i][0] * xUnit, x[i][1] / xUnit}
		}
		p := Process{Trend: Diagonal, Lengths: []float64{xUnit, 1 / xUnit}}
		require.NoError(t, p.Fit(scaled, valuesOf(func(x []float64) float64 { return yUnit*wavy(x) + shift }, x)))
		require.NoError(t, p.Tune(Tuning{Steps: 3, FixedNugget: true}))
		mean, deviation := predictOne(&p, 0.1*xUnit, 0.2/xUnit)
		return []float64{(mean - shift) / yUnit, deviation / yUnit}
	}
	want := predict(1, 1, 0)
	assert.InEpsilonSlice(t, want, predict(1e-9, 1e-200, 0), 1e-4)
	assert.InEpsilonSlice(t, want, predict(1e12, 1e200, 0), 1e-4)
	assert.InEpsilonSlice(t, want, predict(1, 1, 1e9), 1e-3)
}

func TestTuneFindsNoiseAndIdleInput(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	x := uniformPoints(random, 120, 3)
	y := valuesOf(func(x []float64) float64 { return math.Sin(4*x[0]) + x[1]*x[1] + 0.05*random.NormFloat64() }, x)
	p := Process{Lengths: []float64{1, 1, 1}, Nugget: 1e-4}
	require.NoError(t, p.Fit(x, y))
	require.NoError(t, p.Tune(Tuning{}))
	assert.InEpsilon(t, 0.05, p.NoiseDeviation(0), 0.25)
	assert.Less(t, p.Lengths[0], p.Lengths[1])
	assert.Greater(t, p.Lengths[2], 10*p.Lengths[1])
	var gradient likelihoodGradient
	p.differentiate(&gradient)
	assert.InDeltaSlice(t, []float64{0, 0, 0}, append(gradient.Lengths[:2], gradient.Nugget), 0.3)

	require.NoError(t, p.Tune(Tuning{Length: Prior{Median: 2, Spread: 0.001}, Nugget: Prior{Min: 0.5}}))
	assert.InEpsilonSlice(t, []float64{2, 2, 2}, p.Lengths, 0.01)
	assert.InDelta(t, 0.5, p.Nugget, 1e-12)
}

func TestLargeBatchesEqualSmallOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	x, at := uniformPoints(random, 10, 2), uniformPoints(random, 3*share+5, 2)
	var p Process
	require.NoError(t, p.Fit(x, valuesOf(wavy, x)))
	means, deviations := make([]float64, len(at)), make([]float64, len(at))
	p.Predict(0, at, means, deviations)
	for i := len(at) - 1; i >= 0; i -= 101 {
		mean, deviation := predictOne(&p, at[i]...)
		require.Equal(t, []float64{mean, deviation}, []float64{means[i], deviations[i]})
	}
}

func TestBadInputIsAnError(t *testing.T) {
	x, y := [][]float64{{0, 0}, {1, 1}}, []float64{0, 1}
	fitted := new(Process)
	require.NoError(t, fitted.Fit(x, y))
	for _, test := range []struct {
		err  error
		want string
	}{
		{new(Process).Fit(nil, nil), "at least one point"},
		{new(Process).Fit(x), "at least one output"},
		{new(Process).Fit(x, []float64{0, math.NaN()}), "finite values"},
		{new(Process).Fit([][]float64{{0, 0}, {1}}, y), "finite coordinates"},
		{(&Process{Lengths: []float64{1, 2, 3}}).Fit(x, y), "3 lengths for 2 inputs"},
		{(&Process{Lengths: []float64{0}}).Fit(x, y), "positive"},
		{(&Process{Nugget: -1}).Fit(x, y), "not negative"},
		{(&Process{Kernel: 9}).Fit(x, y), "unknown kernel"},
		{(&Process{Metric: mat.NewDense(2, 2, []float64{math.NaN(), 0, 0, 1})}).Fit(x, y), "not finite"},
		{new(Process).Fit(make([][]float64, 1), nil), "one input"},
		{new(Process).Fit(slices.Repeat(x, MaxPoints), y), "20000 points"},
		{(&Process{Trend: Quadratic}).Fit([][]float64{make([]float64, 200)}, y[:1]), "20301 trend terms"},
		{new(Process).Refit(), "no points"},
		{fitted.Add(x[0], 1, 2), "not 1 finite values"},
		{fitted.Tune(Tuning{Length: Prior{Spread: 1}}), "median"},
	} {
		assert.ErrorContains(t, test.err, test.want)
	}
}

func TestFittingAgainDoesNotAllocate(t *testing.T) {
	x := uniformPoints(rand.New(rand.NewPCG(1, 2)), 40, 3)
	y, p := valuesOf(wavy, x), Process{Trend: Quadratic}
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		_ = p.Fit(x, y)
		_ = p.Tune(Tuning{Steps: 2})
	}))
}

func BenchmarkProcess(b *testing.B) {
	for _, size := range []struct{ n, dimension int }{{62, 5}, {172, 10}, {542, 20}} {
		random := rand.New(rand.NewPCG(1, 2))
		x, at := uniformPoints(random, size.n, size.dimension), uniformPoints(random, 32, size.dimension)
		y, mean, deviation := valuesOf(wavy, x), make([]float64, len(at)), make([]float64, len(at))
		p := Process{Trend: Quadratic}
		var gradient likelihoodGradient
		var joint mat.SymDense
		run := func(name string, f func()) {
			b.Run(fmt.Sprintf("%s/n=%d", name, size.n), func(b *testing.B) {
				require.NoError(b, p.Fit(x, y))
				for b.Loop() {
					f()
				}
			})
		}
		run("Fit", func() { _ = p.Fit(x, y) })
		run("FitAndAdd", func() { _, _ = p.Fit(x, y), p.Add(at[0], 1) })
		run("FitAndGradient", func() { _ = p.Fit(x, y); p.differentiate(&gradient) })
		run("32Means", func() { p.Predict(0, at, mean, nil) })
		run("32Deviations", func() { p.Predict(0, at, mean, deviation) })
		run("32Covariances", func() { p.Covariance(0, at, mean, &joint) })
		run("Hessian", func() { p.Derivatives(0, at[0], mean[:size.dimension], &joint) })
	}
}
