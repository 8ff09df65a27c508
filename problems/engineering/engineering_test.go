package engineering_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/problems/engineering"
)

func Example() {
	outcome, err := engineering.PressureVessel().Evaluate(context.Background(), []float64{16, 8, 50, 100})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("cost %.0f, shell constraint %.3f\n", outcome.Objectives[0], outcome.Constraints[0])
	// Output: cost 6643, shell constraint -0.035
}

func TestKnownSolutionsAttainTheirValues(t *testing.T) {
	for _, design := range engineering.All() {
		require.NoError(t, design.Task().Validate())
		outcome, err := design.Evaluate(t.Context(), design.Solution)
		require.NoError(t, err)
		assert.InEpsilon(t, design.Best, outcome.Objectives[0], 1e-7, design.Name)
		for _, excess := range outcome.Constraints {
			assert.Less(t, excess, 1e-4, design.Name)
		}
	}
}
