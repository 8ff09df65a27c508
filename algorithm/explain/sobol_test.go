package explain_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/explain"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems"
)

var seeds = flag.Int("seeds", 0, "how many runs of each function to explain (default a few)")

// known is a function with its total-effect indices.
type known struct {
	low, high, total []float64
	f                func(x []float64) float64
}

// The indices follow from the closed form of Ishigami's variances, with a = 7 and b = 0.1.
var ishigami = known{
	low: []float64{-math.Pi, -math.Pi, -math.Pi}, high: []float64{math.Pi, math.Pi, math.Pi},
	total: []float64{0.5576, 0.4424, 0.2437},
	f: func(x []float64) float64 {
		return math.Sin(x[0]) + 7*math.Pow(math.Sin(x[1]), 2) + 0.1*math.Pow(x[2], 4)*math.Sin(x[0])
	},
}

// The flow of water through a borehole, with uniform inputs. The indices are by Monte
// Carlo on the function itself.
var borehole = known{
	low: []float64{0.05, 100, 63070, 990, 63.1, 700, 1120, 9855}, high: []float64{0.15, 50000, 115600, 1110, 116, 820, 1680, 12045},
	total: []float64{0.8668, 0, 0, 0.0541, 0, 0.0541, 0.0521, 0.0127},
	f: func(x []float64) float64 {
		rw, r, tu, hu, tl, hl, l, kw := x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]
		log := math.Log(r / rw)
		return 2 * math.Pi * tu * (hu - hl) / (log * (1 + 2*l*tu/(log*rw*rw*kw) + tu/tl))
	},
}

func (k known) definition(algorithm string, budget int, seed uint64) *study.Definition {
	d := &study.Definition{Algorithm: algorithm, Budget: budget, Seed: seed, Objectives: []study.Objective{{Name: "y"}}}
	for i := range k.low {
		d.Variables = append(d.Variables, number(fmt.Sprint("x", i+1), k.low[i], k.high[i]))
	}
	return d
}

func (k known) outputs(x []float64) []float64 { return []float64{k.f(x)} }

func (k known) draw(random *rand.Rand) []float64 {
	x := make([]float64, len(k.low))
	for i := range x {
		x[i] = k.low[i] + random.Float64()*(k.high[i]-k.low[i])
	}
	return x
}

// miss is the largest error of an importance.
func (k known) miss(e *explain.Explanation) (largest float64) {
	for i, total := range k.total {
		largest = max(largest, math.Abs(e.Importance["y"][fmt.Sprint("x", i+1)]-total))
	}
	return largest
}

// coverage returns the share of new points that are predicted, and whose measurement
// lies within the interval.
func (k known) coverage(t *testing.T, m *explain.Model, measure func([]float64) float64) (held float64) {
	const count = 1000
	random, points := rand.New(rand.NewPCG(3, 4)), make([][]float64, count)
	for i := range points {
		points[i] = k.draw(random)
	}
	predictions, err := m.Predict(points...)
	require.NoError(t, err)
	for i, p := range predictions {
		if interval, ok := p.Outputs["y"]; ok {
			if y := measure(points[i]); interval.Low <= y && y <= interval.High {
				held++
			}
		}
	}
	return held / count
}

func number(name string, low, high float64) study.Variable {
	return study.Variable{Variable: problems.Variable{Name: name, Min: low, Max: high}}
}

// run spends a study's budget on outputs, which gives nil for a failure.
func run(t testing.TB, d *study.Definition, outputs func(x []float64) []float64) *study.History {
	t.Helper()
	s := open(t, d)
	require.NoError(t, s.Run(t.Context(), problems.New(s.Task(), func(_ context.Context, x []float64) (problems.Outcome, error) {
		y := outputs(x)
		if y == nil {
			return problems.Outcome{}, assert.AnError
		}
		return problems.Outcome{Objectives: y[:len(d.Objectives)], Constraints: y[len(d.Objectives):]}, nil
	}), study.RunSettings{}))
	return s.History
}

