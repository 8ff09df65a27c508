package proposer

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
)

// front lists the objectives of the measured front, in its order, and then those
// that the pending trials are predicted to give. It copies none of the former, which may be many.
type front struct {
	measured *archive.Archive
	members  []int
	expected [][]float64
}

func (f *front) size() int { return len(f.members) + len(f.expected) }

func (f *front) at(i int) []float64 {
	if i >= len(f.members) {
		return f.expected[i-len(f.members)]
	}
	return f.measured.At(f.members[i]).Objectives
}

// nadir returns the largest measured value of each objective.
func (f *front) nadir() []float64 {
	nadir, others := slices.Clone(f.at(0)), f.members[1:]
	if len(nadir) == 2 {
		others = f.members[len(f.members)-1:] // The ends of a sorted front are its extremes.
	}
	for _, i := range others {
		for k, y := range f.measured.At(i).Objectives {
			if y > nadir[k] {
				nadir[k] = y
			}
		}
	}
	return nadir
}

// reference is the reference point of the hypervolume. It frees the gains from
// the objectives' units: each is measured from the front's ideal point, in units
// of the distance to the reference point. Its slices are by objective.
type reference struct {
	ideal, unit []float64
	// doubt is the belief that an objective cannot go below its ideal, as an
	// error cannot below zero. It grows with the ties at just that value.
	doubt, ties []float64
	seen        int
	// beyond is scratch memory for window, by member of the front.
	beyond []float64
}

const (
	// referenceMargin is how far the reference point lies beyond a front of two objectives, in its extents.
	referenceMargin  = 0.9
	earlyPerVariable = 3
	windowPoints     = 40
)

// measure takes in the new entries, and the objectives of the front. If bold is
// set the reference point lies beyond all early values too.
func (r *reference) measure(front front, bold bool) {
	measured := front.measured
	if m := len(front.at(0)); r.ideal == nil {
		r.ideal = slices.Repeat([]float64{math.Inf(1)}, m)
		r.unit, r.doubt, r.ties = make([]float64, m), make([]float64, m), make([]float64, m)
	}
	for ; r.seen < measured.Len(); r.seen++ {
		if entry := measured.At(r.seen); !entry.Failed && !entry.Outside && entry.Violation() == 0 {
			r.takeIn(entry.Objectives)
		}
	}
	var early [][]float64
	for i, count := 0, 0; i < measured.Len() && count < earlyPerVariable*len(measured.At(0).X); i++ {
		if entry := measured.At(i); !entry.Failed && (count == 0 && i == measured.Len()-1 || !measured.Penalised(entry)) {
			early = entry.AppendOutputs(early)
			count++
		}
	}
	if early == nil { // Each result has a penalty in some objective.
		early = archive.Entry{Objectives: front.at(0)}.AppendOutputs(nil)
	}
	nadir := front.nadir()
	for k, ties := range r.ties {
		r.unit[k], r.doubt[k] = r.reach(nadir[k], early[k], k, bold), 1-1/(ties*ties*ties)
	}
}

func (r *reference) takeIn(objectives []float64) {
	const tie = 1e-6 // of the unit
	for k, value := range objectives {
		switch {
		case math.Abs(value-r.ideal[k]) < tie*r.unit[k]:
			r.ideal[k] = min(r.ideal[k], value)
			r.ties[k]++
		case value < r.ideal[k]:
			r.ideal[k], r.ties[k] = value, 1
		}
	}
}

// reach returns how far the reference point lies from the ideal in objective k:
// some way beyond the front's worst value, so that the front can grow. A front
// of one point has no extent, and the early values stand in.
func (r *reference) reach(nadir float64, early []float64, k int, bold bool) float64 {
	slices.Sort(early)
	ideal, worst := r.ideal[k], early[len(early)-1]
	reach := (1 + referenceMargin/float64(len(r.unit)-1)) * max(nadir-ideal, 0)
	if bold {
		reach = max(reach, worst-ideal)
	}
	for _, length := range []float64{reach, early[3*(len(early)-1)/5] - ideal, (worst - min(early[0], ideal)) / 10} {
		if length > 0 {
			return length
		}
	}
	return 1 // The objective is constant so far, and any unit serves.
}

func (r *reference) normalize(objectives []float64) []float64 {
	z := floats.SubTo(make([]float64, len(objectives)), objectives, r.ideal)
	floats.Div(z, r.unit)
	return z
}

// room is how many points a gain is measured against. Its cost grows steeply
// with them when there are many objectives.
func (r *reference) room() int {
	m := len(r.unit)
	return max(min(windowPoints, 16*windowPoints/(m*m)), 4)
}

// window pulls the reference point towards focus until few members of the front
// lie below it, and returns those. Gains below it are exact, at a cost that does
// not grow with the front.
func (r *reference) window(front front, focus []float64) (points [][]float64, corner []float64) {
	room := r.room()
	excess := func(objectives []float64, k int) float64 { return (objectives[k] - focus[k]) / r.unit[k] }
	if len(focus) == 2 { // The first excess rises along the front and the second falls, so the nearest lie where they cross.
		cross := sort.Search(len(front.members), func(i int) bool { return excess(front.at(i), 0) >= excess(front.at(i), 1) })
		front.members = front.members[max(cross-room-1, 0):min(cross+room+1, len(front.members))]
	}
	r.beyond = r.beyond[:0]
	for i := range front.size() {
		objectives, most := front.at(i), math.Inf(-1)
		for k := range objectives {
			if d := excess(objectives, k); d > most {
				most = d
			}
		}
		r.beyond = append(r.beyond, most)
	}
	least := slices.Repeat([]float64{math.Inf(1)}, room+1)
	// Along a sorted front the distances fall, then rise. From the lowest on, few are inserted.
	lowest := floats.MinIdx(r.beyond)
	for _, part := range [][]float64{r.beyond[lowest:], r.beyond[:lowest]} {
		for _, d := range part {
			if d < least[room] {
				at, _ := slices.BinarySearch(least, d)
				least = slices.Insert(least[:room], at, d)
			}
		}
	}
	for i, d := range r.beyond {
		if d < least[room] {
			points = append(points, r.normalize(front.at(i)))
		}
	}
	for _, z := range r.normalize(focus) {
		corner = append(corner, min(z+least[room], 1))
	}
	return points, corner
}

// outline returns the whole reference point, and members from all over the front.
func (r *reference) outline(front front) (points [][]float64, corner []float64) {
	count := min(front.size(), 2*r.room())
	for i := range count {
		points = append(points, r.normalize(front.at(i*(front.size()-1)/max(count-1, 1))))
	}
	return points, slices.Repeat([]float64{1}, len(r.unit))
}
