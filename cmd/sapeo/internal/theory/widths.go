package theory

import (
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/list"
)

const rounding = 1e-9

func shareOf[Item any](items []Item, hit func(Item) bool) (s share) {
	for _, item := range items {
		s.add(hit(item))
	}
	return s
}

func escaped(run palRun) bool { return run.escaped }

func containment(l *lab) {
	e := l.reference()
	runs := l.palRuns()
	l.test("runs in which a value leaves its rectangle", "δ=0.05", atMost(e.Delta), shareOf(runs, escaped))
	// Escapes are too rare to show a small mistake in β_t. The proof's sum does.
	for _, step := range runs[0].steps {
		if !math.IsNaN(step.beta) {
			risk := float64(e.Objectives*e.Designs) * math.Exp(-step.beta/2)
			allowed := 6 * e.Delta / math.Pow(math.Pi*float64(step.t), 2)
			l.test("n|E|·exp(−β/2) of PAL's rectangles is 6δ/(πt)²", fmt.Sprint("t=", step.t), exactly(allowed), computed{risk, 1e-6 * allowed})
		}
	}
	var outside share
	for _, run := range runs {
		for _, step := range run.steps {
			outside.add(math.Abs(step.surprise) > bounds.NormalQuantile(0.9))
		}
	}
	l.test("measurements outside the model's 80 % interval", "", exactly(0.2), outside)

	e.name, e.widthScale, e.runs = "narrow", 1.0/3, 40
	narrow := l.runPAL(e)
	l.control("β_t/9, as in the experiments with ε-PAL", "δ=0.05", atMost(e.Delta), shareOf(narrow, escaped))
	var below share
	for _, run := range narrow {
		for row, f := range run.truth {
			below.add(f[0] < run.first.Lo[row*e.Objectives])
		}
	}
	l.control("printed eq. 12 without |·|: values that meet it lie inside", "misses at t=1, β_t/9", exactly(0), count(below.hits))
}

// endless is the reference experiment at ε = 0, which measures designs again and again.
func (s *campaign) endless() palExperiment {
	e := s.reference()
	e.name, e.epsilon, e.runs, e.longest = "endless", 0, 5, 200
	return e
}

func informationIdentity(l *lab) {
	e := l.endless()
	for i, run := range l.runPAL(e) {
		whole := e.gainOf(list.Map(run.steps, func(s palStep) int { return s.row }))
		summed := run.steps[len(run.steps)-1].gain / float64(e.Objectives)
		l.test("sum along PAL's measurements, repeats included", fmt.Sprint("run ", i+1, " T=", len(run.steps)), exactly(whole), computed{summed, rounding * whole})
	}
}

// testWidths compares a summary of the widths up to T with the bound, at every T
// of every run. It uses the information that the run gained, which is at most γ_T.
func (l *lab) testWidths(name string, summary func(widths []float64) float64) {
	e := l.reference()
	for i, run := range l.palRuns() {
		widths := list.Map(run.steps, func(s palStep) float64 { return s.width })
		ratios := list.Map(run.steps, func(s palStep) float64 { return summary(widths[:s.t]) / e.Width(s.t, s.gain) })
		worst := slices.Max(append(ratios[1:], 0))
		l.test(name+" over its bound, at the worst T > 1", fmt.Sprint("run ", i+1), atMost(1), computed{worst, rounding})
		l.test("measurements of another row than the widest", fmt.Sprint("run ", i+1), exactly(0),
			count(shareOf(run.steps, func(s palStep) bool { return s.chosen < s.width }).hits))
		l.test("attained at T = 1", fmt.Sprint("run ", i+1), exactly(1), computed{ratios[0], rounding})
	}
}

func squaredWidths(l *lab) {
	noise := l.reference().Noise
	c2 := 1 / (noise * noise * math.Log1p(1/(noise*noise)))
	ratio := func(s float64) computed { return computed{s * s / (c2 * math.Log1p(s*s)), rounding} }
	l.test("s² over C₂·ln(1+s²) at s² = σ⁻²", "σ=0.05", exactly(1), ratio(1/noise))
	l.control("printed range: up to s = σ⁻²", "σ=0.05", atMost(1), ratio(1/(noise*noise)))
	l.testWidths("root mean square width", func(widths []float64) float64 {
		return math.Sqrt(averageOf(widths).squares / float64(len(widths)))
	})
}

func summedWidths(l *lab) {
	l.testWidths("mean width", func(widths []float64) float64 { return averageOf(widths).value() })
}

func fallingWidths(l *lab) {
	var rises, ties share
	for _, run := range l.palRuns() {
		for t := 1; t < len(run.steps) && run.last.EmptyIntersections == 0; t++ {
			rises.add(run.steps[t].width > run.steps[t-1].width)
			ties.add(run.steps[t].width == run.steps[t-1].width)
		}
	}
	l.test("iterations that widen it", fmt.Sprint("of ", rises.trials), exactly(0), count(rises.hits))
	l.control("printed \"decreases\", if strictly: iterations that leave it", fmt.Sprint("of ", ties.trials), exactly(0), count(ties.hits))
}

func lastWidth(l *lab) {
	l.testWidths("width", func(widths []float64) float64 { return widths[len(widths)-1] })
	e := l.reference()
	e.name, e.Noise, e.runs, e.longest = "noisy", 2, 1, 1
	first := l.runPAL(e)[0].steps[0]
	printed := 8 / math.Log(1-1/(e.Noise*e.Noise)) * bounds.Beta(e.Objectives, e.Designs, 1, e.Delta) * first.gain
	l.control("printed C₁ = 8/ln(1−σ⁻²): squared width", "σ=2 T=1", atMost(printed), computed{first.width * first.width, rounding})
}
