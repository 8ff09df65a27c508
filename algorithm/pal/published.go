package pal

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// published is the loop that PAL, ε-PAL and the safe rule share: predict,
// intersect the rectangles, classify, and measure the widest live row.
type published struct {
	*ledger
	Rectangles
	classes         []Class
	mean, deviation []float64

	models    []kriging.Process // nil until the initial rows are measured
	units     []float64         // widths are measured in these, or the largest unit would decide
	taken     int               // how much of the history the models hold
	iteration int
	empty     int
}

func newPublished(l *ledger) *published {
	return &published{
		ledger: l, Rectangles: unbounded(l.rows, l.objectives), classes: make([]Class, l.rows),
		mean: slices.Clone(l.values), deviation: slices.Clone(l.values), units: slices.Repeat([]float64{1}, l.objectives),
	}
}

func (p *published) update() error {
	for _, row := range p.spent {
		if p.failed[row] && p.classes[row] != Failed {
			p.remove(row)
		}
	}
	if p.models == nil && p.isStarting() {
		return nil
	}
	if err := p.learn(); err != nil {
		return err
	}
	p.iteration++
	t := p.iteration
	if !p.Theory {
		t = len(p.history)
	}
	p.intersect(p.WidthScale * math.Sqrt(bounds.Beta(p.objectives, p.rows, t, p.Delta)))
	p.Rule.classify(p.classes, p.Rectangles, p.tolerances(), p.width)
	return nil
}

// isStarting reports whether initial rows are still to be measured.
func (p *published) isStarting() bool {
	measured := len(p.measured())
	return measured < p.Initial && (measured == 0 || len(p.unmeasured()) > 0)
}

// remove takes a failed row out. It may have been the reason for earlier
// decisions, so all are made again.
func (p *published) remove(row int) {
	for other, class := range p.classes {
		if class != Failed && p.classes[row].live() {
			p.classes[other] = Undecided
		}
	}
	p.classes[row] = Failed
}

// learn conditions the models on the new measurements.
func (p *published) learn() error {
	if p.models == nil {
		p.models = make([]kriging.Process, p.objectives)
	}
	fresh := list.Filter(p.history[p.taken:], func(r reading) bool { return !p.failed[r.row] })
	x := p.inputs.points(nil, list.Map(fresh, func(r reading) int { return r.row }))
	for j := range p.models {
		y := list.Map(fresh, func(r reading) float64 { return r.values[j] })
		if p.taken == 0 && len(y) > 0 {
			if err := p.firstFit(j, x, y); err != nil {
				return err
			}
			continue
		}
		for i := range y {
			if err := p.models[j].Add(x[i], y[i]); err != nil {
				return err
			}
		}
	}
	p.taken = len(p.history)
	return nil
}

// firstFit fixes the hyperparameters: the prior's, or those of greatest likelihood.
func (p *published) firstFit(j int, x [][]float64, y []float64) error {
	model := &p.models[j]
	model.Kernel = kriging.SquaredExponential
	if p.Prior != nil {
		model.Trend, model.Lengths, model.Variance, model.Nugget = kriging.ZeroMean, []float64{p.Prior.Length}, 1, p.Prior.Noise*p.Prior.Noise
		return model.Fit(x, y)
	}
	model.Lengths, model.Nugget, model.Unrestricted = slices.Repeat([]float64{1}, p.inputs.dim), 0.01, true
	if err := model.Fit(x, y); err != nil {
		return err
	}
	if err := model.Tune(kriging.Tuning{Length: kriging.Prior{Min: 0.05, Max: 100}, Nugget: kriging.Prior{Min: 1e-6, Max: 1}}); err != nil {
		return err
	}
	model.Variance = math.Pow(model.SignalDeviation(0), 2)
	p.units[j] = cmp.Or(slices.Max(y)-slices.Min(y), 1)
	return nil
}

// intersect narrows the live rectangles to the mean ± reach deviations.
func (p *published) intersect(reach float64) {
	live := rowsOf(p.classes, Undecided, Accepted)
	mean, deviation := make([]float64, min(len(live), chunkRows)), make([]float64, min(len(live), chunkRows))
	p.inputs.inChunks(live, func(from int, x [][]float64) {
		for j := range p.models {
			p.predict(j, x, mean[:len(x)], deviation[:len(x)])
			for i, row := range live[from : from+len(x)] {
				at := row*p.objectives + j
				p.mean[at], p.deviation[at] = mean[i], deviation[i]
				if p.complete[row] && !p.Noisy {
					p.mean[at], p.deviation[at], p.Lo[at], p.Up[at] = p.values[at], 0, p.values[at], p.values[at]
					continue
				}
				p.narrow(at, mean[i]-reach*deviation[i], mean[i]+reach*deviation[i])
			}
		}
	})
}

