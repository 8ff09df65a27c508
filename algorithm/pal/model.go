package pal

import (
	"cmp"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

const (
	// tuningRows bounds the rows that hyperparameters are fitted to.
	tuningRows = 128
	// modelRows bounds the rows that a model is conditioned on.
	modelRows = 1024
)

// A model predicts one output in shares of its measured range, 0 being the
// best value so far. After a warp, the value is Student-t around a Kriging mean.
type model struct {
	output       int
	origin, span float64 // a span of 0 means that there is no model
	// step is the least gap between values that repeat, as counts and rounded figures do.
	step float64
	// noise is the standard deviation among replicates.
	noise   float64
	band    band
	warp    warp
	rows    []int
	warped  []float64
	process kriging.Process
	sceptic sceptic
	calibration

	// tuner depends on a sample of the rows alone, and is kept while that stays the same.
	tuner       kriging.Process
	tunedRows   []int
	tunedValues []float64
}

// tuning holds the priors of the hyperparameters. The lengths grow with the distances between rows.
func (in *inputs) tuning() kriging.Tuning {
	length := in.extent()
	return kriging.Tuning{
		Length: kriging.Prior{Median: 0.7 * length, Spread: 1, Min: 0.03, Max: 100 * length},
		Nugget: kriging.Prior{Median: 5e-3, Spread: 1.5, Min: 1e-8, Max: 10},
		Steps:  15,
	}
}

// startFit fits p at the priors' medians, so that its past leaves no trace.
func startFit(p *kriging.Process, t kriging.Tuning, x [][]float64, y []float64) error {
	p.Lengths, p.Nugget = slices.Repeat([]float64{t.Length.Median}, len(x[0])), t.Nugget.Median
	return p.Fit(x, y)
}

// fitTuned fits p with the likeliest hyperparameters.
func fitTuned(p *kriging.Process, t kriging.Tuning, x [][]float64, y []float64) error {
	if err := startFit(p, t, x, y); err != nil {
		return err
	}
	return p.Tune(t)
}

// shares maps values onto [0, 1].
func shares(values []float64) (u []float64, origin, span float64) {
	origin = slices.Min(values)
	span = slices.Max(values) - origin
	return list.Map(values, func(v float64) float64 { return quantize((v - origin) / cmp.Or(span, 1)) }), origin, span
}

func (m *model) share(value float64) float64 { return quantize((value - m.origin) / m.span) }

// fit models output j from all rows that have a value of it, of which there are some.
func (m *model) fit(l *ledger, j int) error {
	rows, values := l.column(j)
	m.output, m.band = j, unlimited
	_, m.origin, m.span = shares(values)
	if m.span == 0 {
		return nil
	}
	if err := m.tune(l, l.sample(rows, tuningRows, tuningOrder), j); err != nil {
		return err
	}
	m.rows = l.sample(rows, modelRows, tuningOrder)
	u := list.Map(l.valuesOf(m.rows, j), m.share)
	p, x := &m.process, l.inputs.points(nil, m.rows)
	p.Lengths, p.Nugget, p.Variance = l.inputs.poolLevels(m.tuner.Lengths, m.tunedRows), m.tuner.Nugget, 0
	m.step, m.noise = leastStep(u), replicateNoise(x, u)
	err := p.Fit(x, u)
	if err == nil {
		m.warp, m.warped, err = chooseWarp(p, u, m.noise)
	}
	if err != nil {
		return err
	}
	holdVariance(p)
	if err := m.sceptic.fit(l.inputs.tuning(), x, m.warped, p.Nugget); err != nil {
		return err
	}
	return m.calibration.fit(l, p, m.rows, x, m.priorKurtosis())
}

// holdVariance keeps rows that are only believed from lowering the fitted variance.
func holdVariance(p *kriging.Process) { p.Variance = math.Pow(p.SignalDeviation(0), 2) }

// believe conditions the model on a warped value that has not been measured.
func (m *model) believe(x []float64, warped float64) error {
	if err := m.process.Add(x, warped); err != nil || m.sceptic.weight == 0 {
		return err
	}
	return m.sceptic.process.Add(x, warped)
}

// leastStep returns the least gap between distinct values, or 0 if none repeats.
func leastStep(values []float64) float64 {
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	if len(distinct) == len(values) {
		return 0
	}
	step := 1.0
	for i, v := range distinct[1:] {
		step = min(step, v-distinct[i])
	}
	return step
}

// tune fits the hyperparameters and the warp in turn, always from the same start.
func (m *model) tune(l *ledger, rows []int, j int) error {
	u, _, _ := shares(l.valuesOf(rows, j))
	if slices.Equal(rows, m.tunedRows) && slices.Equal(u, m.tunedValues) {
		return nil
	}
	t, x := l.inputs.tuning(), l.inputs.points(nil, rows)
	if err := startFit(&m.tuner, t, x, u); err != nil {
		return err
	}
	var last warp
	for range 2 {
		w, _, err := chooseWarp(&m.tuner, u, replicateNoise(x, u))
		if err == nil && w != last {
			err = m.tuner.Tune(t)
		}
		if err != nil {
			return err
		}
		last = w
	}
	m.tunedRows, m.tunedValues = rows, u
	return nil
}

// chooseWarp finds the warp of greatest likelihood, its Jacobian included, and
// leaves the process fitted to the warped values.
func chooseWarp(p *kriging.Process, u []float64, noise float64) (warp, []float64, error) {
	warps := warpsFor(len(u), leastStep(u), noise*(1-trustIn(len(u))))
	outputs, scores := make([][]float64, len(warps)), make([]float64, len(warps))
	for k, w := range warps {
		outputs[k] = list.Map(u, w.apply)
		for _, v := range u {
			scores[k] += math.Log(w.slope(v))
		}
		// The extremes lie at the ends by construction, so they are no evidence of crowding there.
		scores[k] -= math.Log(w.slope(0) * w.slope(1) / (w.top - w.bottom))
	}
	if err := p.SetOutputs(outputs...); err != nil {
		return warp{}, nil, err
	}
	best := 0
	for k := range warps {
		scores[k] += p.LogLikelihood(k)
		if scores[k] > scores[best] {
			best = k
		}
	}
	return warps[best], outputs[best], p.SetOutputs(outputs[best])
}

// predict sets the centre and the scale of the warped value at each point. A row's
// value is what measuring it gives, so noise and rounding are part of the scale.
// A bold prediction fully trusts that errors stay small where they have been.
func (m *model) predict(x [][]float64, center, scale []float64, bold bool) {
	m.process.Predict(0, x, center, scale)
	noise := m.process.NoiseDeviation(0)
	variances := list.Map(scale, func(s float64) float64 { return s*s + noise*noise })
	m.sceptic.widen(x, center, variances)
	for i, variance := range variances {
		if m.step > 1e-3 {
			step := m.step * m.warp.slope(m.warp.invert(center[i]))
			variance += step * step / 12
		}
		scale[i] = m.inflation * math.Sqrt(variance)
	}
	if m.localUnit == 0 {
		return
	}
	for i, factor := range m.factors(x) {
		if !bold && factor < 1 {
			factor = math.Pow(factor, m.trust)
		}
		scale[i] *= factor
	}
}

// interval returns a warped centre, and the points at ± reach, in the objective's units.
func (m *model) interval(center, reach float64) (median, lo, up float64) {
	value := func(z float64) float64 { return m.origin + m.span*m.warp.invert(z) }
	return value(center), value(center - reach), value(center + reach)
}
