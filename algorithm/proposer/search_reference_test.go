package proposer

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapeo-go/sapeo/archive"
)

func TestAWindowHoldsAllOfALongFrontBelowItsCorner(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var measured archive.Archive
	for range 1000 {
		x := random.Float64()
		measured.Add(archive.Entry{X: []float64{x}, Objectives: []float64{x * x, 50 * (1 - x)}})
	}
	whole := front{measured: &measured, members: measured.Front(), expected: [][]float64{{0.25, 24.99}}}
	var r reference
	r.measure(whole, false)
	for _, focus := range [][]float64{whole.at(3), whole.at(990), {0.25, 25}, {0.3, 40}} {
		points, corner := r.window(whole, focus)
		assert.Len(t, points, r.room())
		for i := range whole.size() {
			const rounding = 1e-12
			if z := r.normalize(whole.at(i)); z[0] < corner[0]-rounding && z[1] < corner[1]-rounding {
				assert.Contains(t, points, z)
			}
		}
	}
}
