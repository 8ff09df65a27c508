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

func TestBadPartsAreRefusedBeforeTheFirstAsk(t *testing.T) {
	task := problems.Task{Space: problems.Cube(2, 0, 1), Objectives: 1}
	own := &kriging.Anisotropic{Spacing: -1}
	for _, c := range []struct {
		model    surrogate.Model
		proposer sapeo.Proposer
		cause    string
	}{
		{&kriging.Local{Inflation: 0.5}, nil, "inflation"},
		{&kriging.Adaptive{Neighbours: 1}, nil, "neighbours"},
		{&kriging.Ordinary{Neighbours: -1}, nil, "neighbours"},
		{&kriging.Ordinary{Kernel: 7}, nil, "kernel"},
		{&surrogate.Lipschitz{L: -1}, nil, "negative"},
		{&surrogate.Constant{}, nil, "true function"},
		{&kriging.Local{}, &sapeo.Refinement{Model: own}, "spacing"},
		{&kriging.Local{}, &sapeo.Exploration{Model: own}, "spacing"},
	} {
		config := sapeo.Config{Host: random.New, Model: c.model}
		if c.proposer != nil {
			config.Proposers = []sapeo.Proposer{c.proposer}
		}
		_, err := sapeo.New(task, config)
		assert.ErrorContains(t, err, c.cause)
	}
}

func TestMissingProposerIsAnError(t *testing.T) {
	task := problems.Task{Space: problems.Cube(2, 0, 1), Objectives: 1}
	_, err := sapeo.New(task, sapeo.Config{Host: random.New, Model: &kriging.Local{}, Proposers: []sapeo.Proposer{nil}})
	assert.ErrorContains(t, err, "proposer is nil")
}
