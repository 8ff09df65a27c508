package explain_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/explain"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems"
)

// told returns a study with results at the points.
func told(t *testing.T, d *study.Definition, points [][]float64, outputs func(x []float64) []float64) *study.History {
	t.Helper()
	s, results := open(t, d), make([]study.Measurement, len(points))
	for i, x := range points {
		results[i] = study.Measurement{X: x, Outputs: outputs(x)}
	}
	_, err := s.Tell(results...)
	require.NoError(t, err)
	return s.History
}

// grid has n + 1 values from 0 to 1 in each of two variables.
func grid(n int) (points [][]float64) {
	for i := range n + 1 {
		for j := range n + 1 {
			points = append(points, []float64{float64(i) / float64(n), float64(j) / float64(n)})
		}
	}
	return points
}

func square(objectives ...study.Objective) *study.Definition {
	return &study.Definition{Variables: []study.Variable{number("a", 0, 1), number("b", 0, 1)}, Objectives: objectives}
}

func TestLeewayAndBindingOfAConstrainedBowl(t *testing.T) {
	// The best point is a = 0.5, b = 0.3, c = 0 in tin or zinc, where load is at its limit.
	d := square(study.Objective{Name: "gain", Maximize: true})
	d.Budget, d.Constraints = 120, []study.Constraint{{Name: "load", Max: new(0.5)}, {Name: "slack", Min: new(-9.0)}}
	d.Variables = append(d.Variables, number("c", 0, 1), number("fixed", 2, 2),
		study.Variable{Variable: problems.Variable{Name: "metal", Kind: problems.Categorical, Values: []string{"tin", "lead", "zinc"}}})
	h := run(t, d, func(x []float64) []float64 {
		return []float64{-math.Pow(x[0]-0.8, 2) - math.Pow(x[1]-0.3, 2) - x[2] - []float64{0, 0.5, 0}[int(x[4])], x[0], x[1]}
	})
	e := explained(t, h, explain.Options{Margins: map[string]float64{"gain": 0.04}})
	assert.Zero(t, e.Importance["gain"]["fixed"])
	assert.InDelta(t, 1, e.Importance["load"]["a"], 0.05)

	require.Len(t, e.Binding, 2)
	assert.Equal(t, explain.Binding{Name: "load", Side: "max", Limit: 0.5, Points: 1, Better: e.Binding[0].Better}, e.Binding[0])
	assert.Equal(t, explain.Binding{Name: "c", Side: "min", Points: 1}, e.Binding[1])

	require.Len(t, e.Leeway.Ranges, 4)
	for i, want := range []struct {
		low, high    float64
		below, above string
	}{{0.8 - math.Sqrt(0.13), 0.5, "gain", "load"}, {0.1, 0.5, "gain", "gain"}, {0, 0.04, "", "gain"}} {
		r := e.Leeway.Ranges[i]
		width := want.high - want.low
		assert.InDelta(t, want.low, r.Low.Value.X, 0.15*width, r.Variable)
		assert.InDelta(t, want.high, r.High.Value.X, 0.15*width, r.Variable)
		assert.True(t, r.Low.Value.X >= want.low-1e-3 && r.High.Value.X <= want.high+1e-3, "the leeway of %s is safe", r.Variable)
		assert.Equal(t, []string{want.below, want.above}, []string{r.Low.Cause, r.High.Cause}, r.Variable)
	}
	for _, choice := range e.Leeway.Ranges[3].Choices {
		assert.NotEqual(t, "lead", choice.Text())
	}
}

func TestConstraintBindsFromAfarOnAGrid(t *testing.T) {
	d := square(study.Objective{Name: "cost"})
	d.Constraints = []study.Constraint{{Name: "strength", Min: new(0.3)}}
	e := explained(t, told(t, d, grid(4), func(x []float64) []float64 { return []float64{x[0] + math.Abs(x[1]-0.5), x[0]} }), explain.Options{})
	require.Len(t, e.Binding, 1)
	assert.Zero(t, e.Binding[0].Points)
	assert.Equal(t, map[string]float64{"cost": 0, "strength": 0}, e.Binding[0].Better.Outputs)
}

