package study

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems/program"
)

const dial = `budget = 60
variable = [{name = "x", min = 0, max = 1}]
objective = [{name = "f"}]
`

// scripted gives outputs by the evaluation's number, wherever it lies.
func scripted(outputs func(n float64) []float64) simulator {
	return func(ctx context.Context, _ []float64) []float64 { return outputs(float64(program.ID(ctx))) }
}

func TestTargetAndStallEndARun(t *testing.T) {
	const limited = "}]\nconstraint = [{name = 'g', max = 0"
	for name, c := range map[string]struct {
		top, objective string
		outputs        func(n float64) []float64
		stop           algorithm.Reason
		count          int
	}{
		"least":           {"", ", target = -5", func(n float64) []float64 { return []float64{-n} }, "target", 5},
		"most":            {"", ", goal = 'max', target = 4.5", func(n float64) []float64 { return []float64{n} }, "target", 5},
		"with the budget": {"", ", target = -60", func(n float64) []float64 { return []float64{-n} }, "target", 60},
		"once feasible":   {"", ", target = 0" + limited, func(n float64) []float64 { return []float64{0, 7 - n} }, "target", 7},
		"at one point":    {"", ", target = 0}, {name = 'h', target = 0", func(n float64) []float64 { return []float64{float64(int(n) % 2), 5 - n} }, "target", 6},
		"a tie":           {"stall = 4", "", func(n float64) []float64 { return []float64{max(-n, -3)} }, "stall", 7},
		"no nearer":       {"stall = 4", limited, func(n float64) []float64 { return []float64{-n, max(10-n, 4)} }, "stall", 10},
		"a front":         {"stall = 4", "}, {name = 'h'", func(n float64) []float64 { return []float64{n, max(-n, -8)} }, "stall", 12},
	} {
		d := define(t, t.TempDir(), c.top+"\n"+dial, `"f"`, `"f"`+c.objective)
		h, calls := finish(t, d, scripted(c.outputs))
		assert.Equal(t, c.stop, stopOf(h), name)
		assert.Equal(t, c.count, calls, name)
		_, calls = finish(t, d, scripted(c.outputs))
		assert.Zero(t, calls, name)
		request, err := open(t, d).Ask()
		require.NoError(t, err)
		assert.Equal(t, Request{Stop: c.stop}, request, name)
	}
}

func TestStoppingChangesNoAsk(t *testing.T) {
	bowl := func(_ context.Context, x []float64) []float64 { return []float64{math.Abs(x[0] - 0.3)} }
	whole, _ := finish(t, define(t, t.TempDir(), dial), bowl)
	folder := t.TempDir()
	for _, edit := range [][]string{{`"f"`, `"f", target = 0.05`}, {"60", "60\nstall = 2"}} {
		h, _ := finish(t, define(t, folder, dial, edit...), bowl)
		require.Less(t, len(h.Evaluations), 60)
	}
	d := define(t, folder, dial)
	h, err := Read(d)
	require.NoError(t, err)
	assert.Equal(t, Unfinished, stopOf(h))
	h, _ = finish(t, d, bowl)
	assert.Equal(t, points(whole.Evaluations), points(h.Evaluations))
	assert.Empty(t, h.Notes)
	assert.Empty(t, restarts(t, d))
}

func TestAWarmStartDoesNotStall(t *testing.T) {
	s := open(t, define(t, t.TempDir(), "stall = 3\n"+dial))
	for i := range 12 {
		_, err := s.Tell(Measurement{X: []float64{float64(i) / 16}, Outputs: []float64{float64(i)}})
		require.NoError(t, err)
	}
	assert.Equal(t, Unclear, s.Outlook().Prospect)
	ids, err := drive(t.Context(), s, scripted(func(n float64) []float64 { return []float64{n} }))
	require.NoError(t, err)
	assert.Len(t, ids, 3)
}

func TestMaxTimeLetsEvaluationsFinishAndHoldsForEachRun(t *testing.T) {
	d := define(t, t.TempDir(), "max_time = '8h'\nworkers = 2\n"+dial)
	synctest.Test(t, func(t *testing.T) {
		d.MaxTime /= 3600 // A run looks for news five times a second, also on a fake clock.
		for _, want := range []int{6, 12} {
			h, _ := finish(t, d, func(_ context.Context, x []float64) []float64 {
				time.Sleep(3 * time.Second)
				return x
			})
			assert.Equal(t, OutOfTime, stopOf(h))
			assert.Len(t, h.Evaluations, want)
			assert.Empty(t, h.Pending())
		}
	})
}

func TestARunNeedsABudgetAStallOrATime(t *testing.T) {
	h, _ := finish(t, define(t, t.TempDir(), dial, "budget = 60", "stall = 4"), scripted(func(n float64) []float64 { return []float64{max(-n, -3)} }))
	assert.Equal(t, Stalled, stopOf(h))
	assert.Len(t, h.Evaluations, 7)

	timed := define(t, t.TempDir(), dial, "budget = 60", "max_time = '8s'")
	synctest.Test(t, func(t *testing.T) {
		h, _ := finish(t, timed, func(_ context.Context, x []float64) []float64 {
			time.Sleep(3 * time.Second)
			return x
		})
		assert.Equal(t, OutOfTime, stopOf(h))
		assert.Len(t, h.Evaluations, 3)
	})

	for objective, cause := range map[string]string{`"f"`: "no budget; add one of", `"f", target = 0`: "target may be out of reach"} {
		ids, err := drive(t.Context(), open(t, define(t, t.TempDir(), dial, "budget = 60", "", `"f"`, objective)), bowl)
		assert.ErrorContains(t, err, cause)
		assert.Empty(t, ids)
	}
}

func TestOutlook(t *testing.T) {
	noise := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		edit    []string
		outputs func(n float64) []float64
		want    Prospect
	}{
		"falling":    {nil, func(n float64) []float64 { return []float64{1e9 + 1/n} }, Likely},
		"flat":       {nil, func(n float64) []float64 { return []float64{max(-n, -20)} }, Unlikely},
		"polishing":  {nil, func(n float64) []float64 { return []float64{3 + math.Exp(-n/3)} }, Unlikely},
		"at zero":    {nil, func(n float64) []float64 { return []float64{math.Exp(-n)} }, Unlikely},
		"early":      {[]string{"60", "12"}, func(float64) []float64 { return []float64{1} }, Unclear},
		"luck":       {[]string{"60", "60\nnoisy = true"}, func(float64) []float64 { return []float64{noise.NormFloat64()} }, Unclear},
		"trend":      {[]string{"60", "60\nnoisy = true"}, func(n float64) []float64 { return []float64{noise.NormFloat64() - n/10} }, Likely},
		"new front":  {[]string{`"f"`, `"f"}, {name = "h"`}, func(n float64) []float64 { return []float64{n, -n} }, Likely},
		"full front": {[]string{`"f"`, `"f"}, {name = "h"`}, func(n float64) []float64 { return []float64{math.Exp(-n), -math.Exp(-n)} }, Unlikely},
	} {
		h, _ := finish(t, define(t, t.TempDir(), "algorithm = 'random'\n"+dial, c.edit...), scripted(c.outputs))
		assert.Equal(t, c.want, h.Outlook().Prospect, "%s: %v", name, h.Outlook())
	}
}
