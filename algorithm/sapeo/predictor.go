package sapeo

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/surrogate"
)

// predictor keeps a posterior in step with the ledger, and turns members into
// the pool that relations compare.
type predictor struct {
	model  surrogate.Model
	ledger *ledger
	z      float64
	// doubtsNoise keeps the deviations of members that were measured with noise.
	doubtsNoise bool

	// recent holds the ledger's entries after the first hidden ones, unless none is hidden.
	hidden int
	recent *archive.Archive

	// refusal is the model's last error of its own, and fitted whether it ever gave a posterior.
	refusal error
	fitted  bool
	// fault is set once the model has predicted nonsense.
	fault error

	posterior surrogate.Posterior // nil if there is none
	// absorbed counts the entries that the last fit or update saw, and
	// believed the pending trials that were then taken at their predicted mean.
	absorbed, believed int

	prediction surrogate.Prediction
	result     dominance.Pool
	points     [][]float64
	unknown    []int
	values     []float64
	cov        []*mat.SymDense
}

// forget makes the next generation fit its own model.
func (p *predictor) forget() { p.posterior, p.absorbed = nil, -1 }

// err reports nonsense from the model, or from a relation on its pool.
func (p *predictor) err() error {
	if p.fault == nil && p.result.Cyclic {
		return errors.New("a relation has a cycle: an individual is better than one that is better than it")
	}
	return p.fault
}

// ready brings the posterior up to date and reports whether there is one.
func (p *predictor) ready(g *generation) bool {
	if p.model == nil {
		return false
	}
	// Only a new fit can take back a belief, or tell an outlier.
	noisy := p.ledger.task.Noisy
	if p.absorbed != p.ledger.log.Len() && (p.posterior == nil || p.believed > 0 || noisy) {
		region := surrogate.Region{Center: g.Center, Metric: g.Metric}
		for _, m := range g.members {
			if !m.Measured || noisy {
				region.Points = append(region.Points, p.ledger.locate(m))
			}
		}
		p.fit(p.remembered(), region)
	}
	p.update()
	return p.posterior != nil
}

// hide keeps the measurements so far from all later fits.
func (p *predictor) hide() {
	p.hidden, p.recent = p.ledger.log.Len(), &archive.Archive{Choices: p.ledger.log.Choices}
	p.forget()
}

// remembered returns the measurements that the model may see.
func (p *predictor) remembered() *archive.Archive {
	if p.hidden == 0 {
		return &p.ledger.log.Archive
	}
	for i := p.hidden + p.recent.Len(); i < p.ledger.log.Len(); i++ {
		p.recent.Add(p.ledger.log.At(i))
	}
	return p.recent
}

func (p *predictor) fit(measured *archive.Archive, region surrogate.Region) {
	p.posterior, p.absorbed, p.believed = nil, p.ledger.log.Len(), 0
	if len(region.Points) == 0 {
		return
	}
	region.Noisy, region.Batched = p.ledger.task.Noisy, p.ledger.batched
	posterior, err := p.model.Fit(measured, region)
	switch {
	case err == nil:
		p.posterior, p.fitted = posterior, true
	case !errors.Is(err, surrogate.ErrTooLittleData):
		p.refusal = err
	}
}

// update conditions the posterior, if there is one, on the new results. It takes
// each pending trial at its predicted mean, which leaves the means as they are
// and removes the uncertainty near the trial.
func (p *predictor) update() {
	const mostBelieved = 64 // of the latest; more would cost time and dilute the sample
	if p.posterior == nil {
		return
	}
	log := &p.ledger.log
	// A measurement that the posterior cannot absorb waits for the next fit.
	for ; p.absorbed < log.Len(); p.absorbed++ {
		if entry := log.At(p.absorbed); !entry.Failed {
			_ = p.posterior.Condition(entry.X, slices.Concat(entry.Objectives, entry.Constraints))
		}
	}
	pending := log.Pending()
	for p.believed = max(p.believed, len(pending)-mostBelieved); p.believed < len(pending); p.believed++ {
		point := pending[p.believed].X
		p.posterior.Predict(&p.prediction, [][]float64{point}, surrogate.Means)
		outputs := make([]float64, len(p.prediction.Mean))
		for k, mean := range p.prediction.Mean {
			outputs[k] = p.scale(k).Invert(mean[0])
		}
		_ = p.posterior.Condition(point, outputs)
	}
}

func (p *predictor) scale(output int) surrogate.Scale {
	if p.posterior == nil {
		return surrogate.Identity{}
	}
	return p.posterior.Scale(output)
}

func (p *predictor) scales() []surrogate.Scale {
	scales := make([]surrogate.Scale, p.ledger.task.Objectives)
	for k := range scales {
		scales[k] = p.scale(k)
	}
	return scales
}

// predicts reports whether the model knows m better than its trial, if it has had one.
// Under noise a mean is the better guess.
func (p *predictor) predicts(m *member) bool {
	return !m.Measured || p.ledger.task.Noisy && !math.IsInf(m.Violation, 1)
}

// pool returns what is known of members, valid until the next call.
func (p *predictor) pool(members []*member) *dominance.Pool {
	return p.describe(members, surrogate.Covariances)
}

