package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/nsga2"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/smsemoa"
	"github.com/sapeo-go/sapeo/algorithm/threshold"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// spheres has one sphere per objective, around (0.3 + k, 0.3 + k).
func spheres(objectives int) (problems.Problem, func([]float64) []float64) {
	truth := func(x []float64) []float64 {
		values := make([]float64, objectives)
		for k := range values {
			for _, v := range x {
				values[k] += (v - 0.3 - float64(k)) * (v - 0.3 - float64(k))
			}
		}
		return values
	}
	task := problems.Task{Space: problems.Cube(2, -5, 5), Objectives: objectives}
	return problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		return problems.Outcome{Objectives: truth(x)}, nil
	}), truth
}

func run(t *testing.T, spec string, objectives, budget int) algorithm.Result {
	t.Helper()
	problem, truth := spheres(objectives)
	optimizer, err := catalog.New().Build(spec, catalog.Run{Task: problem.Task(), Seed: 7, Budget: budget, Truth: truth})
	require.NoError(t, err)
	result, err := algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: budget})
	require.NoError(t, err, spec)
	require.Len(t, result.Trials, budget, spec)
	return result
}

var hosts = []struct {
	name, options string
	objectives    int
}{
	{"cmaes", "", 1}, {"oneplusone", "", 1}, {"oneplusone", "fixed=true", 1}, {"es", "", 1}, {"es", "plus=true", 2},
	{"random", "", 1}, {"smsemoa", "", 2}, {"smsemoa", "", 3}, {"nsga2", "offspring=4", 2},
}

func TestAtEpsilonZeroEveryVariantIsItsHost(t *testing.T) {
	for _, h := range hosts {
		plain := run(t, h.name+":"+h.options, h.objectives, 70).Trials
		for _, variant := range []string{"sapeo-uf-ho", "sapeo-ucp-ho", "sapeo-uc-hc", "sapeo-tf-ho", "sapeo-tp-ho"} {
			spec := fmt.Sprintf("%s:host=%s,%s", variant, h.name, h.options)
			require.Equal(t, plain, run(t, spec+",epsilon=0", h.objectives, 70).Trials, spec)
		}
		spec := fmt.Sprintf("sapeo-uf-ho:host=%s,%s,epsilon=off", h.name, h.options)
		require.NotEqual(t, plain, run(t, spec, h.objectives, 70).Trials, "%s never uses its model", spec)
	}
}

func TestEveryHostRunsWithEveryKindOfPart(t *testing.T) {
	for _, h := range hosts {
		for _, parts := range []string{
			"chain=uf", "chain=ucp,model=lipschitz", "chain=o,epsilon=geometric", "chain=tau+f,joint=true,validation=3",
			"chain=uc,secondary=hc,epsilon=quantile", "selection=certified,chain=tau", "chain=uf,model=constant",
			"proposer=preselect,by=o,candidates=3",
		} {
			run(t, fmt.Sprintf("%s:%s,%s", h.name, h.options, parts), h.objectives, 35)
		}
	}
}

// Half of the box fails, one variable is an integer, and results overtake each other.
func TestEveryHostCopesWithAHardProblem(t *testing.T) {
	for _, h := range hosts {
		_, truth := spheres(h.objectives)
		space := problems.Space{{Min: -5, Max: 5}, {Kind: problems.Integer, Min: -5, Max: 5}}
		problem := problems.New(problems.Task{Space: space, Objectives: h.objectives, Constraints: 1},
			func(_ context.Context, x []float64) (problems.Outcome, error) {
				if x[0] < 0.1 {
					return problems.Outcome{}, errors.New("crashed")
				}
				return problems.Outcome{Objectives: truth(x), Constraints: []float64{-x[1]}}, nil
			})
		for _, parts := range []string{"", "chain=uc,secondary=hc,idle=3", "selection=certified,idle=3", "proposer=preselect,candidates=3"} {
			spec := fmt.Sprintf("%s:%s,%s", h.name, h.options, parts)
			optimizer, err := catalog.New().Build(spec, catalog.Run{Task: problem.Task(), Budget: 60})
			require.NoError(t, err)
			result, err := algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: 60, Workers: 4})
			require.NoError(t, err, spec)
			require.Len(t, result.Trials, 60, spec)
			require.NotEmpty(t, result.Best(), spec)
		}
	}
}

func TestModelsSaveEvaluations(t *testing.T) {
	best := func(spec string) float64 { return run(t, spec, 1, 100).Best()[0].Objectives[0] }
	for assisted, plain := range map[string]string{
		"cmaes:chain=uf": "cmaes", "sapeo-uf": "cmaes", "sa-cma-p:candidates=5": "cmaes", "es:proposer=preselect,candidates=5": "es",
	} {
		require.Less(t, best(assisted), best(plain)/10, assisted)
	}
}

