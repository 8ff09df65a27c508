package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxFooter is the most rows that are looked for under the designs.
	maxFooter = 12
	// minBody is the fewest designs that a row can sum up.
	minBody = 2

	// A row that could be a design is skipped as a summary if the chance that a
	// design looks so is below sureChance, and refused if it is below doubtChance.
	sureChance  = 0.0001
	doubtChance = 0.25
	// minLabelChance keeps a new label from deciding alone, as new designs are added last.
	minLabelChance = 0.05
	// namedChance is the share of designs with a label such as "Mean".
	namedChance = 0.0005
)

var aggregateName = regexp.MustCompile(`(?i)^(totals?|sum|mean|average|avg|median|min(imum)?|max(imum)?|best|worst)\b`)

// WithoutFooter returns the sheet without the remarks and summaries under its last
// design, and with a note on each. Every design has a value in the columns of
// settings, and may have one in those of outputs.
//
// A summary has a blank or new label, and each of its numbers is the least, greatest,
// mean, median, sum, deviation or count of its column. A design can look so by
// chance; where that is neither likely nor remote, the error says so. Labels are
// texts that designs are known to have.
func (s *Sheet) WithoutFooter(settings, outputs []int, labels ...string) (*Sheet, error) {
	f := footer{Sheet: s, settings: settings, outputs: outputs, labels: labels, numbers: map[int][]float64{}}
	for f.end = max(1, s.Len()-maxFooter); f.end < s.Len(); f.end++ {
		notes, chance := f.judge()
		switch {
		case chance < sureChance:
			body := *s
			body.first, body.lines, body.Notes = s.first[:f.end+1], s.lines[:f.end], slices.Concat(s.Notes, notes)
			return &body, nil
		case chance < doubtChance:
			return nil, fmt.Errorf("row %d (line %d), %s, may sum up the rows above it; delete it if so, or else move it above them", f.end+1, s.Line(f.end), s.excerpt(f.end))
		}
	}
	return s, nil
}

// footer tests whether the designs end before the row end.
type footer struct {
	*Sheet
	settings, outputs []int
	labels            []string
	end               int
	numbers           map[int][]float64 // by column; NaN for other cells
}

// judge returns notes on the rows from the end on, and the greatest chance that a
// design would look like one of them.
func (f *footer) judge() (notes []Note, chance float64) {
	for row := f.end; row < f.Len() && chance < doubtChance; row++ {
		what := "is a remark"
		if !f.isRemark(row) {
			what, chance = "sums up the rows above it", max(chance, f.summaryChance(row))
		}
		notes = append(notes, f.skipped(row, what))
	}
	return notes, chance
}

// isRemark reports whether a row starts with a new text, has no result, and lacks
// half of the settings. Below an empty line it may hold a number, and lack only one.
func (f *footer) isRemark(row int) bool {
	first := slices.IndexFunc(f.Row(row), func(cell string) bool { return cell != "" })
	hasNumber := slices.ContainsFunc(f.Row(row), isNumber)
	apart := f.Line(f.end) > f.Line(f.end-1)+1
	hasResult := func(column int) bool { return f.isQuantity(row, column) || f.Failed(row, column) }
	if isNumber(f.Cell(row, first)) || hasNumber && !apart || slices.ContainsFunc(f.outputs, hasResult) || f.occurs(f.Cell(row, first), first, 0, f.end) {
		return false
	}
	lacking, needed := f.lacks(row)
	return lacking > 0 && (apart || 2*lacking >= needed)
}

// lacks counts the settings that all designs have, and those of them for which a
// row has a blank, or text in place of a number.
func (f *footer) lacks(row int) (lacking, needed int) {
	for _, column := range f.settings {
		if !f.isFull(column) {
			continue
		}
		needed++
		if f.Cell(row, column) == "" || !f.isQuantity(row, column) && f.isQuantity(0, column) && f.isNumeric(column) {
			lacking++
		}
	}
	return lacking, needed
}

// isFull judges by the last designs whether a column is always filled.
func (f *footer) isFull(column int) bool {
	return !f.occurs("", column, max(0, f.end-10*headRows), f.end)
}

func (f *footer) isNumeric(column int) bool {
	numbers, texts, _ := f.tally(column, 0, f.end)
	return numbers > 0 && texts == 0
}

// summaryChance is 1 unless a row looks like a summary. Then it estimates the
// chance that a design would.
func (f *footer) summaryChance(row int) float64 {
	chance := f.labelChance(row)
	lacking, _ := f.lacks(row)
	hasResult := slices.ContainsFunc(f.outputs, func(column int) bool { return f.holdsNumber(row, column) })
	if f.end < minBody || math.IsNaN(chance) || lacking == 0 && !hasResult {
		return 1
	}
	var found, shared aggregate = 0, everyAggregate
	for column := range f.width(row) {
		if !f.holdsNumber(row, column) || f.countsOn(row, column) && !slices.Contains(f.outputs, column) {
			continue
		}
		kinds, coincidence := aggregatesOf(f.column(column)[:f.end], f.column(column)[row], slices.Contains(f.outputs, column))
		if kinds == 0 {
			return 1
		}
		found, shared, chance = found|kinds, shared&kinds, chance*coincidence
	}
	switch {
	case found != 0 && lacking > 0:
		return 0
	case found == 0, shared == 0 && chance > namedChance: // few summaries mix their aggregates
		return 1
	}
	return chance
}

// labelChance estimates the share of designs with a label as new as the row's. It
// is NaN if the label is a usual one, or there is none. A label is the first text,
// or a blank in place of one or at the start of the row.
func (f *footer) labelChance(row int) float64 {
	leading := true
	for column := range f.Names {
		cell := f.Cell(row, column)
		if slices.Contains(f.outputs, column) || !f.isFull(column) && (column > 0 || cell == "") {
			continue
		}
		if f.holdsNumber(row, column) || cell == "" && !leading && f.isNumeric(column) {
			leading = false
			continue
		}
		// Labels such as run-7 and run-8 are one kind.
		kinds, from := map[string]int{}, max(0, f.end-10*headRows)
		for other := from; other < f.end; other++ {
			kinds[withoutDigits(f.Cell(other, column))]++
		}
		if cell != "" && kinds[withoutDigits(cell)] > 0 || f.occurs(cell, column, 0, f.end) || slices.Contains(f.labels, cell) {
			break
		}
		if aggregateName.MatchString(cell) {
			return namedChance
		}
		single := 0
		for _, count := range kinds {
			if count == 1 {
				single++
			}
		}
		return max(minLabelChance, float64(single+1)/float64(f.end-from+1))
	}
	return math.NaN()
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

// countsOn reports whether a cell continues a numbering of the rows.
func (f *footer) countsOn(row, column int) bool {
	values := f.column(column)
	return values[row]-values[row-1] == 1 && values[row-1]-values[row-2] == 1
}

func (f *footer) column(column int) []float64 {
	if f.numbers[column] == nil {
		reader, values := f.NumberReader(column), make([]float64, f.Len())
		for row := range values {
			values[row] = reader.anyUnit(row)
		}
		f.numbers[column] = values
	}
	return f.numbers[column]
}
