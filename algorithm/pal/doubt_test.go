package pal

import (
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/internal/reference"
	"github.com/sapeo-go/sapeo/problems/table"
)

func TestReplicatesShowTheNoiseOfGoodRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var x [][]float64
	var u []float64
	for row := range 4000 {
		design := float64(row % 1000)
		level, noise := 0.0, 0.03
		if design >= 600 {
			level, noise = 10, 1
		}
		x, u = append(x, []float64{1, design}), append(u, level+noise*random.NormFloat64())
	}
	assert.InEpsilon(t, 0.03, replicateNoise(x, u), 0.1)
	assert.Zero(t, replicateNoise(x[:1000], u[:1000]))
}

// One of four films of the same blend conducts more than twice as well as the others.
func TestAnOutlierAmongReplicatesIsFound(t *testing.T) {
	file, err := os.Open(reference.Path(t, "designs", "P3HT_dataset.csv"))
	require.NoError(t, err)
	defer file.Close()
	sheet, err := table.ReadCSV(file, table.Format{})
	require.NoError(t, err)
	blends, err := table.New(sheet, table.Roles{Maximize: []string{"6"}})
	require.NoError(t, err)
	for seed := range uint64(3) {
		run := replay(t, blends, Config{Seed: seed}, 0)
		assert.Equal(t, algorithm.Converged, run.Stop)
		assert.True(t, run.Kept)
		assert.Contains(t, run.Basis.Describe([]string{"conductivity"}), "Rows of equal design differ")
	}
}

func TestTheScepticDoubtsWhatTheFitDismisses(t *testing.T) {
	var x [][]float64
	var y []float64
	for i := range 20 { // the second input has hardly been tried
		x, y = append(x, []float64{float64(i) / 19, float64(i%2) / 10}), append(y, math.Sin(float64(i)/4))
	}
	var s sceptic
	require.NoError(t, s.fit((&inputs{columns: make([]inputColumn, 2)}).tuning(), x, y, 0))
	variances := make([]float64, 2)
	s.widen([][]float64{x[10], {x[10][0], 1}}, []float64{y[10], y[10]}, variances)
	assert.Greater(t, variances[1], 20*variances[0])
}

func TestAClaimStatesItsBasis(t *testing.T) {
	run := replay(t, springs(t), Config{}, 0)
	b := run.Basis
	assert.Equal(t, len(run.Measured), b.Measured)
	assert.Equal(t, 504, b.Measured+b.Unmeasured)
	snapshot, err := run.Search.Snapshot()
	require.NoError(t, err)
	inside := 0
	for _, checks := range snapshot.Checks {
		for _, c := range checks {
			if c.Lo <= c.Value && c.Value <= c.Up {
				inside++
			}
		}
	}
	assert.Equal(t, inside, b.Inside)
	assert.Equal(t, []float64{0, 0}, b.Noise)
	assert.Nil(t, replay(t, springs(t), Config{}, 10).Basis)
}