func TestOptionsReachTheirParts(t *testing.T) {
	problem, _ := spheres(1)
	config := func(spec string) sapeo.Config {
		config, err := catalog.New().Config(spec, catalog.Run{Task: problem.Task(), Budget: 9})
		require.NoError(t, err)
		return config
	}
	require.Nil(t, config("cmaes").Model)
	require.Nil(t, config("cmaes:chain=f").Model)
	require.Nil(t, config("cmaes:chain=uf").Schedule)
	require.Equal(t, threshold.Proportional{Factor: 0.3}, config("cmaes:chain=p,factor=0.3").Schedule)
	require.Equal(t, []dominance.Relation{dominance.Risk{Level: 0.1}, dominance.Bounds{}, dominance.Means{}},
		config(" CMAES : Chain = τ+cp , tau=0.1, ").Selection.(*dominance.Fronts).Chain)
	require.Equal(t, &dominance.Certified{Relation: dominance.Separated{}}, config("sapeo-uf:selection=certified").Selection)
	require.Equal(t, &kriging.Local{Kernel: kriging.Matern32, Trend: kriging.Linear, Inflation: 2, Misses: kriging.DefaultMisses},
		config("sapeo-uf:model=kriging,kernel=matern32,trend=linear,warp=off").Model)
	require.False(t, config("sapeo:warp=false").Model.(*kriging.Local).Warp)
	require.Empty(t, config("sapeo:proposer=none").Proposers)
	require.Zero(t, config("sapeo").Budget)
	require.Equal(t, 9, config("sapeo-ucp").Budget)
}

func TestErrorsSayWhatIsValid(t *testing.T) {
	problem, _ := spheres(1)
	for spec, want := range map[string]string{
		"":                                     `unknown name ""; valid: sapeo, `,
		"cma":                                  "cmaes, smsemoa",
		"cmaes:sigma=1":                        `unknown option "sigma"; valid: step, population`,
		"cmaes:rate=0.5":                       "rate goes with epsilon=geometric",
		"cmaes:step":                           "is not key=value",
		"cmaes:step=1,step=1":                  "given twice",
		"cmaes:step=0":                         "step must be a positive number",
		"cmaes:step=NaN":                       "step must be a positive number",
		"cmaes:step=2":                         "between 0 and 1",
		"cmaes:mixed=maybe":                    "true or false",
		"es:mu=1.5":                            "whole number",
		"es:mu=12":                             "more offspring than parents",
		"cmaes:chain=ux":                       `unknown relation "ux"; valid: f, u, c, p, o, tau`,
		"cmaes:chain=tau,tau=0.5":              "between 0 and 0.5",
		"cmaes:chain=uf,alpha=1":               "alpha",
		"cmaes:chain=uf,epsilon=-1":            "cannot be -1",
		"cmaes:chain=uf,epsilon=fast":          "valid: off, constant",
		"cmaes:chain=uf,kernel=cubic":          "valid: matern52",
		"cmaes:chain=uf,model=constant":        "oracle",
		"cmaes:model=kriging":                  "changes nothing",
		"cmaes:chain=ucp,selection=tolerant":   `unknown option "chain"`,
		"sapeo-uf:host=sapeo":                  `unknown host "sapeo"`,
		"cmaes:proposer=preselect,by=x":        "unknown relation",
		"sa-cma-p:candidates=101":              "1 to 100",
		"cmaes:chain=uf,model=ordinary,warp=1": "warp goes with model=kriging",
	} {
		_, err := catalog.New().Build(spec, catalog.Run{Task: problem.Task()})
		require.ErrorContains(t, err, want, spec)
		require.NotErrorIs(t, err, catalog.ErrObjectives, spec)
	}
	problem, _ = spheres(2)
	_, err := catalog.New().Build("cmaes", catalog.Run{Task: problem.Task()})
	require.ErrorIs(t, err, catalog.ErrObjectives)
}

// The defaults that the catalog spells out are those of the zero Config.
func TestHostDefaultsMatchTheLibrary(t *testing.T) {
	for _, h := range []struct {
		name       string
		factory    host.Factory
		objectives int
	}{{"cmaes", cmaes.Config{}.New, 1}, {"smsemoa", smsemoa.Config{}.New, 2}, {"nsga2", nsga2.Config{}.New, 2}} {
		problem, _ := spheres(h.objectives)
		optimizer, err := sapeo.New(problem.Task(), sapeo.Config{Host: h.factory, Seed: 7})
		require.NoError(t, err)
		want, err := algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: 600})
		require.NoError(t, err)
		require.Equal(t, want, run(t, h.name, h.objectives, 600))
	}
}

func TestAnOptionChangesOnlyItself(t *testing.T) {
	problem, _ := spheres(1)
	settings := func(spec string) []string {
		expanded, _, err := catalog.New().Expand(spec, catalog.Run{Task: problem.Task()})
		require.NoError(t, err)
		return strings.FieldsFunc(expanded, func(r rune) bool { return r == ',' || r == ':' })
	}
	usual := settings("sapeo")
	for _, same := range []string{"host=cmaes", "model=kriging", "selection=tolerant"} {
		require.Equal(t, usual, settings("sapeo:"+same))
	}
	for _, option := range []string{"secondary=hc", "step=0.1", "population=9", "power=0.1", "risk=0.35", "inflation=3", "metric=axes"} {
		changed := slices.DeleteFunc(settings("sapeo:"+option), func(s string) bool { return slices.Contains(usual, s) })
		require.Equal(t, []string{option}, changed)
	}
}

