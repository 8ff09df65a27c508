package program

import (
	"fmt"
	"slices"
)

// Evaluation names an evaluation by its point, and by the number given with WithID.
type Evaluation struct {
	ID int       `json:"id"`
	X  []float64 `json:"-"`
}

// SurplusError means that a persistent program printed a line that answers no input.
// Such a line takes the place of an answer, and shifts each later one to the next
// point. The error says nothing about the point at hand, and should end the run.
// algorithm.Run and a study see to that, and withdraw the outcomes.
type SurplusError struct {
	// Line is the start of the line at which this was noticed. The stray one may be earlier.
	Line string `json:"line"`
	// Doubtful lists the earlier evaluations whose outcomes must be withdrawn.
	Doubtful []Evaluation `json:"doubtful"`

	answerLike bool // the line reads like a result
}

func (e *SurplusError) Error() string {
	return fmt.Sprintf("the persistent program printed a surplus line (noticed at %q), which shifts its answers to other points.\n"+
		"It must read a line, then print exactly one, and print all else on standard error", e.Line)
}

// Doubts reports whether the outcome at x must be withdrawn.
func (e *SurplusError) Doubts(x []float64) bool {
	return slices.ContainsFunc(e.Doubtful, func(doubtful Evaluation) bool { return slices.Equal(doubtful.X, x) })
}

// MergeSurplus returns one *SurplusError for all of them, or nil if there are none.
func MergeSurplus(found []*SurplusError) error {
	if len(found) == 0 {
		return nil
	}
	merged := &SurplusError{Line: found[0].Line}
	for _, surplus := range found {
		merged.Doubtful = append(merged.Doubtful, surplus.Doubtful...)
	}
	return merged
}