func TestStepsAreKept(t *testing.T) {
	d := square(study.Objective{Name: "cost"})
	d.Variables[0].Step = 0.1
	h := told(t, d, grid(10), func(x []float64) []float64 { return []float64{math.Pow(x[0]-0.3, 2) + x[1]/10} })
	e := explained(t, h, explain.Options{Margins: map[string]float64{"cost": 0.05}})
	assert.Equal(t, []string{"0.1", "0.5"}, []string{e.Leeway.Ranges[0].Low.Value.Text(), e.Leeway.Ranges[0].High.Value.Text()})
	assert.Len(t, e.Effects["cost"][0].Levels, 11)
}

func TestKneeAndChoiceOnAFront(t *testing.T) {
	front := func(shape func(a float64) float64) *study.History {
		return told(t, square(study.Objective{Name: "mass"}, study.Objective{Name: "life", Maximize: true}), grid(10),
			func(x []float64) []float64 { return []float64{1000 * x[0], shape(x[0]) - x[1]} })
	}
	kinked := front(func(a float64) float64 { return min(3*a, 0.9+(a-0.3)/7) })
	e := explained(t, kinked, explain.Options{})
	assert.Equal(t, 11, e.Front)
	assert.InDelta(t, 300, e.Knee.Outputs["mass"], 1e-9)
	assert.Equal(t, e.Knee, e.Chosen)

	for text, mass := range map[string]float64{"mass <= 750": 700, "life>=0.5": 200, "a<=0.8": 300} {
		r, err := explain.ParseRequirement(text)
		require.NoError(t, err)
		assert.InDelta(t, mass, explained(t, kinked, explain.Options{Require: []explain.Requirement{r}}).Chosen.Outputs["mass"], 1e-9, text)
	}
	assert.Nil(t, explained(t, kinked, explain.Options{Require: []explain.Requirement{{Name: "mass", Limit: -1}}}).Chosen)

	e = explained(t, front(func(a float64) float64 { return a * a }), explain.Options{})
	assert.Nil(t, e.Knee, "a hollow front has none")
	assert.InDelta(t, 600, e.Chosen.Outputs["mass"], 1e-9, "a = 1 − a² at 0.618")
}

