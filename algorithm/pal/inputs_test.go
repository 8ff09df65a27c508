package pal

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems/table"
)

func TestRareLevelsDifferAsMuchAsTheTriedOnes(t *testing.T) {
	in := &inputs{columns: []inputColumn{{}, {values: []float64{0, 1, 1, 1, 2}, levels: 3}}}
	tuned := []float64{7, 1, 10, 10}
	mean := (1 + 0.01) / 2
	want := []float64{7, 1, 1 / math.Sqrt((3*0.01+mean)/4), 1 / math.Sqrt(mean)}
	assert.InDeltaSlice(t, want, in.poolLevels(tuned, []int{0, 1, 2, 3}), 1e-12)
	assert.Equal(t, []float64{7, 1, 10, 10}, tuned, "the tuner keeps its own lengths")
}

// Each product joins two parts. The frame matters most, but a few of the hundred fillings stand out.
func TestUntriedLevelsAreNotTakenForOrdinary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := bytes.NewBufferString("filling,frame,strength\n")
	for filling := range 100 {
		effect := 0.7 * random.ExpFloat64()
		for frame := range 20 {
			fmt.Fprintf(text, "f%d,g%d,%.4f\n", filling, frame, effect+float64(frame)/2+0.3*random.NormFloat64())
		}
	}
	sheet, err := table.ReadCSV(text, table.Format{})
	require.NoError(t, err)
	products, err := table.New(sheet, table.Roles{Maximize: []string{"strength"}})
	require.NoError(t, err)
	for seed := range uint64(4) {
		run := replay(t, products, Config{Seed: seed}, 50)
		assert.True(t, run.Kept || run.Stop != algorithm.Converged, "seed %d stops with a wrong answer", seed)
	}
}
