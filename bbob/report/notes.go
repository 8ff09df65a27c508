package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
)

// notes says what the figures leave out, and what makes a comparison uneven.
func (s *suite) notes() []string {
	notes := slices.Concat(s.artificialNote(), s.unscoredNote(), s.referenceNote(), s.boxNote())
	var uneven []int
	for _, d := range s.dimensions {
		notes = append(notes, d.leftOutNote()...)
		if d.hasUnevenInstances() {
			uneven = append(uneven, d.size)
		}
	}
	if len(uneven) > 0 {
		notes = append(notes, fmt.Sprintf("The instances differ between algorithms or functions for D = %s. "+
			"Each function still has the same weight.", ranges(uneven)))
	}
	return notes
}

func (s *suite) artificialNote() []string {
	var names []string
	for _, e := range s.entrants {
		if slices.ContainsFunc(e.runs, func(run cocolog.Run) bool { return run.Instance == cocolog.Artificial }) {
			names = append(names, e.name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The logs of %s have instance 0, by which COCO marks a run that it composed from the best "+
		"expected runtime of several algorithms for each target. Those are means, so its fractions rise later than "+
		"those of real runs.", listed(names))}
}

func (s *suite) unscoredNote() []string {
	runs := 0
	for _, h := range s.hypervolumes() {
		runs += h.Runs
	}
	if runs == 0 {
		return nil
	}
	return []string{"COCO has real reference hypervolumes only for functions 1-55 and instances 1-10, in 2, 3, 5, 10, " +
		"20 and 40 dimensions. Other problems have no targets, so only the hypervolume is given for " + count(runs, "run") + "."}
}

// referenceNote names the algorithms logged by a release of COCO with other
// reference hypervolumes. One run per function shows it.
func (s *suite) referenceNote() []string {
	var names []string
	for _, d := range s.comparable() {
		for _, own := range d.scoredSamples() {
			if s.name == bbob.Biobjective && own.settings == nil && !slices.Contains(names, own.name) && own.hasOtherReference(d.common) {
				names = append(names, own.name)
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The logs of %s measure against other reference hypervolumes than COCO's present ones. "+
		"They are scored as logged, so their hardest targets differ from the others'.", listed(names))}
}

func (s *sample) hasOtherReference(functions []int) bool {
	return slices.ContainsFunc(functions, func(function int) bool {
		run := s.scored[function][0]
		problem, err := bbob.New(run.ID)
		return err == nil && math.Abs(problem.Reference-run.Reference) > 1e-9
	})
}

func (s *suite) boxNote() []string {
	var notes []string
	for _, e := range s.entrants {
		if s.name != bbob.Biobjective || e.settings == nil {
			continue
		}
		note := fmt.Sprintf("Our runs searched %s. COCO's own bounds are [−100, 100]^D, which is much harder for "+
			"short runs; published runs differ in the box that they used.", e.settings.box())
		if !slices.Contains(notes, note) && e.settings.Bound < 100 {
			notes = append(notes, note)
		}
	}
	return notes
}

func (d *dimension) leftOutNote() []string {
	var leftOut []int
	for _, own := range d.samples {
		for function := range own.scored {
			if !slices.Contains(d.common, function) {
				leftOut = append(leftOut, function)
			}
		}
	}
	if len(leftOut) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("For D = %d, fractions and speed-ups leave out the functions that not every algorithm ran: %s.", d.size, ranges(leftOut))}
}

func (d *dimension) hasUnevenInstances() bool {
	samples := d.scoredSamples()
	for _, own := range samples {
		for _, function := range d.common {
			if !slices.Equal(own.instances(function), samples[0].instances(d.common[0])) {
				return true
			}
		}
	}
	return false
}
