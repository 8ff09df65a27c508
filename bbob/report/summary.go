package report

import (
	"math"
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

// Speedup says how many times fewer evaluations an algorithm needs than a baseline.
type Speedup struct {
	Algorithm string        `json:"algorithm"`
	Baseline  string        `json:"baseline"`
	Mean      Factor        `json:"mean"` // geometric, over the cells
	Cells     []SpeedupCell `json:"cells"`
}

// SpeedupCell is the speed-up at one budget. The baseline reaches some fraction
// of the targets within Budget × Dimension evaluations; the factor is that
// number over the evaluations that the algorithm needs for the same fraction.
// A baseline that had finished, or reached no target in the second half of the
// budget, is charged only up to its last target.
type SpeedupCell struct {
	Dimension int `json:"dimension"`
	Budget    int `json:"budget"`
	Factor
}

// Factor is a ratio of evaluations.
type Factor struct {
	Value float64 `json:"value"`
	// Below is set when the algorithm's runs ended short of the baseline's
	// fraction, so that the true factor is below Value.
	Below bool `json:"below"`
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
	for _, d := range s.comparable() {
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

func (s *suite) speedups(versus []string) []Speedup {
	speedups := []Speedup{}
	for i, e := range s.entrants {
		baselines := versus
		if len(versus) == 0 {
			baselines = []string{s.entrants[len(s.entrants)-1].name}
			if i == 0 {
				baselines = append(baselines, usualCurves[s.name]...)
			}
		}
		for _, baseline := range baselines {
			var cells []SpeedupCell
			for _, d := range s.comparable() {
				if own := d.sample(e.name); own != nil && baseline != e.name {
					cells = append(cells, own.speedupCells(d, s.milestones(baseline, d))...)
				}
			}
			if len(cells) > 0 {
				speedups = append(speedups, Speedup{e.name, baseline, geometricMean(cells), cells})
			}
		}
	}
	return speedups
}

func (d *dimension) sample(name string) *sample {
	for _, own := range d.scoredSamples() {
		if own.name == name {
			return own
		}
	}
	return nil
}

// milestone is what a baseline had spent and reached at one of the budgets.
type milestone struct {
	budget, spent int
	reached       float64
}

func (s *suite) milestones(baseline string, d *dimension) []milestone {
	const longest = 250 // Beyond it, evaluations are not what one would call expensive.
	own, published := d.sample(baseline), s.publishedCurve(baseline, d)
	var milestones []milestone
	for i, budget := range budgets {
		m := milestone{budget: budget, spent: budget * d.size}
		if published != nil {
			m.reached = published[i]
		} else if own != nil && own.covers(m.spent) {
			m.reached = own.curve.fraction(m.spent)
			// On a plateau the budget would make even an equal look faster.
			if last := own.curve.needed(m.reached); last == own.curve.needed(1) || last <= m.spent/2 {
				m.spent = last
			}
		}
		if m.reached > 0 && budget <= longest {
			milestones = append(milestones, m)
		}
	}
	return milestones
}

func (s *sample) speedupCells(d *dimension, baseline []milestone) []SpeedupCell {
	var cells []SpeedupCell
	shown := d.budgetsShown()
	for _, m := range baseline {
		if !s.covers(m.budget*d.size) || !slices.Contains(shown, m.budget) {
			continue
		}
		factor := Factor{Value: float64(m.spent) / float64(s.budget), Below: true}
		if needed := s.curve.needed(m.reached); needed > 0 {
			factor = Factor{Value: float64(m.spent) / float64(needed)}
		}
		cells = append(cells, SpeedupCell{d.size, m.budget, factor})
	}
	return cells
}

func geometricMean(cells []SpeedupCell) Factor {
	mean := Factor{Value: 1}
	for _, cell := range cells {
		mean.Value *= math.Pow(cell.Value, 1/float64(len(cells)))
		mean.Below = mean.Below || cell.Below
	}
	return mean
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
