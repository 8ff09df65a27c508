package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/cmd/sapeo/internal/cluster"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/secret"
	"github.com/sapeo-go/sapeo/problems/program"
)

const maxWorkerSlots = 4096

type workerFlags struct {
	endpoint   cluster.Endpoint
	secret     string
	slots      int
	patience   time.Duration
	ownCommand bool
	ownFiles   []string
}

func workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker [STUDY]",
		Short: "Evaluate for a study or benchmark that was started with --listen or --nats",
		Long: `Join a coordinator, and run its jobs until the work has ended. The coordinator
prints the exact command. On another machine, copy the secret's file there, and
for a study its folder.

A worker runs only the command in its own copy of the study file. It may join or
leave at any time; the jobs that it leaves go to another. It is refused if a file
that the command names or a template differs from the coordinator's, and set aside
if it keeps failing jobs that others run well.`,
		Example: `  sapeo worker --join head:4222 --secret study.cluster/secret --slots 8 study.toml
  sapeo worker --nats nats://queue:4222 --secret results/.cluster/secret`,
		Args: atMost(1),
	}
	var f workerFlags
	flags := cmd.Flags()
	flags.StringVar(&f.endpoint.Address, "join", "", "the `address` of a coordinator started with --listen")
	flags.StringVar(&f.endpoint.URL, "nats", "", "the `URL` of the server of a coordinator started with --nats")
	flags.StringVar(&f.secret, "secret", "", "the `file` that holds the coordinator's secret")
	flags.IntVar(&f.slots, "slots", 0, "jobs at once (default one per processor, and at most the study's workers)")
	flags.DurationVar(&f.patience, "patience", defaultPatience, "how long to stay idle without a coordinator")
	flags.BoolVar(&f.ownCommand, "own-command", false, "accept that this copy of the study has another command than the coordinator's")
	flags.StringArrayVar(&f.ownFiles, "own-file", nil, "accept that this `file` of the command differs from the coordinator's (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("join", "nats")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.secret == "" || f.endpoint.Address == "" && f.endpoint.URL == "" {
			return usagef("a worker needs --secret, and --join or --nats; the coordinator prints the whole command as it starts")
		}
		if f.slots < 0 || f.slots > maxWorkerSlots || f.slots == 0 && flags.Changed("slots") || f.patience <= 0 {
			return usagef("--slots must be 1-%d, and --patience positive", maxWorkerSlots)
		}
		switch err := runWorker(cmd, f, args); {
		case errors.Is(err, cluster.ErrEnded):
			fmt.Fprintln(cmd.ErrOrStderr(), "The work has ended.")
		case errors.Is(err, context.Cause(cmd.Context())):
			fmt.Fprintln(cmd.ErrOrStderr(), "Left; unfinished jobs go to other workers.")
		default:
			return setupAsUsage(err)
		}
		return nil
	}
	return cmd
}

func runWorker(cmd *cobra.Command, f workerFlags, args []string) error {
	secret, err := cluster.ReadSecret(f.secret)
	if err != nil {
		return usage(err)
	}
	say := func(message string) { fmt.Fprintln(cmd.ErrOrStderr(), message) }
	worker, err := cluster.Join(cmd.Context(), f.endpoint, secret, f.patience, say)
	if err != nil {
		return err
	}
	defer worker.Close()
	var offered work
	if err := json.Unmarshal(worker.Work(), &offered); err != nil {
		return err
	}
	serve := func(service cluster.Service) error {
		service.Slots = cmp.Or(f.slots, service.Slots)
		say(fmt.Sprintf("Joined sapeo %s at %v as %s; slots: %d.", offered.Command, f.endpoint, worker.Name(), service.Slots))
		return worker.Serve(cmd.Context(), service)
	}
	if offered.Command == "run" {
		return withDefinition(func(_ *cobra.Command, definition *study.Definition, _ []string) error {
			return serveStudy(offered, definition, f, serve)
		})(cmd, args)
	}
	if len(args) > 0 {
		return usagef("refused: the coordinator runs a benchmark, not the study %s", args[0])
	}
	return serveBenchmark(offered, partsOf(cmd), serve)
}

