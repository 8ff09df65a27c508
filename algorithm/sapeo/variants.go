package sapeo

import (
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/threshold"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// The published variants follow the outline of Volz, Rudolph and Naujoks (EMO
// and GECCO 2017). Their details are reconstructed: see docs/algorithms.md.

// UF returns SAPEO-uf-ho on the host: rank by separated intervals, and evaluate
// the front that this leaves undecided.
func UF(h host.Factory) Config {
	return published(h, nil, dominance.Separated{}, dominance.Exact{})
}

// UCP returns SAPEO-ucp-ho: rank by separated intervals, then by their ends,
// then by means. Only the threshold evaluates.
func UCP(h host.Factory) Config {
	return published(h, nil, dominance.Separated{}, dominance.Bounds{}, dominance.Means{})
}

// UCHC returns SAPEO-uc-hc, which is UCP with low, tight intervals in place of
// the means.
func UCHC(h host.Factory) Config {
	return published(h, dominance.IntervalHypervolume{}, dominance.Separated{}, dominance.Bounds{})
}

// TauF returns UF with the relation τ in place of u, on a model with the joint
// covariance that τ needs.
func TauF(h host.Factory, tau dominance.Risk) Config {
	config := published(h, nil, tau, dominance.Exact{})
	config.Model = &kriging.Local{Kernel: kriging.SquaredExponential}
	return config
}

// TauP is TauF, except that means decide what τ does not.
func TauP(h host.Factory, tau dominance.Risk) Config {
	config := TauF(h, tau)
	config.Selection = &dominance.Fronts{Chain: []dominance.Relation{tau, dominance.Means{}}}
	return config
}

// Preselected returns the baseline that SAPEO was compared with: the model
// picks the offspring, and all that it picks are evaluated. On SMS-EMOA this is
// SA-SMS-p with [dominance.Means] and SA-SMS-o with [dominance.Optimistic].
func Preselected(h host.Factory, preselection Preselection) Config {
	return Config{Host: h, Model: publishedModel(), Proposers: []Proposer{preselection}}
}

func published(h host.Factory, secondary dominance.Criterion, chain ...dominance.Relation) Config {
	return Config{
		Host:      h,
		Model:     publishedModel(),
		Selection: &dominance.Fronts{Chain: chain, Secondary: secondary},
		Schedule:  &threshold.Quantile{},
	}
}

func publishedModel() *kriging.Ordinary { return &kriging.Ordinary{Kernel: kriging.SquaredExponential} }
