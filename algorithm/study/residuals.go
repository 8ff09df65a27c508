package study

import (
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// MaxResiduals bounds those of all objectives together, so that they fit in a line of output.
const MaxResiduals = 100_000

func (d *Definition) validateResiduals() error {
	total := 0
	for i, o := range d.Objectives {
		path := keyPath(keyPath("objective", i), "residuals")
		switch {
		case o.Residuals == 0:
		case o.Residuals < 0:
			return d.fault(path, "residuals cannot be %d; give at least 1", o.Residuals)
		case o.Residuals > MaxResiduals-total:
			return d.fault(path, "a study can have %d residuals; let the program merge groups of them, each into the root of its sum of squares", MaxResiduals)
		case o.Maximize:
			return d.fault(path, "objective %q has residuals, whose squares can only be minimised; remove the goal, or the residuals", o.Name)
		case d.Table.Path != "":
			return d.fault(path, "a study of a table cannot have residuals; let the program give their sum of squares")
		}
		total += o.Residuals
	}
	return nil
}

// residualCounts is as in problems.Task, and nil for a study without residuals.
func (d *Definition) residualCounts() []int {
	counts := list.Map(d.Objectives, func(o Objective) int { return o.Residuals })
	if slices.Max(counts) == 0 {
		return nil
	}
	return counts
}

// residualsOf counts those of an output, by its place in OutputNames.
func (d *Definition) residualsOf(output int) int {
	if output >= len(d.Objectives) {
		return 0
	}
	return d.Objectives[output].Residuals
}

// NameResiduals returns residuals that are listed by objective as the journal has them.
func (d *Definition) NameResiduals(residuals [][]float64) (named map[string]journal.Numbers) {
	for k, values := range residuals {
		if len(values) == 0 {
			continue
		}
		if named == nil {
			named = map[string]journal.Numbers{}
		}
		named[d.Objectives[k].Name] = values
	}
	return named
}

// ListResiduals undoes NameResiduals, and checks their numbers.
func (d *Definition) ListResiduals(named map[string]journal.Numbers) (residuals [][]float64, err error) {
	for k, count := range d.residualCounts() {
		residuals = append(residuals, nil)
		if count > 0 {
			residuals[k] = named[d.Objectives[k].Name]
		}
	}
	return residuals, d.countResiduals(residuals)
}

func (d *Definition) countResiduals(residuals [][]float64) error {
	if len(residuals) > len(d.Objectives) {
		return fmt.Errorf("got residuals for %d objectives, but the study has %d", len(residuals), len(d.Objectives))
	}
	for k, o := range d.Objectives {
		if got := len(problems.Outcome{Residuals: residuals}.ResidualsOf(k)); got != o.Residuals {
			return fmt.Errorf("want %d residuals for %s, but got %d", o.Residuals, o.Name, got)
		}
	}
	return nil
}

// summed returns the outputs of m with the sums of its residuals' squares, or why
// those make it a failure. A sum that m gives stays if they bear it out, as a
// sheet that was saved with fewer digits must still equal the result that it shows.
func (d *Definition) summed(m Measurement) (outputs []float64, failure string) {
	const rounding = 1e-4
	outputs = slices.Clone(m.Outputs)
	for k, residuals := range m.Residuals {
		name, sum := d.Objectives[k].Name, problems.SumOfSquares(residuals)
		switch bad := slices.IndexFunc(residuals, func(r float64) bool { return !number.Finite(r) }); {
		case bad >= 0:
			return nil, fmt.Sprintf("not finite: %s is %v", program.ResidualName(name, bad+1), residuals[bad])
		case !number.Finite(sum):
			return nil, fmt.Sprintf("not finite: %s: %v", name, problems.ErrOverflow)
		case len(residuals) > 0 && !(math.Abs(outputs[k]-sum) <= rounding*sum):
			outputs[k] = sum
		}
	}
	return outputs, ""
}
