package kriging

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/stats"
	"github.com/sapeo-go/sapeo/surrogate"
)

// place is a measured point, with what the latest fit that held it made of it.
// Its slices but x are by output.
type place struct {
	x       []float64
	outside bool
	values  [][]float64 // the replicates
	// levels are the values without their noise, to within doubts.
	levels, doubts []float64
	// lag is how far it is behind the leaders, in deviations of the noise, and
	// distance how far from them.
	lag, distance float64
}

// confirmed is the fewest replicates whose median bears a gross error.
const confirmed = 3

func (p *place) count() int { return len(p.values[0]) }

var errOverflow = errors.New("kriging: the values are too large to tell their noise")

// basin finds the best of noisy results, and the sample around them.
type basin struct {
	places []*place
	byHash map[uint64]*place
	// seen counts the entries of the archive, and results those with values.
	seen, results       int
	ordered, objectives int
	// noises holds the deviation of each output's noise and fine detail at the leaders.
	noises          []float64
	leaders, sample []*place
	extent          surrogate.Extent
}

// takeIn adds the new entries, and reports whether there are enough for a model.
func (b *basin) takeIn(measured *archive.Archive) bool {
	for ; b.seen < measured.Len(); b.seen++ {
		if entry := measured.At(b.seen); !entry.Failed && !measured.Penalised(entry) {
			b.add(entry)
			b.ordered, b.objectives = len(entry.X)-measured.Choices, len(entry.Objectives)
		}
	}
	if b.results < b.ordered+3 || !slices.ContainsFunc(b.places, func(p *place) bool { return !p.outside }) {
		return false
	}
	if b.noises == nil {
		b.guessNoises()
	}
	b.rank(b.places)
	return true
}

func (b *basin) add(entry archive.Entry) {
	if b.byHash == nil {
		b.byHash = map[uint64]*place{}
	}
	hash := number.Hash(0, entry.X...)
	p := b.byHash[hash]
	if p == nil {
		p = &place{x: entry.X, outside: entry.Outside}
		b.byHash[hash], b.places = p, append(b.places, p)
	}
	p.values = entry.AppendOutputs(p.values)
	b.results++
	if p.doubts == nil { // Until a fit has held it.
		p.levels = list.Map(p.values, func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] })
	}
}

// guessNoises takes the spread of the lowest values for noise.
func (b *basin) guessNoises() {
	for k := range b.places[0].values {
		sorted := list.Map(b.places, func(p *place) float64 { return p.levels[k] })
		slices.Sort(sorted)
		b.noises = append(b.noises, (sorted[len(sorted)/4]-sorted[0])/2)
	}
}

// rank finds the leaders, by levels that their doubts count against, and the lag of each result.
func (b *basin) rank(candidates []*place) {
	const unjudged = 2 // deviations of the noise that count against a place which no fit has held
	var judged archive.Archive
	for _, p := range candidates {
		wary := slices.Clone(p.levels)
		if p.doubts == nil {
			floats.AddScaled(wary, unjudged, b.noises)
		} else {
			floats.Add(wary, p.doubts)
		}
		judged.Add(archive.Entry{Objectives: wary[:b.objectives], Constraints: wary[b.objectives:], Outside: p.outside})
	}
	front := judged.SoundFront()
	if len(front) == 0 {
		front = judged.Ranking()[:1]
	}
	b.leaders = list.Map(front, func(i int) *place { return candidates[i] })
	for _, p := range b.places {
		p.lag = math.Inf(1)
		for _, leader := range b.leaders {
			p.lag = min(p.lag, b.lag(p, leader))
		}
	}
}

func (b *basin) lag(p, leader *place) (lag float64) {
	const longest = 1e30
	for k, level := range leader.levels {
		if k >= b.objectives {
			level = max(level, 0)
		}
		if gap := p.levels[k] - level; gap > 0 {
			lag = max(lag, min(gap/b.noises[k], longest))
		}
	}
	return lag
}

// span returns the range of the leaders' levels.
func (b *basin) span(output int) (low, high float64) {
	levels := list.Map(b.leaders, func(p *place) float64 { return p.levels[output] })
	return slices.Min(levels), slices.Max(levels)
}

