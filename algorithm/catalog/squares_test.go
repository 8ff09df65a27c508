package catalog_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

func TestSquaresAreAPartOfTheDefaultAndOfOthers(t *testing.T) {
	problem := problems.Squares(problems.Cube(2, -1, 3), 2, func(x []float64) []float64 { return []float64{math.Exp(x[0]) - 2, x[0] * x[1]} })
	settings := algorithm.Settings{Budget: 60}
	run := func(spec string) algorithm.Result {
		optimizer, err := catalog.New().Build(spec, catalog.Run{Task: problem.Task()})
		require.NoError(t, err)
		result, err := algorithm.Run(t.Context(), problem, optimizer, settings)
		require.NoError(t, err)
		return result
	}
	want, err := sapeo.Optimize(t.Context(), problem, settings)
	require.NoError(t, err)
	assert.Equal(t, want, run(catalog.Default))
	assert.InDeltaSlice(t, []float64{math.Ln2, 0}, run("es:proposer=squares").Best()[0].X, 1e-6)

	_, err = catalog.New().Build("sapeo:proposer=squares", catalog.Run{Task: problems.Task{Space: problem.Task().Space, Objectives: 1}})
	require.ErrorContains(t, err, "needs an objective with residuals")
}
