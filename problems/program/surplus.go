package program

import (
	"errors"
	"fmt"
)

// Evaluation names an evaluation by its point, and by the number given with WithID.
type Evaluation struct {
	ID int
	X  []float64
}

// SurplusError means that a persistent program printed a line that answers no input.
// Such a line takes the place of an answer, and shifts each later one to the next
// point. The error says nothing about the point at hand, and should end the run.
type SurplusError struct {
	// Line is the start of the line that was one too many. The stray one may be earlier.
	Line string
	// Doubtful lists the earlier evaluations whose outcomes must be withdrawn.
	Doubtful []Evaluation
}

func (e *SurplusError) Error() string {
	return fmt.Sprintf("the persistent program printed a surplus line, which shifts its answers to other points: %q answers no input.\n"+
		"It must read a line, then print exactly one, and print all else on standard error", e.Line)
}

// MergeSurplus returns one error for all that is a *SurplusError among errs, or nil.
func MergeSurplus(errs ...error) error {
	var merged *SurplusError
	for _, err := range errs {
		if surplus, ok := errors.AsType[*SurplusError](err); ok {
			if merged == nil {
				merged = &SurplusError{Line: surplus.Line}
			}
			merged.Doubtful = append(merged.Doubtful, surplus.Doubtful...)
		}
	}
	if merged == nil {
		return nil
	}
	return merged
}
