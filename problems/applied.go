package problems

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Application is a kind of single-objective problem that practice brings, and
// BBOB does not: curve fits, uneven boxes, optima on the boundary, noise. None
// is a sum of one term per variable, and each has the least value 0.
type Application int

// The applications.
const (
	DecayFit    Application = iota // amplitudes and rates of a sum of exponentials
	PeakFit                        // heights, places and widths of Gaussian peaks
	RationalFit                    // the coefficients of a ratio of polynomials
	Kinetics                       // the rates of a chain of reactions
	RobustFit                      // linear regression by absolute errors
	MinimaxFit                     // linear regression by the largest error
	Logistic                       // logistic regression
	UnevenBox                      // linear regression in units from 10⁻⁶ to 10⁶
	Boundary                       // a quadratic with half of its optimum on the bounds
	Tridiagonal                    // a discretised nonlinear boundary-value problem
	Rippled                        // a regression with local minima
	NoisyFit                       // a regression with 5 % noise
	// Applications is their number.
	Applications = iota
)

func (a Application) String() string {
	if a < 0 || a >= Applications {
		return fmt.Sprintf("Application(%d)", int(a))
	}
	return applications[a].name
}

// A fit compares a response with the response to hidden parameters.
type fit struct {
	name string
	// ranges are those of the variables, repeated as often as needed.
	ranges   [][2]float64
	response func(x []float64, design [][]float64) []float64
	loss     func(got, want []float64) float64
}

var applications = [Applications]fit{
	{"decay fit", [][2]float64{{0, 10}, {0.05, 5}}, curve(decay), squaredDistance},
	{"peak fit", [][2]float64{{0, 5}, {0, 1}, {0.05, 0.4}}, curve(peaks), squaredDistance},
	{"rational fit", [][2]float64{{-5, 10}, {0, 4}}, curve(rational), squaredDistance},
	{"kinetics", [][2]float64{{0.1, 8}}, kinetics, squaredDistance},
	{"robust fit", [][2]float64{{-3, 10}}, linear, distance(1)},
	{"minimax fit", [][2]float64{{-3, 10}}, linear, distance(math.Inf(1))},
	{"logistic regression", [][2]float64{{-2, 3}}, linear, divergence},
	{"uneven box", [][2]float64{{0, 1e-6}, {-1e6, 3e6}, {100, 101}, {-0.03, 0.01}}, linear, squaredDistance},
	{"optimum on the boundary", [][2]float64{{0, 4}}, linear, squaredDistance},
	{"tridiagonal system", [][2]float64{{-2, 0.5}}, tridiagonal, squaredDistance},
	{"rippled fit", [][2]float64{{-3, 10}}, linear, rippled},
	{"noisy fit", [][2]float64{{-3, 10}}, linear, squaredDistance},
}

// New returns the application with hidden parameters and data drawn from seed.
func (a Application) New(dimension int, seed uint64) (*Classic, error) {
	if a < 0 || a >= Applications || dimension < 2 {
		return nil, fmt.Errorf("there is no %v in %d dimensions", a, dimension)
	}
	f := applications[a]
	space, hidden, design := a.draw(dimension, seed)
	want := f.response(hidden, design)
	values := func(dst, x []float64) []float64 {
		value := f.loss(f.response(x, design), want)
		for i := 0; a == Boundary && i < len(x); i += 2 {
			value += 10 * x[i] // pushes against the bound
		}
		if a == NoisyFit { // drawn from the value's last bits, so that runs repeat
			value *= math.Exp(0.05 * rand.New(rand.NewPCG(seed, math.Float64bits(value))).NormFloat64())
		}
		return append(dst, value)
	}
	return &Classic{Ideal: []float64{0}, Nadir: []float64{0}, space: space, values: values}, nil
}

