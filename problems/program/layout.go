package program

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// layout says which numbers a result has: one for each name, or in its place
// the residuals of an objective.
type layout struct {
	names     []string
	residuals []int // as in problems.Task
}

// ParseOutcome is [ParseResult] for the outputs of a task. An objective with
// residuals has them in its place in the line, or as a list after its name.
func ParseOutcome(line []byte, task problems.Task, names []string) (problems.Outcome, error) {
	l := layout{names, task.Residuals}
	values, err := parseLine(line, l)
	if err != nil {
		return problems.Outcome{}, err
	}
	return l.outcome(values, task.Objectives), nil
}

// ResidualName names one of an objective's residuals, which count from 1.
func ResidualName(objective string, residual int) string {
	return fmt.Sprintf("%s[%d]", objective, residual)
}

func (l layout) residualsOf(output int) int {
	return problems.Task{Residuals: l.residuals}.ResidualsOf(output)
}

// only returns the layout of some of the outputs.
func (l layout) only(outputs []int) (part layout) {
	for k, i := range outputs {
		part.names = append(part.names, l.names[i])
		if count := l.residualsOf(i); count > 0 {
			part.residuals = append(part.residuals, make([]int, k+1-len(part.residuals))...)
			part.residuals[k] = count
		}
	}
	return part
}

// width counts the numbers of a result.
func (l layout) width() (count int) {
	for i := range l.names {
		count += max(l.residualsOf(i), 1)
	}
	return count
}

// String lists the outputs, with the numbers of their residuals.
func (l layout) String() string {
	described := slices.Clone(l.names)
	for i, count := range l.residuals {
		if count > 0 {
			described[i] = fmt.Sprintf("%d residuals of %s", count, l.names[i])
		}
	}
	return strings.Join(described, ", ")
}

// label names a number of a result.
func (l layout) label(at int) string {
	for i, name := range l.names {
		switch count := l.residualsOf(i); {
		case at < count:
			return ResidualName(name, at+1)
		case at == 0:
			return name
		default:
			at -= max(count, 1)
		}
	}
	return ""
}

// spread returns the text of each number, given that of each output.
func (l layout) spread(outputs []string) (fields []string, err error) {
	for i, text := range outputs {
		count := l.residualsOf(i)
		if count == 0 {
			fields = append(fields, single(text))
			continue
		}
		items := listed(text, 0)
		if len(items) != count {
			return nil, fmt.Errorf("want %d residuals for %s, but got %d: %.100q", count, l.names[i], len(items), strings.TrimSpace(text))
		}
		fields = append(fields, items...)
	}
	return fields, nil
}

// checkFinite reports the first number, or sum of squares, that is NaN or infinite.
func (l layout) checkFinite(values []float64) error {
	for i, value := range values {
		if !number.Finite(value) {
			return fmt.Errorf("%w: %s is %v", ErrNotFinite, l.label(i), value)
		}
	}
	for i, sum := range l.outcome(values, len(l.residuals)).Objectives {
		if !number.Finite(sum) {
			return fmt.Errorf("%w: %s: %w", ErrNotFinite, l.names[i], problems.ErrOverflow)
		}
	}
	return nil
}

// outcome shares the numbers of a result among so many objectives, and the constraints.
func (l layout) outcome(values []float64, objectives int) problems.Outcome {
	o := problems.Outcome{Objectives: make([]float64, objectives)}
	if len(l.residuals) > 0 {
		o.Residuals = make([][]float64, len(l.residuals))
	}
	for k := range objectives {
		count := l.residualsOf(k)
		o.Objectives[k] = values[0]
		if count > 0 {
			o.Residuals[k] = values[:count:count]
		}
		values = values[max(count, 1):]
	}
	o.Constraints = values
	return o.Summed()
}
