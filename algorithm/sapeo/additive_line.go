package sapeo

import (
	"cmp"
	"math"
	"slices"
)

// line is the global search for the minimum of a function on [0, 1]. It mixes
// parabolic steps with STEP (Swarzberg, Seront and Bersini, 1994), after Baudiš
// and Pošík (2015).
type line struct {
	// samples are in order, with heights above that at best.
	samples []lineSample
	best    float64
	// relief is the largest difference in height seen.
	relief float64
	// rugged says that the samples have shown more than one valley.
	rugged bool
}

type lineSample struct{ at, height float64 }

// add records a sample, and returns the change in the least value.
func (l *line) add(at, height float64) (change float64) {
	i, known := slices.BinarySearchFunc(l.samples, at, func(s lineSample, at float64) int { return cmp.Compare(s.at, at) })
	if known {
		return 0
	}
	l.samples = slices.Insert(l.samples, i, lineSample{at, height})
	if height < 0 || len(l.samples) == 1 {
		l.best, change = at, height
	}
	l.relief = max(l.relief, math.Abs(height))
	for i := range l.samples {
		l.samples[i].height -= change
	}
	for i := 1; i+1 < len(l.samples); i++ {
		peak := l.samples[i].height - max(l.samples[i-1].height, l.samples[i+1].height)
		l.rugged = l.rugged || peak > 1e-9*l.relief
	}
	return change
}

// polish returns the place that promises the largest gain by a parabola through
// a valley of the samples. A slope that runs out unexplored comes first.
func (l *line) polish() (at, gain float64) {
	s, last := l.samples, len(l.samples)-1
	switch {
	case l.best == s[0].at && l.best > 0:
		return 0, math.MaxFloat64
	case l.best == s[last].at && l.best < 1:
		return 1, math.MaxFloat64
	case last < 2:
		return (s[0].at + s[last].at) / 2, math.MaxFloat64
	}
	for i := range s {
		before, after := s[max(i-1, 0)], s[min(i+1, last)]
		if s[i].height > min(before.height, after.height) {
			continue
		}
		middle := min(max(i, 1), last-1)
		place, height := vertex(s[middle-1], s[middle], s[middle+1])
		if -height > gain && before.at < place && place < after.at {
			at, gain = place, -height
		}
	}
	return at, gain
}

// vertex returns the extremum of the parabola through three samples.
func vertex(a, b, c lineSample) (at, height float64) {
	left, right := (b.height-a.height)/(b.at-a.at), (c.height-b.height)/(c.at-b.at)
	curvature := (right - left) / (c.at - a.at)
	slope := left + curvature*(b.at-a.at)
	return b.at - slope/(2*curvature), b.height - slope*slope/(4*curvature)
}

// explore returns the middle of the gap in which a new best would need the
// least curvature.
func (l *line) explore() float64 {
	s := l.samples
	if s[0].at > 0 {
		return 0
	}
	if s[len(s)-1].at < 1 {
		return 1
	}
	heights := make([]float64, len(s))
	for i := range s {
		heights[i] = s[i].height
	}
	slices.Sort(heights)
	margin := 0.05 * heights[len(s)/2]
	at, easiest := l.best, math.Inf(1)
	for i, b := range s[1:] {
		a := s[i]
		if difficulty := (math.Sqrt(a.height+margin) + math.Sqrt(b.height+margin)) / (b.at - a.at); difficulty < easiest {
			at, easiest = (a.at+b.at)/2, difficulty
		}
	}
	return at
}
