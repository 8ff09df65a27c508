package program

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ending keeps the last lines of standard output, in which the result is found.
// Blank lines in a row count as one.
type ending struct{ text []byte }

func (e *ending) add(line []byte) {
	if len(line) == 0 && bytes.HasSuffix(e.text, []byte("\n\n")) {
		return
	}
	if excess := len(e.text) - maxLine; excess > maxLine/4 && len(line) > 0 {
		e.text = slices.Delete(e.text, 0, excess+bytes.IndexByte(e.text[excess:], '\n'))
	}
	e.text = append(append(e.text, line...), '\n')
}

// cutLastLine cuts text before its last line that is not blank.
func cutLastLine(text string) (before, line string) {
	text = strings.TrimRight(text, "\n")
	start := strings.LastIndexByte(text, '\n') + 1
	return text[:start], text[start:]
}

// parseEnding reads the result from the end of standard output. It is the last
// line, together with those before it that belong to it or change its meaning.
func parseEnding(output []byte, l layout) ([]float64, error) {
	text := string(output)
	before, last := cutLastLine(text)
	if factor, alone := commonFactor(before, last); factor != "" {
		return parseScaled(factor, last, alone, l)
	}
	if _, header := cutLastLine(before); strings.HasSuffix(before, header+"\n") && l.residuals == nil {
		if values, ok := parseUnderHeader(header, last, l.names); ok {
			return values, nil
		}
	}
	for _, block := range []string{labelledLines(text, l.names), bracketedLines(text)} {
		if readable([]byte(block), l) || strings.HasPrefix(block, "{") {
			return parseLine([]byte(block), l)
		}
	}
	return parseLine([]byte(last), l)
}

// bracketedLines returns the lines from the one that opens the brackets which the
// last one closes, as in indented JSON.
func bracketedLines(text string) string {
	unopened := 0
	for before, line := cutLastLine(text); line != ""; before, line = cutLastLine(before) {
		opened := 0
		for _, depth := range nesting(line) {
			opened = depth
		}
		if unopened -= opened; unopened <= 0 {
			return strings.TrimSpace(text[len(before):])
		}
	}
	return ""
}

// labelledLines returns the last lines, if they give each output after its name.
func labelledLines(text string, names []string) string {
	before := text
	for labels, lines := 0, 0; labels < len(names); lines++ {
		var line string
		// MATLAB prints a value on the line below its name.
		if before, line = cutLastLine(before); line == "" || lines > 2*labels+1 {
			return ""
		}
		if i, _ := cutLabel(line, names); i >= 0 {
			labels++
		}
	}
	return text[len(before):]
}

// parseUnderHeader reads numbers below a line of just the outputs' names, as of a
// CSV file or a named vector in R, in the order of that line.
func parseUnderHeader(header, last string, names []string) (values []float64, ok bool) {
	columns := listed(header, 0)
	if !slices.Equal(slices.Sorted(slices.Values(columns)), slices.Sorted(slices.Values(names))) {
		return nil, false
	}
	row, err := ParseResult([]byte(last), columns)
	if err != nil {
		return nil, false
	}
	for _, name := range names {
		values = append(values, row[slices.Index(columns, name)])
	}
	return values, true
}

var (
	factorLine  = regexp.MustCompile(`^(?:1(?:\.0+)?(e[+-]\d+) *\*|Common scale factor is .*)$`)
	columnsLine = regexp.MustCompile(`^Columns? \d+`)
	// matrixRow matches a row as MATLAB and Octave display it under a factor.
	matrixRow = regexp.MustCompile(`^(?:(?:-?\d+\.\d+|-?0|-?Inf|NaN)(?: +|$))+$`)
)

// commonFactor returns the line, such as "1.0e+03 *", by which MATLAB or Octave
// scales the matrix that ends in the row last. It also reports whether that row
// is all of the matrix.
func commonFactor(before, last string) (factor string, alone bool) {
	row, width := last, len(strings.Fields(last))
	for alone = true; matrixRow.MatchString(row); alone = false {
		apart := strings.HasSuffix(before, "\n\n")
		before, row = cutLastLine(before)
		if columnsLine.MatchString(row) {
			before, row = cutLastLine(before)
			apart, alone, width = false, false, len(strings.Fields(row))
		}
		if factorLine.MatchString(row) {
			return row, alone
		}
		if apart || len(strings.Fields(row)) != width {
			break
		}
	}
	return "", false
}

// parseScaled refuses a row below others, which may be a value of its own, and an
// entry whose digits were all rounded away.
func parseScaled(factor, row string, alone bool, l layout) ([]float64, error) {
	exponent, entries := factorLine.FindStringSubmatch(factor)[1], strings.Fields(row)
	certain := alone && exponent != ""
	for i, entry := range entries {
		if strings.Contains(entry, ".") {
			certain = certain && strings.Trim(entry, "-0.") != ""
			entries[i] += exponent
		}
	}
	if !certain {
		return nil, fmt.Errorf("unreadable output: the last line %.100q stands under the common scale factor %.40q, "+
			`which leaves its values in doubt; print them with fprintf('%%.17g ', values)`, row, factor)
	}
	return parseLine([]byte(strings.Join(entries, " ")), l)
}
