package study

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
)

var figures = flag.Bool("figures", false, "measure the figures of docs/results.md, which takes minutes")

// conditions are those of a run on a simulated clock, where an evaluation takes from
// 1 to 10 minutes.
type conditions struct {
	workers, budget int
	failing         float64
}

// race is when a run reached each target, easiest first, and then when it ended.
type race struct {
	minutes, evaluations []float64
	busy                 float64
}

func (c conditions) race(t *testing.T, id bbob.ID, targets int) (r race) {
	function, err := bbob.New(id)
	require.NoError(t, err)
	optimizer, err := catalog.New().Build("sapeo", catalog.Run{Task: function.Task(), Seed: uint64(id.Instance)})
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		random := rand.New(rand.NewPCG(uint64(id.Function), uint64(id.Instance)))
		slow := problems.New(function.Task(), func(ctx context.Context, x []float64) (problems.Outcome, error) {
			mu.Lock()
			minutes, fails := math.Pow(10, random.Float64()), random.Float64() < c.failing
			r.busy += minutes
			outcome, err := function.Evaluate(ctx, x)
			mu.Unlock()
			time.Sleep(time.Duration(minutes * float64(time.Minute)))
			if fails {
				err = errors.New("bad luck")
			}
			return outcome, err
		})
		began, scorer, count := time.Now(), function.NewScorer(), 0.0
		mark := func() {
			r.minutes, r.evaluations = append(r.minutes, time.Since(began).Minutes()), append(r.evaluations, count)
		}
		_, err := algorithm.Run(t.Context(), slow, optimizer, algorithm.Settings{
			Budget: c.budget, Workers: c.workers,
			Observe: func(trial algorithm.Trial) algorithm.Reason {
				if count++; !trial.Failed() {
					scorer.Observe(trial.Objectives...)
				}
				for hits := scorer.Hits(); len(r.minutes) < len(hits) && hits[len(r.minutes)] > 0; {
					mark()
				}
				if len(r.minutes) >= min(targets, len(scorer.Hits())) {
					return algorithm.TargetReached
				}
				return ""
			},
		})
		require.NoError(t, err)
		mark()
		r.busy /= float64(c.workers) * time.Since(began).Minutes()
	})
	return r
}

// against returns, as geometric means over the targets that one faultless worker
// reaches in 100·D evaluations, how much sooner c reaches them and how many times the
// evaluations it needs. A target that it misses counts at the end of its run.
func (c conditions) against(t *testing.T, functions []int, dimension, instances int) (sooner, cost float64) {
	var allSooner, allCost []float64
	for _, function := range functions {
		var sooner, cost []float64
		missed := 0
		for instance := 1; instance <= instances; instance++ {
			id := bbob.ID{Suite: bbob.Single, Function: function, Instance: instance, Dimension: dimension}
			alone := conditions{workers: 1, budget: 100 * dimension}.race(t, id, math.MaxInt)
			targets := len(alone.minutes) - 1
			other := c.race(t, id, targets)
			missed += max(targets+1-len(other.minutes), 0)
			for i := range targets {
				j := min(i, len(other.minutes)-1)
				sooner, cost = append(sooner, alone.minutes[i]/other.minutes[j]), append(cost, other.evaluations[j]/alone.evaluations[i])
			}
		}
		t.Logf("f%d: %.2f times sooner, %.2f times the evaluations, %d of %d targets missed",
			function, stat.GeometricMean(sooner, nil), stat.GeometricMean(cost, nil), missed, len(cost))
		allSooner, allCost = slices.Concat(allSooner, sooner), slices.Concat(allCost, cost)
	}
	sooner, cost = stat.GeometricMean(allSooner, nil), stat.GeometricMean(allCost, nil)
	t.Logf("all: %.2f times sooner, %.2f times the evaluations", sooner, cost)
	return sooner, cost
}

func TestWorkersNeverWaitForTheSlowest(t *testing.T) {
	id := bbob.ID{Suite: bbob.Single, Function: 15, Instance: 1, Dimension: 3}
	assert.Greater(t, conditions{workers: 8, budget: 300}.race(t, id, math.MaxInt).busy, 0.95)
}

