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

	fronts dominance.Fronts
	z      float64
}

func newProbes(rungs []rung, parts *catalog.Catalog, run catalog.Run) ([]*probe, error) {
	probes := make([]*probe, len(rungs))
	for i, r := range rungs {
		relation, z, err := r.build(parts, run)
		if err != nil {
			return nil, err
		}
		probes[i] = &probe{rung: r, z: z, fronts: dominance.Fronts{Chain: []dominance.Relation{relation, dominance.Exact{}}}}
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
// member and leaves the other predictions as they were.
func (p *probe) observe(t sapeo.Trace, a *Audit) {
	pool := &dominance.Pool{Members: slices.Clone(t.Predicted.Members), Cov: t.Predicted.Cov, Z: p.z}
	p.Promise = promise(pool, p.fronts.Chain[:1])
	p.Pairs.add(countPairs(pool, p.fronts.Chain[:1], a.values))
	for {
		decision := p.fronts.Select(pool, t.Survivors, t.TieBreak)
		if len(decision.Evaluate) == 0 {
			p.Errors += a.judge.errors(t, pool, decision.Order[:t.Survivors], a.values)
			return
		}
		for _, i := range decision.Evaluate {
			m := dominance.Measurement(a.values[i]...)
			m.Mean, m.Violation = make([]float64, len(m.Value)), pool.Members[i].Violation
			for k, scale := range t.Scales {
				m.Mean[k] = scale.Apply(m.Value[k])
			}
			pool.Members[i] = m
			p.Evaluations++
		}
	}
}
