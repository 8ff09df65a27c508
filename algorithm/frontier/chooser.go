package frontier

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
)

// chooser picks the entry of the archive that a generation starts from.
type chooser struct {
	// By entry: its lead when last looked at, or 0 if that is due, and how often it was picked.
	leads, picks []float64
	// closest is the entry that misses the constraints by least, plus one.
	closest int

	low, high []float64
	best      []int // by objective
	weights   []float64
}

const (
	extremeShare = 0.25 // of the picks go to the best in one objective, to widen the front
	mostLooks    = 16   // bounds the work of a generation after a large warm start
)

// choose fails while no evaluation has succeeded.
func (c *chooser) choose(setup host.Setup) (index int, ok bool) {
	measured := setup.Measured
	c.takeIn(measured)
	if len(measured.Front()) == 0 {
		return c.closest - 1, c.closest > 0
	}
	front := measured.SoundFront()
	c.measure(measured, front)
	c.weights = c.weights[:0]
	fresh := 0
	for at, i := range front {
		if c.leads[i] == 0 && fresh < mostLooks {
			c.leads[i] = c.lead(measured, front, at)
			fresh++
		}
		c.weights = append(c.weights, c.leads[i]/(1+c.picks[i]))
	}
	floats.CumSum(c.weights, c.weights)
	at, _ := slices.BinarySearch(c.weights, setup.Rand.Float64()*c.weights[len(front)-1])
	index = front[min(at, len(front)-1)]
	if setup.Rand.Float64() < extremeShare {
		index = c.best[setup.Rand.IntN(len(c.best))]
	}
	c.picks[index]++
	c.leads[index] = 0
	return index, true
}

func (c *chooser) takeIn(measured *archive.Archive) {
	for i := len(c.leads); i < measured.Len(); i++ {
		c.leads, c.picks = append(c.leads, 0), append(c.picks, 0)
		if e := measured.At(i); !e.Failed && !e.Outside && (c.closest == 0 || e.Violation() < measured.At(c.closest-1).Violation()) {
			c.closest = i + 1
		}
	}
}

// measure finds the extent and the extremes of the front.
func (c *chooser) measure(measured *archive.Archive, front []int) {
	first := measured.At(front[0]).Objectives
	c.low, c.high, c.best = append(c.low[:0], first...), append(c.high[:0], first...), slices.Repeat(front[:1], len(first))
	if len(first) == 2 {
		front = front[len(front)-1:] // The front is sorted, so its ends are the extremes.
	}
	for _, i := range front {
		for k, y := range measured.At(i).Objectives {
			if y < c.low[k] {
				c.low[k], c.best[k] = y, i
			} else if y > c.high[k] {
				c.high[k] = y
			}
		}
	}
}

// lead is the volume of the largest cube that only front[at] dominates, in
// units of the front's extent. Unlike its hypervolume contribution it needs no
// reference point, and takes linear time for any number of objectives.
func (c *chooser) lead(measured *archive.Archive, front []int, at int) float64 {
	index := front[at]
	own, side := measured.At(index).Objectives, 1.0
	if len(own) == 2 {
		front = front[max(at-1, 0):min(at+2, len(front))] // Its neighbours come closest.
	}
	for _, i := range front {
		var ahead float64
		for k, y := range measured.At(i).Objectives {
			if share := (y - own[k]) / (c.high[k] - c.low[k]); share > ahead {
				ahead = share
			}
			if ahead >= side {
				break
			}
		}
		if i != index && ahead < side {
			side = ahead
		}
	}
	return max(math.Pow(side, float64(len(own))), math.SmallestNonzeroFloat64)
}