// rugged keeps a search busy, so that every setting has its effect.
func rugged(objectives int) problems.Problem {
	problem, truth := spheres(objectives)
	return problems.New(problem.Task(), func(_ context.Context, x []float64) (problems.Outcome, error) {
		values := truth(x)
		values[0] += math.Sin(3 * x[0] * x[1])
		return problems.Outcome{Objectives: values}, nil
	})
}

func trials(t *testing.T, spec string, objectives int) []algorithm.Trial {
	t.Helper()
	problem := rugged(objectives)
	optimizer, err := catalog.New().Build(spec, catalog.Run{Task: problem.Task(), Budget: 50})
	require.NoError(t, err)
	result, err := algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: 50})
	require.NoError(t, err)
	return result.Trials
}

func TestExpandedSpecGivesTheSameRun(t *testing.T) {
	c := catalog.New()
	more := []string{"sapeo:chain=f", "sapeo:proposer=none", "es:chain=p", "cmaes:selection=certified", "sapeo:model=adaptive,metric=false"}
	for _, spec := range slices.Concat(c.Variants.Names(), c.Hosts.Names(), more) {
		for objectives := 1; objectives <= 2; objectives++ {
			expanded, _, err := c.Expand(spec, catalog.Run{Task: rugged(objectives).Task()})
			if !errors.Is(err, catalog.ErrObjectives) {
				require.NoError(t, err)
				require.Equal(t, trials(t, spec, objectives), trials(t, expanded, objectives), expanded)
			}
		}
	}
}

func TestDefaultMatchesTheLibrary(t *testing.T) {
	for objectives := 1; objectives <= 2; objectives++ {
		want, err := sapeo.Optimize(t.Context(), rugged(objectives), algorithm.Settings{Budget: 50})
		require.NoError(t, err)
		require.Equal(t, want.Trials, trials(t, "sapeo", objectives))
	}
}

func TestProposersWorkOrAreRefused(t *testing.T) {
	for _, base := range []string{"cmaes:model=ordinary,chain=uf", "cmaes:model=lipschitz,chain=uf", "es:chain=uf"} {
		without := trials(t, base, 1)
		for _, name := range []string{"additive", "newton", "refine", "curvature"} {
			spec := base + ",proposer=" + name
			if _, err := catalog.New().Build(spec, catalog.Run{Task: rugged(1).Task()}); err != nil {
				require.Regexp(t, "es:.*curvature.*a host that can be steered|lipschitz.*(newton|refine).*predict a new best", err)
			} else {
				require.NotEqual(t, without, trials(t, spec, 1), spec)
			}
		}
	}
	for _, name := range []string{"additive", "newton", "explore"} {
		_, err := catalog.New().Build("smsemoa:proposer="+name, catalog.Run{Task: rugged(2).Task()})
		require.ErrorContains(t, err, "needs one objective")
	}
}

func TestPlainHost(t *testing.T) {
	problem, _ := spheres(2)
	for spec, want := range map[string]string{
		"es:chain=uf,mu=2,alpha=0.1,plus=1": "es:mu=2,plus=1", "sapeo-uf-ho:population=20": "smsemoa:population=20",
		"sa-sms-p:host=nsga2": "nsga2", "sapeo": "smsemoa", "sapeo:host=es,mu=2": "es:mu=2",
	} {
		require.Equal(t, want, catalog.New().PlainHost(spec, catalog.Run{Task: problem.Task()}))
	}
}

func TestOutsideAlgorithm(t *testing.T) {
	problem, _ := spheres(1)
	c, seen := catalog.New(), 0
	c.Algorithms.Add("mine", "", func(o *catalog.Options) func() (algorithm.Optimizer, error) {
		size := o.Count("size", 1, "")
		return func() (algorithm.Optimizer, error) {
			seen = size
			return sapeo.New(o.Task, sapeo.Default(o.Task))
		}
	})
	_, err := c.Build("mine:size=4", catalog.Run{Task: problem.Task()})
	require.NoError(t, err)
	require.Equal(t, 4, seen)
	_, err = c.Build("mine:chain=uf", catalog.Run{Task: problem.Task()})
	require.ErrorContains(t, err, "valid: size")
}

func FuzzBuild(f *testing.F) {
	for _, spec := range []string{"sapeo:warp=0", "es:mu=2,chain=τ+f,tau=.1", "sapeo-uf:host=nsga2,epsilon=1e-3", "random:proposer=preselect+x"} {
		f.Add(spec)
	}
	problem, truth := spheres(1)
	c := catalog.New()
	f.Fuzz(func(t *testing.T, spec string) {
		if optimizer, err := c.Build(spec, catalog.Run{Task: problem.Task(), Truth: truth}); err == nil {
			_, err = algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: 6})
			require.NoError(t, err)
		}
	})
}
