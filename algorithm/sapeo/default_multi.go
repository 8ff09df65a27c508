package sapeo

import (
	"github.com/sapeo-go/sapeo/algorithm/frontier"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// defaultMulti is the default for several objectives. In each generation the
// host picks a place on the front, the proposer finds the most promising point
// near it, and that point is evaluated. The proposer has weighed the model's
// uncertainty already: a relation that vetoes its points saves no evaluations.
func defaultMulti() Config {
	return Config{
		Host:      frontier.Config{}.New,
		Model:     &kriging.Adaptive{},
		Proposers: []Proposer{&HypervolumeGain{}},
	}
}
