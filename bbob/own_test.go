package bbob

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/problems"
)

// line has the objectives x and, if there are two, 1 − x. It is feasible up to 0.5, and fails above 0.9.
func line(objectives int) problems.Problem {
	task := problems.Task{Space: problems.Cube(1, -1, 1), Objectives: objectives, Constraints: 1}
	return problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		if x[0] > 0.9 {
			return problems.Outcome{}, errors.New("diverged")
		}
		return problems.Outcome{Objectives: []float64{x[0], 1 - x[0]}[:objectives], Constraints: []float64{x[0] - 0.5}}, nil
	})
}

func TestOwnProblemsAreScored(t *testing.T) {
	require.NoError(t, Register("lines",
		Entry{Name: "known", Problem: line(1), Ideal: []float64{-1}, Unit: 0.1},
		Entry{Name: "unknown", Problem: line(1)},
		Entry{Name: "pair", Problem: line(2), Ideal: []float64{0, 0}, Nadir: []float64{1, 1}, Hypervolume: 0.375},
	))
	assert.Contains(t, Suites(), Suite("lines"))
	for function, want := range map[int][]float64{
		1: {math.Inf(1), math.Inf(1), 15, 5},
		2: {math.Inf(1), math.Inf(1), 0.5, -0.5},
		3: {math.Inf(1), math.Inf(1), 0.125, 0.125},
	} {
		p, err := New(ID{"lines", function, 1, 1})
		require.NoError(t, err)
		scorer := p.NewScorer()
		var deltas []float64
		for _, x := range []float64{1, 0.7, 0.5, -0.5} {
			scorer.Observe(p.Values(nil, []float64{x})...)
			deltas = append(deltas, math.Round(scorer.Delta()*1e9)/1e9)
		}
		assert.Equal(t, want, deltas, function)
		assert.Equal(t, function == 2, scorer.Hits() == nil)
	}
}

func TestBadEntriesAreRefused(t *testing.T) {
	for message, entry := range map[string]Entry{
		"either a Problem or a Family": {Name: "a"},
		"needs a Name":                 {Problem: line(1)},
		"must be finite":               {Name: "a", Problem: line(1), Ideal: []float64{math.NaN()}},
		"each of its 2 objectives":     {Name: "a", Problem: line(2)},
		"not below its Nadir":          {Name: "a", Problem: line(2), Ideal: []float64{0, 1}, Nadir: []float64{1, 1}},
		"the Family gave 1":            {Name: "a", Family: func(int, int) problems.Problem { return line(1) }},
	} {
		assert.ErrorContains(t, Register("bad", entry), message)
	}
	assert.ErrorContains(t, Register("bbob", Entry{}), "built-in")
	assert.ErrorContains(t, Register("../up", Entry{}), "lower-case")
	assert.Error(t, Suite("bad").Validate())
}

// On the front of DTLZ2 the objectives have length 1.
func TestInstancesMoveTheFrontOfDTLZ(t *testing.T) {
	length := func(f []float64) float64 { return math.Hypot(f[0], math.Hypot(f[1], f[2])) }
	for instance := 1; instance <= 5; instance++ {
		p, err := New(ID{Classic, 9, instance, 5})
		require.NoError(t, err)
		x := []float64{0.5, 0.5, 0.5, 0.5, 0.5}
		assert.Greater(t, length(p.Values(nil, x)), 1.01)
		for i, c := range centre(p.ID, 0)[2:] {
			x[2+i] += c / 10
		}
		require.NoError(t, p.Task().Space.Check(x))
		assert.InDelta(t, 1, length(p.Values(nil, x)), 1e-12)
	}
}
