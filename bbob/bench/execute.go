package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/problems"
)

// Record is the summary of one run, and a row of runs.csv.
type Record struct {
	Algorithm string `json:"algorithm"`
	bbob.ID
	// Repeat is as in [Job].
	Repeat int `json:"repeat,omitempty"`
	// Budget is the evaluations allowed, and Evaluations those made.
	Budget      int `json:"budget"`
	Evaluations int `json:"evaluations"`
	// Hits holds the runtime for each of [bbob.ID.Targets], or 0 for never. It is
	// nil where the problem is not [bbob.ID.Scored].
	Hits []int `json:"hits"`
	// Delta is the final Δ, as COCO logs it.
	Delta float64 `json:"delta"`
	// CPUSeconds is the processor time of the run's own thread. It includes
	// the function and the logging, but not background garbage collection.
	CPUSeconds float64          `json:"cpu_seconds"`
	Stop       algorithm.Reason `json:"stop"`
	// Failure is the error that ended the run, if one did.
	Failure string `json:"failure,omitempty"`
	// Worker names who made the run, if [Options.Execute] says so.
	Worker string `json:"worker,omitempty"`
	// Extra holds the findings of [Algorithm.Audit].
	Extra json.RawMessage `json:"extra,omitempty"`
}

func (r Record) job() Job { return Job{r.Algorithm, r.ID, r.Repeat} }

// Result is all that a run leaves behind. It can be sent as JSON.
type Result struct {
	Record Record      `json:"record"`
	Log    cocolog.Log `json:"log"`
}

// Failed returns the result of a job that could not be run at all.
func (b *Benchmark) Failed(job Job, reason error) Result {
	record := Record{
		Algorithm: job.Algorithm, ID: job.ID, Repeat: job.Repeat, Budget: b.settings.Budget * job.Dimension,
		Stop: algorithm.Failed, Failure: reason.Error(),
	}
	if job.Scored() {
		record.Hits = make([]int, len(job.Targets()))
	}
	return Result{record, cocolog.Log{ID: job.ID}}
}

// Execute makes one run in memory. It returns an error only if ctx ends or the
// job is not one of this benchmark; an optimiser's error is in the record.
func (b *Benchmark) Execute(ctx context.Context, job Job) (Result, error) {
	return b.Follow(ctx, job, func(Step) bool { return true })
}

// Step is an evaluation that has been made, and that its optimiser is about to be told.
type Step struct {
	Optimizer algorithm.Optimizer
	X         []float64
	// Outcome is what the optimiser will hear, and Delta the run's Δ with it.
	Outcome problems.Outcome
	Delta   float64
}

// Follow is [Benchmark.Execute] with a watcher, which sees each step and says whether to go on.
func (b *Benchmark) Follow(ctx context.Context, job Job, watch func(Step) (more bool)) (Result, error) {
	if !b.has(job) {
		return Result{}, fmt.Errorf("%s on %s is not part of this benchmark", job.Algorithm, job.Stem())
	}
	return b.run(ctx, job, watch)
}

func (b *Benchmark) run(ctx context.Context, job Job, watch func(Step) bool) (Result, error) {
	s := b.settings
	problem, err := bbob.New(job.ID)
	if err != nil {
		return Result{}, err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	started := threadTime()

	record := Record{Algorithm: job.Algorithm, ID: job.ID, Repeat: job.Repeat, Budget: s.Budget * job.Dimension}
	recorder := cocolog.NewRecorder(problem)
	optimizer, findings, err := s.start(b.algorithm(job.Algorithm), problem, job.Repeat)
	if err == nil {
		record.Stop, err = optimize(ctx, problem.Seeded(s.seedFor(job.ID, job.Repeat)), optimizer, recorder, record.Budget, watch)
	}
	if err == nil && findings != nil {
		record.Extra, err = findings()
	}
	if err != nil && ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	if err != nil {
		record.Stop, record.Failure = algorithm.Failed, err.Error()
	}
	record.Evaluations, record.Hits = recorder.Scorer().Evaluations(), recorder.Scorer().Hits()
	record.CPUSeconds = (threadTime() - started).Seconds()
	log := recorder.Log()
	record.Delta = log.Delta
	return Result{record, log}, nil
}

func optimize(ctx context.Context, problem *bbob.Problem, optimizer algorithm.Optimizer, recorder *cocolog.Recorder, budget int, watch func(Step) bool) (algorithm.Reason, error) {
	var misuse, failure error
	more, succeeded := true, false
	observed := problems.New(problem.Task(), func(_ context.Context, x []float64) (problems.Outcome, error) {
		outcome, values, err := problem.Measure(x)
		if err != nil && !errors.Is(err, bbob.ErrFailed) {
			misuse = err
			return outcome, err
		}
		recorder.Observe(x, values)
		more = watch(Step{optimizer, x, outcome, recorder.Scorer().Delta()})
		failure, succeeded = err, succeeded || err == nil
		return outcome, err
	})
	result, err := algorithm.Run(ctx, observed, optimizer, algorithm.Settings{
		Budget: budget,
		Observe: func(algorithm.Trial) algorithm.Reason {
			switch {
			case misuse != nil:
				return algorithm.Failed
			case recorder.Scorer().Done():
				return algorithm.TargetReached
			case !more:
				return algorithm.BudgetSpent
			}
			return ""
		},
	})
	if misuse != nil {
		err = misuse
	} else if failure != nil && !succeeded {
		err = fmt.Errorf("no point could be measured, and at the last %w", failure)
	}
	return result.Stop, err
}

// seedFor hashes the problem, so that the seed tells an optimiser nothing about it.
func (s Settings) seedFor(id bbob.ID, repeat int) uint64 {
	const stride = 0x9e3779b97f4a7c15 // so that no repeat is the first run of a nearby seed
	return rand.NewPCG(s.Seed+stride*uint64(repeat), uint64(id.Instance)<<32|uint64(id.Function)<<16|uint64(id.Dimension)).Uint64()
}

// Check returns an error if the result is not that of this job.
func (job Job) Check(result Result) error {
	if result.Record.job() != job || result.Log.ID != job.ID || result.Log.Evaluations != result.Record.Evaluations {
		return fmt.Errorf("the result for %s on %v belongs to another run", job.Algorithm, job.ID)
	}
	return nil
}
