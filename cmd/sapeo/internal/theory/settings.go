package theory

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sapeo-go/sapeo/internal/spelling"
	"github.com/sapeo-go/sapeo/problems/table"
)

// Settings are what a researcher can change. Controls keep the settings of their
// counter-examples, since other settings need not refute the printed form.
type Settings struct {
	Seed       uint64  `json:"seed"`
	Dimensions []int   `json:"dimensions"`
	Sigma      float64 `json:"sigma"`
	Epsilon    float64 `json:"epsilon"`
	Alpha      float64 `json:"alpha"`
	// Trials is the number per point on the sphere. Table 1 takes ten times as many.
	Trials int `json:"trials"`
	// Errors names the law of the prediction errors on the sphere.
	Errors string `json:"errors"`
	// Table is the complete table for P12 and P13. Nil means the example table.
	Table     *table.Table `json:"-"`
	TableName string       `json:"table,omitempty"`
}

// The sizes of the experiments in the report.
const (
	paperTrials = 100_000
	paperDraws  = 1_000_000
	paperAlpha  = 0.05
)

// Defaults returns the settings of the papers.
func Defaults() Settings {
	return Settings{Seed: 1, Dimensions: []int{2, 5}, Sigma: 1, Epsilon: 0.5, Alpha: paperAlpha, Trials: paperTrials, Errors: "uniform"}
}

func (s Settings) draws() int { return s.Trials * (paperDraws / paperTrials) }

func (s Settings) validate() error {
	for i, n := range s.Dimensions {
		if n < 1 || n > 100 || slices.Contains(s.Dimensions[:i], n) {
			return fmt.Errorf("dimension %d is repeated, or not from 1 to 100", n)
		}
	}
	_, known := errorLaws[s.Errors]
	switch ratio := s.Epsilon / (s.Sigma * s.Sigma); {
	case len(s.Dimensions) == 0:
		return fmt.Errorf("name at least one dimension")
	case !(s.Sigma >= 1e-20 && s.Sigma <= 1e20):
		return fmt.Errorf("sigma is %v; it must be from 1e-20 to 1e20", s.Sigma)
	case !(ratio >= 1e-6 && ratio <= 1e6):
		return fmt.Errorf("epsilon is %v; it must be from 1e-6 to 1e6 times the square of sigma", s.Epsilon)
	case !(s.Alpha >= 1e-6 && s.Alpha <= 0.99):
		return fmt.Errorf("alpha is %v; it must be from 1e-6 to 0.99", s.Alpha)
	case s.Trials < 1000 || s.Trials > 100_000_000:
		return fmt.Errorf("trials is %d; it must be from 1000 to 100000000", s.Trials)
	case !known:
		return fmt.Errorf("there is no error law %q; %s", s.Errors, spelling.Suggestion(s.Errors, slices.Sorted(maps.Keys(errorLaws))))
	case s.Table != nil:
		return checkTable(s.Table)
	}
	return nil
}
