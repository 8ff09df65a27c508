package sapeo

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/surrogate"
)

// stage is the next thing to do in a generation.
type stage int

const (
	varying stage = iota
	proposing
	thresholding
	selecting
)

// generation is the state of the generation under way.
type generation struct {
	host.Generation
	stage    stage
	proposer int
	// members is the pool: the parents, the host's offspring, then the rest.
	members []*member
	// predicted is the pool as first predicted, kept only for a trace or a calibration.
	predicted *dominance.Pool
	widening  float64
	scales    []surrogate.Scale
	epsilon   []float64
}

// advance takes the generation one step further. A step either marks members
// as wanted or moves to the next stage.
func (o *Optimizer) advance() error {
	g := &o.generation
	if g.stage == varying {
		return o.vary()
	}
	if !o.model.ready(g) {
		if o.start() {
			return nil
		}
		return o.measureAll()
	}
	switch {
	case g.stage == proposing && g.proposer < len(o.config.Proposers):
		return o.propose()
	case g.stage == selecting:
		return o.selectSurvivors()
	}
	g.stage = selecting
	return o.applyThreshold()
}

func (o *Optimizer) vary() error {
	g := &o.generation
	*g = generation{stage: proposing, members: g.members[:0]}
	if err := o.breed(); err != nil {
		return err
	}
	parents := make([]*member, len(g.Parents))
	for i, parent := range g.Parents {
		parents[i] = &member{Individual: parent}
	}
	g.members = append(slices.Insert(g.members, 0, parents...), o.newcomers...)
	o.newcomers, o.opening = o.newcomers[:0], nil
	o.model.forget()
	return nil
}

// breed has the host make offspring, and adds them to the pool.
func (o *Optimizer) breed() error {
	g := &o.generation
	g.Generation = o.host.Generation()
	if g.Survivors < 1 || len(g.Offspring) == 0 {
		return fmt.Errorf("the host made %d offspring and wants %d survivors", len(g.Offspring), g.Survivors)
	}
	if n := o.ledger.domain.Ordered(); g.Metric != nil && n < o.setup.Dimension {
		g.Metric = mat.DenseCopyOf(g.Metric.Slice(0, n, 0, n))
	}
	_, err := o.admit(g.Offspring)
	return err
}

// admit adds points to the pool and returns their members.
func (o *Optimizer) admit(points [][]float64) ([]*member, error) {
	g := &o.generation
	first := len(g.members)
	for _, u := range points {
		if len(u) != o.setup.Dimension {
			return nil, fmt.Errorf("an offspring has %d coordinates, want %d", len(u), o.setup.Dimension)
		}
		g.members = append(g.members, o.ledger.member(u))
	}
	return g.members[first:], nil
}

// measureAll goes on without a model. It asks for one member at a time, since
// the next result may be the one that lets a model fit.
func (o *Optimizer) measureAll() error {
	g := &o.generation
	if i := slices.IndexFunc(g.members, o.ledger.open); i >= 0 {
		g.members[i].wanted = NoModel
		return nil
	}
	if slices.ContainsFunc(g.members, func(m *member) bool { return m.Pending && !m.optional }) {
		o.invite(Idle)
		return nil
	}
	g.members = slices.DeleteFunc(g.members, func(m *member) bool {
		if m.Pending {
			o.newcomers = append(o.newcomers, m)
		}
		return m.Pending
	})
	return o.selectSurvivors()
}

// invite asks for a new point, which joins a pool once it is measured.
func (o *Optimizer) invite(cause Cause) {
	if m := o.ledger.unseen(o.host.Sample, o.rand); m != nil {
		m.wanted, m.optional = cause, true
		o.newcomers = append(o.newcomers, m)
	}
}

// applyThreshold asks for the members whose predictions are not to be trusted.
func (o *Optimizer) applyThreshold() error {
	g := &o.generation
	keeps := o.config.Trace != nil || o.calibration != nil
	if o.config.Schedule == nil && o.config.Validation == 0 && !keeps {
		return nil
	}
	pool := o.model.pool(g.members)
	if keeps {
		g.predicted, g.scales, g.widening = pool.Clone(), o.model.scales(), 1
	}
	if o.calibration != nil {
		g.widening = o.calibration.Begin(pool)
	}
	if o.config.Schedule != nil {
		g.epsilon = o.config.Schedule.Next(pool)
		if len(g.epsilon) != o.setup.Objectives || slices.ContainsFunc(g.epsilon, math.IsNaN) {
			return fmt.Errorf("the schedule gave the thresholds %v for %d objectives", g.epsilon, o.setup.Objectives)
		}
	}
	for i, m := range g.members {
		switch {
		case pool.Members[i].Measured:
		case o.model.exceeds(pool.Members[i], g.epsilon):
			m.wanted = Threshold
		case o.config.Validation > 0 && !(o.model.residual(m.point) <= o.config.Validation):
			m.wanted = Validation
		}
	}
	return nil
}

func (o *Optimizer) selectSurvivors() error {
	g := &o.generation
	pool := o.model.pool(g.members)
	survivors := min(g.Survivors, len(g.members))
	decision := o.config.Selection.Select(pool, survivors, g.TieBreak)
	for _, i := range decision.Evaluate {
		if pool.Members[i].Certain() {
			return errors.New("the selection asked to evaluate a measured individual")
		}
		m := g.members[i]
		m.wanted, m.Measured = Undecided, false
		if decision.SpotCheck {
			m.wanted = SpotCheck
		}
	}
	if len(decision.Evaluate) > 0 {
		return nil
	}
	if len(decision.Order) != len(g.members) {
		return fmt.Errorf("the selection ranked %d of %d individuals", len(decision.Order), len(g.members))
	}
	o.idle++
	if o.idle >= o.config.MaxIdle {
		o.idle = 0
		if i := slices.IndexFunc(decision.Order, func(i int) bool { return !pool.Members[i].Measured }); i >= 0 {
			g.members[decision.Order[i]].wanted = Idle
			return nil
		}
		o.invite(Idle)
	}
	o.finish(pool, decision.Order, survivors)
	return nil
}

// finish hands the ranking to the host.
func (o *Optimizer) finish(pool *dominance.Pool, order []int, survivors int) {
	g := &o.generation
	ranked := make([]*host.Individual, len(order))
	o.survivors = o.survivors[:0]
	for rank, i := range order {
		m := g.members[i]
		if o.model.predicts(m) {
			m.Objectives, m.Violation = slices.Clone(pool.Members[i].Value), pool.Members[i].Violation
		}
		ranked[rank] = m.Individual
		if rank < survivors {
			o.survivors = append(o.survivors, m)
		}
	}
	if o.config.Trace != nil {
		o.config.Trace(o.trace(pool, order, survivors))
	}
	if o.calibration != nil {
		o.calibrate(pool)
	}
	o.host.Update(ranked)
	o.generations++
	g.stage, g.members = varying, g.members[:0]
}
