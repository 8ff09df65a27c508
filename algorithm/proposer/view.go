package proposer

import (
	"math/rand/v2"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/hazard"
)

// View is what a Proposer sees of a generation. It is valid during one call.
type View struct {
	host.Generation
	Task   problems.Task
	Domain problems.Domain
	// Measured holds the results and the pending trials, to be read only.
	Measured *archive.Log
	// Posterior takes the pending trials at their predicted means.
	Posterior surrogate.Posterior
	// Hazards knows where evaluations fail.
	Hazards *hazard.Map
	Rand    *rand.Rand
	Loop
}

// Loop is what the optimiser does for a Proposer.
type Loop interface {
	// Sample draws another offspring from the host.
	Sample() []float64
	// Snap returns the coordinates of the allowed point that u stands for, and
	// whether that point is worth a trial: neither measured nor pending, or noisy.
	Snap(u []float64) (point []float64, isNew bool)
	// Pool returns points as a selection would see them, valid until the next call.
	Pool(points [][]float64, detail surrogate.Detail) *dominance.Pool
	// Refit returns a view whose model is fitted to a wide or a focused region,
	// or nil if that fails. It is valid until the next call.
	Refit(surrogate.Region) *View
}

// uniform draws a point from anywhere within the rules.
func (v *View) uniform() []float64 {
	return host.Setup{Dimension: len(v.Domain.Axes), Domain: v.Domain, Rand: v.Rand}.Uniform()
}

// result returns the entry that answered a proposal of point, once it has come.
func (v *View) result(point []float64) (entry archive.Entry, arrived bool) {
	point, _ = v.Snap(point) // as the loop did, which may have rounded it once more
	index, found := v.Measured.Find(point)
	if !found || v.Measured.PendingAt(point) != 0 {
		return entry, false
	}
	return v.Measured.At(index), true
}

// smoothed returns the entries as they are or, under noise, with the model's means for their values.
func (v *View) smoothed(entries ...archive.Entry) []archive.Entry {
	if !v.Task.Noisy {
		return entries
	}
	points := list.Map(entries, func(e archive.Entry) []float64 { return e.X })
	for i, member := range v.Pool(points, surrogate.Means).Members {
		entries[i].Objectives, entries[i].Constraints = slices.Clone(member.Value), []float64{member.Violation}
	}
	return entries
}
