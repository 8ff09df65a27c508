package theory

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/table"
)

const (
	promisedShare, promisedRisk = 0.05, 0.05
	// replicates is how often a replicated design appears, in consecutive rows.
	replicates = 3
)

// A drawnTable has two features, and is not drawn from the process that the default rule assumes.
type drawnTable struct {
	x, y []float64
	rows []problems.Outcome
}

// drawTable measures a square grid of designs, each so many times.
func drawTable(side, times int, measure func(x, y float64) problems.Outcome) (t drawnTable) {
	for row := range side * side * times {
		x, y := float64(row/times/side)/float64(side-1), float64(row/times%side)/float64(side-1)
		t.x, t.y, t.rows = append(t.x, x), append(t.y, y), append(t.rows, measure(x, y))
	}
	return t
}

// drawHill returns a bell of height 1 at a random place.
func drawHill(random *rand.Rand, width float64) func(x, y float64) float64 {
	a, b := random.Float64(), random.Float64()
	return func(x, y float64) float64 { return math.Exp(-math.Pow(math.Hypot(x-a, y-b)/width, 2) / 2) }
}

func isFeasible(row problems.Outcome) bool {
	return !slices.ContainsFunc(row.Constraints, func(excess float64) bool { return excess > 0 })
}

// covers reports whether the answer is feasible and within ε of every feasible row.
func (t drawnTable) covers(answer []int) bool {
	feasible, returned := list.Filter(t.rows, isFeasible), list.Map(answer, func(row int) problems.Outcome { return t.rows[row] })
	epsilon := make([]float64, len(t.rows[0].Objectives))
	for j := range epsilon {
		values := list.Map(feasible, func(row problems.Outcome) float64 { return row.Objectives[j] })
		epsilon[j] = promisedShare * (slices.Max(values) - slices.Min(values))
	}
	isMissed := func(row problems.Outcome) bool {
		level := floats.AddTo(make([]float64, len(epsilon)), row.Objectives, epsilon)
		return !slices.ContainsFunc(returned, func(other problems.Outcome) bool {
			return slices.Min(floats.SubTo(make([]float64, len(level)), level, other.Objectives)) >= -1e-9
		})
	}
	return len(list.Filter(returned, isFeasible)) == len(returned) && !slices.ContainsFunc(feasible, isMissed)
}

// A promiseRun is how the default rule ended on a drawn table.
type promiseRun struct {
	// claimed says that it converged with rows left unmeasured.
	claimed, wrong bool
}

// promiseRuns runs the default rule, each time on a new table, for at most budget measurements.
func (l *lab) promiseRuns(name string, budget int, draw func(*rand.Rand) drawnTable) []promiseRun {
	return repeat(l.campaign, name, min(l.priorRuns, 200), func(_ int, random *rand.Rand) promiseRun {
		t := draw(random)
		search := l.palSearch(must(pal.New([]table.Feature{{Name: "x", Values: t.x}, {Name: "y", Values: t.y}}, len(t.rows[0].Objectives), l.palConfig(pal.Config{
			Epsilon: []pal.Tolerance{{Share: promisedShare}}, Delta: promisedRisk, Constraints: len(t.rows[0].Constraints), Seed: random.Uint64(),
		}))))
		for spent := range budget {
			request := must(search.Ask())
			if request.X == nil {
				converged := request.Stop == algorithm.Converged
				return promiseRun{converged && spent < len(t.rows), converged && !t.covers(must(search.Result()).Pareto)}
			}
			abortOn(search.Tell(algorithm.Trial{X: request.X, Outcome: t.rows[int(request.X[0])]}))
		}
		return promiseRun{}
	})
}

// testPromise also asks for claims, since a rule that makes none is never wrong.
func (l *lab) testPromise(where string, draw func(*rand.Rand) drawnTable) {
	runs := l.promiseRuns(where, math.MaxInt, draw)
	l.test("runs that converge to a wrong answer", where, atMost(promisedRisk), shareOf(runs, func(r promiseRun) bool { return r.wrong }))
	l.test("runs that converge with rows unmeasured", where, atLeast(0.7), shareOf(runs, func(r promiseRun) bool { return r.claimed }))
}

func promiseUnderNoise(l *lab) {
	l.testPromise("replicates with log-normal noise", func(random *rand.Rand) drawnTable {
		hill := drawHill(random, 0.3)
		return drawTable(5, replicates, func(x, y float64) problems.Outcome {
			return problems.Outcome{Objectives: []float64{-hill(x, y) * math.Exp(0.4*random.NormFloat64())}}
		})
	})
	l.testPromise("a long upper tail", func(random *rand.Rand) drawnTable {
		first, second := drawHill(random, 0.25), drawHill(random, 0.25)
		return drawTable(9, 1, func(x, y float64) problems.Outcome {
			return problems.Outcome{Objectives: []float64{-math.Exp(2*first(x, y) + 2*second(x, y) + 0.2*random.NormFloat64())}}
		})
	})
}

func noClaimWithoutVariation(l *lab) {
	const where, budget = "a yield of 0 in 98 % of the rows", 30
	runs := l.promiseRuns(where, budget, func(random *rand.Rand) drawnTable {
		hill := drawHill(random, 0.04)
		return drawTable(20, 1, func(x, y float64) problems.Outcome {
			return problems.Outcome{Objectives: []float64{x + y, -max(hill(x, y)-0.1, 0)}}
		})
	})
	l.test("runs that converge to a wrong answer", where, atMost(promisedRisk), shareOf(runs, func(r promiseRun) bool { return r.wrong }))
}

func promiseUnderLimits(l *lab) {
	l.testPromise("a limit that the best third of the rows miss", func(random *rand.Rand) drawnTable {
		hill, slope := drawHill(random, 0.5), random.Float64()
		t := drawTable(10, 1, func(x, y float64) problems.Outcome {
			return problems.Outcome{Objectives: []float64{-hill(x, y)}, Constraints: []float64{hill(x, y) + slope*(x-y)/4 + 0.02*random.NormFloat64()}}
		})
		loads := slices.Sorted(slices.Values(list.Map(t.rows, func(row problems.Outcome) float64 { return row.Constraints[0] })))
		for _, row := range t.rows {
			row.Constraints[0] -= loads[2*len(loads)/3]
		}
		return t
	})
}
