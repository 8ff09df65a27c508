package sapeo_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/proposer"
	"github.com/sapeo-go/sapeo/algorithm/random"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

func TestBadModelsAreRefusedBeforeTheFirstAsk(t *testing.T) {
	task := problems.Task{Space: problems.Cube(2, 0, 1), Objectives: 1}
	for _, c := range []struct {
		model surrogate.Model
		cause string
	}{
		{&kriging.Local{Inflation: 0.5}, "inflation"},
		{&kriging.Local{Neighbours: 1}, "neighbours"},
		{&kriging.Local{Metric: -1}, "metric"},
		{&kriging.Ordinary{Neighbours: -1}, "neighbours"},
		{&kriging.Ordinary{Kernel: 7}, "kernel"},
		{&surrogate.Lipschitz{L: -1}, "negative"},
		{&surrogate.Constant{}, "true function"},
	} {
		_, err := sapeo.New(task, sapeo.Config{Host: random.New, Model: c.model})
		assert.ErrorContains(t, err, c.cause)
	}
}

func TestMissingProposerIsAnError(t *testing.T) {
	task := problems.Task{Space: problems.Cube(2, 0, 1), Objectives: 1}
	_, err := sapeo.New(task, sapeo.Config{Host: random.New, Model: &kriging.Local{}, Proposers: []sapeo.Proposer{nil}})
	assert.ErrorContains(t, err, "proposer is nil")
}

// faultyModel fails to fit, or else predicts the given law.
type faultyModel struct {
	surrogate.Posterior
	err             error
	mean, deviation float64
}

func (m faultyModel) Fit(*archive.Archive, surrogate.Region) (surrogate.Posterior, error) {
	return m, m.err
}
func (faultyModel) Condition(_, _ []float64) error { return nil }
func (faultyModel) Scale(int) surrogate.Scale      { return surrogate.Identity{} }

func (m faultyModel) Predict(dst *surrogate.Prediction, points [][]float64, _ surrogate.Detail) {
	dst.Resize(1, len(points))
	for j := range points {
		dst.Mean[0][j], dst.SD[0][j] = m.mean, m.deviation
	}
}

type nanSchedule struct{}

func (nanSchedule) Next(*dominance.Pool) []float64 { return []float64{math.NaN()} }

// successor has a cycle through all members, and always has one between any two.
type (
	successor struct{}
	always    struct{}
)

func (successor) Better(pool *dominance.Pool, i, j int) bool { return j == (i+1)%len(pool.Members) }
func (always) Better(*dominance.Pool, int, int) bool         { return true }

func TestBrokenPartsEndTheRunWithTheCause(t *testing.T) {
	chain := func(r dominance.Relation) dominance.Selection {
		return &dominance.Fronts{Chain: []dominance.Relation{r, dominance.Exact{}}}
	}
	for _, c := range []struct {
		cause string
		sapeo.Config
	}{
		{"never fitted: singular", sapeo.Config{Model: faultyModel{err: errors.New("singular")}, Selection: chain(dominance.Separated{})}},
		{"deviation NaN", sapeo.Config{Model: faultyModel{deviation: math.NaN()}, Selection: chain(dominance.Separated{})}},
		{"mean NaN", sapeo.Config{Model: faultyModel{mean: math.NaN()}, Selection: chain(dominance.Separated{})}},
		{"thresholds [NaN]", sapeo.Config{Model: &kriging.Local{}, Schedule: nanSchedule{}}},
		{"cycle", sapeo.Config{Model: &kriging.Local{}, Selection: chain(successor{})}},
		{"cycle", sapeo.Config{Model: &kriging.Local{}, Selection: chain(always{})}},
		{"cycle", sapeo.Config{Model: &kriging.Local{}, Selection: &dominance.Certified{Relation: always{}}}},
		{"cycle", sapeo.Config{Model: &kriging.Local{}, Proposers: []sapeo.Proposer{proposer.Preselection{Relation: successor{}}}}},
	} {
		c.Host = cmaes.Config{}.New
		_, err := algorithm.Run(t.Context(), problems.Scalar(cube.Space, bowl), mustNew(t, cube, c.Config), algorithm.Settings{Budget: 40})
		assert.ErrorContains(t, err, c.cause)
	}
}
