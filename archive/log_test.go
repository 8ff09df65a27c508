package archive

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestResultsFindTheirRequests(t *testing.T) {
	log := Log{Tolerances: []float64{1e-3, 0}}
	first, second, third := log.Issue([]float64{0.5, 0.25}), log.Issue([]float64{0.5004, 0.25}), log.Issue([]float64{0.9, 0.25})
	answers := func(id int, x ...float64) int {
		_, answered := log.Record(id, Entry{X: x, Objectives: []float64{1}})
		return answered
	}
	assert.Zero(t, answers(0, 0.5, 0.75), "another value of a discrete variable")
	assert.Zero(t, answers(0, 0.51, 0.25), "too far")
	assert.Equal(t, second, answers(0, 0.5003, 0.25), "the nearest")
	assert.Equal(t, third, answers(third, 0.5, 0.25), "the ID decides")
	assert.Equal(t, []Request{{first, []float64{0.5, 0.25}}}, log.Pending())
	assert.Equal(t, first, log.PendingAt([]float64{0.5, 0.25}))
	assert.Zero(t, log.PendingAt([]float64{0.9, 0.25}))
	index, found := log.Find([]float64{0.5004, 0.25})
	assert.True(t, found && index == 2, "the point that was asked for is known too")
}

func TestPenaltiesAreRecognisedInHindsight(t *testing.T) {
	var a Archive
	for _, objectives := range [][]float64{{1e30, 0}, {1, 2}} {
		a.Add(Entry{Objectives: objectives})
	}
	assert.Zero(t, a.Failures())
	a.Add(Entry{Objectives: []float64{2, 1}})
	assert.Equal(t, 1, a.Failures())
	assert.Equal(t, []int{1, 2}, a.SoundFront())
}

func TestAllOtherChoicesAreEquallyNear(t *testing.T) {
	a := Archive{Choices: 1}
	for _, x := range [][]float64{{0.1, 0.15}, {0, 0.95}, {0.4, 0.05}, {0.6, 0.05}} {
		a.Add(Entry{X: x, Objectives: []float64{1}})
	}
	assert.Equal(t, []int{2, 1, 0, 3}, a.Nearest(nil, []float64{0, 0.05}, 4, nil))
}
