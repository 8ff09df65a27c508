// Package threshold sets ε, the widest prediction interval that SAPEO accepts
// without a true evaluation.
package threshold

import "github.com/sapeo-go/sapeo/algorithm/dominance"

// Schedule gives ε generation by generation. A schedule may keep state, so
// each run needs its own.
type Schedule interface {
	// Next sees a generation's first predictions and returns ε per objective,
	// in the objective's own units. A member whose half-width exceeds ε is
	// evaluated; ε = 0 evaluates every member.
	Next(pool *dominance.Pool) []float64
}