// gather fills the sample with at most so many places.
func (b *basin) gather(s *localSample, most int) error {
	// The sample grows with the places whose lag is still relevant, from a few for each term of a quadratic.
	const relevant, perTerm, mostTerms, spare = 30, 3, 100, 10
	if b.extent.Metric = inverseRoot(b.scatter()); b.extent.Metric == nil {
		return errOverflow
	}
	size := 0
	for _, p := range b.places {
		p.distance = math.Inf(1)
		if p.lag < relevant {
			size++
		}
	}
	points := pointsOf(b.places)
	for _, leader := range b.leaders {
		for i, squared := range linalg.SquaredDistances(b.extent.Metric, leader.x[:b.ordered], points...) {
			b.places[i].distance = min(b.places[i].distance, math.Sqrt(squared))
		}
	}
	nearest := slices.Clone(b.places)
	slices.SortStableFunc(nearest, func(p, q *place) int { return cmp.Compare(p.distance, q.distance) })
	size = max(3*size/2, perTerm*min(Quadratic.Terms(b.ordered), mostTerms)+spare)
	b.sample, b.extent.Reach = nearest[:min(size, most, len(nearest))], math.Inf(1)
	if len(b.sample) < len(nearest) {
		b.extent.Reach = nearest[len(b.sample)].distance / math.Sqrt(float64(b.ordered))
	}
	for _, p := range b.sample {
		if p.doubts == nil {
			p.doubts = make([]float64, len(p.levels))
		}
	}
	s.points, s.values = pointsOf(b.sample), make([][]float64, len(b.noises))
	s.Metric, s.ordered, s.objectives = b.extent.Metric, b.ordered, b.objectives
	return nil
}

func pointsOf(places []*place) [][]float64 {
	return list.Map(places, func(p *place) []float64 { return p.x })
}

// describe completes the extent.
func (b *basin) describe() surrogate.Extent {
	extent, sample := b.extent, slices.Clone(b.sample)
	slices.SortStableFunc(sample, func(p, q *place) int { return cmp.Compare(p.lag, q.lag) })
	extent.Points, extent.Leaders = pointsOf(sample), pointsOf(b.leaders)
	extent.Quiet = b.quiet(sample)
	lowest := b.leaders[0].levels[0]
	for _, p := range b.places {
		feasible := !slices.ContainsFunc(p.levels[b.objectives:], func(level float64) bool { return level > 0 })
		if worst := slices.Max(p.values[0]); p.count() < confirmed && worst < lowest && feasible && !p.outside {
			extent.Lucky, lowest = p.x, worst
		}
	}
	return extent
}

// quiet reports whether replicates mostly differ by far less than the best of the
// ranked places do, in every output.
func (b *basin) quiet(ranked []*place) bool {
	const fewest, usual, negligible = 2, 0.3, 0.01 // pairs of replicates, a quantile of their gaps, and its share
	for k := range b.noises {
		gaps, rival := b.gaps(k), ranked[min(b.ordered+1, len(ranked)-1)]
		if len(gaps) < fewest || stats.Quantile(gaps, usual) > negligible*math.Abs(rival.levels[k]-ranked[0].levels[k]) {
			return false
		}
	}
	return true
}

// gaps returns the differences between successive replicates.
func (b *basin) gaps(output int) (gaps []float64) {
	for _, p := range b.places {
		for i, y := range p.values[output][1:] {
			gaps = append(gaps, math.Abs(y-p.values[output][i]))
		}
	}
	return gaps
}

// usualNoise returns a deviation of the noise that gross errors have not inflated.
func (b *basin) usualNoise(output int) float64 {
	const fewest, generous = 5, 2
	if gaps := b.gaps(output); len(gaps) >= fewest {
		return min(b.noises[output], generous*stats.Quantile(gaps, 0.5))
	}
	return b.noises[output]
}

// scatter returns the covariance of the places that lag least.
func (b *basin) scatter() *mat.SymDense {
	const perInput, leastUnit = 3, 4 // A place counts if it is among so many best, or lags so little.
	lags := list.Map(b.places, func(p *place) float64 { return p.lag })
	slices.Sort(lags)
	n := b.ordered
	unit := max(lags[min(perInput*(n+1), len(lags)-1)], leastUnit)
	weights := list.Map(b.places, func(p *place) float64 { return math.Pow(1+math.Pow(p.lag/unit, 2), -2) })
	floats.Scale(1/floats.Sum(weights), weights)
	center, offset := make([]float64, n), mat.NewVecDense(n, nil)
	for i, p := range b.places {
		floats.AddScaled(center, weights[i], p.x[:n])
	}
	scatter := mat.NewSymDense(n, nil)
	for i, p := range b.places {
		floats.SubTo(offset.RawVector().Data, p.x[:n], center)
		scatter.SymRankOne(scatter, weights[i], offset)
	}
	return scatter
}

// inverseRoot returns the symmetric one, which changes little when the scatter does.
// It is nil if the scatter is not finite.
func inverseRoot(scatter *mat.SymDense) *mat.Dense {
	const thinnest, least = 1e-12, 1e-26 // a variance, against the largest and outright
	n := scatter.SymmetricDim()
	root := mat.NewDense(n, n, nil)
	var eigen mat.EigenSym
	var axes mat.Dense
	if !eigen.Factorize(scatter, true) {
		return nil
	}
	eigen.VectorsTo(&axes)
	variances := eigen.Values(nil)
	for a, variance := range variances {
		root.RankOne(root, 1/math.Sqrt(max(variance, thinnest*variances[n-1], least)), axes.ColView(a), axes.ColView(a))
	}
	return root
}
