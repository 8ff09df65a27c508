package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/problems"
)

// Record is the summary of one run, and a row of runs.csv.
type Record struct {
	Algorithm string `json:"algorithm"`
	bbob.ID
	// Budget is the evaluations allowed, and Evaluations those made.
	Budget      int `json:"budget"`
	Evaluations int `json:"evaluations"`
	// Hits holds the runtime for each of [bbob.ID.Targets], or 0 for never. It is
	// nil where the problem is not [bbob.ID.Scored].
	Hits []int `json:"hits"`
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

func (r Record) job() Job { return Job{r.Algorithm, r.ID} }

// Result is all that a run leaves behind. It can be sent as JSON.
type Result struct {
	Record Record      `json:"record"`
	Log    cocolog.Log `json:"log"`
}

// Failed returns the result of a job that could not be run at all.
func (b *Benchmark) Failed(job Job, reason error) Result {
	record := Record{
		Algorithm: job.Algorithm, ID: job.ID, Budget: b.settings.Budget * job.Dimension,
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
	s := b.settings
	i := slices.IndexFunc(s.Algorithms, func(a Algorithm) bool { return a.Name == job.Algorithm })
	if i < 0 || job.Suite != s.Suite || !slices.Contains(s.Functions, job.Function) ||
		!slices.Contains(s.dimensionsOf(job.Function), job.Dimension) || !slices.Contains(s.Instances, job.Instance) {
		return Result{}, fmt.Errorf("%s on %v is not part of this benchmark", job.Algorithm, job.ID)
	}
	problem, err := bbob.New(job.ID)
	if err != nil {
		return Result{}, err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	started := threadTime()

	record := Record{Algorithm: job.Algorithm, ID: job.ID, Budget: s.Budget * job.Dimension}
	recorder := cocolog.NewRecorder(problem)
	optimizer, findings, err := s.start(s.Algorithms[i], problem)
	if err == nil {
		record.Stop, err = optimize(ctx, problem.Seeded(s.seedFor(job.ID)), optimizer, recorder, record.Budget)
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
	return Result{record, recorder.Log()}, nil
}

func optimize(ctx context.Context, problem *bbob.Problem, optimizer algorithm.Optimizer, recorder *cocolog.Recorder, budget int) (algorithm.Reason, error) {
	var misuse error
	observed := problems.New(problem.Task(), func(_ context.Context, x []float64) (outcome problems.Outcome, _ error) {
		var values []float64
		if outcome, values, misuse = problem.Measure(x); misuse == nil {
			recorder.Observe(x, values)
		}
		return outcome, misuse
	})
	result, err := algorithm.Run(ctx, observed, optimizer, algorithm.Settings{
		Budget: budget,
		Observe: func(algorithm.Trial) algorithm.Reason {
			switch {
			case misuse != nil:
				return algorithm.Failed
			case recorder.Scorer().Done():
				return algorithm.TargetReached
			}
			return ""
		},
	})
	if misuse != nil {
		err = misuse
	}
	return result.Stop, err
}

// seedFor hashes the problem, so that the seed tells an optimiser nothing about it.
func (s Settings) seedFor(id bbob.ID) uint64 {
	return rand.NewPCG(s.Seed, uint64(id.Instance)<<32|uint64(id.Function)<<16|uint64(id.Dimension)).Uint64()
}

// Check returns an error if the result is not that of this job.
func (job Job) Check(result Result) error {
	if result.Record.job() != job || result.Log.ID != job.ID || result.Log.Evaluations != result.Record.Evaluations {
		return fmt.Errorf("the result for %s on %v belongs to another run", job.Algorithm, job.ID)
	}
	return nil
}
