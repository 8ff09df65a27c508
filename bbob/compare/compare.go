// Package compare sets dominance relations side by side: what each risks, and
// what each saves.
//
// It runs settings of the SAPEO loop on the same problems and seeds, and audits
// every generation against the true values. The audit's evaluations are not
// charged and never reach the optimiser. Parts that were added to a
// [catalog.Catalog] take part like any other; [Audit] serves a single run on a
// problem of your own.
package compare

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
)

// MaxSettings is the most settings that one comparison may have.
const MaxSettings = 200

// Settings say what to compare. With neither Specs nor a Grid they give a tour
// of the built-in relations. The plain hosts are added as baselines.
type Settings struct {
	// Problems choose the suite, the problems, the budget and the seed. Their
	// Algorithms are ignored.
	Problems bench.Settings
	// Specs are settings written out, as for [catalog.Catalog.Build]. They come
	// after those of Grid. The first setting with a model is the reference:
	// the others are tested against it, and every relation is tried on its pools.
	Specs []string
	Grid  Grid
	// Sweeps choose the levels at which relations are tried on identical pools, each
	// as in "tau:tau=0.01,0.1". The option is the relation's own, or alpha. Without
	// one, your relation's first positive option runs from a quarter to four times its default.
	Sweeps []string
	// Catalog holds the parts. Nil means the built-in ones.
	Catalog *catalog.Catalog
	// Observe, if set, sees each generation of each run that is made.
	// Concurrent runs call it concurrently.
	Observe func(bench.Job, Generation)
}

// Comparison is a checked set of runs.
type Comparison struct {
	problems  bench.Settings
	parts     *catalog.Catalog
	rungs     []rung
	contests  []contest
	benchmark *bench.Benchmark
}

// contest holds the settings for the problems with one number of objectives.
type contest struct {
	objectives int
	entrants   []entrant
	reference  string
}

type entrant struct {
	spec, plain string
	oracle      bool
}

// New checks the settings. Its errors say what is valid.
func New(settings Settings) (*Comparison, error) {
	c := &Comparison{problems: settings.Problems, parts: settings.Catalog}
	if c.parts == nil {
		c.parts = catalog.New()
	}
	counts, err := c.objectiveCounts()
	if err != nil {
		return nil, err
	}
	if c.rungs, err = allRungs(c.parts, settings.Sweeps); err != nil {
		return nil, err
	}
	specs := settings.specs(counts)
	if len(settings.Grid.Taus) > 0 && !slices.ContainsFunc(specs, func(spec string) bool { return strings.Contains(spec, "tau=") }) {
		return nil, errors.New("levels of tau are given, but no chain holds tau; add the chain tau+f")
	}
	if len(specs) > MaxSettings {
		return nil, fmt.Errorf("a comparison takes at most %d settings; vary one factor at a time", MaxSettings)
	}
	all := slices.Clone(specs) // and their plain hosts
	for _, objectives := range counts {
		contest, err := c.newContest(objectives, specs)
		if err != nil {
			return nil, err
		}
		c.contests = append(c.contests, contest)
		all = append(all, list.Map(contest.entrants, func(e entrant) string { return e.spec })...)
	}
	c.problems.Algorithms = list.Map(distinct(all), func(spec string) bench.Algorithm { return c.algorithm(spec, settings.Observe) })
	if c.benchmark, err = bench.New(c.problems); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(c.contests, func(k contest) bool { return k.reference != "" }) {
		return nil, errors.New("no setting has a model, so there is nothing to audit; add a chain such as uf")
	}
	return c, nil
}

// objectiveCounts checks the problems, and lists their numbers of objectives.
func (c *Comparison) objectiveCounts() ([]int, error) {
	c.problems.Algorithms = []bench.Algorithm{{
		Name: "none", New: func(problems.Task, uint64) (algorithm.Optimizer, error) { return nil, nil },
	}}
	benchmark, err := bench.New(c.problems)
	if err != nil {
		return nil, err
	}
	c.problems = benchmark.Settings()
	return distinct(list.Map(c.problems.Functions, func(function int) int {
		return bbob.ID{Suite: c.problems.Suite, Function: function, Instance: 1, Dimension: 2}.Objectives()
	})), nil
}

