package sapeo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapeo-go/sapeo/algorithm/random"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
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
		{&kriging.Adaptive{Neighbours: 1}, "neighbours"},
		{&kriging.Anisotropic{Spacing: -1}, "spacing"},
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