func TestTableIsExplainedOverItsRows(t *testing.T) {
	// Over the rows, 4·size has variance 16·8.25, and the finish adds ±10.
	text, cost := "size,finish,batch\n", []float64{}
	for row := range 60 {
		size, finish := row%10, row/10%2
		text += fmt.Sprintf("%d,%s,%d\n", size, []string{"false", "true"}[finish], row/20)
		cost = append(cost, float64(4*size+20*finish))
	}
	path := filepath.Join(t.TempDir(), "designs.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	var rows [][]float64
	for _, row := range rand.New(rand.NewPCG(1, 2)).Perm(len(cost) - 1)[:30] {
		rows = append(rows, []float64{float64(row)})
	}
	h := told(t, &study.Definition{Table: study.Table{Path: path}, Objectives: []study.Objective{{Name: "cost"}}}, rows,
		func(x []float64) []float64 { return cost[int(x[0]):][:1] })
	e := explained(t, h, explain.Options{})
	assert.InDeltaMapValues(t, map[string]float64{"size": 132.0 / 232, "finish": 100.0 / 232, "batch": 0}, e.Importance["cost"], 0.04)
	assert.Equal(t, "true", e.Effects["cost"][1].Levels[1].Value.Text())
	assert.Equal(t, "batch", e.Leeway.Ranges[0].Variable)
	assert.Equal(t, []float64{0, 2}, []float64{e.Leeway.Ranges[0].Low.Value.X, e.Leeway.Ranges[0].High.Value.X})

	predictions, err := explain.Fit(h).Predict([]float64{59})
	require.NoError(t, err)
	assert.InDelta(t, 56, predictions[0].Outputs["cost"].Mean, 0.5)
}

func TestReasonInsteadOfAFigure(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var corner [][]float64
	for _, x := range grid(8) {
		corner = append(corner, []float64{x[0] / 8, x[1] / 8})
	}
	for reason, c := range map[string]struct {
		points [][]float64
		f      func(x []float64) float64
	}{
		"too few results":  {grid(1), func(x []float64) float64 { return x[0] }},
		"the same value":   {grid(4), func([]float64) float64 { return 7 }},
		"predicts poorly":  {grid(8), func([]float64) float64 { return random.Float64() }},
		"cover too little": {corner, func(x []float64) float64 { return math.Sin(40*x[0]) + math.Cos(30*x[1]) }},
	} {
		h := told(t, square(study.Objective{Name: "y"}), c.points, func(x []float64) []float64 { return []float64{c.f(x)} })
		e := explained(t, h, explain.Options{})
		assert.Contains(t, e.Withheld["y"], reason)
		assert.Empty(t, e.Importance, reason)
		predictions, err := explain.Fit(h).Predict([]float64{0.9, 0.9})
		require.NoError(t, err)
		assert.Contains(t, predictions[0].Withheld["y"], reason)
		assert.Empty(t, predictions[0].Outputs, reason)
	}
}

func TestAwkwardOutputs(t *testing.T) {
	for name, f := range map[string]func(x []float64) float64{
		"tiny":      func(x []float64) float64 { return 1e-300 * (1 + x[0]) },
		"huge":      func(x []float64) float64 { return 1e45 * (x[0] - 0.5) },
		"offset":    func(x []float64) float64 { return 1e9 + x[0] },
		"steep":     func(x []float64) float64 { return math.Exp(12 * x[0]) },
		"penalties": func(x []float64) float64 { return x[0] + 1e30*math.Floor(x[1]) },
	} {
		h := told(t, square(study.Objective{Name: "y"}), grid(9), func(x []float64) []float64 { return []float64{f(x)} })
		e := explained(t, h, explain.Options{})
		assert.InDeltaMapValues(t, map[string]float64{"a": 1, "b": 0}, e.Importance["y"], 0.1, "%s: %v", name, e.Withheld)
		_, err := json.Marshal(e)
		assert.NoError(t, err, name)

		predictions, err := explain.Fit(h).Predict([]float64{0.3, 0.5}, []float64{0.3, 0.99})
		require.NoError(t, err)
		assert.InEpsilon(t, f([]float64{0.3, 0.5}), predictions[0].Outputs["y"].Mean, 0.01, name)
		assert.Equal(t, name == "penalties", predictions[1].NearFailure != 0, name)
	}
}

func TestBadOptionsNameTheirCause(t *testing.T) {
	d := square(study.Objective{Name: "mass"})
	d.Variables = append(d.Variables, study.Variable{Variable: problems.Variable{Name: "metal", Kind: problems.Categorical, Values: []string{"tin", "zinc"}}})
	m := explain.Fit(open(t, d).History)
	for cause, options := range map[string]explain.Options{
		`no output or variable "mas"`: {Require: []explain.Requirement{{Name: "mas"}}},
		`"metal" is a choice`:         {Require: []explain.Requirement{{Name: "metal"}}},
		`no objective "a"`:            {Margins: map[string]float64{"a": 1}},
		"not negative":                {Margins: map[string]float64{"mass": -1}},
	} {
		_, err := m.Explain(options)
		assert.ErrorContains(t, err, cause)
	}
	for _, text := range []string{"mass", "mass<3", "mass<=heavy", "<=3", "mass<=NaN"} {
		_, err := explain.ParseRequirement(text)
		assert.ErrorContains(t, err, "is no limit")
	}
	_, err := m.Predict([]float64{2, 0, 0})
	assert.ErrorContains(t, err, "point 1")
}
