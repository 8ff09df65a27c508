package theory

import (
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/oneplusone"
	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/surrogate"
)

// parts are the pieces of the product that the claims are about. Experiments take
// them from here, so that a test can plant a fault in one and see a verdict turn.
type parts struct {
	u, p dominance.Relation
	tau  func(level float64) dominance.Relation
	// fronts selects by a chain of relations, and keeps the parent in a tie.
	fronts      func(chain ...dominance.Relation) dominance.Selection
	calibration func(selection dominance.Selection, z float64) calibration
	precedes    func(pool *dominance.Pool, relation dominance.Relation, i, j int) bool
	onePlusOne  func(oneplusone.Config, host.Setup) (host.Host, error)
	lipschitz   func(surrogate.Lipschitz) surrogate.Model

	// palConfig is the configuration that PAL acts on, given the one asked for.
	palConfig func(pal.Config) pal.Config
	palSearch func(*pal.Search) searcher
	classify  func(pal.Rule, []pal.Class, pal.Rectangles, []float64) error

	marcumQ            func(order, a, b float64) float64
	rankingProbability func(mean []float64, covariance mat.Symmetric, ranks [][]int, tolerance float64) (bounds.Estimate, error)
	hypervolumeError   func(objectives int, extent, h float64) float64
	greedyGain         func(kernel mat.Symmetric, noise float64, steps int) ([]bounds.Interval, error)
	maxGain            func(bounds.PAL, int) float64
	tolerance          func(bounds.PAL, float64) float64
	stoppingTime       func(bounds.PAL, float64) (int, error)
}

// searcher is what the experiments use of a [pal.Search].
type searcher interface {
	algorithm.Optimizer
	Snapshot() (pal.Snapshot, error)
	Result() (pal.Result, error)
}

// calibration is what the experiments use of a [dominance.Calibration].
type calibration interface {
	dominance.Selection
	Begin(*dominance.Pool) float64
	Observe(*dominance.Pool, []dominance.Member)
}

// product returns the parts as users get them.
func product() parts {
	return parts{
		u:   dominance.Separated{},
		p:   dominance.Means{},
		tau: func(level float64) dominance.Relation { return dominance.Risk{Level: level} },
		fronts: func(chain ...dominance.Relation) dominance.Selection {
			return &dominance.Fronts{Chain: chain, Secondary: dominance.Oldest{}}
		},
		calibration: func(selection dominance.Selection, z float64) calibration {
			return dominance.NewCalibration(selection, 1, z)
		},
		precedes:   (*dominance.Pool).Precedes,
		onePlusOne: oneplusone.Config.New,
		lipschitz:  func(model surrogate.Lipschitz) surrogate.Model { return &model },

		palConfig: func(config pal.Config) pal.Config { return config },
		palSearch: func(search *pal.Search) searcher { return search },
		classify:  pal.Rule.Classify,

		marcumQ:            bounds.MarcumQ,
		rankingProbability: bounds.RankingProbability,
		hypervolumeError:   bounds.HypervolumeError,
		greedyGain:         bounds.GreedyGain,
		maxGain:            bounds.PAL.MaxGain,
		tolerance:          bounds.PAL.Tolerance,
		stoppingTime:       bounds.PAL.StoppingTime,
	}
}
