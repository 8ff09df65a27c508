package sapeo

import (
	"math/rand/v2"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/sapeo/internal/hazard"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// View is what a Proposer sees of a generation. It is valid during one call.
type View struct {
	host.Generation
	Task      problems.Task
	Measured  *archive.Archive
	Posterior surrogate.Posterior
	Rand      *rand.Rand
	// Last holds the individuals of this proposer's latest points, measured
	// by now unless their trials are pending.
	Last []*host.Individual

	loop    *Optimizer
	hazards *hazard.Map
}

// Sample draws another offspring from the host.
func (v *View) Sample() []float64 { return v.loop.host.Sample() }

// Snap returns the coordinates of the allowed point that u stands for, and
// whether that point is new: neither measured nor pending.
func (v *View) Snap(u []float64) (point []float64, isNew bool) {
	m := v.loop.ledger.member(u)
	return m.point, !v.loop.ledger.seen(m.x)
}

// Pending returns the points of the trials under way. The posterior takes them
// at their predicted means.
func (v *View) Pending() [][]float64 {
	var points [][]float64
	for _, waiting := range v.loop.ledger.pending {
		points = append(points, waiting[0].point)
	}
	return points
}

// believed returns the latest of the pending points, as many as a model takes in.
func (v *View) believed() [][]float64 {
	pending := v.Pending()
	return pending[max(len(pending)-mostBelieved, 0):]
}

// Doomed reports whether an evaluation at point is likely to fail.
func (v *View) Doomed(point []float64) bool { return v.hazards.Doomed(point) }

// Pool returns points as a selection would see them, valid until the next call.
func (v *View) Pool(points [][]float64, detail surrogate.Detail) *dominance.Pool {
	members := make([]*member, len(points))
	for i, u := range points {
		members[i] = v.loop.ledger.member(u)
	}
	return v.loop.model.describe(members, detail)
}

// Refit moves the model to another region for the rest of the generation. If
// it reports failure there is no posterior, and the proposer must return.
func (v *View) Refit(region surrogate.Region) bool {
	model := &v.loop.model
	region.Points = slices.Clone(region.Points)
	model.region = region
	model.fit()
	if v.Posterior = model.posterior; v.Posterior != nil {
		model.believePending()
	}
	return v.Posterior != nil
}
