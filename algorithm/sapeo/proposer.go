package sapeo

import (
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/host"
)

// Proposer searches the model for candidates. It may keep state, so each run
// needs its own.
type Proposer interface {
	// Propose is called in each generation that has a model, before the
	// selection.
	Propose(*View) Proposal
}

// Opener is a Proposer that also chooses the first points of a run. They inform
// the model but join no pool; it finds them in its first [View.Last].
type Opener interface {
	Open(host.Setup) [][]float64
}

// Proposal is what a Proposer adds to a generation. The zero value adds nothing.
type Proposal struct {
	// Points of the unit cube join the pool as offspring.
	Points [][]float64
	// Replace drops the offspring that have no trial yet.
	Replace bool
	// Measure evaluates the points at once. Otherwise the selection decides.
	Measure bool
	// Again calls the proposer once more, with the model updated, provided
	// that one of the points needed an evaluation.
	Again bool
	// Move steers a [host.Steerable] host, whose new offspring then replace
	// those without a trial.
	Move *host.Move
	// Forget hides the measurements so far from the model, which then starts anew.
	Forget bool
}

// propose gives the next proposer its turn.
func (o *Optimizer) propose() error {
	g := &o.generation
	turn := g.proposer
	proposal := o.config.Proposers[turn].Propose(&View{
		Generation: g.Generation, Task: o.ledger.task, Measured: &o.ledger.measured,
		Posterior: o.model.posterior, Rand: o.rand, Last: o.proposed[turn],
		loop: o, hazards: o.ledger.hazards,
	})
	if g.proposer++; proposal.Forget {
		o.model.hide()
	}
	if steerable, ok := o.host.(host.Steerable); ok && proposal.Move != nil {
		steerable.Steer(*proposal.Move)
		g.Generation = o.host.Generation()
		o.dropUntried()
		if _, err := o.admit(g.Offspring); err != nil {
			return err
		}
	}
	if len(proposal.Points) == 0 {
		return nil
	}
	if proposal.Replace {
		o.dropUntried()
		g.Offspring = proposal.Points
	}
	members, err := o.admit(proposal.Points)
	o.proposed[turn] = o.proposed[turn][:0]
	for _, m := range members {
		o.proposed[turn] = append(o.proposed[turn], m.Individual)
		if proposal.Measure && o.ledger.open(m) {
			if m.wanted = Proposed; proposal.Again {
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

// open asks for the points with which proposers begin the run.
func (o *Optimizer) open() {
	setup := o.setup
	setup.Rand = o.rand
	for turn, proposer := range o.config.Proposers {
		opener, ok := proposer.(Opener)
		if !ok {
			continue
		}
		for _, u := range opener.Open(setup) {
			m := o.ledger.member(u)
			if len(o.guests) > 0 && slices.Equal(u, o.guests[0].X) {
				m = o.guests[0] // the starting point, which decoding could round
			}
			m.wanted = Proposed
			o.opening, o.proposed[turn] = append(o.opening, m), append(o.proposed[turn], m.Individual)
		}
	}
}