func TestFigureEightWorkers(t *testing.T) {
	if !*figures {
		t.Skip("needs -figures")
	}
	unimodal := []int{1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}
	sooner, _ := conditions{workers: 8, budget: 4000}.against(t, unimodal, 10, 3)
	assert.GreaterOrEqual(t, sooner, 4.0)
}

func TestFigureRandomFailures(t *testing.T) {
	if !*figures {
		t.Skip("needs -figures")
	}
	var all []int
	for function := range bbob.Single.Functions() {
		all = append(all, function+1)
	}
	_, cost := conditions{workers: 1, budget: 1500, failing: 0.1}.against(t, all, 5, 5)
	assert.LessOrEqual(t, cost, 1.3)
}

// BenchmarkStudy grows a study of a 5-D BBOB function, and times at each size what
// the commands do: reading it, as status and tell do, and resuming it, as ask and run do.
func BenchmarkStudy(b *testing.B) {
	for _, suite := range []bbob.Suite{bbob.Single, bbob.Biobjective} {
		function, err := bbob.New(bbob.ID{Suite: suite, Function: 15, Instance: 1, Dimension: 5})
		require.NoError(b, err)
		d := &Definition{Path: filepath.Join(b.TempDir(), "study")}
		d.Objectives = []Objective{{Name: "f"}, {Name: "g"}}[:function.Task().Objectives]
		for i, v := range function.Task().Space {
			v.Name = fmt.Sprint("x", i)
			d.Variables = append(d.Variables, Variable{Variable: v})
		}
		for _, d.Budget = range []int{1000, maxReplay, 10000} {
			began := time.Now()
			_, calls := finish(b, d, func(_ context.Context, x []float64) []float64 { return function.Values(nil, x) })
			each := time.Since(began).Seconds() * 1000 / float64(calls)
			b.Run(fmt.Sprint(suite, "/", d.Budget, "/read"), func(b *testing.B) {
				for b.Loop() {
					_, err := Read(d)
					require.NoError(b, err)
				}
				b.ReportMetric(each, "run-ms/evaluation")
			})
			b.Run(fmt.Sprint(suite, "/", d.Budget, "/resume"), func(b *testing.B) {
				for b.Loop() {
					s := open(b, d)
					require.NoError(b, errors.Join(s.resume(), s.Close()))
				}
			})
		}
	}
}

// Doubling a study has paid if it reaches another of COCO's targets from 100 to 0.01.
func TestFigureOfTheOutlook(t *testing.T) {
	if !*figures {
		t.Skip("needs -figures")
	}
	const dimension, coarseTargets = 5, 21
	paid := map[Prospect][]float64{}
	for run := range 24 * 2 {
		function, err := bbob.New(bbob.ID{Suite: bbob.Single, Function: 1 + run%24, Instance: 1 + run/24, Dimension: dimension})
		require.NoError(t, err)
		d := &Definition{Path: filepath.Join(t.TempDir(), "study"), Seed: 1, Objectives: []Objective{{Name: "f"}}}
		for i := range dimension {
			d.Variables = append(d.Variables, Variable{Variable: problems.Variable{Name: fmt.Sprint("x", i), Min: -5, Max: 5}})
		}
		scorer, prospect, reached := function.NewScorer(), Prospect(""), 0
		for _, d.Budget = range []int{50, 100, 200, 400} {
			s := open(t, d)
			require.NoError(t, s.Run(t.Context(), function, RunSettings{Observe: func(e Evaluation) { scorer.Observe(e.Outputs...) }}))
			require.NoError(t, s.Close())
			now := len(list.Filter(scorer.Hits()[:coarseTargets], func(at int) bool { return at > 0 }))
			paid[prospect] = append(paid[prospect], float64(min(now-reached, 1)))
			prospect, reached = s.Outlook().Prospect, now
		}
	}
	for _, prospect := range []Prospect{Likely, Unclear, Unlikely} {
		t.Logf("%s: paid in %.0f %% of %d cases", prospect, 100*stat.Mean(paid[prospect], nil), len(paid[prospect]))
	}
	assert.Greater(t, stat.Mean(paid[Likely], nil), stat.Mean(paid[Unlikely], nil))
}
