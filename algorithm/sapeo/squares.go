package sapeo

import (
	"context"
	"errors"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems"
)

// LeastSquares is [Minimize] for the sum of the squares of the count residuals that f
// returns. For a start, constraints or workers, see [problems.Task] and [Optimize].
func LeastSquares(ctx context.Context, f func(x []float64) []float64, count int, lower, upper []float64, budget int) (x []float64, sum float64, err error) {
	if count < 1 {
		return nil, 0, errors.New("a least-squares problem needs at least one residual")
	}
	return bestOf(Optimize(ctx, problems.Squares(problems.Box(lower, upper), count, f), algorithm.Settings{Budget: budget}))
}
