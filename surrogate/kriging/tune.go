package kriging

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/internal/number"
)

// Prior is what is known of a positive hyperparameter before the data are seen.
type Prior struct {
	// Its logarithm is normal around that of Median, with deviation Spread. A
	// Spread of zero means that all values are equally likely.
	Median, Spread float64
	// Min and Max bound it. Zero means the default given in [Tuning].
	Min, Max float64
}

// Tuning configures [Process.Tune].
type Tuning struct {
	// Length applies to each length. The default bounds are 0.01 and 100 times
	// the extent of the points along it.
	Length Prior
	// Coupling and Solo apply to each of their kind, and have the default bounds 0.001 and 1000.
	Coupling, Solo Prior
	// Nugget has the default bounds 1e-10 and 10.
	Nugget Prior
	// FixedNugget leaves the nugget as it is.
	FixedNugget bool
	// Steps limits the quasi-Newton steps, each of which costs about three
	// fits. Zero means 50.
	Steps int
}

// Tune moves the lengths, couplings, solos and nugget, from their present values, to a local
// maximum of the priors times the likelihoods of all outputs that vary, and
// leaves p fitted with them. It writes into p.Lengths, whose size decides between
// one length and one for each input.
func (p *Process) Tune(t Tuning) error {
	if len(p.outputs) == 0 {
		return errNotFitted
	}
	if err := cmp.Or(t.Length.check(), t.Coupling.check(), t.Solo.check(), t.Nugget.check(), p.check(p.frame.inputs())); err != nil {
		return err
	}
	if len(p.Lengths) == 0 {
		p.Lengths = []float64{1}
	}
	s := &p.search
	s.start(p, t)
	if len(s.outputs) == 0 {
		return p.Refit()
	}
	value, err := s.evaluate(p, s.at)
	for step := 0; err == nil && step < cmp.Or(t.Steps, 50); step++ {
		before := value
		s.turn(p, step == 0)
		value, err = s.advance(p, value)
		if value-before < negligibleGain {
			break
		}
	}
	return err
}

func (r Prior) check() error {
	if !number.Finite(r.Median+r.Spread+r.Min+r.Max) || min(r.Median, r.Spread, r.Min, r.Max) < 0 ||
		r.Spread > 0 && r.Median == 0 || r.Max > 0 && r.Min > r.Max {
		return fmt.Errorf("kriging: prior %+v needs finite positive values, a median with its spread, and Min ≤ Max", r)
	}
	return nil
}

// logPrior is a Prior on the logarithm of a hyperparameter.
type logPrior struct{ mean, precision, low, high float64 }

func (r Prior) logarithmic(low, high float64) logPrior {
	high = cmp.Or(r.Max, max(high, r.Min))
	l := logPrior{low: math.Log(cmp.Or(r.Min, min(low, high))), high: math.Log(high)}
	if r.Spread > 0 {
		l.mean, l.precision = math.Log(r.Median), 1/(r.Spread*r.Spread)
	}
	return l
}

func (l logPrior) clamp(v float64) float64 { return min(max(v, l.low), l.high) }

const (
	negligibleGain = 1e-3 // in log-likelihood
	longestStep    = 2.0  // in the logarithm of a hyperparameter
)

// search is BFGS ascent within bounds, on the logarithms of the lengths, the couplings, the solos and then the nugget.
type search struct {
	outputs          []int // those that say something of the hyperparameters
	priors           []logPrior
	at, slope        []float64
	last, lastSlope  []float64
	direction, image []float64
	inverse          linalg.Matrix // of the negated Hessian
	scaled           bool          // whether inverse has been sized by a measured curvature
	gradient         likelihoodGradient
}

func (s *search) start(p *Process, t Tuning) {
	s.outputs, s.priors, s.at = s.outputs[:0], s.priors[:0], s.at[:0]
	for k := range p.outputs {
		if p.SignalDeviation(k) > 0 {
			s.outputs = append(s.outputs, k)
		}
	}
	for i, length := range p.Lengths {
		extent := 0.0
		for a, scale := range p.frame.kernelScale {
			if z := p.points.kernel.Row(a); p.lengthOf(a) == i {
				extent = math.Hypot(extent, (slices.Max(z)-slices.Min(z))/scale)
			}
		}
		extent = cmp.Or(extent, length)
		s.add(t.Length.logarithmic(extent/100, extent*100), length)
	}
	s.add(t.Coupling.logarithmic(1e-3, 1e3), p.Couplings...)
	s.add(t.Solo.logarithmic(1e-3, 1e3), p.Solos...)
	if !t.FixedNugget {
		s.add(t.Nugget.logarithmic(defaultNugget, 10), p.nugget)
	}
	n := len(s.at)
	s.slope, s.lastSlope, s.last = linalg.Zeros(s.slope, n), linalg.Zeros(s.lastSlope, n), linalg.Zeros(s.last, n)
	s.direction, s.image = linalg.Zeros(s.direction, n), linalg.Zeros(s.image, n)
	s.resetInverse(1)
	s.scaled = false
}

