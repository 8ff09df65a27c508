package sapeo

import (
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/frontier"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

const (
	riskLevel = 0.3
	maxIdle   = 3
)

// defaultMulti is the default for several objectives. In each generation the
// host picks a place on the front, and the proposer finds the most promising
// point near it. That point is evaluated unless a parent very likely dominates it.
func defaultMulti() Config {
	return Config{
		Host:      frontier.Config{}.New,
		Model:     &kriging.Adaptive{},
		Proposers: []Proposer{&HypervolumeGain{}},
		Selection: &dominance.Fronts{Chain: []dominance.Relation{dominance.Risk{Level: riskLevel}, dominance.Exact{}}},
		MaxIdle:   maxIdle,
	}
}
