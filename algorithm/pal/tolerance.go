package pal

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Tolerance is ε in one objective: Share of its range plus Absolute in its
// own units. The range is that of the feasible rows measured so far, which
// never exceeds the table's.
type Tolerance struct {
	Share, Absolute float64
}

// ParseTolerance reads a share of the range, such as "5%", or an amount in the
// objective's units, such as "0.5". The decimal mark is a point or a comma.
func ParseTolerance(text string) (Tolerance, error) {
	number, isShare := strings.CutSuffix(strings.TrimSpace(text), "%")
	whole, decimals, hasComma := strings.Cut(strings.TrimSpace(number), ",")
	if hasComma {
		if len(decimals) == 3 && whole != "0" && !isShare {
			return Tolerance{}, fmt.Errorf("%.40q is ambiguous; write %s%s or %[2]s.%[3]s", text, whole, decimals)
		}
		whole += "." + decimals
	}
	size, err := strconv.ParseFloat(whole, 64)
	switch {
	case err != nil || !(size >= 0) || math.IsInf(size, 1) || isShare && size > 100:
		return Tolerance{}, fmt.Errorf("%.40q is neither a share from 0%% to 100%% nor an amount of at least 0", text)
	case isShare:
		return Tolerance{Share: size / 100}, nil
	}
	return Tolerance{Absolute: size}, nil
}

func (t Tolerance) over(span float64) float64 { return t.Share*span + t.Absolute }
