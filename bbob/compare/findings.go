package compare

import (
	"math"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/bbob"
)

// findings are what a run's audit leaves in the folder.
type findings struct {
	Tally
	// Promise bounds the share of wrong pairs, and Nominal is 1 − α.
	Promise float64  `json:"promise"`
	Nominal float64  `json:"nominal"`
	Probes  []*probe `json:"probes,omitempty"`
	// Course is an even sample of the generations with a finite ε.
	Course []moment `json:"course,omitempty"`
	Duels  duels    `json:"duels,omitzero"`
}

// moment is one generation's ε, of the first objective.
type moment struct {
	Evaluations int     `json:"evaluations"`
	Epsilon     float64 `json:"epsilon"`
	// Gap is the parent's true value above the optimum, in a duel.
	Gap float64 `json:"gap,omitempty"`
}

// duels counts the generations of one parent and one child on one objective:
// those that the report's appendix B analyses.
type duels struct {
	Count int `json:"count"`
	// Better counts the children that are truly no worse than their parent.
	Better int `json:"better"`
	// Accepted counts the children that won without the selection asking for an
	// evaluation, and Undecided the generations in which it asked.
	Accepted    int `json:"accepted"`
	Undecided   int `json:"undecided"`
	ByThreshold int `json:"by_threshold"`
}

// auditor gathers the findings of one run of a benchmark.
type auditor struct {
	*Audit
	problem *bbob.Problem
	found   findings
}

func (a *auditor) observe(t sapeo.Trace) Generation {
	g := a.Observe(t)
	if t.Predicted == nil {
		return g
	}
	a.found.Promise, a.found.Nominal = t.Predicted.Promise(a.relations), 1-2*bounds.NormalCDF(-t.Predicted.Z)
	for _, p := range a.found.Probes {
		p.observe(t, a.Audit)
	}
	if len(g.Epsilon) == 0 || !(g.Epsilon[0] > 0) || math.IsInf(g.Epsilon[0], 1) {
		return g
	}
	now := moment{Evaluations: g.Evaluations, Epsilon: g.Epsilon[0]}
	if len(t.Points) == 2 && t.Parents == 1 && len(g.Epsilon) == 1 {
		now.Gap = a.values[0].Value[0] - a.problem.Ideal[0]
		a.found.Duels.add(g, t.Order[0] == 1, !dominance.Reversed(&a.values[1], &a.values[0]))
	}
	a.found.Course = append(a.found.Course, now)
	return g
}

func (d *duels) add(g Generation, childWon, childBetter bool) {
	d.Count++
	if childBetter {
		d.Better++
	}
	d.ByThreshold += min(g.ByThreshold, 1)
	if g.Undecided > 0 {
		d.Undecided++
	} else if childWon {
		d.Accepted++
	}
}

func (a *auditor) findings() findings {
	const most = 32
	found := a.found
	found.Tally = a.Total()
	if all := found.Course; len(all) > most {
		found.Course = make([]moment, most)
		for i := range most {
			found.Course[i] = all[i*(len(all)-1)/(most-1)]
		}
	}
	return found
}
