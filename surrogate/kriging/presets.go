package kriging

import (
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Adaptive is a preset of [Local] for a search that has no metric to offer, or
// whose outputs each need their own.
type Adaptive struct{ local Local }

// Preset returns the model that a stands for.
func (a *Adaptive) Preset() *Local {
	a.local.Metric, a.local.Trend, a.local.Warp, a.local.Inflation = FullMetric, Diagonal, true, 1
	return &a.local
}

// Fit implements [surrogate.Model].
func (a *Adaptive) Fit(measured *archive.Archive, region surrogate.Region) (surrogate.Posterior, error) {
	return a.Preset().Fit(measured, region)
}

// Anisotropic is a preset of [Local] for outputs that depend on a few inputs each.
type Anisotropic struct{ local Local }

// Preset returns the model that a stands for.
func (a *Anisotropic) Preset() *Local {
	a.local.Metric, a.local.Trend, a.local.Warp, a.local.Inflation = AxisMetric, Quadratic, true, 1
	return &a.local
}

// Fit implements [surrogate.Model].
func (a *Anisotropic) Fit(measured *archive.Archive, region surrogate.Region) (surrogate.Posterior, error) {
	return a.Preset().Fit(measured, region)
}
