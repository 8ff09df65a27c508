package bbob

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/internal/reference"
)

// assertAgrees allows more error on the functions that magnify the last bits
// of a rotation.
func assertAgrees(t *testing.T, id ID, want, got []float64) {
	t.Helper()
	require.Len(t, got, len(want))
	for j := range want {
		tolerance := 1e-8
		if parts := id.Parts(); parts != nil {
			tolerance = max(1e-10, map[int]float64{16: 1e-8, 17: 1e-8, 18: 1e-8, 19: 1e-7, 23: 1e-8}[parts[j].Function])
		}
		if want[j] != got[j] {
			require.InDelta(t, want[j], got[j], tolerance*max(1, math.Abs(want[j])), "%v", id)
		}
	}
}

func problemOf(t *testing.T, last *Problem, suite Suite, row reference.Row) *Problem {
	id := ID{suite, row.Int("function"), row.Int("instance"), row.Int("dimension")}
	if last != nil && last.ID == id {
		return last
	}
	p, err := New(id)
	require.NoError(t, err)
	return p
}

func TestValuesMatchCOCO(t *testing.T) {
	for suite, file := range map[Suite]string{Single: "bbob-values.csv.gz", BiobjectiveExtended: "bbob-biobj-values.csv.gz"} {
		var p *Problem
		for _, row := range reference.Table(t, "coco", file) {
			p = problemOf(t, p, suite, row)
			assertAgrees(t, p.ID, row.Floats("f", "f1", "f2"), p.Values(nil, row.Floats("x")))
		}
	}
}

func TestFurtherSuitesMatchCOCO(t *testing.T) {
	for _, suite := range []Suite{Boxed, Noisy, LargeScale, MixedInteger, Constrained} {
		t.Run(string(suite), func(t *testing.T) {
			var p *Problem
			for _, row := range reference.Table(t, "coco", string(suite)+"-values.csv.gz") {
				last := p
				p = problemOf(t, p, suite, row)
				if p != last && suite == Constrained {
					assertAgrees(t, p.ID, row.Floats("x"), p.Task().Start)
				}
				assertAgrees(t, p.ID, row.Floats("values"), p.Values(nil, row.Floats("x")))
				assertAgrees(t, p.ID, row.Floats("fopt"), p.Ideal)
			}
		})
	}
}

func TestNoiseMatchesCOCO(t *testing.T) {
	var p *Problem
	for _, row := range reference.Table(t, "coco", "sample-logs", "bbob-noisy-points.csv") {
		next := problemOf(t, p, Noisy, row)
		if p != nil {
			next.noise = p.noise // COCO's counters run on from problem to problem.
		}
		p = next
		outcome, values, err := p.Measure(row.Floats("x"))
		require.NoError(t, err)
		assertAgrees(t, p.ID, row.Floats("noise_free"), values)
		if values[0]-p.Ideal[0] > 1e-3 { // Below that, uniform noise magnifies rounding.
			assert.InEpsilon(t, row.Float("f"), outcome.Objectives[0], 1e-7, "%v", p.ID)
		}
	}
}

func TestOptimalValuesMatchCOCO(t *testing.T) {
	for _, row := range reference.Table(t, "coco", "bbob-optima.csv") {
		assert.InDelta(t, row.Float("fopt"), newFunction(row.Int("function"), row.Int("instance"), 2).OptimalValue(), 1e-12)
	}
}

func TestReferencesMatchCOCO(t *testing.T) {
	for _, row := range reference.Table(t, "coco", "bbob-biobj-reference.csv") {
		p := problemOf(t, nil, BiobjectiveExtended, row)
		assertAgrees(t, p.ID, row.Floats("ideal1", "ideal2"), p.Ideal)
		assertAgrees(t, p.ID, row.Floats("nadir1", "nadir2"), p.Nadir)
		require.InDelta(t, row.Float("reference_hv"), p.Reference, 0, "%v", p.ID)
		require.Equal(t, p.Reference != 1, p.ID.Scored(), "%v", p.ID)
	}
}