// draw returns an instance, whose optimum lies at the hidden parameters.
func (a Application) draw(dimension int, seed uint64) (space Space, hidden []float64, design [][]float64) {
	ranges, rng := applications[a].ranges, rand.New(rand.NewPCG(seed, uint64(a)))
	space, hidden = make(Space, dimension), make([]float64, dimension)
	for i := range space {
		r := ranges[i%len(ranges)]
		space[i], hidden[i] = Variable{Min: r[0], Max: r[1]}, r[0]+(r[1]-r[0])*(0.02+0.96*rng.Float64())
		if a == Boundary && i%2 == 0 {
			hidden[i] = 0
		}
	}
	return space, hidden, correlatedDesign(space, rng)
}

// correlatedDesign draws regressors whose neighbours correlate by 0.8, scaled
// to each variable's range.
func correlatedDesign(space Space, rng *rand.Rand) [][]float64 {
	design := make([][]float64, min(4*len(space), len(space)+200))
	for row := range design {
		z := rng.NormFloat64()
		for _, v := range space {
			z = 0.8*z + 0.6*rng.NormFloat64()
			design[row] = append(design[row], 5*z/(v.Max-v.Min))
		}
	}
	return design
}

func linear(x []float64, design [][]float64) []float64 {
	y := make([]float64, len(design))
	for i, row := range design {
		y[i] = floats.Dot(row, x)
	}
	return y
}

// curve samples a model at 40 places between 0 and 1.
func curve(model func(x []float64, t float64) float64) func([]float64, [][]float64) []float64 {
	return func(x []float64, _ [][]float64) []float64 {
		y := floats.Span(make([]float64, 40), 0, 1)
		for i, t := range y {
			y[i] = model(x, t)
		}
		return y
	}
}

func decay(x []float64, t float64) (y float64) {
	for term := range slices.Chunk(x, 2) {
		term = append(term, 0) // a last amplitude is an offset
		y += term[0] * math.Exp(-4*term[1]*t)
	}
	return y
}

func peaks(x []float64, t float64) (y float64) {
	for peak := range slices.Chunk(x, 3) {
		peak = append(peak, []float64{0, 0.5, 0.2}[len(peak):]...)
		z := (t - peak[1]) / peak[2]
		y += peak[0] * math.Exp(-z*z/2)
	}
	return y
}

func rational(x []float64, t float64) float64 {
	numerator, denominator, power := 0.0, 1.0, 1.0
	for term := range slices.Chunk(x, 2) {
		term = append(term, 0)
		numerator += term[0] * power
		power *= 2 * t
		denominator += term[1] * power
	}
	return numerator / denominator
}

// kinetics integrates A₁ → A₂ → … by the implicit Euler method, from equal amounts.
func kinetics(rates []float64, _ [][]float64) (history []float64) {
	const step = 0.1
	amounts := slices.Repeat([]float64{1}, len(rates))
	for range 20 {
		inflow := 0.0
		for i, rate := range rates {
			amounts[i] = (amounts[i] + step*inflow) / (1 + step*rate)
			inflow = rate * amounts[i]
		}
		history = append(history, amounts...)
	}
	return history
}

// tridiagonal is the system of Broyden (1965).
func tridiagonal(x []float64, _ [][]float64) []float64 {
	padded, y := slices.Concat([]float64{0}, x, []float64{0}), make([]float64, len(x))
	for i, v := range x {
		y[i] = (3-2*v)*v - padded[i] - 2*padded[i+2]
	}
	return y
}

func distance(norm float64) func(got, want []float64) float64 {
	return func(got, want []float64) float64 { return floats.Distance(got, want, norm) }
}

// divergence is the excess cross-entropy of logits over the true ones.
func divergence(got, want []float64) (sum float64) {
	softplus := func(z float64) float64 { return max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) }
	for i, z := range want {
		sum += softplus(got[i]) - softplus(z) - (got[i]-z)/(1+math.Exp(-z))
	}
	return max(sum, 0)
}

func rippled(got, want []float64) float64 { return ripple(floats.SubTo(got, got, want), 0, 2, 4) }
