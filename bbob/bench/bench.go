// Package bench runs optimisers on the suites of package bbob, concurrently
// and repeatably, into a folder of COCO logs and a table of runtimes.
//
// A run ends at its budget or at the final target. Its result depends on the
// [Settings] alone. An interrupted benchmark continues when it is run again,
// and a larger one in the same folder makes only the runs that are missing.
package bench

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/list"
)

// Benchmark is a checked set of runs.
type Benchmark struct {
	settings Settings
	jobs     []Job
	skipped  []error
}

// Job names one run.
type Job struct {
	Algorithm string `json:"algorithm"`
	bbob.ID
	// Repeat counts the earlier runs of the algorithm on the problem.
	Repeat int `json:"repeat,omitempty"`
}

// Stem names the job among its algorithm's, in a way that suits a file.
func (job Job) Stem() string {
	if job.Repeat == 0 {
		return job.String()
	}
	return fmt.Sprintf("%v_r%02d", job.ID, job.Repeat+1)
}

// New checks the settings, and that each algorithm accepts its problems. In a
// suite that mixes numbers of objectives, accepting some of them is enough.
func New(settings Settings) (*Benchmark, error) {
	s := settings.withDefaults()
	if err := s.validate(); err != nil {
		return nil, err
	}
	s.Functions = slices.DeleteFunc(s.Functions, func(function int) bool { return len(s.dimensionsOf(function)) == 0 })
	b := &Benchmark{settings: s}
	for _, a := range s.Algorithms {
		functions, refusals := s.accepted(a)
		if len(functions) == 0 {
			return nil, refusals[0]
		}
		b.skipped = append(b.skipped, refusals...)
		for _, dimension := range s.Dimensions {
			for _, function := range list.Filter(functions, func(function int) bool { return s.has(function, dimension) }) {
				for _, instance := range s.Instances {
					for repeat := range s.Repeats {
						b.jobs = append(b.jobs, Job{a.Name, s.id(function, instance, dimension), repeat})
					}
				}
			}
		}
	}
	return b, nil
}

// accepted tries the algorithm on one function for each number of objectives.
func (s Settings) accepted(a Algorithm) (functions []int, refusals []error) {
	accepts := map[int]bool{}
	for _, function := range s.Functions {
		objectives := s.id(function, 1, 2).Objectives()
		if _, tried := accepts[objectives]; !tried {
			err := s.try(a, function)
			if accepts[objectives] = err == nil; err != nil {
				refusals = append(refusals, err)
			}
		}
		if accepts[objectives] {
			functions = append(functions, function)
		}
	}
	return functions, refusals
}

func (s Settings) try(a Algorithm, function int) error {
	for _, dimension := range s.dimensionsOf(function) {
		problem, err := bbob.New(s.id(function, s.Instances[0], dimension))
		if err == nil {
			_, _, err = s.start(a, problem, 0)
		}
		if err != nil && a.catalog == nil { // A catalog names the SPEC itself.
			err = fmt.Errorf("algorithm %q: %w", a.Name, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Settings returns the settings with their defaults, to be read only.
func (b *Benchmark) Settings() Settings { return b.settings }

// Jobs returns the runs, by algorithm, dimension, function, instance and repeat.
func (b *Benchmark) Jobs() []Job { return slices.Clone(b.jobs) }

func (b *Benchmark) algorithm(name string) Algorithm {
	return b.settings.Algorithms[b.settings.index(name)]
}

// has reports whether the settings name the job.
func (b *Benchmark) has(job Job) bool {
	s := b.settings
	return s.index(job.Algorithm) >= 0 && job.Suite == s.Suite && slices.Contains(s.Functions, job.Function) &&
		slices.Contains(s.dimensionsOf(job.Function), job.Dimension) && slices.Contains(s.Instances, job.Instance) &&
		job.Repeat >= 0 && job.Repeat < s.Repeats
}

// Skipped returns the reasons why algorithms leave out some of the functions.
func (b *Benchmark) Skipped() []error { return slices.Clone(b.skipped) }

// Fingerprint is the same for benchmarks with the same settings and version of
// this module, whose runs are interchangeable.
func (b *Benchmark) Fingerprint() string {
	text, _ := json.Marshal(b.manifest()) // Checked settings always encode.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// Options say how to run a benchmark. They do not change its results.
type Options struct {
	// Jobs is the number of runs under way at once. Zero means one per processor.
	Jobs int
	// Progress, if set, is called at the start and after each run, never concurrently.
	Progress func(done, total int)
	// Command is kept in the folder as the way to repeat the benchmark.
	Command string
	// Execute, if set, replaces [Benchmark.Execute], to run jobs elsewhere.
	Execute func(context.Context, Job) (Result, error)
	// Saved, if set, is called once the folder holds a job's result, concurrently.
	Saved func(Job)
	// Earlier says how to treat the runs that another build of the program made.
	Earlier Earlier
	// SetAside, if set, hears that outdated runs were moved to a folder within the benchmark's.
	SetAside func(runs int, dir string)
}

// Run makes the runs that dir does not hold yet, and returns the records of those
// that it then holds, in the order of [Benchmark.Jobs]. It writes runs.csv,
// settings.json and a folder of COCO logs per algorithm.
//
// The folder may hold other runs of the same suite, seed and bound, which stay.
// A larger budget than the folder's sets aside the runs that it would change.
//
// A run whose optimiser fails is recorded as far as it came and the others go
// on; Run then returns an error too, and tries that run again next time.
// An error that matches [ErrFolder] means that dir was left untouched.
func (b *Benchmark) Run(ctx context.Context, dir string, options Options) ([]Record, error) {
	if options.Jobs < 0 {
		return nil, fmt.Errorf("the number of jobs cannot be %d", options.Jobs)
	}
	if options.Jobs == 0 {
		options.Jobs = runtime.GOMAXPROCS(0)
	}
	if options.Execute == nil {
		options.Execute = b.Execute
	}
	f, err := b.openFolder(ctx, dir, options)
	if err != nil {
		return nil, err
	}
	defer f.close()

	runs, runCtx := errgroup.WithContext(ctx)
	runs.SetLimit(options.Jobs)
	for _, job := range f.missing() {
		if runCtx.Err() != nil {
			break
		}
		runs.Go(func() error {
			result, err := options.Execute(runCtx, job)
			if err == nil {
				err = f.add(job, result)
			}
			if err == nil && options.Saved != nil {
				options.Saved(job)
			}
			return err
		})
	}
	if err = runs.Wait(); ctx.Err() != nil && len(f.missing()) > 0 {
		err = context.Cause(ctx)
	}
	records := f.records()
	return records, errors.Join(err, f.export(), failures(records))
}

func failures(records []Record) error {
	failed := slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return r.Failure == "" })
	if len(failed) == 0 {
		return nil
	}
	first, where := failed[0], ""
	if first.Worker != "" {
		where = " at worker " + first.Worker
	}
	return fmt.Errorf("%d of %d runs failed, first %s on %s%s: %s", len(failed), len(records), first.Algorithm, first.job().Stem(), where, first.Failure)
}
