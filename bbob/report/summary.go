package report

import (
	"slices"

	"github.com/sapeo-go/sapeo/bbob"
)

// Summary holds the headline figures of a report.
type Summary struct {
	Suites []SuiteSummary `json:"suites"`
}

// SuiteSummary holds the figures for the problems of one suite with one number of objectives.
type SuiteSummary struct {
	Suite        bbob.Suite    `json:"suite"`
	Objectives   int           `json:"objectives"`
	Fractions    []Fraction    `json:"fractions"`
	Speedups     []Speedup     `json:"speedups"`
	Hypervolumes []Hypervolume `json:"hypervolumes,omitempty"`
	Rankings     []Ranking     `json:"rankings,omitempty"`
	Deltas       []Delta       `json:"deltas,omitempty"`
	// Notes say what was left out, and what makes a comparison uneven.
	Notes []string `json:"notes,omitempty"`

	title string
}

// Fraction is the share of all targets that an algorithm reached within
// Budget × Dimension evaluations, over instances and equally weighted functions.
type Fraction struct {
	Algorithm string  `json:"algorithm"`
	Published bool    `json:"published,omitempty"`
	Dimension int     `json:"dimension"`
	Budget    int     `json:"budget"`
	Reached   float64 `json:"reached"`
}

// Hypervolume is an algorithm's mean final hypervolume, with objectives scaled
// from ideal 0 to nadir 1, on the problems that have no reference to score against.
type Hypervolume struct {
	Algorithm string  `json:"algorithm"`
	Dimension int     `json:"dimension"`
	Runs      int     `json:"runs"`
	Mean      float64 `json:"mean"`
}

// Summary computes the headline figures.
func (r *Report) Summary() Summary {
	summary := Summary{Suites: []SuiteSummary{}}
	for _, s := range r.suites {
		summary.Suites = append(summary.Suites, s.summary(r.versus))
	}
	return summary
}

func (s *suite) summary(versus []string) SuiteSummary {
	summary := SuiteSummary{
		Suite: s.name, Objectives: s.objectives, Fractions: []Fraction{}, Speedups: s.speedups(versus),
		Hypervolumes: s.hypervolumes(), Notes: s.notes(), title: s.title(),
	}
	for _, d := range s.dimensions {
		for _, id := range d.functions {
			summary.Deltas = append(summary.Deltas, s.deltas(d, id.Function)...)
		}
	}
	for _, d := range s.comparable() {
		if r := s.ranking(d); r != nil {
			summary.Rankings = append(summary.Rankings, *r)
		}
		shown := d.budgetsShown()
		for _, own := range d.scoredSamples() {
			for _, budget := range shown {
				if own.covers(budget * d.size) {
					summary.Fractions = append(summary.Fractions, Fraction{own.name, false, d.size, budget, own.curve.fraction(budget * d.size)})
				}
			}
		}
		for _, name := range s.curvesShown(versus) {
			for i, reached := range s.publishedCurve(name, d) {
				if slices.Contains(shown, budgets[i]) {
					summary.Fractions = append(summary.Fractions, Fraction{name, true, d.size, budgets[i], reached})
				}
			}
		}
	}
	return summary
}

// budgetsShown returns the usual budgets that some algorithm had, and the full
// budget of those for which it is known or shorter than all of them.
func (d *dimension) budgetsShown() []int {
	var shown []int
	for _, own := range d.scoredSamples() {
		for _, budget := range budgets {
			if budget*d.size <= own.budget {
				shown = append(shown, budget)
			}
		}
		if full := own.budget / d.size; full > 0 && (own.settings != nil || full < budgets[0]) {
			shown = append(shown, full)
		}
	}
	return distinct(shown)
}

func (d *dimension) sample(name string) *sample {
	for _, own := range d.scoredSamples() {
		if own.name == name {
			return own
		}
	}
	return nil
}

func (s *suite) hypervolumes() []Hypervolume {
	var all []Hypervolume
	for _, d := range s.dimensions {
		for _, own := range d.samples {
			h := Hypervolume{Algorithm: own.name, Dimension: d.size, Runs: len(own.unscored)}
			for i, run := range own.unscored {
				h.Mean += (hypervolumeAt(run, run.Evaluations) - h.Mean) / float64(i+1)
			}
			if h.Runs > 0 {
				all = append(all, h)
			}
		}
	}
	return all
}
