package compare

import (
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
)

// A probe tries one relation on the pools of somebody else's run, so that all
// relations are compared on identical pools.
type probe struct {
	rung
	Promise float64 `json:"promise"`
	Pairs   Pairs   `json:"pairs"`
	// Evaluations are those that the relation followed by f asks for, and
	// Errors the selection errors that remain.
	Evaluations int `json:"evaluations"`
	Errors      int `json:"errors"`

	fronts      dominance.Fronts
	calibration *dominance.Calibration
	z           float64
}

func newProbes(rungs []rung, parts *catalog.Catalog, run catalog.Run, trusting bool) ([]*probe, error) {
	probes := make([]*probe, len(rungs))
	for i, r := range rungs {
		relation, z, err := r.build(parts, run)
		if err != nil {
			return nil, err
		}
		probes[i] = &probe{rung: r, z: z, fronts: dominance.Fronts{Chain: []dominance.Relation{relation, dominance.Exact{}}}}
		if !trusting {
			probes[i].calibration = dominance.NewCalibration(&probes[i].fronts, run.Task.Objectives, z)
		}
	}
	return probes, nil
}

// probe returns the run's probe of a rung, or nil.
func (f findings) probe(r rung) *probe {
	if i := slices.IndexFunc(f.Probes, func(p *probe) bool { return r.is(p.rung) }); i >= 0 {
		return f.Probes[i]
	}
	return nil
}

// observe replays the generation's selection. An evaluation reveals its own
// member, without noise, and leaves the other predictions as they were.
func (p *probe) observe(t sapeo.Trace, a *Audit) {
	predicted := &dominance.Pool{Members: t.Predicted.Members, Cov: t.Predicted.Cov, Z: p.z}
	pool, widening := predicted.Clone(), 1.0
	var selection dominance.Selection = &p.fronts
	if p.calibration != nil {
		selection, widening = p.calibration, p.calibration.Begin(pool)
		defer p.calibration.Observe(predicted, pool.Members)
	}
	relation := p.fronts.Chain[:1]
	p.Promise = pool.Promise(relation)
	p.Pairs.add(countPairs(pool.Widened(widening), relation, a.values))
	for {
		decision := selection.Select(pool, t.Survivors, t.TieBreak)
		if len(decision.Evaluate) == 0 {
			p.Errors += a.judge.errors(t, decision.Order[:t.Survivors], a.values)
			return
		}
		for _, i := range decision.Evaluate {
			m := a.values[i]
			m.Mean = make([]float64, len(m.Value))
			for k, scale := range t.Scales {
				m.Mean[k] = scale.Apply(m.Value[k])
			}
			pool.Members[i] = m
			p.Evaluations++
		}
	}
}
