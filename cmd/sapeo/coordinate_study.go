package main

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
	Outputs map[string]float64 `json:"outputs"`
	Seconds float64            `json:"seconds"`
	// Surplus takes the place of the outputs.
	Surplus *program.SurplusError `json:"surplus,omitempty"`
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
	return problems.Outcome{Objectives: values[:m:m], Constraints: values[m:]}, nil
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
	late := make([]study.Late, len(held))
	for i, r := range held {
		var job evaluationJob
		var value evaluationValue
		if json.Unmarshal(r.Job, &job) == nil && json.Unmarshal(r.Value, &value) == nil {
			late[i] = study.Late{Identity: r.Owner, Record: journal.Record{
				ID: job.ID, Variables: job.Variables, Outputs: value.Outputs, Seconds: value.Seconds, Worker: r.Worker.Name,
			}}
		}
	}
	noLock, _ := cmd.Flags().GetBool("no-lock")
	settled, err := study.RecordLate(definition, study.Options{NoLock: noLock}, late)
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

// remoteStudy is the problem of a study whose evaluations workers make.
type remoteStudy struct {
	study       *study.Study
	coordinator *cluster.Coordinator
	// abort ends the run for a fault of the cluster, and leaves its points pending.
	abort context.CancelCauseFunc

	mutex sync.Mutex
	// jobs has those under way by ID, and withdrawn the IDs to retract.
	jobs      map[int]evaluationJob
	withdrawn []int
	surplus   []error
	// finish is the coordinator's Finish, done once.
	finish func() error
}

// study drives an open study, whose evaluations workers make.
func (c *coordination) study(cmd *cobra.Command, s *study.Study, bar *progress, drive func(problems.Problem, func(study.Evaluation)) error) error {
	description, err := studyWork(s.Definition)
	if err != nil {
		return err
	}
	r := &remoteStudy{study: s, jobs: map[int]evaluationJob{}}
	c.config.Dir, c.config.Owner, c.config.Work = clusterFolder(s.Definition), s.Identity(), description
	c.config.Admit, c.config.Withdraw = admitFiles(s.Definition), r.withdraw
	if s.Definition.Persistent {
		c.config.Concluded = r.concluded
	}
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
	r.finish = sync.OnceValue(r.coordinator.Finish)

	interrupted := cmd.Context()
	var ctx context.Context
	ctx, r.abort = context.WithCancelCause(interrupted)
	defer r.abort(nil)
	cmd.SetContext(ctx)
	problem := problems.New(s.Task(), r.evaluate)
	if s.Definition.Persistent {
		problem = persistentStudy{problem, r}
	}
	err = drive(problem, r.recorded)
	switch {
	case ctx.Err() != nil && interrupted.Err() == nil:
		return setupAsUsage(context.Cause(ctx))
	case err == nil || errors.Is(err, study.ErrFailing):
		return errors.Join(err, r.finish())
	}
	return err
}

func (r *remoteStudy) evaluate(ctx context.Context, x []float64) (_ problems.Outcome, err error) {
	remote := study.RemoteOf(ctx)
	job := evaluationJob{program.ID(ctx), x, remote.Variables}
	r.mutex.Lock()
	r.jobs[job.ID] = job
	r.mutex.Unlock()

	var value evaluationValue
	remote.Worker, err = r.coordinator.Do(ctx, job, &value)
	remote.Seconds = value.Seconds
	switch {
	case value.Surplus != nil:
		r.coordinator.Forget(job) // The point stays pending, and must be run anew.
		err = fmt.Errorf("worker %s: %w", remote.Worker, value.Surplus)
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
