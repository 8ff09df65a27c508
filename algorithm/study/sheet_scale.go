package study

import (
	"cmp"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/problems/table"
)

const (
	percent = "%"
	// maxFraction is the size up to which values pass for fractions.
	maxFraction = 2
	// scaleGap is the factor from which values fit better a hundred times as large
	// or as small.
	scaleGap = 10
)

// scale is the unit, if one was written, and the largest size of some values.
type scale struct {
	unit string
	size float64
}

func (s *scale) include(unit string, value float64) {
	s.unit, s.size = cmp.Or(unit, s.unit), max(s.size, math.Abs(value))
}

func (s scale) String() string {
	switch s.unit {
	case "":
		return "without a unit"
	case percent:
		return "in percent (91% is 91)"
	case table.Fractions:
		return "as a workbook's fractions (91% is 0.91)"
	}
	return "in " + s.unit
}

// dwarfs reports whether s looks like percentages beside the fractions of other.
func (s scale) dwarfs(other scale) bool {
	return s.size > maxFraction && other.size > 0 && other.size <= maxFraction && s.size > scaleGap*other.size
}

// checkScales refuses measurements in another unit than the study's results, and
// percentages that would fit the study better on their other scale.
func (h *History) checkScales(measurements []Measurement) error {
	for _, name := range slices.Concat(h.names, h.Definition.OutputNames()) {
		hasUnit := func(units map[string]string) bool { return units[name] != "" }
		heldInUnit := func(e Evaluation) bool { return hasUnit(e.Units) || hasUnit(e.part.Units) }
		if !slices.ContainsFunc(measurements, func(m Measurement) bool { return hasUnit(m.Units) }) &&
			!slices.ContainsFunc(h.Evaluations, heldInUnit) && !slices.ContainsFunc(h.asked, heldInUnit) {
			continue
		}
		told, held := h.scales(name, measurements)
		switch {
		case told.unit == held.unit:
		case told.unit != "" && held.unit != "",
			(told.unit == percent || held.unit == table.Fractions) && told.dwarfs(held),
			told.unit == table.Fractions && held.dwarfs(told):
			return inputErrorf("%q is told %v, up to %.4g, but the study has it %v, up to %.4g; write it as plain numbers on the study's scale", name, told, told.size, held, held.size)
		case held.unit == percent && held.dwarfs(told):
			h.Definition.notify("%q is told up to %.4g, and is taken to be %v as the study's earlier results are", name, told.size, held)
		}
	}
	return nil
}

// scales returns the scale of a variable or output in the measurements, and in the
// study's bounds, limits and results.
func (h *History) scales(name string, measurements []Measurement) (told, held scale) {
	d := h.Definition
	output := slices.Index(d.OutputNames(), name)
	variable := slices.IndexFunc(d.Variables, func(v Variable) bool { return v.Name == name && v.Values == nil })
	add := func(s *scale, x, outputs []float64, unit string) {
		switch {
		case output >= 0 && output < len(outputs):
			s.include(unit, outputs[output])
		case variable >= 0 && variable < len(x):
			s.include(unit, x[variable])
		}
	}
	for _, m := range measurements {
		add(&told, m.X, m.Outputs, m.Units[name])
	}
	for _, e := range h.Evaluations {
		add(&held, e.X, e.Outputs, e.Units[name])
	}
	for _, e := range h.asked {
		if value, ok := e.Part()[name]; ok {
			held.include(e.part.Units[name], value)
		}
	}
	if variable >= 0 {
		held.include("", max(d.Variables[variable].Max, -d.Variables[variable].Min))
	}
	for _, c := range d.Constraints {
		for _, limit := range []*float64{c.Min, c.Max} {
			if c.Name == name && limit != nil {
				held.include("", *limit)
			}
		}
	}
	return told, held
}
