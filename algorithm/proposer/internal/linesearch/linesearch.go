// Package linesearch finds the global minimum of a function on [0, 1], and of a
// sum of such functions. It mixes parabolic steps with STEP (Swarzberg, Seront
// and Bersini, 1994), after Baudiš and Pošík (2015).
package linesearch

import (
	"cmp"
	"math"
	"slices"
)

// Line is one such search. The zero value is ready for Add, and only Add may
// change the fields.
type Line struct {
	// Samples are in order, with heights above that at Best.
	Samples []Sample
	Best    float64
	// Relief is the largest difference in height seen.
	Relief float64
	// Rugged says that the samples have shown more than one valley.
	Rugged bool
}

// Sample is a place on the line with its height, whose rounding error is about Blur.
type Sample struct{ At, Height, Blur float64 }

// SamePlace is the distance within which two places differ only by rounding.
const SamePlace = 1e-14

func (l *Line) search(at float64) int {
	i, _ := slices.BinarySearchFunc(l.Samples, at, func(s Sample, at float64) int { return cmp.Compare(s.At, at) })
	return i
}

// Find returns the index of the sample at a place, or −1.
func (l *Line) Find(at float64) int {
	if i := l.search(at - SamePlace); i < len(l.Samples) && l.Samples[i].At <= at+SamePlace {
		return i
	}
	return -1
}

// Add records a sample at a new place, and reports whether it is the best.
func (l *Line) Add(sample Sample) (best bool) {
	best = sample.Height < 0 || len(l.Samples) == 0
	l.Relief = max(l.Relief, math.Abs(sample.Height))
	if best {
		for i := range l.Samples {
			old := &l.Samples[i]
			old.Height, old.Blur = old.Height-sample.Height, max(old.Blur, sample.Blur)
		}
		l.Best, sample = sample.At, Sample{At: sample.At}
	}
	l.Samples = slices.Insert(l.Samples, l.search(sample.At), sample)
	for i := 1; i+1 < len(l.Samples); i++ {
		before, peak, after := l.Samples[i-1], l.Samples[i], l.Samples[i+1]
		noise := 1e-9*l.Relief + 2*(before.Blur+peak.Blur+after.Blur)
		l.Rugged = l.Rugged || peak.Height-max(before.Height, after.Height) > noise
	}
	return best
}

// Polish returns the place that promises the largest gain by a parabola through
// a valley of the samples. A slope that runs out unexplored comes first.
func (l *Line) Polish() (at, gain float64) {
	s, last := l.Samples, len(l.Samples)-1
	switch {
	case l.Best == s[0].At && l.Best > 0:
		return 0, math.MaxFloat64
	case l.Best == s[last].At && l.Best < 1:
		return 1, math.MaxFloat64
	case last < 2:
		return (s[0].At + s[last].At) / 2, math.MaxFloat64
	}
	for i := range s {
		before, after := s[max(i-1, 0)], s[min(i+1, last)]
		if s[i].Height > min(before.Height, after.Height) {
			continue
		}
		middle := min(max(i, 1), last-1)
		place, height := vertex(s[middle-1], s[middle], s[middle+1])
		if -height > gain && before.At < place && place < after.At {
			at, gain = place, -height
		}
	}
	return at, gain
}

// vertex returns the extremum of the parabola through three samples.
func vertex(a, b, c Sample) (at, height float64) {
	left, right := (b.Height-a.Height)/(b.At-a.At), (c.Height-b.Height)/(c.At-b.At)
	curvature := (right - left) / (c.At - a.At)
	slope := left + curvature*(b.At-a.At)
	return b.At - slope/(2*curvature), b.Height - slope*slope/(4*curvature)
}

// Explore returns the middle of the gap in which a new best would need the
// least curvature.
func (l *Line) Explore() float64 {
	s := l.Samples
	if s[0].At > 0 {
		return 0
	}
	if s[len(s)-1].At < 1 {
		return 1
	}
	heights := make([]float64, len(s))
	for i := range s {
		heights[i] = s[i].Height
	}
	slices.Sort(heights)
	margin := 0.05 * heights[len(s)/2]
	at, easiest := l.Best, math.Inf(1)
	for i, b := range s[1:] {
		a := s[i]
		if difficulty := (math.Sqrt(a.Height+margin) + math.Sqrt(b.Height+margin)) / (b.At - a.At); difficulty < easiest {
			at, easiest = (a.At+b.At)/2, difficulty
		}
	}
	return at
}
