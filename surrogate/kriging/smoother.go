package kriging

import (
	"cmp"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Smoother is the [surrogate.Model] of a [surrogate.Basin], to which [Local]
// hands such regions. It finds the best of noisy results by itself, and fits a
// sample around them that is as wide as the noise demands.
//
// Each measured point has an error of three parts, on which the likelihood decides:
// the noise at its place, which replicates average out; the function's own fine
// detail, which they do not; and a misfit that grows with its distance in value
// from the best. So a quadratic is fitted to all results, and a cusp only to those nearby.
//
// Its posterior is a [surrogate.Denoiser], with all that [Local]'s offers. It
// keeps state, and expects the archive only to grow from one fit to the next.
type Smoother struct {
	// Places bounds the distinct points of the sample; their replicates are free.
	// Zero means [DefaultPlaces].
	Places int

	fit    smoothFit
	source *archive.Archive
}

// DefaultPlaces keeps a fit within milliseconds.
const DefaultPlaces = 320

// smoothFit is the posterior of a [Smoother].
type smoothFit struct {
	localFit
	basin   basin
	outputs []*smoothOutput // by output
}

// Fit implements [surrogate.Model]. It ignores the region.
func (s *Smoother) Fit(measured *archive.Archive, _ surrogate.Region) (surrogate.Posterior, error) {
	if err := checkNeighbours(s.Places); err != nil {
		return nil, err
	}
	f := &s.fit
	if measured != s.source {
		s.source, *f = measured, smoothFit{}
	}
	known := f.basin.results
	if !f.basin.takeIn(measured) {
		return nil, surrogate.ErrTooLittleData
	}
	const warmSteps, coldSteps, coldRounds = 2, 6, 5
	// The sample follows from the model and the model from the sample, so many new results take several rounds.
	rounds, steps := 1, warmSteps
	if f.groups == nil || f.basin.results > 2*known {
		rounds, steps = coldRounds, coldSteps
	}
	for range rounds {
		if err := f.refine(cmp.Or(s.Places, DefaultPlaces), steps); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(f.groups, (*localGroup).varies) {
		return nil, surrogate.ErrTooLittleData
	}
	return f, nil
}

// refine draws the sample, fits each output, and judges the places anew.
func (f *smoothFit) refine(most, steps int) error {
	b, s := &f.basin, &f.sample
	if err := b.gather(s, most); err != nil {
		*f = smoothFit{} // Its judgements are lost, so the next fit begins anew.
		return err
	}
	for k := len(f.outputs); k < len(s.values); k++ {
		o := newSmoothOutput(k, s)
		f.outputs, f.groups = append(f.outputs, o), append(f.groups, o.localGroup)
	}
	for _, o := range f.outputs {
		if err := o.fit(b, s, steps); err != nil {
			return err
		}
		o.judge(b, s)
	}
	b.rank(b.sample)
	return nil
}

func (f *smoothFit) Estimate(dst *surrogate.Prediction, points [][]float64, detail surrogate.Detail) {
	f.Predict(dst, points, max(detail, surrogate.Deviations))
	for j, point := range points {
		row := slices.Index(f.basin.sample, f.basin.byHash[number.Hash(0, point...)])
		for k, o := range f.outputs {
			var kept float64
			dst.Mean[k][j], dst.SD[k][j], kept = o.estimate(row, dst.Mean[k][j], dst.SD[k][j])
			if k >= len(dst.Cov) {
				continue
			}
			for i := range points {
				dst.Cov[k].SetSym(i, j, kept*dst.Cov[k].At(i, j))
			}
			dst.Cov[k].SetSym(j, j, dst.SD[k][j]*dst.SD[k][j])
		}
	}
}

func (f *smoothFit) Noise(output int, x []float64, mean float64) float64 {
	o := f.outputs[output]
	return o.noise() * math.Sqrt(o.errors.unevenness(x)+o.errors.misfit(o.scale.Invert(mean)))
}

// Doubt has its constants from the coverage on BBOB functions, at several levels of noise.
func (f *smoothFit) Doubt(output int, x []float64) float64 {
	const leastInflation, resultsPerInput, ofNoise = 1.4, 4, 0.15
	// Few results leave the hyperparameters in doubt too.
	inflation := leastInflation * (1 + resultsPerInput*float64(len(x)+1)/float64(f.basin.results))
	var p surrogate.Prediction
	f.Estimate(&p, [][]float64{x}, surrogate.Deviations)
	o, mean := f.outputs[output], p.Mean[output][0]
	doubt := math.Hypot(inflation*p.SD[output][0], ofNoise*f.Noise(output, x, mean))
	if output >= f.basin.objectives {
		return doubt
	}
	// A gain over all that was measured may not come true.
	lowest, _ := f.basin.span(output)
	return math.Hypot(doubt, max(o.scale.Apply(lowest)-mean, 0))
}

func (f *smoothFit) Extent() surrogate.Extent {
	extent := f.basin.describe()
	extent.Cliffs = f.outputs[0].cliffs
	return extent
}
