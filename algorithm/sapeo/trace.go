package sapeo

import (
	"math"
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
	SpotCheck    Cause = "spot check" // the calibration tested a decision that was made without it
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
	// Proposers says who made each member in this generation, as in [Origin].
	Proposers []int
	// Predicted is the pool before the threshold and the selection evaluated
	// any of it, on Scales. It is nil if there was no model.
	Predicted *dominance.Pool
	Scales    []surrogate.Scale
	// Widening is the factor on the deviations of both pools under which the relations
	// saw them: 1 without a calibration, and 0 without a model.
	Widening float64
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
		Epsilon: slices.Clone(g.epsilon), Final: pool.Clone(), Order: slices.Clone(order), Survivors: survivors,
		FinalScales: o.model.scales(), TieBreak: g.TieBreak,
	}
	if g.predicted != nil && len(g.predicted.Members) == len(g.members) {
		t.Predicted, t.Scales, t.Widening = g.predicted, g.scales, g.widening
	}
	for _, m := range g.members {
		t.Points = append(t.Points, o.ledger.decode(o.ledger.locate(m)))
		t.Causes = append(t.Causes, m.paid)
		t.Proposers = append(t.Proposers, m.proposer)
	}
	return t
}

// Origin says where a requested point came from, and how the search stood then.
type Origin struct {
	// Generation counts from 1. The points before the first count as its own.
	Generation int
	// Proposer is the place in [Config.Proposers], from 1, of the one that made
	// the point. It is 0 for the host's points and the user's.
	Proposer int
	Cause    Cause
	// Step is the host's deviation as a share of the box, the geometric mean over
	// its axes, or 0 if it does not tell. Restarts counts its new beginnings.
	Step     float64
	Restarts int
	// Epsilon is the threshold per objective, or nil.
	Epsilon []float64
	// Predicted holds the model's objectives for the point, and Low and High their
	// intervals, in the user's units. They are nil if there is no model.
	Predicted, Low, High []float64
}

// Origin describes the latest request. Call it before the next Ask; it does not
// change the run. Before the first request it is zero.
func (o *Optimizer) Origin() Origin {
	g, m := &o.generation, o.asked
	if m == nil {
		return Origin{}
	}
	origin := Origin{
		Generation: o.generations + 1, Proposer: m.proposer, Cause: m.paid,
		Step: g.Step, Restarts: g.Restarts, Epsilon: slices.Clone(g.epsilon),
	}
	if g.Metric != nil && !g.Metric.IsEmpty() {
		logDet, _ := mat.LogDet(g.Metric)
		origin.Step = math.Exp(-logDet / float64(g.Metric.RawMatrix().Rows))
	}
	if o.model.posterior == nil {
		return origin
	}
	var p surrogate.Prediction
	o.model.posterior.Predict(&p, [][]float64{m.point}, surrogate.Deviations)
	for k, scale := range o.model.scales() {
		mean, reach := p.Mean[k][0], o.model.z*p.SD[k][0]
		origin.Predicted = append(origin.Predicted, scale.Invert(mean))
		origin.Low = append(origin.Low, scale.Invert(mean-reach))
		origin.High = append(origin.High, scale.Invert(mean+reach))
	}
	return origin
}
