package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Absent stands for a column that a sheet does not have.
const Absent = -1

var (
	noError     = regexp.MustCompile(`(?i)^(0|0[.,]0*|false|no|none|null|nan|ok|-)$`)
	failedState = regexp.MustCompile(`(?i)^(fail|error|crash|abort|diverge|time[d ]*out)`)
)

// ErrorNames returns the usual names of a column that gives the cause of a failure.
func ErrorNames() []string { return []string{"error", "error_message", "error_msg", "exception"} }

// Results says in which columns a sheet reports its measurements.
type Results struct {
	Outputs []int
	// Error may give the cause of a failure, and State how a trial ended. Either may
	// be Absent.
	Error, State int
}

// An Outcome is how the measurement of a row ended. The zero value is no result.
type Outcome struct {
	// Measured says that the row's outputs count.
	Measured bool
	// Failure is the cause, if the row failed.
	Failure string
}

// Outcomes judges each row. An output that says "failed", NaN or infinity makes a
// failure. So does an error, whatever the outputs say, and the notes name such rows;
// but a column that may as well hold uncertainties or grades is refused. A pruned
// trial is no result, since its value is that of an early step.
func (s *Sheet) Outcomes(columns Results) (outcomes []Outcome, notes []Note, err error) {
	r := resultReader{Sheet: s, Results: columns}
	r.surveyErrors()
	outcomes = make([]Outcome, s.Len())
	var voided []int
	for row := range outcomes {
		o := &outcomes[row]
		if o.Failure, err = r.failure(row); err != nil {
			return nil, nil, err
		}
		o.Measured = o.Failure == "" && r.hasOutputs(row) && !strings.EqualFold(r.text(row, r.State), "pruned")
		if o.Failure != "" && r.hasOutputs(row) && !r.outputFailed(row) {
			voided = append(voided, row)
		}
	}
	return outcomes, s.NoteRows(voided, "taken for failed, as an error stands beside the outputs"), nil
}

type resultReader struct {
	*Sheet
	Results
	// What the column of errors holds, beside outputs that are not failed.
	someBlank, someNumbers, someFractions bool
}

func (r *resultReader) surveyErrors() {
	for row := 0; r.Error != Absent && row < r.Len(); row++ {
		switch {
		case !r.hasOutputs(row) || r.outputFailed(row):
		case r.errorText(row) == "":
			r.someBlank = true
		case r.errorIsNumber(row):
			number, _ := decimal(r.errorText(row))
			r.someNumbers, r.someFractions = true, r.someFractions || number == 0 || number != math.Trunc(number)
		}
	}
}

func (r *resultReader) text(row, column int) string {
	if column == Absent || r.Missing(row, column) {
		return ""
	}
	return r.Cell(row, column)
}

func (r *resultReader) errorText(row int) string {
	return noError.ReplaceAllString(r.text(row, r.Error), "")
}

func (r *resultReader) errorIsNumber(row int) bool {
	return r.holdsNumber(row, r.Error) && r.Value(row, r.Error).Kind != Boolean
}

func (r *resultReader) hasOutputs(row int) bool {
	return slices.ContainsFunc(r.Outputs, func(column int) bool { return !r.Missing(row, column) })
}

func (r *resultReader) outputFailed(row int) bool {
	return slices.ContainsFunc(r.Outputs, func(column int) bool { return r.Failed(row, column) || r.notFinite(row, column) })
}

// failure returns why a row failed, or "" if it did not.
func (r *resultReader) failure(row int) (string, error) {
	cause, stateFailed := r.errorText(row), failedState.MatchString(r.text(row, r.State))
	doubt := func(column int) error {
		return r.Errorf(row, column, `%.40q may mean that the outputs beside it are void; write "failed" in their place if so, or else rename the column`, r.Cell(row, column))
	}
	switch {
	case r.outputFailed(row), stateFailed && !r.hasOutputs(row):
		return cmp.Or(cause, "failed"), nil
	case cause == "":
	case r.errorIsNumber(row) && (r.someFractions || !r.someBlank && r.someNumbers): // an uncertainty
	case !r.hasOutputs(row):
		return cause, nil
	case r.someNumbers || !r.someBlank && !stateFailed:
		return "", doubt(r.Error)
	default:
		return cause, nil
	}
	if stateFailed { // or a part failed its test, with good measurements
		return "", doubt(r.State)
	}
	return "", nil
}

// readOutcomes voids the objectives of rows that a column "error" or "state" marks.
// A feature of such a name is only a feature, unless it follows the objectives.
func (t *Table) readOutcomes(assigned []role) error {
	results := Results{Outputs: columnsWith(assigned, minimized, maximized, limited)}
	find := func(names ...string) int {
		for _, name := range names {
			column, err := t.Sheet.Column(name)
			if err == nil && assigned[column] == automatic && len(results.Outputs) > 0 &&
				(column > results.Outputs[0] || !slices.ContainsFunc(t.Features, func(f Feature) bool { return f.Column == column })) {
				return column
			}
		}
		return Absent
	}
	results.Error, results.State = find(ErrorNames()...), find("state", "status")
	// A table in which every row has an error is no record of failures.
	if r := (resultReader{Sheet: t.Sheet, Results: results}); t.Sheet.find(func(row int) bool { return r.errorText(row) == "" }) < 0 {
		results.Error = Absent
	}
	if results.Error == Absent && results.State == Absent {
		return nil
	}
	outcomes, notes, err := t.Sheet.Outcomes(results)
	t.outcomes, t.Notes = outcomes, append(t.Notes, notes...)
	for row, outcome := range outcomes {
		for _, o := range t.Objectives {
			if !outcome.Measured {
				o.Values[row] = math.NaN()
			}
		}
		for _, l := range t.Limits {
			if !outcome.Measured && !l.Known {
				l.Values[row] = math.NaN()
			}
		}
	}
	return err
}
