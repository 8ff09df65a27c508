package study

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/sapeo-go/sapeo/problems/table"
)

var (
	noError     = regexp.MustCompile(`(?i)^(0|0[.,]0*|false|no|none|null|nan|ok|-)$`)
	failedState = regexp.MustCompile(`(?i)^(fail|error|crash|abort|diverge|time[d ]*out)`)
	prunedState = regexp.MustCompile(`(?i)^pruned$`)
)

// errorColumn is what a column "error" holds beside outputs that are numbers. It
// may give the causes of failures, but also the uncertainty of each measurement.
type errorColumn struct {
	none      bool // in some row
	numbers   bool
	fractions bool
}

func (r *sheetReader) surveyErrors() (found errorColumn) {
	for row := 0; r.cause != absent && row < r.sheet.Len(); row++ {
		switch {
		case !r.hasOutputs(row) || r.outputFailed(row):
		case r.errorText(row) == "":
			found.none = true
		case r.errorIsNumber(row):
			number := asNumber(r.errorText(row))
			found.numbers, found.fractions = true, found.fractions || number != math.Trunc(number)
		}
	}
	return found
}

// cell returns "" for a column that is absent.
func (r *sheetReader) cell(row, column int) string {
	if column == absent || r.sheet.Missing(row, column) {
		return ""
	}
	return r.sheet.Cell(row, column)
}

func (r *sheetReader) errorText(row int) string {
	return noError.ReplaceAllString(r.cell(row, r.cause), "")
}

func (r *sheetReader) errorIsNumber(row int) bool {
	return r.sheet.HoldsNumber(row, r.cause) && r.sheet.Value(row, r.cause).Kind != table.Boolean
}

func (r *sheetReader) hasOutputs(row int) bool {
	return slices.ContainsFunc(r.outputs, func(column int) bool { return !r.sheet.Missing(row, column) })
}

func (r *sheetReader) outputFailed(row int) bool {
	return slices.ContainsFunc(r.outputs, func(column int) bool {
		return r.sheet.Failed(row, column) || r.sheet.NotFinite(row, column)
	})
}

// failure returns why a row is a failure, or "" if it is none.
func (r *sheetReader) failure(row int) (string, error) {
	cause, stateFailed := r.errorText(row), failedState.MatchString(r.cell(row, r.state))
	doubt := func(column int) error {
		return r.sheet.Errorf(row, column, `%.40q may mean that the outputs beside it are void; write "failed" in their place if so, or else rename the column`, r.cell(row, column))
	}
	switch {
	case r.outputFailed(row), stateFailed && !r.hasOutputs(row):
		return cmp.Or(cause, "failed"), nil
	case !r.hasOutputs(row):
		return cause, nil
	case cause == "":
	case r.errorIsNumber(row):
		if r.errors.none && !r.errors.fractions { // as exit statuses are
			return "", doubt(r.cause)
		}
	case r.errors.numbers || !r.errors.none && !stateFailed:
		return "", doubt(r.cause)
	default:
		return cause, nil
	}
	if stateFailed { // or a part failed its test, with good measurements
		return "", doubt(r.state)
	}
	return "", nil
}
