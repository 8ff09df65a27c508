package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/cmd/sapeo/internal/cluster"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// evaluationJob is a point of a study. Its ID tells repeats of a noisy point apart.
// Job and value have their numbers by name, as the journal has, so that they keep
// their meaning when the study is edited before they are recorded.
type evaluationJob struct {
	ID        int                        `json:"id"`
	X         []float64                  `json:"x"`
	Variables map[string]json.RawMessage `json:"variables"`
}

type evaluationValue struct {
	Outputs   map[string]float64         `json:"outputs"`
	Residuals map[string]journal.Numbers `json:"residuals,omitempty"`
	Seconds   float64                    `json:"seconds"`
}

func (v evaluationValue) outcome(definition *study.Definition) (problems.Outcome, error) {
	var values []float64
	for _, name := range definition.OutputNames() {
		value, ok := v.Outputs[name]
		if !ok {
			return problems.Outcome{}, fmt.Errorf("the worker's answer lacks %s", name)
		}
		values = append(values, value)
	}
	m := len(definition.Objectives)
	residuals, err := definition.ListResiduals(v.Residuals)
	return problems.Outcome{Objectives: values[:m:m], Constraints: values[m:], Residuals: residuals}, err
}

func clusterFolder(definition *study.Definition) string { return definition.StatePath(".cluster") }

// recordLate takes in what workers have finished since the last run of a study. It
// comes before every run, on a cluster or not, and whatever has been edited.
func (c *coordination) recordLate(cmd *cobra.Command, definition *study.Definition) error {
	inbox, err := cluster.Collect(cmd.Context(), clusterFolder(definition), c.config.Endpoint)
	if err != nil {
		return setupAsUsage(err)
	}
	held, err := inbox.Results()
	if err != nil || len(held) == 0 {
		return err
	}
	// An objection must outlast the results that it doubts.
	slices.SortStableFunc(held, func(a, b cluster.Result) int { return len(b.Job) - len(a.Job) })
	noLock, _ := cmd.Flags().GetBool("no-lock")
	settled, err := study.RecordLate(definition, study.Options{NoLock: noLock}, list.Map(held, lateResult))
	if err != nil {
		return err
	}
	foreign := 0
	for i, r := range held {
		if settled[i] {
			inbox.Remove(r)
		} else if r.Failure == "" {
			foreign++
		}
	}
	if foreign > 0 {
		definition.Notify(fmt.Sprintf("%s keeps %d results of an earlier journal or command, which this study does not use", inbox, foreign))
	}
	return nil
}

// lateResult ignores what is malformed, which then answers no request.
func lateResult(r cluster.Result) study.Late {
	late := study.Late{Identity: r.Owner, Record: journal.Record{Worker: r.Worker.Name}}
	if r.Job == nil {
		for _, e := range surplusIn(r).Doubtful {
			late.Doubtful = append(late.Doubtful, e.ID)
		}
		return late
	}
	var job evaluationJob
	var value evaluationValue
	if json.Unmarshal(r.Job, &job) == nil && json.Unmarshal(r.Value, &value) == nil {
		late.Record.ID, late.Record.Variables = job.ID, job.Variables
		late.Record.Outputs, late.Record.Residuals, late.Record.Seconds = value.Outputs, value.Residuals, value.Seconds
	}
	return late
}

// surplusIn reads an objection.
func surplusIn(r cluster.Result) *program.SurplusError {
	surplus := new(program.SurplusError)
	_ = json.Unmarshal(r.Value, surplus) // Even without its details it ends the run.
	return surplus
}

// remoteStudy is the problem of a study whose evaluations workers make.
type remoteStudy struct {
	study       *study.Study
	task        problems.Task
	coordinator *cluster.Coordinator
	// abort ends the run for a fault of the cluster, and leaves its points pending.
	abort context.CancelCauseFunc
	// trusted ends once a worker has found its persistent program's answers shifted.
	trusted  context.Context
	distrust context.CancelCauseFunc

	mutex sync.Mutex
	// jobs has those under way by ID, and withdrawn the IDs to retract.
	jobs      map[int]evaluationJob
	withdrawn []int
	surplus   []*program.SurplusError
}

