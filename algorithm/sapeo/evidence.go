package sapeo

import (
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
)

// evidence is a finished generation, from which the calibration learns once all its results are in.
type evidence struct {
	predicted, final *dominance.Pool
	members          []*member
}

// calibrate adds the generation to the evidence, and hands on what is complete.
func (o *Optimizer) calibrate(final *dominance.Pool) {
	if g := &o.generation; g.predicted != nil && len(g.predicted.Members) == len(g.members) {
		o.evidence = append(o.evidence, evidence{g.predicted, final.Clone(), slices.Clone(g.members)})
	}
	o.evidence = slices.DeleteFunc(o.evidence, func(e evidence) bool {
		complete := !slices.ContainsFunc(e.members, func(m *member) bool { return m.Pending })
		if complete {
			o.calibration.Observe(e.predicted, e.outcome())
		}
		return complete
	})
}

// outcome returns the members with their results as measured, since values that
// the model has smoothed would agree with it. A failure says nothing of the model.
func (e evidence) outcome() []dominance.Member {
	outcome := e.final.Members
	for i, m := range e.members {
		switch {
		case m.result == nil:
			outcome[i].Measured = m.Measured && e.predicted.Members[i].Measured
		case m.result.Failed:
			outcome[i] = e.predicted.Members[i]
		default:
			outcome[i] = dominance.Measurement(m.result.Objectives...)
			outcome[i].Violation = m.result.Violation()
		}
	}
	return outcome
}
