package program

import (
	"context"
	"errors"
	"fmt"

	"github.com/sapeo-go/sapeo/problems"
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
}

func (e *SurplusError) Error() string {
	return fmt.Sprintf("the persistent program printed a surplus line (noticed at %q), which shifts its answers to other points.\n"+
		"It must read a line, then print exactly one, and print all else on standard error", e.Line)
}

// MergeSurplus returns one SurplusError for all that are among errs, or nil.
func MergeSurplus(errs ...error) (merged *SurplusError) {
	for _, err := range errs {
		if surplus, ok := errors.AsType[*SurplusError](err); ok {
			if merged == nil {
				merged = &SurplusError{Line: surplus.Line}
			}
			merged.Doubtful = append(merged.Doubtful, surplus.Doubtful...)
		}
	}
	return merged
}

// Finish calls the Finish method of problem, if it has one as Program does. A run
// calls it after its last evaluation.
func Finish(ctx context.Context, problem problems.Problem) error {
	if finisher, ok := problem.(interface{ Finish(context.Context) error }); ok {
		return finisher.Finish(ctx)
	}
	return nil
}
