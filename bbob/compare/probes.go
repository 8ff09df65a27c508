package compare

import (
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
)

// A probe tries one relation on the pools of somebody else's run, so that all
// relations are compared on identical pools.
type probe struct {
	Relation string `json:"relation"`
	// Level is α for u and τ for tau, and otherwise 0.
	Level   float64 `json:"level"`
	Promise float64 `json:"promise"`
	Pairs   Pairs   `json:"pairs"`
	// Evaluations are those that the relation followed by f asks for, and
	// Errors the selection errors that remain.
	Evaluations int `json:"evaluations"`
	Errors      int `json:"errors"`

	fronts dominance.Fronts
	z      float64
}

// The ladders span the error rates between the most cautious level and p.
// Relation f decides nothing on predictions.
var ladders = map[string][]float64{
	"u":   {0.001, 0.05, 0.2, 0.5, 0.8},
	"tau": {0.0005, 0.025, 0.1, 0.25, 0.4},
	"f":   {},
}

// newProbes returns a probe for each relation of the catalog but f.
func newProbes(parts *catalog.Catalog, run catalog.Run) ([]*probe, error) {
	var probes []*probe
	for _, name := range parts.Relations.Names() {
		levels, known := ladders[name]
		if !known {
			levels = []float64{0}
		}
		for _, level := range levels {
			p, spec := &probe{Relation: name, Level: level, z: bounds.Z(0.05)}, name
			if name == "u" {
				p.z = bounds.Z(level)
			} else if level > 0 {
				spec = fmt.Sprintf("tau:tau=%g", level)
			}
			relation, err := parts.Relation(spec, run)
			if err != nil {
				return nil, err
			}
			p.fronts.Chain = []dominance.Relation{relation, dominance.Exact{}}
			probes = append(probes, p)
		}
	}
	return probes, nil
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
