package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/internal/list"
)

// notes says what the figures leave out, and what makes a comparison uneven.
func (s *suite) notes() (notes []string) {
	note := func(subject, format string) {
		if text := fmt.Sprintf(format, subject); subject != "" && !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	note(listed(names(list.Filter(s.entrants, (*entrant).isArtificial))),
		"The logs of %s have instance 0, by which COCO marks a run that it composed from the best "+
			"expected runtime of several algorithms for each target. Those are means, so its fractions rise later than "+
			"those of real runs.")
	note(listed(names(list.Filter(s.entrants, func(e *entrant) bool { return e.pool != nil }))),
		"The runs of %s are pooled from several folders; one that is in more than one counts once.")
	note(listed(names(list.Filter(s.entrants, (*entrant).hasSeveralBuilds))),
		"Those of %s come from different builds of the program, so its code may have changed between them.")
	note(listed(names(list.Filter(s.entrants, (*entrant).isMixed))),
		"The code of %s, or of its problems, changed after some of its runs were made.")
	note(ranges(list.Map(list.Filter(s.functions(), bbob.ID.Unsolved), func(id bbob.ID) int { return id.Function })),
		"No optimum is known for functions %s, so Δ is measured from the best value of any run in this report. "+
			"That run reaches every target down to 0, and a better one would change all figures.")
	unscored := 0
	for _, h := range s.hypervolumes() {
		unscored += h.Runs
	}
	if unscored > 0 {
		note(count(unscored, "run"), "COCO has real reference hypervolumes only for functions 1-55 and instances 1-10, in 2, 3, 5, 10, "+
			"20 and 40 dimensions. Other problems have no targets, so only the hypervolume is given for %s.")
	}
	if s.name == bbob.Biobjective {
		note(listed(names(list.Filter(s.entrants, s.hasOtherReference))),
			"The logs of %s measure against other reference hypervolumes than COCO's present ones. "+
				"They are scored as logged, so their hardest targets differ from the others'.")
		for _, e := range s.entrants {
			if e.settings != nil && e.settings.Bound < 100 {
				note(e.settings.box(), "Our runs searched %s. COCO's own bounds are [−100, 100]^D, which is much harder for "+
					"short runs; published runs differ in the box that they used.")
			}
		}
	}
	if s.name == bbob.Constrained {
		note(listed(names(list.Filter(s.entrants, func(e *entrant) bool { return e.settings == nil }))),
			"One evaluation gives the objective and all constraints, so a run of %s is charged the larger of its "+
				"two numbers of calls. COCO's own figures add them.")
	}
	var uneven []int
	for _, d := range s.dimensions {
		note(ranges(d.leftOut), fmt.Sprint("For D = ", d.size, ", fractions and speed-ups leave out the functions that not every algorithm ran: %s."))
		if d.hasUnevenInstances() {
			uneven = append(uneven, d.size)
		}
	}
	note(ranges(uneven), "The instances differ between algorithms or functions for D = %s. Each function still has the same weight.")
	return notes
}

func (e *entrant) hasSeveralBuilds() bool {
	return len(distinct(list.Map(e.pool, func(part *entrant) string { return part.settings.Builds[e.spec] }))) > 1
}

func (e *entrant) isMixed() bool {
	return e.settings != nil && slices.ContainsFunc(e.parts(), func(part *entrant) bool { return slices.Contains(part.settings.Mixed, e.spec) })
}

func (e *entrant) isArtificial() bool {
	return slices.ContainsFunc(e.runs, func(run cocolog.Run) bool { return run.Instance == cocolog.Artificial })
}

// hasOtherReference reports whether the algorithm was logged by a release of COCO
// with other reference hypervolumes. One run per function shows it.
func (s *suite) hasOtherReference(e *entrant) bool {
	return e.settings == nil && slices.ContainsFunc(s.dimensions, func(d *dimension) bool {
		own := d.sample(e.name)
		return own != nil && slices.ContainsFunc(d.common, func(function int) bool {
			run := own.scored[function][0]
			problem, err := bbob.New(run.ID)
			return err == nil && math.Abs(problem.Reference-run.Reference) > 1e-9
		})
	})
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
