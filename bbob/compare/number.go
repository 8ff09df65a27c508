package compare

import (
	"math"

	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// Number is a figure that is NaN, and null in JSON, where it does not apply.
type Number float64

var missing = Number(math.NaN())

func (n Number) finite() bool { return number.Finite(float64(n)) }

// MarshalJSON implements [json.Marshaler].
func (n Number) MarshalJSON() ([]byte, error) { return number.JSON(float64(n)) }

// Estimate is a figure with a 95 % bootstrap interval over the problems. A
// single problem gives no interval.
type Estimate struct {
	Value Number `json:"value"`
	Low   Number `json:"low"`
	High  Number `json:"high"`
}

func exactly(n Number) Estimate { return Estimate{n, missing, missing} }

func estimate[Unit any](units []Unit, statistic func([]Unit) float64) Estimate {
	e := exactly(Number(statistic(units)))
	if len(units) > 1 && e.Value.finite() {
		low, high := stats.Bootstrap(units, statistic)
		e.Low, e.High = Number(low), Number(high)
	}
	return e
}

// meanOf averages the values that are not NaN. It is NaN if there are none.
func meanOf[T any](items []T, value func(T) float64) float64 {
	var sum, count float64
	for _, item := range items {
		if v := value(item); !math.IsNaN(v) {
			sum += v
			count++
		}
	}
	return sum / count
}

// share is NaN for 0 of 0.
func share(part, whole int) float64 { return float64(part) / float64(whole) }