// add appends hyperparameters that share a prior.
func (s *search) add(prior logPrior, values ...float64) {
	for _, v := range values {
		s.priors, s.at = append(s.priors, prior), append(s.at, prior.clamp(math.Log(v)))
	}
}

func (s *search) resetInverse(diagonal float64) {
	s.inverse.Reset(len(s.at), len(s.at))
	for i := range s.at {
		s.inverse.Set(i, i, diagonal)
	}
}

// evaluate fits p with the given hyperparameters and returns their log-posterior.
func (s *search) evaluate(p *Process, at []float64) (value float64, err error) {
	for i, v := range at {
		switch c := i - len(p.Lengths); {
		case c < 0:
			p.Lengths[i] = math.Exp(v)
		case c < len(p.Couplings):
			p.Couplings[c] = math.Exp(v)
		case c < len(p.Couplings)+len(p.Solos):
			p.Solos[c-len(p.Couplings)] = math.Exp(v)
		default:
			p.Nugget = math.Exp(v)
		}
		value -= s.priors[i].precision * (v - s.priors[i].mean) * (v - s.priors[i].mean) / 2
	}
	if err := p.Refit(); err != nil {
		return 0, err
	}
	for _, k := range s.outputs {
		value += p.LogLikelihood(k)
	}
	return value, nil
}

// turn chooses the next direction from the gradient at the present fit.
func (s *search) turn(p *Process, first bool) {
	p.differentiate(&s.gradient)
	s.slope, s.lastSlope = s.lastSlope, s.slope
	s.slope[len(s.slope)-1] = s.gradient.Nugget
	copy(s.slope, s.gradient.Lengths)
	copy(s.slope[len(p.Lengths):], s.gradient.Couplings[:len(p.Couplings)])
	copy(s.slope[len(p.Lengths)+len(p.Couplings):], s.gradient.Solos[:len(p.Solos)])
	for i, prior := range s.priors {
		s.slope[i] -= prior.precision * (s.at[i] - prior.mean)
		if s.blocked(i, s.slope[i]) {
			s.slope[i], s.lastSlope[i] = 0, 0
		}
	}
	if first {
		s.resetInverse(1 / max(floats.Norm(s.slope, math.Inf(1)), 1))
	} else {
		s.learnCurvature()
	}
	for i := range s.direction {
		s.direction[i] = floats.Dot(s.inverse.Row(i), s.slope)
		if s.slope[i] == 0 || s.blocked(i, s.direction[i]) {
			s.direction[i] = 0
		}
	}
	floats.Scale(1/max(floats.Norm(s.direction, math.Inf(1))/longestStep, 1), s.direction)
}

func (s *search) blocked(i int, move float64) bool {
	return move < 0 && s.at[i] <= s.priors[i].low || move > 0 && s.at[i] >= s.priors[i].high
}

// learnCurvature is the BFGS update. It uses up last and lastSlope.
func (s *search) learnCurvature() {
	step, change := floats.SubTo(s.last, s.at, s.last), floats.SubTo(s.lastSlope, s.lastSlope, s.slope)
	curvature := floats.Dot(step, change)
	if curvature <= 1e-8*floats.Norm(step, 2)*floats.Norm(change, 2) {
		floats.Scale(4, s.inverse.Padded()) // not concave here, so stride out
		return
	}
	if !s.scaled {
		s.resetInverse(floats.Dot(step, step) / curvature)
		s.scaled = true
	}
	for i := range s.image {
		s.image[i] = floats.Dot(s.inverse.Row(i), change)
	}
	weight := 1 + floats.Dot(change, s.image)/curvature
	for i := range step {
		floats.AddScaled(s.inverse.Row(i), (weight*step[i]-s.image[i])/curvature, step)
		floats.AddScaled(s.inverse.Row(i), -step[i]/curvature, s.image)
	}
}

// advance moves along the direction, in ever shorter steps, until the value rises. Otherwise it stays.
func (s *search) advance(p *Process, value float64) (float64, error) {
	copy(s.last, s.at)
	promise := floats.Dot(s.direction, s.slope)
	if !(promise > negligibleGain) {
		return value, nil
	}
	for length := 1.0; length > 1e-3; {
		for i, prior := range s.priors {
			s.at[i] = prior.clamp(s.last[i] + length*s.direction[i])
		}
		next, err := s.evaluate(p, s.at)
		if err != nil || next > value {
			return next, err
		}
		// The top of the parabola through what is known, within reason.
		length *= max(promise*length/(2*(promise*length+value-next)), 0.1)
	}
	copy(s.at, s.last)
	return s.evaluate(p, s.at)
}
