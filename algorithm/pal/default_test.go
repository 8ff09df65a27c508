package pal

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/reference"
	"github.com/sapeo-go/sapeo/problems/table"
)

// synthetic returns a table of uniform features x and the objectives f(x), read from CSV.
func synthetic(tb testing.TB, rows, features int, f func(x []float64) []float64) *table.Table {
	tb.Helper()
	random := rand.New(rand.NewPCG(5, 6))
	var text bytes.Buffer
	var roles table.Roles
	for range rows {
		x := make([]float64, features)
		for i := range x {
			x[i] = random.Float64()
		}
		roles.Minimize = nil
		for i, v := range append(x, f(x)...) {
			fmt.Fprintf(&text, "%.6g,", v)
			if i >= features {
				roles.Minimize = append(roles.Minimize, fmt.Sprint(i+1))
			}
		}
		text.WriteByte('\n')
	}
	sheet, err := table.ReadCSV(&text, table.Format{NoHeader: true})
	require.NoError(tb, err)
	t, err := table.New(sheet, roles)
	require.NoError(tb, err)
	return t
}

func smooth(x []float64) []float64 { // ZDT1 with a slight ripple for noise
	g := 1.0
	for _, v := range x[1:] {
		g += 9 * v / float64(len(x)-1)
	}
	return []float64{x[0], g*(1-math.Sqrt(x[0]/g)) + 0.01*math.Sin(1e5*g)}
}

func rugged(x []float64) []float64 {
	y := make([]float64, 2)
	for i, v := range x {
		y[0], y[1] = y[0]+math.Sin(float64(9+2*i)*v), y[1]+math.Cos(float64(19-2*i)*v)
	}
	return y
}

func sortingNetworks(t *testing.T) *table.Table {
	t.Helper()
	file, err := os.Open(reference.Path(t, "designs", "sort_256.csv"))
	require.NoError(t, err)
	defer file.Close()
	sheet, err := table.ReadCSV(file, table.Format{NoHeader: true})
	require.NoError(t, err)
	designs, err := table.New(sheet, table.Roles{Minimize: []string{"4"}, Maximize: []string{"5"}})
	require.NoError(t, err)
	return designs
}

