package sapeo

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Cause is why an individual was evaluated.
type Cause string

// The causes of an evaluation.
const (
	NotEvaluated Cause = ""
	NoModel      Cause = "no model"   // there was none, or its fit failed
	Threshold    Cause = "threshold"  // its interval was wider than ε
	Validation   Cause = "validation" // the model failed its own check nearby
	Undecided    Cause = "undecided"  // the selection could not rank without it
	Proposed     Cause = "proposed"   // a proposer or the user chose it
	Idle         Cause = "idle"       // a worker or the search stood still
)

// Trace records one generation. The receiver may keep it, and must not modify
// the points.
type Trace struct {
	// Generation counts from 1, and Evaluations are those asked for so far.
	Generation, Evaluations int
	// Points are the pool's members in the user's units, the parents first.
	Points  [][]float64
	Parents int
	// Causes says why each member was evaluated in this generation.
	Causes []Cause
	// Predicted is the pool before the threshold and the selection evaluated
	// any of it, on Scales. It is nil if there was no model.
	Predicted *dominance.Pool
	Scales    []surrogate.Scale
	// Epsilon is the threshold per objective, or nil.
	Epsilon []float64
	// Final is the pool as it was ranked, on FinalScales. Order lists it from
	// best to worst, and the first Survivors are selected.
	Final       *dominance.Pool
	FinalScales []surrogate.Scale
	Order       []int
	Survivors   int
	// TieBreak is the host's criterion, or nil.
	TieBreak dominance.Criterion
}

func (o *Optimizer) trace(pool *dominance.Pool, order []int, survivors int) Trace {
	g := &o.generation
	t := Trace{
		Generation: o.generations + 1, Evaluations: o.ledger.spent(), Parents: len(g.Parents),
		Epsilon: slices.Clone(g.epsilon), Final: clonePool(pool), Order: slices.Clone(order), Survivors: survivors,
		FinalScales: o.model.scales(), TieBreak: g.TieBreak,
	}
	if g.predicted != nil && len(g.predicted.Members) == len(g.members) {
		t.Predicted, t.Scales = g.predicted, g.scales
	}
	for _, m := range g.members {
		t.Points = append(t.Points, o.ledger.decode(o.ledger.locate(m)))
		t.Causes = append(t.Causes, m.paid)
	}
	return t
}

func clonePool(pool *dominance.Pool) *dominance.Pool {
	clone := &dominance.Pool{Members: slices.Clone(pool.Members), Z: pool.Z}
	for i, m := range pool.Members {
		c := &clone.Members[i]
		c.Mean, c.SD, c.Value = slices.Clone(m.Mean), slices.Clone(m.SD), slices.Clone(m.Value)
	}
	for _, cov := range pool.Cov {
		copied := mat.NewSymDense(len(pool.Members), nil)
		copied.CopySym(cov)
		clone.Cov = append(clone.Cov, copied)
	}
	return clone
}
