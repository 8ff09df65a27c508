package dominance

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTolerantEvaluatesOnlyWhileTheCutIsRisky(t *testing.T) {
	pool := func(deviation float64, first Member) *Pool {
		p := &Pool{Members: []Member{first}, Z: 2}
		for _, mean := range []float64{4, 1, 3, 2, 5} {
			p.Members = append(p.Members, Prediction([]float64{mean}, []float64{deviation}))
		}
		return p
	}
	var selection Tolerant
	assert.Equal(t, Decision{Order: []int{0, 2, 4, 3, 1, 5}}, selection.Select(pool(0.5, Measurement(0)), 3, nil))
	assert.Equal(t, []int{2}, selection.Select(pool(20, Measurement(0)), 3, nil).Evaluate)
	assert.Equal(t, []int{0}, selection.Select(pool(0.01, Prediction([]float64{1.5}, []float64{0.4})), 3, nil).Evaluate,
		"one member is always measured: the one with most hope")
}