func TestDefaultKeepsItsPromiseCheaply(t *testing.T) {
	for name, load := range map[string]func(*testing.T) *table.Table{
		"springs":          func(t *testing.T) *table.Table { return springs(t) },
		"sorting networks": sortingNetworks,
		"one objective": func(t *testing.T) *table.Table {
			return synthetic(t, 300, 1, func(x []float64) []float64 { return rugged(x)[:1] })
		},
		"four objectives": func(t *testing.T) *table.Table {
			return synthetic(t, 400, 2, func(x []float64) []float64 {
				return []float64{x[0], x[1], math.Hypot(x[0]-0.3, x[1]), math.Hypot(x[0], x[1]-0.3)}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			designs := load(t)
			for seed := range uint64(4) {
				run := replay(t, designs, Config{Seed: seed}, designs.Len()/3)
				assert.Equal(t, algorithm.Converged, run.Stop)
				assert.LessOrEqual(t, run.Last.EpsilonError, 0.05)
				assert.Subset(t, run.Measured, run.Pareto)
			}
		})
	}
}

func TestUnfinishedRunClaimsWhatItHas(t *testing.T) {
	run := replay(t, springs(t), Config{Epsilon: []Tolerance{{Share: 0.01}}}, 30)
	assert.Equal(t, algorithm.BudgetSpent, run.Stop)
	assert.Greater(t, run.Claim[0]/run.Range[0], run.Last.EpsilonError)
	assert.Less(t, run.Claim[0]/run.Range[0], 0.25)
	assert.Nil(t, replay(t, springs(t), Config{}, 10).Claim)
}

// The second table has enough measurements for the models to work on samples of the rows.
func TestFillingInTheTableAgreesWithAReplay(t *testing.T) {
	for _, c := range []struct {
		designs       *table.Table
		batch, budget int
	}{{springs(t), 1, 99}, {synthetic(t, 10_000, 4, rugged), 45, 225}} {
		config := Config{Seed: 7}
		r, err := NewReplay(c.designs)
		require.NoError(t, err)
		r.Batch, r.Budget = c.batch, c.budget
		run, err := r.Run(t.Context(), config)
		require.NoError(t, err)

		partial := *c.designs
		partial.Objectives = slices.Clone(partial.Objectives)
		for j := range partial.Objectives {
			partial.Objectives[j].Values = slices.Repeat([]float64{math.NaN()}, partial.Len())
		}
		var order []int
		for next := []int{}; next != nil; order = append(order, next...) {
			s, err := Resume(&partial, config)
			require.NoError(t, err)
			next, err = s.Next(min(c.batch, c.budget-len(order)))
			require.NoError(t, err)
			for _, row := range next {
				for j, o := range c.designs.Objectives {
					partial.Objectives[j].Values[row] = o.Values[row]
				}
			}
		}
		assert.Equal(t, run.Measured, order)
	}
}

func TestUnitsAndOriginsChangeNoDecision(t *testing.T) {
	for name, load := range map[string]func(*testing.T) *table.Table{
		"springs": func(t *testing.T) *table.Table { return springs(t) }, "sorting networks": sortingNetworks,
	} {
		t.Run(name, func(t *testing.T) {
			want := replay(t, load(t), Config{}, 0)
			for _, change := range [][2]float64{{1e-12, 0}, {1e12, 0}, {1, -10}, {1, 1e6}, {1, 1e9}, {0.3, 7}} {
				designs := load(t)
				columns := [][]float64{designs.Objectives[0].Values, designs.Objectives[1].Values, designs.Features[0].Values}
				for _, values := range columns {
					for row, v := range values {
						values[row] = change[0]*v + change[1]
					}
				}
				got := replay(t, designs, Config{}, 0)
				assert.Equal(t, want.Measured, got.Measured, change)
				assert.Equal(t, want.Pareto, got.Pareto, change)
			}
		})
	}
}

func TestNoClaimRestsOnAnObjectiveThatHasNotVaried(t *testing.T) {
	run := replay(t, synthetic(t, 300, 2, func(x []float64) []float64 { return []float64{x[0], 7, x[1] - x[0]} }), Config{}, 100)
	assert.Len(t, run.Measured, 100)
	assert.Nil(t, run.Claim)
	assert.Contains(t, run.Caveat, "leave it out")

	flat := synthetic(t, 80, 2, func([]float64) []float64 { return []float64{7} })
	assert.Len(t, replay(t, flat, Config{}, 0).Measured, 80, "equal values prove nothing of the other rows")
}

func TestPenaltiesAreFailures(t *testing.T) {
	for _, penalty := range []float64{1e10, 1e30, -1e30} {
		run := replay(t, synthetic(t, 300, 2, func(x []float64) []float64 {
			if x[1] > 0.7 {
				return []float64{penalty, -5}
			}
			return []float64{x[0], x[1] - x[0]}
		}), Config{}, 0)
		assert.True(t, run.Kept, penalty)
		assert.Less(t, slices.Max(run.Claim), 0.1, penalty)
		assert.NotEmpty(t, run.Failed, penalty)
		assert.False(t, slices.ContainsFunc(run.Pareto, func(row int) bool { return slices.Contains(run.Failed, row) }))
	}
}

// Rows come in tied pairs, a fifth of them fail in one way or another, and the batch is too large.
func TestEveryRuleAsksForARowOnceAndStops(t *testing.T) {
	x := table.Feature{Values: make([]float64, 40)}
	for row := range x.Values {
		x.Values[row] = float64(row / 2)
	}
	for rule := range RandomOrder + 1 {
		for _, batch := range []int{1, 4, 50} {
			s, err := New([]table.Feature{x}, 2, Config{Rule: rule, Epsilon: []Tolerance{{}}})
			require.NoError(t, err)
			asked := map[int]bool{}
			for rows := []int{}; rows != nil; {
				rows, err = s.Next(batch)
				require.NoError(t, err)
				for _, row := range slices.Backward(rows) {
					require.False(t, asked[row], "%v asked for row %d twice", rule, row)
					asked[row] = true
					if v := x.Values[row]; row%10 == 3 {
						require.NoError(t, s.Tell(algorithm.Trial{X: []float64{float64(row)}, Failure: "crash"}))
					} else {
						tell(t, s, row, v, map[bool]float64{false: (v - 12) * (v - 12), true: -1e50}[row%10 == 6])
					}
				}
			}
			request, err := s.Ask()
			require.NoError(t, err)
			assert.NotEmpty(t, request.Stop)
			result, err := s.Result()
			require.NoError(t, err)
			for v := range 13 {
				assert.True(t, slices.Contains(result.Pareto, 2*v) || slices.Contains(result.Pareto, 2*v+1), "%v misses x = %d", rule, v)
			}
			assert.False(t, slices.ContainsFunc(result.Pareto, func(row int) bool { return slices.Contains(result.Failed, row) }), rule)
		}
	}
}

func TestPartlyMeasuredRowsInformTheSearch(t *testing.T) {
	designs := synthetic(t, 80, 1, func(x []float64) []float64 { return []float64{math.Sin(1e5 * x[0]), x[0]} })
	blind := replay(t, designs, Config{}, 0)
	s, err := New(designs.Features, 2, Config{})
	require.NoError(t, err)
	for row := range designs.Len() {
		tell(t, s, row, designs.Objectives[0].Values[row], math.NaN())
	}
	count := 0
	for rows := []int{}; rows != nil; count += len(rows) {
		rows, err = s.Next(1)
		require.NoError(t, err)
		for _, row := range rows {
			tell(t, s, row, designs.Costs(nil, row)...)
		}
	}
	assert.Less(t, count, len(blind.Measured)*3/4)
}

func TestStudentAgreesWithGonum(t *testing.T) {
	for tail := student(2); tail <= 4; tail++ {
		law := distuv.StudentsT{Sigma: 1, Nu: tail.freedom()}
		for _, z := range []float64{-20, -3, 0, 0.5, 4} {
			assert.InEpsilon(t, law.CDF(z), tail.cdf(z), 1e-6)
			assert.InEpsilon(t, quad.Fixed(law.CDF, math.Inf(-1), z, 400, nil, 0), tail.shortfall(z), 1e-3)
		}
	}
}

func TestRegionAgreesWithSampling(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 9))
	law := distuv.StudentsT{Sigma: 1, Nu: 8, Src: random}
	for m := 1; m <= 4; m++ {
		f := forecast{feasible: 1}
		var models []*model
		front := make([][]float64, 6)
		for range m {
			w := warpsFor(0, 0, 0)[0]
			models = append(models, &model{warp: w, band: unlimited, calibration: calibration{tail: 4}})
			f.center, f.scale = append(f.center, w.apply(0.5)), append(f.scale, 0.2*w.slope(0.5))
			for i := range front {
				front[i] = append(front[i], 0.2+0.5*random.Float64())
			}
		}
		const draws = 20_000
		chance, gain, y := 0.0, 0.0, make([]float64, m)
		for range draws {
			for j := range y {
				y[j] = 0.5 + 0.2*law.Rand()
			}
			if !slices.ContainsFunc(front, func(point []float64) bool { return atMost(point, y) }) {
				chance += 1.0 / draws
				gain += archive.Gain(y, front, slices.Repeat([]float64{worst}, m)) / draws
			}
		}
		r := newRegion(models, front, make([]float64, m))
		assert.InDelta(t, chance, r.chance(f, 0), 0.015)
		assert.InEpsilon(t, gain, r.gain(f), 0.12)
		r.boxed = false
		assert.GreaterOrEqual(t, r.chance(f, 0), chance-0.015, "the fallback is an upper bound")
	}
}

// A step is everything from the features to the next row, with 50 rows measured.
func BenchmarkStep(b *testing.B) {
	for _, c := range []struct {
		name string
		rows int
		f    func([]float64) []float64
	}{{"smooth", 10_000, smooth}, {"smooth", 100_000, smooth}, {"smooth", 1_000_000, smooth}, {"rugged", 10_000, rugged}, {"rugged", 1_000_000, rugged}} {
		b.Run(fmt.Sprintf("%s/%d", c.name, c.rows), func(b *testing.B) {
			designs := synthetic(b, c.rows, 6, c.f)
			for b.Loop() {
				s, err := New(designs.Features, 2, Config{Epsilon: []Tolerance{{Share: 0.01}}})
				require.NoError(b, err)
				for row := range 50 {
					tell(b, s, row, designs.Costs(nil, row)...)
				}
				_, err = s.Next(1)
				require.NoError(b, err)
			}
		})
	}
}
