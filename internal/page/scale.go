package page

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// scale is an axis with its range settled. Its limits are in drawn units,
// which are logarithms on a logarithmic axis.
type scale struct {
	Axis
	low, high float64
	ticks     []plot.Tick // at positions from 0 to 1
}

// newScale fits the axis to the values and gives it at most about maxTicks labels.
// gonum's tickers cannot be told how many fit. They also label 1000.01 and 1000.06
// alike, and nothing on a logarithmic axis from 2 to 8.
func newScale(axis Axis, values [][]float64, maxTicks int) scale {
	s := scale{Axis: axis}
	s.low, s.high = s.drawn(axis.Min), s.drawn(axis.Max)
	switch {
	case s.low < s.high && !math.IsInf(s.high-s.low, 0):
	case len(axis.Names) > 0:
		s.Log, s.low, s.high = false, -0.5, float64(len(axis.Names))-0.5
	default:
		s.fit(values)
	}
	switch {
	case len(axis.Names) > 0:
		for i, name := range axis.Names {
			if name != "" {
				s.addTick(float64(i), name)
			}
		}
	case len(axis.Ticks) > 0:
		for _, value := range axis.Ticks {
			s.addTick(value, Number(value))
		}
	case s.Log:
		s.addLogTicks(maxTicks)
	default:
		s.addLinearTicks(s.low, s.high, maxTicks)
	}
	return s
}

func (s *scale) drawn(value float64) float64 {
	if s.Log {
		return math.Log10(max(value, 0))
	}
	return value
}

// position maps a value to [0, 1] if it is in range. Values far outside are
// pulled in until arithmetic on them is safe.
func (s *scale) position(value float64) float64 {
	const far = 1e6
	return min(max((s.drawn(value)-s.low)/(s.high-s.low), -far), far)
}

func (s *scale) fit(values [][]float64) {
	const largest = 1e300 // beyond it a difference could overflow
	low, high := math.Inf(1), math.Inf(-1)
	for _, list := range values {
		for _, v := range list {
			if math.Abs(v) <= largest && (v > 0 || !s.Log) {
				low, high = min(low, v), max(high, v)
			}
		}
	}
	if low > high {
		s.low, s.high = 0, 1
		return
	}
	low, high = s.drawn(low), s.drawn(high)
	margin := 0.04 * (high - low)
	if size := max(-low, high); margin <= 1e-14*size || margin < 1/largest {
		margin = 0.05 * size
		if s.Log || margin < 1/largest {
			margin = 1
		}
	}
	s.low, s.high = low-margin, high+margin
}

func (s *scale) addTick(value float64, label string) {
	const slack = 1e-9
	if p := s.position(value); p >= -slack && p <= 1+slack {
		s.ticks = append(s.ticks, plot.Tick{Value: min(max(p, 0), 1), Label: printable(label)})
	}
}

// roundStep returns the smallest of 1, 2 and 5 times a power of ten that is at least step.
func roundStep(step float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(step)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= step*(1-1e-9) {
			return factor * power
		}
	}
	return 10 * power
}

func (s *scale) addLinearTicks(low, high float64, maxTicks int) {
	step := roundStep((high - low) / float64(maxTicks))
	size := max(-low, high)
	first := math.Floor(low / step)
	for i := range maxTicks + 2 {
		value := (first + float64(i)) * step
		s.addTick(value, tickLabel(value, step, size))
	}
}

// tickLabel formats one of the multiples of step up to size with just enough digits.
func tickLabel(value, step, size float64) string {
	decimals := -int(math.Floor(math.Log10(step) + 1e-9))
	label := strconv.FormatFloat(value, 'f', min(max(decimals, 0), 20), 64)
	if value == 0 {
		return "0"
	} else if size >= 1e6 || size < 1e-3 {
		digits := int(math.Floor(math.Log10(math.Abs(value))+1e-9)) + decimals
		label = shortExponent.Replace(strconv.FormatFloat(value, 'e', min(max(digits, 0), 16), 64))
	}
	return strings.ReplaceAll(label, "-", "−")
}

func (s *scale) addLogTicks(maxTicks int) {
	decades := s.high - s.low
	if decades < 1 {
		s.addLinearTicks(math.Pow(10, s.low), math.Pow(10, s.high), maxTicks)
		return
	}
	stride := int(max(roundStep(decades/float64(maxTicks+1)), 1))
	plain := s.low > -3 && s.high < 5
	for exponent := int(math.Floor(s.low)); exponent <= int(math.Ceil(s.high)); exponent++ {
		power := math.Pow10(exponent)
		for factor := 1; factor < 10; factor++ {
			value := float64(factor) * power
			switch {
			case factor == 1 && exponent%stride == 0 && !plain:
				s.addTick(value, "10"+raised+strings.Replace(strconv.Itoa(exponent), "-", "−", 1))
			case factor == 1 && exponent%stride == 0, (factor == 2 || factor == 5) && decades < 1.9:
				s.addTick(value, Number(value))
			case decades <= 6, factor == 1 && decades <= 30:
				s.addTick(value, "")
			}
		}
	}
}
