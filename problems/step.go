package problems

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/internal/number"
)

// ErrStep marks a fault in a variable's Step.
var ErrStep = errors.New("its step")

// maxSteps, counted from 0 to the larger bound, keeps a step far above rounding errors.
const maxSteps = 1e12

func (v Variable) validateStep() error {
	switch {
	case v.Step == 0:
	case v.Kind == Categorical:
		return fmt.Errorf("%w cannot apply to choices", ErrStep)
	case !number.Finite(v.Step) || v.Step < 0:
		return fmt.Errorf("%w %v is not a positive number", ErrStep, v.Step)
	case v.Kind == Integer && !whole(v.Step):
		return fmt.Errorf("%w %v is not a whole number", ErrStep, v.Step)
	case v.magnitude() > maxSteps*v.Step:
		return fmt.Errorf("%w %v is too fine for numbers up to %v", ErrStep, v.Step, v.magnitude())
	case v.Min < v.Max && v.steps() == 0:
		return fmt.Errorf("%w %v is larger than its range", ErrStep, v.Step)
	}
	return nil
}

func (v Variable) magnitude() float64 { return max(math.Abs(v.Min), math.Abs(v.Max)) }

// slack is how far binary arithmetic may have moved a value off its step.
func (v Variable) slack() float64 { return max(1e-9*v.Step, 4e-15*v.magnitude()) }

// steps counts the whole steps that fit in the range.
func (v Variable) steps() float64 { return math.Floor((v.Max - v.Min + v.slack()) / v.Step) }

// stepsTo counts the steps from Min to x, with a fraction unless x is on one.
func (v Variable) stepsTo(x float64) float64 {
	count := (x - v.Min) / v.Step
	if nearest := math.Floor(count + 0.5); math.Abs(count-nearest)*v.Step <= v.slack() {
		return nearest
	}
	return count
}

// grid is a variable with the number of decimals that its steps have.
type grid struct {
	Variable
	decimals int
}

func (v Variable) grid() grid { return grid{v, max(decimals(v.Min), decimals(v.Step))} }

// afterSteps is Min plus count steps, with no more decimals than those two have.
func (g *grid) afterSteps(count float64) float64 {
	x := g.Min + count*g.Step
	if math.Abs(x-g.Max) <= g.slack() {
		return g.Max
	}
	if x = roundTo(x, g.decimals); x == 0 {
		return 0 // never −0
	}
	return x
}

// roundTo returns x as it would be read after being printed with so many decimals.
func roundTo(x float64, decimals int) float64 {
	const exactPowers, exactDigits, farFromATie = 22, 1e14, 0.25
	// The quotient of two exact numbers is rounded as in parsing, and is far cheaper.
	scale := math.Pow10(decimals)
	if digits := math.Round(x * scale); decimals <= exactPowers && math.Abs(digits) <= exactDigits && math.Abs(x*scale-digits) < farFromATie {
		return digits / scale
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'f', decimals, 64), 64)
	return x
}

func decimals(x float64) int {
	_, fraction, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
	return len(fraction)
}

// onStep reports whether x is a whole number of steps within the range.
func (v Variable) onStep(x float64) bool {
	count := v.stepsTo(x)
	return whole(count) && 0 <= count && count <= v.steps()
}

// Tidy returns x as a person would write it, if it is on one of v's steps but for a
// rounding error: 0.45 for 0.44999999999999996. Any other x stays as it is.
func (v Variable) Tidy(x float64) float64 {
	if v.Step == 0 || !v.onStep(x) {
		return x
	}
	steps := v.grid()
	return steps.afterSteps(v.stepsTo(x))
}

// counter is the integer that an optimiser searches instead of a variable with a step.
func (v Variable) counter() Variable {
	return Variable{Name: v.Name, Kind: Integer, Max: v.steps(), Log: v.Log}
}
