package study

import (
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/problems/table"
)

const (
	// maxFraction is the size up to which a study's values pass for fractions.
	maxFraction = 2
	// scaleGap is the factor from which values fit better a hundred times as large
	// or as small.
	scaleGap = 10
)

// checkScales says how each column with a unit was read. It refuses percentages
// that would fit the study on their other scale: 91 % is 91 as text, but 0.91 in a
// workbook.
func (r *sheetReader) checkScales() error {
	for _, name := range slices.Concat(r.names, r.Definition.OutputNames()) {
		column := r.numbers[name]
		if column == nil || column.Unit() == "" {
			continue
		}
		reading := readingOf(column.Unit())
		if unit := column.Unit(); unit == "%" || unit == table.Fractions {
			known, err := r.knownSize(name)
			if err != nil {
				return err
			}
			tooLarge := unit == "%" && known > 0 && known <= maxFraction && column.size > scaleGap*known
			tooSmall := unit == table.Fractions && known > maxFraction && known > scaleGap*column.size && column.size > 0
			if tooLarge || tooSmall {
				return fmt.Errorf("%q is read %s, and reaches %.4g here but %.4g in the study; write it as plain numbers on the study's scale", name, reading, column.size, known)
			}
		}
		r.Definition.notify("%q is read %s", name, reading)
	}
	return nil
}

func readingOf(unit string) string {
	switch unit {
	case "%":
		return "in percent (91% is 91)"
	case table.Fractions:
		return "as the fractions that the workbook stores (91% is 0.91)"
	}
	return "in " + unit
}

// knownSize returns the largest size of a variable's bounds, or of an output's
// limits and results so far.
func (r *sheetReader) knownSize(name string) (size float64, err error) {
	d := r.Definition
	include := func(values ...*float64) {
		for _, value := range values {
			if value != nil {
				size = max(size, math.Abs(*value))
			}
		}
	}
	for _, v := range r.domain.featureSpace() {
		if v.Name == name && v.Values == nil {
			include(&v.Min, &v.Max)
		}
	}
	for _, c := range d.Constraints {
		if c.Name == name {
			include(c.Min, c.Max)
		}
	}
	output := slices.Index(d.OutputNames(), name)
	if output < 0 {
		return size, nil
	}
	h, err := Read(d)
	if err != nil {
		return 0, err
	}
	for _, e := range h.Evaluations {
		if !e.Failed() {
			include(&e.Outputs[output])
		}
	}
	return size, nil
}
