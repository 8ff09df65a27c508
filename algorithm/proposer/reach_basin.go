package proposer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Basin is the [Reach] of all that noise leaves in doubt around the best results.
// It measures where that tells most about the optimum, which on a smooth function is
// far from it. It also measures the model's optimum, and repeats a result that looks
// too good. Its model outlives the host's restarts.
//
// It takes most of the trials of a noisy task, and none of an exact one. It needs
// a model whose posterior is a [surrogate.Denoiser].
type Basin struct {
	// next is the number of trials at which its turn comes, and counted that after its last round.
	next, counted int
	// owed counts the trials that it is due. Of those, optima are due to the
	// model's optimum, and checks to lucky results.
	owed, optima, checks float64
}

// The shares of the trials.
const (
	basinLead    = 5   // of its own, for each of the rest of the search
	optimumShare = 0.1 // of its own, as is checkShare
	checkShare   = 0.1
)

func (*Basin) check(_ Goal, task problems.Task, _ surrogate.Model) error { return fromBest(task) }

func (r *Basin) propose(s *Search, v *View) Proposal {
	const firstPerAxis, trialsPerPoint = 5, 25
	trials := v.Measured.Len() + len(v.Measured.Pending())
	if !v.Task.Noisy || trials < max(r.next, firstPerAxis*(len(v.Domain.Axes)+1)) {
		return Proposal{}
	}
	// One result more changes a large sample little, so a fit serves a whole round.
	size := 1 + trials/trialsPerPoint
	denoised := v.Denoised()
	if denoised == nil || denoised.Extent.Quiet {
		r.next, r.counted = trials+2*size, 0
		return Proposal{}
	}
	if r.counted > 0 {
		r.owed += basinLead * float64(min(trials-r.counted, trials/2))
	}
	best := s.Optimum(denoised)
	points := r.round(denoised, best, size)
	r.owed -= float64(len(points))
	r.counted = trials + len(points)
	if r.owed > 0 {
		return Proposal{Points: points, Measure: true, Again: true}
	}
	r.next = r.counted + size/basinLead
	return Proposal{Points: points, Measure: true}
}

// round returns about so many points to measure.
func (r *Basin) round(v *Denoised, best []float64, size int) (points [][]float64) {
	r.optima += optimumShare * float64(size)
	for ; r.optima >= 1; r.optima-- {
		points = append(points, best)
	}
	r.checks = min(r.checks+checkShare*float64(size), 2)
	if r.checks >= 1 && v.Extent.Lucky != nil {
		points = append(points, v.Extent.Lucky)
		r.checks--
	}
	return append(points, v.informative(rivals(v, best), max(size-len(points), 0))...)
}

// rivals returns best, and then other points that might beat it or tell of those that do.
func rivals(v *Denoised, best []float64) [][]float64 {
	const (
		drawn, runnersUp         = 96, 3
		anywhere, besideMeasured = 0.25, 0.15 // shares of those drawn; the rest are around best
		beside                   = 0.2        // of the basin's size
		crowded                  = 250        // points, before the model's sample is full
	)
	points, measured := [][]float64{best}, v.Extent.Points
	var root mat.Dense
	if root.Inverse(v.Metric) != nil {
		return points
	}
	points = append(points, measured[:min(len(measured), runnersUp)]...)
	anyMeasured := func() []float64 { return measured[v.Rand.IntN(len(measured))] }
	for range drawn {
		var u []float64
		switch kind := v.Rand.Float64(); {
		case kind < anywhere:
			u = v.uniform()
		case kind < anywhere+besideMeasured:
			u = scatter(v, anyMeasured(), &root, beside)
		default:
			u = scatter(v, best, &root, 1)
		}
		point, _ := v.Snap(u)
		if distance(v.View, point, v.Center) <= v.Extent.Reach && !v.Hazards.Doomed(point) {
			points = append(points, point)
		}
	}
	if len(measured) > crowded { // Replicates add to a full sample at no cost.
		points = append(points, draws(drawn/2, anyMeasured)...)
	}
	groups := list.Groups(points, func(point []float64) uint64 { return number.Hash(0, point...) })
	return list.Map(groups, func(equal [][]float64) []float64 { return equal[0] })
}

// scatter draws a step from parent in the basin's shape, of a random order of
// magnitude. Now and then it changes a discrete variable too.
func scatter(v *Denoised, parent []float64, root *mat.Dense, scale float64) []float64 {
	const shortest, longest, mutation = 0.2, 2, 0.25
	step := scale * shortest * math.Pow(longest/shortest, v.Rand.Float64())
	point, z := slices.Clone(parent), make([]float64, v.Domain.Ordered())
	for i := range z {
		z[i] = step * v.Rand.NormFloat64()
	}
	for i := range z {
		point[i] += floats.Dot(root.RawRowView(i), z)
	}
	if discrete := v.Domain.Discrete(); len(discrete) > 0 && v.Rand.Float64() < mutation {
		i := discrete[v.Rand.IntN(len(discrete))]
		point[i] = v.Domain.Axes[i].Mutate(parent[i], v.Rand)
	}
	return point
}