func (p *published) predict(j int, x [][]float64, mean, deviation []float64) {
	if p.taken == 0 {
		for i := range x {
			mean[i], deviation[i] = 0, 1
		}
		return
	}
	p.models[j].Predict(0, x, mean, deviation)
	if !p.Noisy { // a row's value is what measuring it gives, so the fitted noise is part of it
		noise := p.models[j].NoiseDeviation(0)
		for i, s := range deviation {
			deviation[i] = math.Sqrt(s*s + noise*noise)
		}
	}
}

func (p *published) narrow(at int, lo, up float64) {
	if lo > p.Up[at] || up < p.Lo[at] {
		p.empty++
		p.Lo[at], p.Up[at] = lo, up
		return
	}
	p.Lo[at], p.Up[at] = max(p.Lo[at], lo), min(p.Up[at], up)
}

func (p *published) width(row int) float64 {
	sum := 0.0
	for j, unit := range p.units {
		side := (p.up(row)[j] - p.lo(row)[j]) / unit
		sum += side * side
	}
	return math.Sqrt(sum)
}

func (p *published) stop() algorithm.Reason {
	switch {
	case p.models == nil && len(p.unmeasured()) == 0:
		return algorithm.Exhausted
	case p.models == nil || slices.Contains(p.classes, Undecided):
		return ""
	case p.caveat() == "":
		return algorithm.Converged
	}
	return Classified
}

func (p *published) choose() (int, error) {
	if p.models == nil || p.RandomSampling {
		return p.randomRow(), nil
	}
	widest, greatest := -1, -1.0
	for row, class := range p.classes {
		if class.live() && !p.isPending[row] && (p.Noisy || !p.complete[row]) {
			if width := p.width(row); width > greatest {
				widest, greatest = row, width
			}
		}
	}
	return widest, nil
}

// answer is the prediction at any time: the accepted rows, and the undecided
// ones whose means no live row dominates.
func (p *published) answer() []int {
	if p.models == nil {
		return slices.Clone(p.front)
	}
	mean := Rectangles{Objectives: p.objectives, Lo: p.mean}.lo
	rows := append(rowsOf(p.classes, Accepted), nonDominated(rowsOf(p.classes, Undecided, Accepted), mean)...)
	slices.Sort(rows)
	return slices.Compact(rows)
}

// caveat says which assumption of the theorem does not hold, if any.
func (p *published) caveat() string {
	switch {
	case p.Prior == nil && p.WidthScale < 1:
		return fmt.Sprintf("no guarantee: the kernel is fitted to the data, and the intervals have %.2g of the width that the theory needs", p.WidthScale)
	case p.Prior == nil:
		return "no guarantee: the kernel is fitted to the data, while the theory takes it as known"
	case p.WidthScale < 1:
		return fmt.Sprintf("no guarantee: the intervals have %.2g of the width that the theory needs", p.WidthScale)
	case p.empty > 0:
		return fmt.Sprintf("no guarantee: %d intervals missed their predecessors, which proves the prior wrong", p.empty)
	case p.Rule == PAL:
		return "no guarantee: a chain of discards can carry PAL's answer further than its tolerance from the front"
	case p.Rule == EpsilonPAL:
		return "no guarantee of ε: ε-PAL covers the front only within 2ε"
	}
	return ""
}

func (p *published) promise(result *Result) error {
	result.Caveat = p.caveat()
	if result.Stop == algorithm.Converged {
		result.Claim, result.Caveat = result.Epsilon, "the guarantee holds if the objectives are drawn from the given prior"
	}
	return nil
}

func (p *published) describe(s *Snapshot) error {
	copy(s.Classes, p.classes)
	if p.models == nil {
		return nil
	}
	copy(s.Lo, p.Lo)
	copy(s.Up, p.Up)
	copy(s.Mean, p.mean)
	s.Deviation, s.Iteration, s.EmptyIntersections = slices.Clone(p.deviation), p.iteration, p.empty
	for _, row := range rowsOf(p.classes, Undecided, Accepted) {
		s.Width = max(s.Width, p.Width(row))
	}
	return nil
}
