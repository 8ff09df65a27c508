package archive

import (
	"slices"

	"github.com/sapeo-go/sapeo/internal/penalty"
)

// penalties follows the first seen entries of an archive.
type penalties struct {
	seen int
	// By objective: the sorted early and extreme values, and the level above which one is a penalty.
	samples    [][]float64
	thresholds []float64
	// So many entries have failed, and so many others have a penalty.
	failed, penalised int
}

// Penalised reports whether an objective of e is one of the huge values, such as
// 1e30, by which programs report failure. Later entries can change the verdict.
func (a *Archive) Penalised(e Entry) bool {
	a.findPenalties()
	return a.penalties.holds(e)
}

// Failures counts the entries that have failed or are penalised.
func (a *Archive) Failures() int {
	a.findPenalties()
	return a.penalties.failed + a.penalties.penalised
}

// SoundFront returns [Archive.Front] without the penalised, unless all are.
func (a *Archive) SoundFront() []int {
	a.findPenalties()
	if a.penalties.penalised == 0 {
		return a.front
	}
	sound := slices.DeleteFunc(slices.Clone(a.front), func(i int) bool { return a.penalties.holds(a.entries[i]) })
	if len(sound) == 0 {
		return a.front
	}
	return sound
}

func (a *Archive) findPenalties() {
	p, recount := &a.penalties, false
	for _, e := range a.entries[p.seen:] {
		recount = !e.Failed && p.takeIn(e.Objectives) || recount
	}
	if recount {
		p.seen, p.failed, p.penalised = 0, 0, 0
	}
	for _, e := range a.entries[p.seen:] {
		switch {
		case e.Failed:
			p.failed++
		case p.holds(e):
			p.penalised++
		}
	}
	p.seen = len(a.entries)
}

// takeIn reports whether the objectives have moved a threshold.
func (p *penalties) takeIn(objectives []float64) (moved bool) {
	const early = 64
	if p.samples == nil {
		p.samples, p.thresholds = make([][]float64, len(objectives)), make([]float64, len(objectives))
	}
	for k, y := range objectives {
		at, known := slices.BinarySearch(p.samples[k], y)
		if known || len(p.samples[k]) >= early && at > 0 && at < len(p.samples[k]) {
			continue
		}
		p.samples[k] = slices.Insert(p.samples[k], at, y)
		if len(p.samples[k]) > 2*early {
			p.samples[k] = slices.Delete(p.samples[k], 1, 2)
		}
		threshold := penalty.Threshold(p.samples[k])
		moved = moved || threshold != p.thresholds[k]
		p.thresholds[k] = threshold
	}
	return moved
}

func (p *penalties) holds(e Entry) bool {
	for k, y := range e.Objectives {
		if !e.Failed && y > p.thresholds[k] {
			return true
		}
	}
	return false
}
