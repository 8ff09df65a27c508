package pal

import (
	"cmp"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

const (
	// tuningRows bounds the rows that hyperparameters are fitted to.
	tuningRows = 128
	// modelRows bounds the rows that a model is conditioned on.
	modelRows = 1024
)

// A model predicts one objective in shares of its measured range, 0 being the
// best value so far. After a warp, the value is Student-t around a Kriging mean.
type model struct {
	origin, span float64 // a span of 0 means that there is no model
	warp         warp
	tail         student
	process      kriging.Process
	scale        float64 // turns the process's deviation into the scale of the t law
	noise        float64

	rows                []int
	warped              []float64
	residual, deviation []float64 // leave-one-out

	// tuner depends on a sample of the rows alone, and is kept while that stays the same.
	tuner       kriging.Process
	tunedRows   []int
	tunedValues []float64
}

func resetHyperparameters(p *kriging.Process, dim int) {
	p.Lengths, p.Nugget = slices.Repeat([]float64{tuning(dim).Length.Median}, dim), 0.01
}

// tuning holds weak priors. Distances grow with √dim, so the lengths do too.
func tuning(dim int) kriging.Tuning {
	return kriging.Tuning{
		Length: kriging.Prior{Median: 0.7 * math.Sqrt(float64(dim)), Spread: 1, Min: 0.03, Max: 300},
		Nugget: kriging.Prior{Median: 1e-3, Spread: 2.5, Min: 1e-8, Max: 10},
		Steps:  15,
	}
}

// shares maps values onto [0, 1].
func shares(values []float64) (u []float64, origin, span float64) {
	origin = slices.Min(values)
	span = slices.Max(values) - origin
	for _, v := range values {
		u = append(u, quantize((v-origin)/cmp.Or(span, 1)))
	}
	return u, origin, span
}

func (m *model) share(value float64) float64 { return quantize((value - m.origin) / m.span) }

// sample returns up to size of the rows, in table order. It takes the first in
// an order that the seed fixes, so one more row seldom changes it.
func (l *ledger) sample(rows []int, size int) []int {
	if len(rows) <= size {
		return rows
	}
	rows = slices.Clone(rows)
	partition(rows, size, func(row int) float64 { return float64(l.lot(row, -1)) })
	slices.Sort(rows[:size])
	return rows[:size]
}

func (l *ledger) valuesOf(rows []int, j int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = l.value(row)[j]
	}
	return values
}

// fit models objective j from all rows that have a value of it.
func (m *model) fit(l *ledger, j int) error {
	rows, values := l.column(j)
	if m.span = 0; len(rows) > 0 {
		_, m.origin, m.span = shares(values)
	}
	if m.span == 0 {
		return nil
	}
	if err := m.tune(l, l.sample(rows, tuningRows), j); err != nil {
		return err
	}
	m.rows = l.sample(rows, modelRows)
	u := l.valuesOf(m.rows, j)
	for i, v := range u {
		u[i] = m.share(v)
	}
	p := &m.process
	p.Lengths, p.Nugget, p.Variance = m.tuner.Lengths, m.tuner.Nugget, 0
	err := p.Fit(l.inputs.points(nil, m.rows), u)
	if err == nil {
		m.warp, m.warped, err = chooseWarp(p, u)
	}
	if err != nil {
		return err
	}
	m.calibrate()
	return nil
}

// tune fits the hyperparameters and the warp in turn, always from the same start.
func (m *model) tune(l *ledger, rows []int, j int) error {
	u, _, _ := shares(l.valuesOf(rows, j))
	if slices.Equal(rows, m.tunedRows) && slices.Equal(u, m.tunedValues) {
		return nil
	}
	resetHyperparameters(&m.tuner, l.inputs.dim)
	if err := m.tuner.Fit(l.inputs.points(nil, rows), u); err != nil {
		return err
	}
	var last warp
	for range 2 {
		w, _, err := chooseWarp(&m.tuner, u)
		if err == nil && w != last {
			err = m.tuner.Tune(tuning(l.inputs.dim))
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
func chooseWarp(p *kriging.Process, u []float64) (warp, []float64, error) {
	outputs, scores := make([][]float64, len(warps)), make([]float64, len(warps))
	for k, w := range warps {
		outputs[k] = make([]float64, len(u))
		for i, v := range u {
			outputs[k][i] = w.apply(v)
			scores[k] += math.Log(w.slope(v))
		}
		// The extremes lie at the ends by construction, so they are no evidence of crowding there.
		mean := w.apply(1) - w.apply(0)
		scores[k] -= math.Log(mean) + math.Log(w.slope(0)/mean) + math.Log(w.slope(1)/mean)
	}
	if err := p.SetOutputs(outputs...); err != nil {
		return warp{}, nil, err
	}
	best := 0
	for k := range warps {
		if scores[k] += p.LogLikelihood(k); scores[k] > scores[best] {
			best = k
		}
	}
	return warps[best], outputs[best], p.SetOutputs(outputs[best])
}

// calibrate sets the scale and the tails from the leave-one-out errors.
func (m *model) calibrate() {
	n := len(m.rows)
	m.residual, m.deviation = make([]float64, n), make([]float64, n)
	m.process.LeaveOneOut(0, m.residual, m.deviation)
	m.process.Variance = math.Pow(m.process.SignalDeviation(0), 2)
	m.noise = m.process.NoiseDeviation(0)
	squares := 0.0
	for i, r := range m.residual {
		squares += r * r / (m.deviation[i] * m.deviation[i])
	}
	m.tail = 4
	m.scale = math.Sqrt(max(1, squares/float64(n)))
}

// predict sets the centre and the scale of the warped value at each point.
func (m *model) predict(x [][]float64, center, scale []float64) {
	m.process.Predict(0, x, center, scale)
	for i, s := range scale {
		scale[i] = m.scale * math.Sqrt(s*s+m.noise*m.noise)
	}
}

// interval returns a warped centre, and the points at ± reach, in the objective's units.
func (m *model) interval(center, reach float64) (median, lo, up float64) {
	value := func(z float64) float64 { return m.origin + m.span*m.warp.invert(z) }
	return value(center), value(center - reach), value(center + reach)
}
