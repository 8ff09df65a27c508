package sapeo

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
)

// pace shares the evaluations between a proposer and the rest of the search.
// The proposer's turn lasts while it makes headway. The more turns pass without
// a gain, the more generations it sits out.
type pace struct {
	misses, barrenTurns, rest int
	gained                    bool
	// rival is the entry that the latest proposal was to beat, and step its
	// distance from it. Its X is nil once the proposal has been judged.
	rival archive.Entry
	step  float64
}

// verdict is what became of a proposal.
type verdict int

const (
	unknown verdict = iota // there was none, it is pending, or it failed
	better
	worse
)

// offer proposes point, in the hope that it beats rival.
func (p *pace) offer(point []float64, rival archive.Entry) Proposal {
	p.rival, p.step = rival, floats.Distance(point, rival.X, math.Inf(1))
	return Proposal{Points: [][]float64{point}, Measure: true, Again: true}
}

// judge takes note of the latest proposal, once.
func (p *pace) judge(last []*host.Individual) verdict {
	const polishing = 3e-3 // a shorter step is a gain, but no headway
	rival := p.rival
	if rival.X == nil {
		return unknown
	}
	p.rival.X = nil
	p.misses++
	switch x := last[0]; {
	case !x.Measured || math.IsInf(x.Violation, 1):
		return unknown
	case !beats(x.Violation, x.Objectives[0], rival):
		return worse
	}
	if p.gained = true; p.step > polishing {
		p.misses = 0
	}
	return better
}

// due reports whether to propose now. A turn ends after a few misses in a row.
func (p *pace) due() bool {
	const patience = 3
	switch {
	case p.rest > 0:
		p.rest--
	case p.misses >= patience:
		p.endTurn()
	default:
		return true
	}
	return false
}

func (p *pace) endTurn() {
	const longestRest = 20
	if p.barrenTurns++; p.gained {
		p.barrenTurns = 0
	}
	p.rest, p.misses, p.gained = min(p.barrenTurns/2, longestRest), 0, false
}
