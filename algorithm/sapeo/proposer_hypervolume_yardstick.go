package sapeo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/penalty"
)

// yardstick frees hypervolume from the objectives' units. It measures each from
// the front's ideal point, in units of the distance to the reference point.
// Its slices are by objective.
type yardstick struct {
	ideal, unit []float64
	// doubt is the belief that an objective cannot go below its ideal, as an
	// error cannot below zero. It grows with the ties at just that value.
	doubt, ties []float64
	// worst is the highest value seen, and any above ceiling is a penalty.
	worst, ceiling []float64
	// early holds the first values, sorted.
	early [][]float64
	seen  int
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
func (y *yardstick) measure(measured *archive.Archive, front [][]float64, bold bool) {
	if m := len(front[0]); y.ideal == nil {
		y.ideal, y.worst = slices.Repeat([]float64{math.Inf(1)}, m), slices.Repeat([]float64{math.Inf(-1)}, m)
		y.unit, y.ceiling, y.doubt, y.ties = make([]float64, m), make([]float64, m), make([]float64, m), make([]float64, m)
		y.early = make([][]float64, m)
	}
	for ; y.seen < measured.Len(); y.seen++ {
		if entry := measured.At(y.seen); !entry.Failed {
			y.takeIn(entry)
		}
	}
	for k, ties := range y.ties {
		y.unit[k], y.doubt[k] = y.reach(front, k, bold), 1-1/(ties*ties*ties)
	}
}

func (y *yardstick) takeIn(entry archive.Entry) {
	for k, value := range entry.Objectives {
		if y.worst[k] = max(y.worst[k], value); len(y.early[k]) < earlyPerVariable*len(entry.X) {
			at, _ := slices.BinarySearch(y.early[k], value)
			y.early[k] = slices.Insert(y.early[k], at, value)
		}
		switch {
		case entry.Violation() > 0 || entry.Outside:
		case math.Abs(value-y.ideal[k]) < 1e-6*y.unit[k]:
			y.ideal[k] = min(y.ideal[k], value)
			y.ties[k]++
		case value < y.ideal[k]:
			y.ideal[k], y.ties[k] = value, 1
		}
	}
}

// reach returns how far the reference point lies from the ideal in objective k:
// some way beyond the front's worst value, so that the front can grow. A front
// of one point has no extent, and the early values stand in.
func (y *yardstick) reach(front [][]float64, k int, bold bool) float64 {
	early, ideal := y.early[k], y.ideal[k]
	sample := append(slices.Clone(early), ideal, y.worst[k])
	for i := 0; i < len(front); i += 1 + len(front)/16 {
		sample = append(sample, front[i][k])
	}
	slices.Sort(sample)
	ceiling, nadir := penalty.Ceiling(sample), ideal
	y.ceiling[k] = ceiling
	for _, values := range front {
		if v := values[k]; v > nadir && v <= ceiling {
			nadir = v
		}
	}
	reach := (1 + referenceMargin/float64(max(len(y.unit)-1, 1))) * (nadir - ideal)
	if bold {
		reach = max(reach, min(early[len(early)-1], ceiling)-ideal)
	}
	typical := min(early[3*(len(early)-1)/5], ceiling) - ideal
	spread := min(y.worst[k], ceiling) - sample[0]
	for _, length := range []float64{reach, typical, spread / 10} {
		if length > 0 {
			return length
		}
	}
	return 1 // The objective is constant so far, and any unit serves.
}

func (y *yardstick) penalised(objectives []float64) bool {
	for k, ceiling := range y.ceiling {
		if objectives[k] > ceiling {
			return true
		}
	}
	return false
}

func (y *yardstick) normalize(objectives []float64) []float64 {
	z := floats.SubTo(make([]float64, len(objectives)), objectives, y.ideal)
	floats.Div(z, y.unit)
	return z
}

// room is how many points a gain is measured against. Its cost grows steeply
// with them when there are many objectives.
func (y *yardstick) room() int {
	m := len(y.unit)
	return max(min(windowPoints, 16*windowPoints/(m*m)), 4)
}

// window pulls the reference point towards focus until few members of the front
// lie below it, and returns those. Gains below it are exact, at a cost that does
// not grow with the front.
func (y *yardstick) window(front [][]float64, focus []float64) (points [][]float64, reference []float64) {
	y.beyond = y.beyond[:0]
	for _, objectives := range front {
		most := math.Inf(-1)
		for k, v := range objectives {
			if d := (v - focus[k]) / y.unit[k]; d > most {
				most = d
			}
		}
		y.beyond = append(y.beyond, most)
	}
	room := y.room()
	least := slices.Repeat([]float64{math.Inf(1)}, room+1)
	// Along a sorted front the distances fall, then rise. From the lowest on, few are inserted.
	lowest := floats.MinIdx(y.beyond)
	for _, part := range [][]float64{y.beyond[lowest:], y.beyond[:lowest]} {
		for _, d := range part {
			if d < least[room] {
				at, _ := slices.BinarySearch(least, d)
				least = slices.Insert(least[:room], at, d)
			}
		}
	}
	for i, d := range y.beyond {
		if d < least[room] {
			points = append(points, y.normalize(front[i]))
		}
	}
	for _, z := range y.normalize(focus) {
		reference = append(reference, min(z+least[room], 1))
	}
	return points, reference
}

// outline returns the whole reference point, and members from all over the front.
func (y *yardstick) outline(front [][]float64) (points [][]float64, reference []float64) {
	count := min(len(front), 2*y.room())
	for i := range count {
		points = append(points, y.normalize(front[i*(len(front)-1)/max(count-1, 1)]))
	}
	return points, slices.Repeat([]float64{1}, len(y.unit))
}
