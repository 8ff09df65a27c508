package theory

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/pal"
)

// quickPlan serves both the test in which all claims hold and the one that plants
// faults, so no claim can fail in the second for want of samples.
func quickPlan(t *testing.T, ids ...string) *Plan {
	settings := Defaults()
	settings.Trials, settings.Dimensions = 4000, []int{3}
	plan, err := NewPlan(settings, ids)
	require.NoError(t, err)
	plan.priorRuns, plan.pairedRuns = 40, 80
	return plan
}

func run(t *testing.T, plan *Plan) *Results {
	results, err := plan.Run(t.Context(), func(int, int) {})
	require.NoError(t, err)
	return results
}

func TestEveryClaimHoldsAndIsReported(t *testing.T) {
	if testing.Short() {
		t.Skip("runs every experiment")
	}
	results, dir := run(t, quickPlan(t)), t.TempDir()
	var text strings.Builder
	require.NoError(t, results.Print(&text))
	require.Empty(t, results.Failed(), text.String())
	_, err := json.Marshal(results)
	require.NoError(t, err)

	require.NoError(t, results.Write(dir, "sapeo verify"))
	claims, err := os.ReadFile(filepath.Join(dir, "claims.csv"))
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(claims))).ReadAll()
	require.NoError(t, err)
	assert.Len(t, rows, 1+len(experiments))
	assert.Equal(t, []string{"id", "verdict"}, rows[0][:2])
	for _, name := range []string{"sapeo-figure-1", "sapeo-figure-2", "sapeo-figures-3-4-dimension-3", "pal-figure-6", "pal-figure-7", "pal-figure-8"} {
		assert.FileExists(t, filepath.Join(dir, "figures", name+".svg"))
	}
	report, err := os.ReadFile(filepath.Join(dir, "report.html"))
	require.NoError(t, err)
	for _, e := range experiments {
		assert.Equal(t, 1, strings.Count(string(report), ">"+e.id+" holds. "), "%s must be in one family", e.id)
	}
	require.NotEmpty(t, results.Kriging)
	for _, row := range results.Kriging {
		assert.Greater(t, row.Predictions, 500, "%+v", row)
		assert.Greater(t, row.Coverage, Number(0.5), "%+v", row)
	}
}

func TestAClaimDoesNotDependOnTheOthers(t *testing.T) {
	alone, together := run(t, quickPlan(t, "t16")), run(t, quickPlan(t, "T2", "T16", "T17"))
	assert.Equal(t, alone.Claims[0].Checks, together.Claims[1].Checks)
}

func TestInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := quickPlan(t, "T16").Run(ctx, func(int, int) {})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAnErrorEndsTheRunAndNamesItsClaim(t *testing.T) {
	plan := quickPlan(t, "T2", "P1")
	configured(func(c *pal.Config) { c.WidthScale = -1 })(&plan.parts)
	_, err := plan.Run(t.Context(), func(int, int) {})
	assert.ErrorContains(t, err, "P1: ")
}

func TestVerdicts(t *testing.T) {
	half := share{500, 1000}
	for name, c := range map[string]struct {
		comparison
		want string
	}{
		"agreement":           {comparison{kind: test, theory: exactly(0.52), measured: half}, holds},
		"contradiction":       {comparison{kind: test, theory: atLeast(0.6), measured: half}, fails},
		"one impossible hit":  {comparison{kind: test, theory: exactly(0), measured: share{1, 1000}}, fails},
		"refuted control":     {comparison{kind: control, theory: atLeast(0.6), measured: half}, holds},
		"unrefuted control":   {comparison{kind: control, theory: exactly(0.52), measured: half}, fails},
		"broken control":      {comparison{kind: control, theory: exactly(math.NaN()), measured: half}, fails},
		"no trials":           {comparison{kind: test, theory: atMost(1), measured: share{}}, fails},
		"clear effect":        {comparison{kind: effect, theory: atLeast(0.4), measured: half}, holds},
		"effect within noise": {comparison{kind: effect, theory: atLeast(0.48), measured: half}, fails},
	} {
		l := lab{comparisons: []comparison{c.comparison}}
		assert.Equal(t, c.want, l.judge(experiment{}).Verdict, name)
	}
}

func TestLimitsKeepTheirRisk(t *testing.T) {
	const risk, repeats = 0.05, 2000
	random := rand.New(rand.NewPCG(1, 1))
	for _, p := range []float64{0.002, 0.05, 0.5} {
		var missedShare, missedAverage share
		for range repeats {
			s, a := share{}, average{rare: 1}
			for range 200 {
				before := s.hits
				s.add(random.Float64() < p)
				a.add(float64(s.hits-before) * random.ExpFloat64())
			}
			missedShare.add(p < s.limits(risk).Lower || p > s.limits(risk).Upper)
			missedAverage.add(p < a.limits(risk).Lower || p > a.limits(risk).Upper)
		}
		assert.LessOrEqual(t, missedShare.value(), risk)
		assert.LessOrEqual(t, missedAverage.value(), risk)
	}
}
