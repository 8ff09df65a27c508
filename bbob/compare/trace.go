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
	"sync"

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
	var mutex sync.Mutex
	generations := map[bench.Job][]Generation{}
	benchmark, err := c.newBenchmark(func(job bench.Job, g Generation) {
		mutex.Lock()
		defer mutex.Unlock()
		generations[job] = append(generations[job], g)
	})
	if err != nil {
		return err
	}
	runs, ctx := errgroup.WithContext(ctx)
	runs.SetLimit(cmp.Or(jobs, runtime.GOMAXPROCS(0)))
	for _, job := range benchmark.Jobs() {
		folder := benchmark.Settings().Algorithms[slices.Index(c.specs, job.Algorithm)].Folder
		path := filepath.Join(dir, "traces", folder, fmt.Sprint(job.ID, ".csv"))
		if _, err := os.Stat(path); err == nil {
			continue
		}
		runs.Go(func() error {
			if _, err := benchmark.Execute(ctx, job); err != nil {
				return err
			}
			mutex.Lock()
			defer mutex.Unlock()
			defer delete(generations, job)
			return writeTrace(path, job.Objectives(), generations[job])
		})
	}
	return runs.Wait()
}

// writeTrace leaves the whole file or none.
func writeTrace(path string, objectives int, generations []Generation) error {
	var text bytes.Buffer
	text.WriteString("generation,evaluations,model,offspring,by_threshold,undecided," +
		"pairs,ordered,wrong,expected_wrong,selection_errors,selection_bound,intervals,covered")
	for k := range objectives {
		fmt.Fprintf(&text, ",epsilon%d", k+1)
	}
	for _, g := range generations {
		fmt.Fprintf(&text, "\n%d,%d,%d,%d,%d,%d,%d,%d,%d,%.6g,%d,%g,%d,%d", g.Number, g.Evaluations, g.Generations,
			g.Offspring, g.ByThreshold, g.Undecided, g.Pairs.Total, g.Pairs.Ordered, g.Pairs.Wrong, g.Pairs.Expected,
			g.Errors, g.ErrorBound, g.Intervals, g.Covered)
		for k := range objectives {
			if text.WriteByte(','); g.Epsilon != nil {
				fmt.Fprint(&text, g.Epsilon[k])
			}
		}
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