func open(t testing.TB, d *study.Definition) *study.Study {
	t.Helper()
	d.Path = filepath.Join(t.TempDir(), "study")
	s, err := study.Open(d)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func explained(t testing.TB, h *study.History, options explain.Options) *explain.Explanation {
	t.Helper()
	e, err := explain.Fit(h).Explain(options)
	require.NoError(t, err)
	return e
}

// tally counts runs by their importances, and those whose intervals hold.
type tally struct{ Right, Wrong, Withheld, Held int }

func (k known) tally(t *testing.T, algorithm string, runs int) (count tally) {
	const tolerance, leastHeld, firstSeed = 0.1, 0.88, 1001
	for seed := range uint64(runs) {
		m := explain.Fit(run(t, k.definition(algorithm, 200, firstSeed+seed), k.outputs))
		e, err := m.Explain(explain.Options{})
		require.NoError(t, err)
		switch {
		case len(e.Withheld) > 0:
			count.Withheld++
		case k.miss(e) <= tolerance:
			count.Right++
		default:
			count.Wrong++
		}
		if k.coverage(t, m, k.f) >= leastHeld {
			count.Held++
		}
	}
	t.Logf("of %d runs: %+v", runs, count)
	return count
}

// A search can leave too much of the space empty, so the share of runs is judged.
// The limits leave room for the other runs that another processor makes.
func TestKnownIndicesAndCoverage(t *testing.T) {
	if testing.Short() {
		t.Skip("runs many studies")
	}
	for _, c := range []struct {
		name, algorithm string
		known
		runs int
	}{{"borehole", "sapeo", borehole, 5}, {"Ishigami", "sapeo", ishigami, 10}, {"Ishigami", "random", ishigami, 1}} {
		t.Run(c.name+" "+c.algorithm, func(t *testing.T) {
			runs := cmp.Or(*seeds, c.runs)
			count := c.tally(t, c.algorithm, runs)
			assert.GreaterOrEqual(t, count.Right, runs-runs/10)
			assert.LessOrEqual(t, count.Wrong, runs/20)
			assert.GreaterOrEqual(t, count.Held, runs-runs/10)
		})
	}
}

// Ishigami's second variable adds a term of its own, while the other two interact.
func TestASumBesideAnInteractionIsLearnedFromFewResults(t *testing.T) {
	m := explain.Fit(run(t, ishigami.definition("random", 70, 1), ishigami.outputs))
	assert.Greater(t, m.Checks()[0].Explained, 0.98)
	e, err := m.Explain(explain.Options{})
	require.NoError(t, err)
	assert.Less(t, ishigami.miss(e), 0.03)
}

func TestEffectsAndInteractionOfIshigami(t *testing.T) {
	e := explained(t, run(t, ishigami.definition("random", 250, 1), ishigami.outputs), explain.Options{})
	strongest := e.Interactions["y"][0]
	assert.Equal(t, [2]string{"x1", "x3"}, strongest.Variables)
	assert.InDelta(t, 0.2437, strongest.Share, 0.04)
	assert.Len(t, e.Interactions["y"], 1)

	exact := map[string]func(float64) float64{
		"x1": func(x float64) float64 { return 3.5 + (1+0.1*math.Pow(math.Pi, 4)/5)*math.Sin(x) },
		"x2": func(x float64) float64 { return 7 * math.Pow(math.Sin(x), 2) },
		"x3": func(float64) float64 { return 3.5 },
	}
	require.Len(t, e.Effects["y"], 3)
	for _, effect := range e.Effects["y"] {
		for _, level := range effect.Levels {
			assert.InDelta(t, exact[effect.Variable](level.Value.X), level.Mean, 0.5, effect.Variable)
			assert.Less(t, level.Low, level.High)
		}
	}
}

func TestIntervalsHoldWithFewResultsAndWithNoise(t *testing.T) {
	if testing.Short() {
		t.Skip("runs many studies")
	}
	for _, c := range []struct {
		budget int
		noise  float64
	}{{12, 0}, {25, 0}, {25, 8}, {120, 8}} {
		const runs = 5
		total := 0.0
		for seed := range uint64(runs) {
			random, d := rand.New(rand.NewPCG(seed, 9)), borehole.definition("random", c.budget, seed+1)
			d.Noisy = c.noise > 0
			measure := func(x []float64) float64 { return borehole.f(x) + c.noise*random.NormFloat64() }
			total += borehole.coverage(t, explain.Fit(run(t, d, func(x []float64) []float64 { return []float64{measure(x)} })), measure)
		}
		t.Logf("%+v: %.3f held", c, total/runs)
		assert.Greater(t, total/runs, 0.88, "%+v", c)
	}
}

func BenchmarkExplain(b *testing.B) {
	s, random := open(b, borehole.definition("random", 0, 1)), rand.New(rand.NewPCG(1, 2))
	results := make([]study.Measurement, 10_000)
	for i := range results {
		results[i].X = borehole.draw(random)
		results[i].Outputs = borehole.outputs(results[i].X)
	}
	_, err := s.Tell(results...)
	require.NoError(b, err)
	for b.Loop() {
		explained(b, s.History, explain.Options{})
	}
}