func (s Settings) specs(objectiveCounts []int) []string {
	var specs []string
	for _, objectives := range objectiveCounts {
		host := catalog.UsualHost(objectives)
		if !s.Grid.isZero() {
			specs = append(specs, s.Grid.specs(host)...)
		} else if len(s.Specs) == 0 {
			specs = append(specs, tour(host)...)
		}
	}
	return distinct(append(specs, s.Specs...))
}

// newContest takes the specs that suit the number of objectives, then their hosts.
func (c *Comparison) newContest(objectives int, specs []string) (contest, error) {
	result := contest{objectives: objectives}
	run := catalog.Run{
		Task:  problems.Task{Space: problems.Cube(2, 0, 1), Objectives: objectives},
		Truth: func([]float64) []float64 { return make([]float64, objectives) },
	}
	specs = slices.Clone(specs)
	for i := 0; i < len(specs); i++ {
		config, err := c.parts.Config(specs[i], run)
		if err != nil {
			return result, err
		}
		if _, err := c.parts.Build(specs[i], run); errors.Is(err, catalog.ErrObjectives) {
			continue
		} else if err != nil {
			return result, err
		}
		e := entrant{spec: specs[i], plain: specs[i]}
		if config.Model != nil {
			_, refused := c.parts.Config(e.spec, catalog.Run{Task: run.Task})
			e.oracle = refused != nil // It cannot do without the truth.
			e.plain = c.parts.PlainHost(e.spec, run)
			if !slices.Contains(specs, e.plain) {
				specs = append(specs, e.plain)
			}
			result.reference = cmp.Or(result.reference, e.spec)
		}
		result.entrants = append(result.entrants, e)
	}
	return result, nil
}

// Benchmark returns the audited runs. Its algorithms are named by their SPECs,
// and those as Settings.Specs give the same comparison again.
func (c *Comparison) Benchmark() *bench.Benchmark { return c.benchmark }

// Run makes the runs that dir does not hold yet, as [bench.Benchmark.Run] does,
// and summarises all of them. [Results.Write] then saves the table and report.
func (c *Comparison) Run(ctx context.Context, dir string, options bench.Options) (*Results, error) {
	records, err := c.benchmark.Run(ctx, dir, options)
	if err != nil {
		return nil, err
	}
	return c.Summarize(records)
}

func (c *Comparison) algorithm(spec string, observe func(bench.Job, Generation)) bench.Algorithm {
	start := func(problem *bbob.Problem, task problems.Task, seed uint64) (algorithm.Optimizer, func() (json.RawMessage, error), error) {
		run := catalog.Run{
			Task: task, Seed: seed, Budget: c.problems.Budget * problem.ID.Dimension,
			Truth: func(x []float64) []float64 { return problem.Values(nil, x) },
		}
		config, err := c.parts.Config(spec, run)
		if err != nil {
			return nil, nil, err
		}
		a := &auditor{Audit: NewAudit(config, run.Truth), problem: problem}
		if c.isReference(spec, task.Objectives) {
			if a.found.Probes, err = newProbes(c.rungs, c.parts, run, config.Trusting); err != nil {
				return nil, nil, err
			}
		}
		config.Trace = func(t sapeo.Trace) {
			g := a.observe(t)
			if observe != nil {
				observe(bench.Job{Algorithm: spec, ID: problem.ID}, g)
			}
		}
		optimizer, err := sapeo.New(task, config)
		return optimizer, func() (json.RawMessage, error) { return json.Marshal(a.findings()) }, err
	}
	return bench.Algorithm{Name: spec, Audit: start, Suffices: c.suffices}
}

func (c *Comparison) isReference(spec string, objectives int) bool {
	return slices.ContainsFunc(c.contests, func(k contest) bool { return k.objectives == objectives && k.reference == spec })
}

// suffices reports whether a run that a folder holds was audited, with all the probes now wanted of it.
func (c *Comparison) suffices(record bench.Record) bool {
	var found findings
	if json.Unmarshal(record.Extra, &found) != nil {
		return false
	}
	unprobed := func(r rung) bool { return found.probe(r) == nil }
	return !c.isReference(record.Algorithm, record.Objectives()) || !slices.ContainsFunc(c.rungs, unprobed)
}

// distinct returns the first occurrence of each value, in order.
func distinct[T comparable](values []T) []T {
	groups := list.Groups(values, func(v T) T { return v })
	return list.Map(groups, func(group []T) T { return group[0] })
}
