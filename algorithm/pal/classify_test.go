package pal

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/archive"
)

// oracle states the rules as the papers do, comparing every pair of rows.
type oracle struct {
	Rectangles
	classes []Class
	epsilon []float64
}

func (o oracle) shifted(corner []float64, times float64) []float64 {
	corner = slices.Clone(corner)
	for j := range corner {
		corner[j] += times * o.epsilon[j]
	}
	return corner
}

func atMost(a, b []float64) bool { return slices.Equal(a, b) || archive.Dominates(a, b) }

func (o oracle) anyOther(row int, holds func(other int) bool) bool {
	return slices.ContainsFunc(rowsOf(o.classes, Undecided, Accepted), func(other int) bool { return other != row && holds(other) })
}

func (o oracle) covers(by, row int) bool { return atMost(o.up(by), o.shifted(o.lo(row), 1)) }

func (o oracle) pal() {
	for _, row := range rowsOf(o.classes, Undecided) {
		if !o.anyOther(row, func(other int) bool { return atMost(o.shifted(o.lo(other), 1), o.shifted(o.up(row), -1)) }) {
			o.classes[row] = Accepted
		} else if o.anyOther(row, func(other int) bool { return atMost(o.shifted(o.up(other), -1), o.shifted(o.lo(row), 1)) }) {
			o.classes[row] = Discarded
		}
	}
}

func (o oracle) discardCoveredBy(rows []int) {
	for _, row := range rowsOf(o.classes, Undecided) {
		if !slices.Contains(rows, row) && slices.ContainsFunc(rows, func(by int) bool { return o.covers(by, row) }) {
			o.classes[row] = Discarded
		}
	}
}

func (o oracle) pessimisticFront() []int {
	return slices.DeleteFunc(rowsOf(o.classes, Undecided, Accepted), func(row int) bool {
		return o.anyOther(row, func(other int) bool { return archive.Dominates(o.up(other), o.up(row)) })
	})
}

func (o oracle) epsilonPAL() {
	o.discardCoveredBy(rowsOf(o.classes, Accepted))
	o.discardCoveredBy(o.pessimisticFront())
	for slices.Contains(o.classes, Undecided) {
		row := slices.MaxFunc(rowsOf(o.classes, Undecided), func(a, b int) int { return slices.Compare([]float64{o.Width(a)}, []float64{o.Width(b)}) })
		if o.anyOther(row, func(other int) bool { return atMost(o.lo(other), o.shifted(o.up(row), -1)) }) {
			return
		}
		o.classes[row] = Accepted
		o.discardCoveredBy([]int{row})
	}
}

func (o oracle) safe() {
	o.discardCoveredBy(o.pessimisticFront())
	for _, row := range rowsOf(o.classes, Undecided) {
		if !o.anyOther(row, func(other int) bool { return archive.Dominates(o.lo(other), o.shifted(o.up(row), -1)) }) {
			o.classes[row] = Accepted
		}
	}
}

// randomRectangles lie on a coarse grid near a plane, so that ties and wide fronts are common.
func randomRectangles(random *rand.Rand, rows, m, grid int) Rectangles {
	r := Rectangles{Objectives: m}
	for range rows {
		sum := 0
		for j := range m {
			lo := random.IntN(grid)
			if j == m-1 {
				lo = random.IntN(6) - sum
			}
			sum += lo
			r.Lo, r.Up = append(r.Lo, float64(lo)), append(r.Up, float64(lo+random.IntN(3)))
		}
	}
	return r
}

func TestClassificationAgreesWithQuadraticOracle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for rule, want := range map[Rule]func(oracle){PAL: oracle.pal, EpsilonPAL: oracle.epsilonPAL, Safe: oracle.safe} {
		decided := map[Class]int{}
		for trial := range 400 {
			m, rows := 1+trial%5, 1+random.IntN(70)
			o := oracle{randomRectangles(random, rows, m, 2+random.IntN(30)), make([]Class, rows), make([]float64, m)}
			for j := range m {
				o.epsilon[j] = float64(random.IntN(3) * (trial % 3))
			}
			for row := range rows {
				o.classes[row] = Class(max(0, random.IntN(20)-16))
			}
			got := slices.Clone(o.classes)
			require.NoError(t, rule.Classify(got, o.Rectangles, o.epsilon))
			want(o)
			require.Equal(t, o.classes, got, "%v, trial %d", rule, trial)
			for _, class := range got {
				decided[class]++
			}
		}
		assert.Greater(t, min(decided[Undecided], decided[Accepted], decided[Discarded]), 1000, rule)
	}
}

func TestChainOfDiscardsMisleadsPALButNotTheSafeRule(t *testing.T) {
	chain := Rectangles{2, []float64{0, 0, 1, 1, 2, 2, 3, 3, -9, -9}, []float64{0, 0, 1, 1, 2, 2, 3, 3, 9, 9}}
	printed, safe := make([]Class, 5), make([]Class, 5)
	require.NoError(t, PAL.Classify(printed, chain, []float64{0.5, 0.5}))
	require.NoError(t, Safe.Classify(safe, chain, []float64{1, 1}))
	assert.Equal(t, []int{3, 4}, rowsOf(printed, Undecided, Accepted))
	assert.Equal(t, []int{0, 4}, rowsOf(safe, Undecided, Accepted))
}

func BenchmarkClassify(b *testing.B) {
	for _, m := range []int{2, 3} {
		for _, rows := range []int{10_000, 100_000} {
			rectangles := randomRectangles(rand.New(rand.NewPCG(1, 2)), rows, m, rows)
			b.Run(fmt.Sprintf("objectives=%d/rows=%d", m, rows), func(b *testing.B) {
				for b.Loop() {
					require.NoError(b, Safe.Classify(make([]Class, rows), rectangles, make([]float64, m)))
				}
			})
		}
	}
}
