package compare

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sapeo-go/sapeo/bbob/bench"
)

// WriteTraces saves a row per generation of each run, as
// dir/traces/SETTING/PROBLEM.csv. A benchmark keeps only totals, so it makes
// the runs again, jobs at a time, except those whose file is there.
func (c *Comparison) WriteTraces(ctx context.Context, dir string, jobs int) error {
	if err := c.benchmark.Check(dir); err != nil {
		return err
	}
	runs, ctx := errgroup.WithContext(ctx)
	runs.SetLimit(cmp.Or(jobs, runtime.GOMAXPROCS(0)))
	algorithms := slices.Concat(bench.Held(dir), c.benchmark.Settings().Algorithms)
	for _, job := range c.benchmark.Jobs() {
		folder := algorithms[slices.IndexFunc(algorithms, func(a bench.Algorithm) bool { return a.Name == job.Algorithm })].Folder
		path := filepath.Join(dir, bench.TracesFolder, folder, job.Stem()+".csv")
		if _, missing := os.Stat(path); missing != nil {
			runs.Go(func() error { return c.trace(ctx, job, path) })
		}
	}
	return runs.Wait()
}

// trace makes one run again, as a benchmark of its own.
func (c *Comparison) trace(ctx context.Context, job bench.Job, path string) error {
	var generations []Generation
	settings := c.problems
	settings.Functions, settings.Dimensions, settings.Instances = []int{job.Function}, []int{job.Dimension}, []int{job.Instance}
	settings.Algorithms = []bench.Algorithm{c.algorithm(job.Algorithm, func(_ bench.Job, g Generation) { generations = append(generations, g) })}
	benchmark, err := bench.New(settings)
	if err != nil {
		return err
	}
	if _, err := benchmark.Execute(ctx, job); err != nil {
		return err
	}
	return writeTrace(path, job.Objectives(), generations)
}

// writeTrace leaves the whole file or none.
func writeTrace(path string, objectives int, generations []Generation) error {
	var text bytes.Buffer
	text.WriteString("generation,evaluations,model,offspring,by_threshold,undecided," +
		"pairs,ordered,wrong,expected_wrong,selection_errors,selection_bound,intervals,covered")
	for k := range objectives {
		fmt.Fprintf(&text, ",epsilon%d", k+1)
	}
	text.WriteString(",spot_checks")
	for _, g := range generations {
		fmt.Fprintf(&text, "\n%d,%d,%d,%d,%d,%d,%d,%d,%d,%.6g,%d,%g,%d,%d", g.Number, g.Evaluations, g.Generations,
			g.Offspring, g.ByThreshold, g.Undecided, g.Pairs.Total, g.Pairs.Ordered, g.Pairs.Wrong, g.Pairs.Expected,
			g.Errors, g.ErrorBound, g.Intervals, g.Covered)
		for k := range objectives {
			text.WriteByte(',')
			if g.Epsilon != nil {
				fmt.Fprint(&text, g.Epsilon[k])
			}
		}
		fmt.Fprint(&text, ",", g.SpotChecks)
	}
	text.WriteByte('\n')
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(path+".draft", text.Bytes(), 0o666); err != nil {
		return err
	}
	return os.Rename(path+".draft", path)
}
