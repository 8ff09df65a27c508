package frontier_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/frontier"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
)

// The host needs nothing but the archive. Package sapeo adds a model and runs this loop.
func Example() {
	var measured archive.Archive
	search, err := frontier.Config{}.New(host.Setup{Dimension: 2, Objectives: 2, Measured: &measured, Rand: rand.New(rand.NewPCG(1, 1))})
	if err != nil {
		log.Fatal(err)
	}
	for measured.Len() < 2000 {
		for _, x := range search.Generation().Offspring {
			measured.Add(archive.Entry{X: x, Objectives: []float64{x[0], 1 - x[0] + x[1]}})
		}
	}
	var front [][]float64
	for _, i := range measured.Front() {
		front = append(front, measured.At(i).Objectives)
	}
	fmt.Printf("hypervolume %.1f\n", archive.Hypervolume(front, []float64{1, 1}))
	// Output: hypervolume 0.5
}

// picks counts how often each of the entries, all of one variable, is the centre of a generation.
func picks(t *testing.T, entries []archive.Entry, generations int) map[float64]int {
	t.Helper()
	var measured archive.Archive
	for _, entry := range entries {
		measured.Add(entry)
	}
	counts := map[float64]int{}
	for seed := range uint64(generations) {
		search, err := frontier.Config{}.New(host.Setup{Dimension: 1, Objectives: 2, Measured: &measured, Rand: rand.New(rand.NewPCG(seed, 1))})
		require.NoError(t, err)
		generation := search.Generation()
		require.InDelta(t, 0.5, generation.Offspring[0][0], 0.5)
		counts[generation.Center[0]]++
	}
	return counts
}

func entry(x float64, objectives ...float64) archive.Entry {
	return archive.Entry{X: []float64{x}, Objectives: objectives}
}

func TestLonelyMembersArePreferred(t *testing.T) {
	counts := picks(t, []archive.Entry{
		entry(0, 0, 1), entry(0.1, 0.1, 0.9), entry(0.11, 0.11, 0.89), entry(0.5, 0.5, 0.5), entry(1, 1, 0), entry(0.7, 1, 1),
	}, 1000)
	assert.Greater(t, counts[0.5], 20*(counts[0.1]+1))
	assert.Greater(t, counts[0], 100, "an extreme")
	assert.Zero(t, counts[0.7], "dominated")
}

func TestPenaltiesAndPointsOutsideAreNotPicked(t *testing.T) {
	outside := entry(2, -1, -1)
	outside.Outside = true
	counts := picks(t, []archive.Entry{entry(0, 0, 1), entry(0.5, 0.5, 0.5), entry(1, 1e50, 0), outside}, 100)
	assert.Equal(t, 100, counts[0]+counts[0.5])
}

func TestWithoutAFrontTheLeastViolationIsPicked(t *testing.T) {
	entries := []archive.Entry{entry(0, 0, 0), entry(0.5, 9, 9), {X: []float64{1}, Failed: true}}
	entries[0].Constraints, entries[1].Constraints = []float64{2}, []float64{1}
	assert.Equal(t, 10, picks(t, entries, 10)[0.5])
}

func TestBadStep(t *testing.T) {
	for _, step := range []float64{-1, 2, math.NaN()} {
		_, err := frontier.Config{Step: step}.New(host.Setup{Dimension: 1})
		assert.ErrorContains(t, err, "step")
	}
}
