package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
)

var (
	groupedByComma = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?$`)
	groupedByPoint = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([. ']\d{3})+(,\d*)?$`)
	// A unit must stand apart from its number, or labels such as 2a would be numbers.
	withUnit = regexp.MustCompile(`^(\p{Sc}?) ?([+-]?[\d.,]+(?:[eE][+-]?\d+)?)( ?[%°\p{Sc}]\pL?| \pL\S*)?$`)

	dropCommas = strings.NewReplacer(",", "", " ", "", "'", "")
	dropPoints = strings.NewReplacer(".", "", " ", "", "'", "", ",", ".")
)

// decimal parses a finite number in Go's own notation.
func decimal(text string) (float64, bool) {
	if text == "" || text[0] > '9' { // spares ParseFloat's allocation on words
		return 0, false
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsInf(value, 0) && strings.IndexByte(text, '_') < 0
}

// readings returns the value of a text with a decimal point and with a decimal
// comma, and which of the two make sense.
func readings(text string) (byPoint, byComma float64, valid marks) {
	if !strings.ContainsAny(text, "0123456789") {
		return 0, 0, 0
	}
	var pointText, commaText string
	if !strings.Contains(text, ",") {
		pointText = text
	}
	if !strings.Contains(text, ".") {
		commaText = strings.Replace(text, ",", ".", 1)
	}
	if mayBeGrouped(text) {
		if groupedByComma.MatchString(text) {
			pointText = dropCommas.Replace(text)
		}
		if groupedByPoint.MatchString(text) {
			commaText = dropPoints.Replace(text)
		}
	}
	byPoint, ok := decimal(pointText)
	if ok {
		valid |= point
	}
	byComma, ok = decimal(commaText)
	if ok {
		valid |= comma
	}
	return byPoint, byComma, valid
}

// mayBeGrouped is a quick test that exactly three characters follow the first mark.
func mayBeGrouped(text string) bool {
	const groupMarks = ".,' "
	i := strings.IndexAny(text, groupMarks) + 4
	return i > 4 && (i == len(text) || i < len(text) && strings.IndexByte(groupMarks, text[i]) >= 0)
}

func isNumber(text string) bool {
	_, _, valid := readings(text)
	return valid != 0
}

// splitUnit separates a number from its unit or currency, if it has one.
func splitUnit(text string) (number, unit string) {
	if strings.Trim(text, "0123456789+-.,") == "" {
		return text, ""
	}
	text = strings.ReplaceAll(norm.NFKC.String(text), "−", "-")
	if parts := withUnit.FindStringSubmatch(text); parts != nil {
		return parts[2], parts[1] + strings.TrimSpace(parts[3])
	}
	return text, ""
}