// study drives an open study, whose evaluations workers make.
func (c *coordination) study(cmd *cobra.Command, s *study.Study, bar *progress, drive func(problems.Problem, func(study.Evaluation)) error) error {
	description, err := studyWork(s.Definition)
	if err != nil {
		return err
	}
	r := &remoteStudy{study: s, task: s.Task(), jobs: map[int]evaluationJob{}}
	r.trusted, r.distrust = context.WithCancelCause(context.Background())
	defer r.distrust(nil)
	c.config.Dir, c.config.Owner, c.config.Work = clusterFolder(s.Definition), s.Identity(), description
	c.config.Admit, c.config.Withdraw, c.config.Object = admitFiles(s.Definition), r.withdraw, r.object
	c.config.Roster = func(workers, slots int) {
		note := describeRoster(workers, slots)
		if slots > s.Definition.Workers {
			note += fmt.Sprintf(" (the study uses %d at once; --workers raises that)", s.Definition.Workers)
		}
		bar.setWorkers(note)
	}
	path, err := filepath.Abs(s.Definition.Path)
	if err != nil {
		return err
	}
	if r.coordinator, err = c.start(cmd, bar, path); err != nil {
		return err
	}
	defer r.coordinator.Close()

	interrupted := cmd.Context()
	var ctx context.Context
	ctx, r.abort = context.WithCancelCause(interrupted)
	defer r.abort(nil)
	cmd.SetContext(ctx)
	err = drive(r, r.recorded)
	switch {
	case ctx.Err() != nil && interrupted.Err() == nil:
		return setupAsUsage(context.Cause(ctx))
	case err == nil || errors.Is(err, study.ErrFailing) || errors.As(err, new(*program.SurplusError)):
		return errors.Join(err, r.coordinator.Finish())
	}
	return err
}

func (r *remoteStudy) Task() problems.Task { return r.task }

func (r *remoteStudy) Evaluate(ctx context.Context, x []float64) (_ problems.Outcome, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(r.trusted, func() { cancel(context.Cause(r.trusted)) })()
	remote := study.RemoteOf(ctx)
	job := evaluationJob{program.ID(ctx), x, remote.Variables}
	r.mutex.Lock()
	r.jobs[job.ID] = job
	r.mutex.Unlock()

	var value evaluationValue
	remote.Worker, err = r.coordinator.Do(ctx, job, &value)
	remote.Seconds = value.Seconds
	switch {
	case err == nil:
		return value.outcome(r.study.Definition)
	case errors.As(err, new(cluster.JobError)):
	case ctx.Err() == nil:
		r.abort(err)
	case errors.Is(context.Cause(ctx), study.ErrSettled):
		r.coordinator.Forget(job)
	}
	return problems.Outcome{}, err
}

func (r *remoteStudy) object(objection cluster.Result) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	surplus := surplusIn(objection)
	r.surplus = append(r.surplus, surplus)
	r.distrust(fmt.Errorf("on worker %s, %w", objection.Worker.Name, surplus))
}

// Finish has the workers' persistent programs checked, unless they are to go on for
// the next coordinator.
func (r *remoteStudy) Finish(ctx context.Context) error {
	if r.study.Definition.Persistent && ctx.Err() == nil {
		_ = r.coordinator.Dismiss(ctx) // The next run takes in any later objection.
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return program.MergeSurplus(r.surplus)
}

func (r *remoteStudy) withdraw(results []cluster.Result) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, result := range results {
		var job evaluationJob
		if json.Unmarshal(result.Job, &job) == nil {
			r.withdrawn = append(r.withdrawn, job.ID)
		}
	}
}

// recorded runs in the study's turn, so it also retracts what was withdrawn.
func (r *remoteStudy) recorded(e study.Evaluation) {
	r.mutex.Lock()
	job, withdrawn := r.jobs[e.ID], r.withdrawn
	delete(r.jobs, e.ID)
	r.withdrawn = nil
	r.mutex.Unlock()

	r.coordinator.Forget(job)
	if len(withdrawn) == 0 {
		return
	}
	if _, err := r.study.Retract(withdrawn...); err != nil {
		r.abort(err)
		return
	}
	slices.Sort(withdrawn)
	r.study.Definition.Notify(fmt.Sprintf("that worker's evaluations %v are retracted, and cost no budget", withdrawn))
}