func (p *predictor) describe(members []*member, detail surrogate.Detail) *dominance.Pool {
	objectives := p.ledger.task.Objectives
	p.values = append(p.values[:0], make([]float64, 4*objectives*len(members))...)
	p.result = dominance.Pool{Members: p.result.Members[:0], Z: p.z, Cyclic: p.result.Cyclic}
	p.points, p.unknown = p.points[:0], p.unknown[:0]
	for i, m := range members {
		v := p.values[4*objectives*i:]
		known := dominance.Member{
			Mean: v[:objectives], SD: v[objectives : 2*objectives], Value: v[2*objectives : 3*objectives],
			Spread: v[3*objectives : 4*objectives], Measured: !p.ledger.open(m),
		}
		known.Pending = m.Pending
		if p.posterior != nil && (p.predicts(m) || p.ledger.unlucky(m)) {
			p.points, p.unknown = append(p.points, p.ledger.locate(m)), append(p.unknown, i)
		} else {
			p.fillMeasured(&known, m)
		}
		p.result.Members = append(p.result.Members, known)
	}
	if len(p.points) > 0 {
		p.posterior.Predict(&p.prediction, p.points, detail)
		for j, i := range p.unknown {
			p.fillNoise(&p.result.Members[i], j, members[i])
			p.fillPredicted(&p.result.Members[i], j, detail)
		}
		p.fillCovariance()
	}
	return &p.result
}

func (p *predictor) fillMeasured(dst *dominance.Member, m *member) {
	dst.Violation = p.ledger.violation(m)
	for k, y := range m.Objectives {
		dst.Value[k], dst.Mean[k] = y, y
		if !math.IsInf(y, 1) {
			dst.Mean[k] = p.scale(k).Apply(y)
		}
	}
}

// fillNoise leaves m, the j-th point of the prediction, in doubt if its result was noisy.
func (p *predictor) fillNoise(dst *dominance.Member, j int, m *member) {
	noisy, tells := p.posterior.(surrogate.Noisy)
	if tells && p.doubtsNoise && m.Measured && p.predicts(m) {
		for k := range dst.Mean {
			dst.Noise = append(dst.Noise, noisy.Noise(k, p.points[j], p.prediction.Mean[k][j]))
		}
	}
}

// fillPredicted copies the j-th point of the prediction.
func (p *predictor) fillPredicted(dst *dominance.Member, j int, detail surrogate.Detail) {
	inDoubt := !dst.Certain() && detail >= surrogate.Deviations
	for k, mean := range p.prediction.Mean {
		value := p.scale(k).Invert(mean[j])
		if math.IsNaN(value) {
			p.fault = fmt.Errorf("the model predicted the mean %v", value)
		}
		if k >= len(dst.Mean) {
			dst.Violation += max(value, 0)
			if inDoubt {
				dst.Constraints = append(dst.Constraints, p.constraint(k, j, value))
			}
			continue
		}
		dst.Mean[k], dst.Value[k] = mean[j], value
		if inDoubt {
			dst.SD[k] = p.prediction.SD[k][j]
			dst.Spread[k] = value - p.scale(k).Invert(mean[j]-dst.SD[k])
		}
		if !(dst.SD[k] >= 0) {
			p.fault = fmt.Errorf("the model predicted the deviation %v", dst.SD[k])
		}
	}
	if depth := p.ledger.hazards.Depth(p.points[j]); depth > 0 {
		dst.Violation, dst.Constraints = failureViolation(depth), nil
	}
}

// constraint returns output k at the j-th point in its own units, where its mean is
// value. The limit stays as many deviations away as on the model's scale.
func (p *predictor) constraint(k, j int, value float64) dominance.Estimate {
	deviation := p.prediction.SD[k][j]
	if slope := value / (p.prediction.Mean[k][j] - p.scale(k).Apply(0)); slope > 0 && number.Finite(slope) {
		deviation *= slope
	}
	return dominance.Estimate{Mean: value, SD: deviation}
}

// fillCovariance spreads the covariance of the predicted members over the pool.
func (p *predictor) fillCovariance() {
	if len(p.prediction.Cov) == 0 {
		return
	}
	members := p.result.Members
	for k := range p.ledger.task.Objectives {
		if k == len(p.cov) {
			p.cov = append(p.cov, &mat.SymDense{})
		}
		p.cov[k].Reset()
		p.cov[k].ReuseAsSym(len(members))
		dst, src := p.cov[k].RawSymmetric(), p.prediction.Cov[k].RawSymmetric()
		for a, i := range p.unknown {
			for b := a; b < len(p.unknown) && !members[i].Certain(); b++ {
				if j := p.unknown[b]; !members[j].Certain() {
					dst.Data[i*dst.Stride+j] = src.Data[a*src.Stride+b]
				}
			}
		}
	}
	p.result.Cov = p.cov
}

// exceeds reports whether an interval of m is wider than epsilon allows.
func (p *predictor) exceeds(m dominance.Member, epsilon []float64) bool {
	for k, limit := range epsilon {
		halfWidth := p.z * m.SD[k]
		if scale := p.scale(k); scale != (surrogate.Identity{}) {
			halfWidth = (scale.Invert(m.Mean[k]+halfWidth) - scale.Invert(m.Mean[k]-halfWidth)) / 2
		}
		if limit == 0 || !(halfWidth <= limit) {
			return true
		}
	}
	return false
}

// residual is the model's own error near point, in deviations.
func (p *predictor) residual(point []float64) float64 {
	if validator, ok := p.posterior.(surrogate.Validator); ok {
		return validator.Residual(point)
	}
	return math.Inf(1)
}
