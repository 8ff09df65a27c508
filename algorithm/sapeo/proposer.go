package sapeo

import (
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/proposer"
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
	for _, p := range o.config.Proposers {
		if opener, ok := p.(proposer.Opener); ok {
			for _, u := range opener.Open(setup, o.ledger.domain) {
				m := o.ledger.member(u)
				m.wanted = Proposed
				o.opening = append(o.opening, m)
			}
		}
	}
}

// propose gives the next proposer its turn.
func (o *Optimizer) propose() error {
	g, l := &o.generation, o.ledger
	turn, loop := g.proposer, service{Optimizer: o}
	proposal := o.config.Proposers[turn].Propose(&View{
		Generation: g.Generation, Task: l.task, Domain: l.domain, Measured: &l.log,
		Posterior: o.model.posterior, Hazards: l.hazards, Rand: o.rand, Loop: &loop,
	})
	g.proposer++
	if proposal.Forget {
		o.model.hide()
	}
	if proposal.Forget || loop.refitted {
		o.model.forget()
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

// service is the [proposer.Loop] of one call.
type service struct {
	*Optimizer
	refitted bool
}

func (s *service) Sample() []float64 { return s.host.Sample() }

func (s *service) Snap(u []float64) (point []float64, isNew bool) {
	point = s.ledger.snap(u)
	return point, !s.ledger.seen(point)
}

func (s *service) Pool(points [][]float64, detail surrogate.Detail) *dominance.Pool {
	members := make([]*member, len(points))
	for i, u := range points {
		members[i] = s.ledger.member(u)
	}
	return s.model.describe(members, detail)
}

func (s *service) Refit(region surrogate.Region) surrogate.Posterior {
	s.refitted = true
	s.model.fit(region)
	s.model.update()
	return s.model.posterior
}
