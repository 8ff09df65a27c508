package sapeo

import (
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/proposer"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/surrogate"
)

// The contract of a proposer.
type (
	// Proposer searches the model for candidates.
	Proposer = proposer.Proposer
	// View is what a Proposer sees of a generation.
	View = proposer.View
	// Proposal is what a Proposer adds to a generation.
	Proposal = proposer.Proposal
)

// open asks for the points with which proposers begin the run.
func (o *Optimizer) open() {
	setup := o.setup
	setup.Rand = o.rand
	for i, p := range o.config.Proposers {
		opener, ok := p.(proposer.Opener)
		if !ok {
			continue
		}
		points := opener.Open(setup, o.ledger.domain)
		for _, u := range points {
			o.precede(u, i)
		}
		if points != nil {
			return
		}
	}
}

// start asks for the point of a proposer that can do without a model, and reports whether there is one.
func (o *Optimizer) start() bool {
	for i, p := range o.config.Proposers {
		if starter, ok := p.(proposer.Starter); ok {
			if u := starter.Start(o.view(&o.model)); u != nil {
				return o.ledger.open(o.precede(u, i))
			}
		}
	}
	return false
}

// precede asks for a proposer's point outside the pool.
func (o *Optimizer) precede(u []float64, turn int) *member {
	m := o.ledger.member(u)
	m.wanted, m.proposer = Proposed, turn+1
	o.opening = append(o.opening, m)
	return m
}

// propose gives the next proposer its turn.
func (o *Optimizer) propose() error {
	g, l := &o.generation, o.ledger
	turn := g.proposer
	proposal := o.config.Proposers[turn].Propose(o.view(&o.model))
	g.proposer++
	if proposal.Forget {
		o.model.hide()
	}
	if steerable, ok := o.host.(host.Steerable); ok && proposal.Move != nil {
		steerable.Steer(*proposal.Move)
		o.dropUntried()
		if err := o.breed(); err != nil {
			return err
		}
	}
	if proposal.Replace && len(proposal.Points) > 0 {
		o.dropUntried()
		g.Offspring = proposal.Points
	}
	members, err := o.admit(proposal.Points)
	for _, m := range members {
		m.proposer = turn + 1
		if proposal.Measure && l.open(m) {
			m.wanted = Proposed
			if proposal.Again {
				g.proposer = turn
			}
		}
	}
	return err
}

// dropUntried takes the offspring that have no trial out of the pool.
func (o *Optimizer) dropUntried() {
	g := &o.generation
	kept := slices.DeleteFunc(g.members[len(g.Parents):], func(m *member) bool { return !m.Measured && !m.Pending })
	g.members = g.members[:len(g.Parents)+len(kept)]
}

// view returns what a proposer sees through a model.
func (o *Optimizer) view(model *predictor) *View {
	l := o.ledger
	return &View{
		Generation: o.generation.Generation, Task: l.task, Domain: l.domain, Measured: &l.log,
		Posterior: model.posterior, Hazards: l.hazards, Rand: o.rand, Loop: service{o, model},
	}
}

// service is the [proposer.Loop] of a view.
type service struct {
	loop  *Optimizer
	model *predictor
}

func (s service) Sample() []float64 { return s.loop.host.Sample() }

func (s service) Snap(u []float64) (point []float64, isNew bool) {
	point = s.loop.ledger.snap(u)
	return point, !s.loop.ledger.seen(point)
}

func (s service) Pool(points [][]float64, detail surrogate.Detail) *dominance.Pool {
	return s.model.describe(list.Map(points, s.loop.ledger.member), detail)
}

func (s service) Refit(region surrogate.Region) *View {
	aside := &s.loop.aside
	aside.fit(s.loop.model.remembered(), region)
	aside.update()
	if aside.posterior == nil {
		return nil
	}
	return s.loop.view(aside)
}
