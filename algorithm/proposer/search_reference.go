package proposer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
)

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
func (r *reference) measure(measured *archive.Archive, front [][]float64, bold bool) {
	if m := len(front[0]); r.ideal == nil {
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
		early = archive.Entry{Objectives: front[0]}.AppendOutputs(nil)
	}
	for k, ties := range r.ties {
		r.unit[k], r.doubt[k] = r.reach(front, early[k], k, bold), 1-1/(ties*ties*ties)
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
func (r *reference) reach(front [][]float64, early []float64, k int, bold bool) float64 {
	slices.Sort(early)
	ideal, worst := r.ideal[k], early[len(early)-1]
	nadir := ideal
	for _, values := range front {
		nadir = max(nadir, values[k])
	}
	reach := (1 + referenceMargin/float64(len(r.unit)-1)) * (nadir - ideal)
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
func (r *reference) window(front [][]float64, focus []float64) (points [][]float64, corner []float64) {
	r.beyond = r.beyond[:0]
	for _, objectives := range front {
		most := math.Inf(-1)
		for k, v := range objectives {
			if d := (v - focus[k]) / r.unit[k]; d > most {
				most = d
			}
		}
		r.beyond = append(r.beyond, most)
	}
	room := r.room()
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
			points = append(points, r.normalize(front[i]))
		}
	}
	for _, z := range r.normalize(focus) {
		corner = append(corner, min(z+least[room], 1))
	}
	return points, corner
}

// outline returns the whole reference point, and members from all over the front.
func (r *reference) outline(front [][]float64) (points [][]float64, corner []float64) {
	count := min(len(front), 2*r.room())
	for i := range count {
		points = append(points, r.normalize(front[i*(len(front)-1)/max(count-1, 1)]))
	}
	return points, slices.Repeat([]float64{1}, len(r.unit))
}