func studyWork(definition *study.Definition) (work, error) {
	fingerprint, err := definition.Fingerprint()
	// Each worker may have its own key. The environment is left out, as it differs too.
	command := sha256.Sum256(fmt.Appendf(nil, "%q", secret.NewMasker(definition.Command, nil, nil).Command(definition.Command)))
	return work{Command: "run", Fingerprint: fingerprint, Program: fmt.Sprintf("%x", command), Files: definition.Files()}, err
}

func serveStudy(offered work, definition *study.Definition, f workerFlags, serve func(cluster.Service) error) error {
	simulator, err := definition.Program()
	if err != nil {
		return err
	}
	defer simulator.Close()
	switch own, err := studyWork(definition); {
	case err != nil:
		return err
	case own.Fingerprint != offered.Fingerprint:
		return usagef("refused: %s is a different study: its variables or outputs are not the coordinator's", definition.Path)
	case own.Program != offered.Program && !f.ownCommand:
		return usagef("refused: %s has a different command than the coordinator's study; if both measure the same, add --own-command", definition.Path)
	case !maps.Equal(own.Files.Sources, offered.Files.Sources) && !f.ownCommand:
		return usagef("refused: %s has other patterns or files than the coordinator's study; if both measure the same, add --own-command", definition.Path)
	}
	for _, name := range definition.Files().ChangedTemplates(offered.Files) {
		if !slices.Contains(list.Map(f.ownFiles, fileKey), name) {
			return usagef("refused: %w", differs(name))
		}
	}
	e := evaluator{definition: definition, simulator: simulator, paths: commandPaths(definition)}
	return serve(cluster.Service{
		Slots:  min(runtime.GOMAXPROCS(0), max(definition.Workers, 1)),
		Handle: e.handle, Offer: offerFiles(definition, f.ownFiles), Audit: simulator.Finish,
	})
}

// evaluator runs a study's jobs on a worker.
type evaluator struct {
	definition *study.Definition
	simulator  *program.Program
	paths      map[string]string
}

func (e evaluator) handle(ctx context.Context, text json.RawMessage) (any, error) {
	var job evaluationJob
	if err := cmp.Or(json.Unmarshal(text, &job), e.simulator.Task().Space.Check(job.X)); err != nil {
		return nil, cluster.JobError(err.Error())
	}
	succeeded, began := watchOutputs(outputList(e.definition), e.paths), time.Now()
	outcome, err := e.simulator.Evaluate(program.WithID(ctx, job.ID), job.X)
	if errors.As(err, new(*program.SurplusError)) || errors.Is(err, program.ErrCannotStart) {
		return nil, err
	}
	took := max(time.Since(began).Round(time.Microsecond), time.Microsecond)
	value := evaluationValue{Outputs: map[string]float64{}, Seconds: took.Seconds()}
	trial := algorithm.NewTrial(e.simulator.Task(), job.X, outcome, err)
	if trial.Failure != "" {
		return value, cluster.JobError(trial.Failure)
	}
	succeeded()
	value.Residuals = e.definition.NameResiduals(trial.Residuals)
	outputs := slices.Concat(trial.Objectives, trial.Constraints)
	for i, name := range e.definition.OutputNames() {
		value.Outputs[name] = outputs[i]
	}
	return value, nil
}

func serveBenchmark(offered work, parts *catalog.Catalog, serve func(cluster.Service) error) error {
	if offered.Version != version() {
		return usagef("refused: the coordinator is sapeo %s and this worker %s; a benchmark needs the same version throughout", offered.Version, version())
	}
	benchmark, err := rebuild(offered, parts)
	if err != nil {
		return usagef("refused: this worker cannot run the coordinator's benchmark: %w", err)
	}
	if benchmark.Fingerprint() != offered.Fingerprint {
		return usagef("refused: this worker reads the benchmark's settings differently; install the coordinator's build")
	}
	return serve(cluster.Service{Slots: runtime.GOMAXPROCS(0), Handle: func(ctx context.Context, text json.RawMessage) (any, error) {
		var job bench.Job
		if err := json.Unmarshal(text, &job); err != nil {
			return nil, cluster.JobError(err.Error())
		}
		result, err := benchmark.Execute(ctx, job)
		switch {
		case err != nil:
			return nil, cluster.JobError(err.Error())
		case result.Record.Failure != "":
			return result, cluster.JobError(result.Record.Failure)
		}
		return result, nil
	}})
}
