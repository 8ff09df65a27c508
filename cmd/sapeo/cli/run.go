package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/studyreport"
)

type runFlags struct {
	budget, workers    int
	check, retryFailed bool
	keep, fresh        bool
	out                string
	asJSON             *bool
	cluster            *coordination
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [STUDY]",
		Short: "Optimise the program that a study file names",
		Long: `Run evaluates the study's command until the budget is spent, or until its target,
stall or max_time, and prints the best point or the Pareto set. STUDY defaults to
study.toml.

Each result is saved in a journal beside the study file. After Ctrl-C, a crash or
a raised budget, the same command goes on where it was. If the study's command
has changed since, say with --keep or --fresh what becomes of the earlier results.
"sapeo tell" and "sapeo retract" work while a run goes on.`,
		Example: `  sapeo run study.toml --check    # try one evaluation, and record nothing
  sapeo run study.toml --out report    # open report/report.html to watch it
  sapeo run study.toml --budget 400 --workers 8 --json
  sapeo run study.toml --workers 200 --listen 0.0.0.0:4222    # on a cluster`,
		Args:       atMost(1),
		SuggestFor: []string{"resume", "continue", "optimise", "optimize"},
	}
	var flags runFlags
	cmd.Flags().IntVar(&flags.budget, "budget", 0, "evaluations in all, instead of the study's budget")
	cmd.Flags().IntVar(&flags.workers, "workers", 0, "evaluations at once, instead of the study's workers")
	cmd.Flags().BoolVar(&flags.check, "check", false, "try one evaluation, show what was filled in and read, and record nothing")
	cmd.Flags().BoolVar(&flags.retryFailed, "retry-failed", false, "first evaluate the failed points again, after mending the program")
	cmd.Flags().BoolVar(&flags.keep, "keep", false, "keep the earlier results although the command has changed: it measures the same")
	cmd.Flags().BoolVar(&flags.fresh, "fresh", false, "set the journal aside under another name, and begin anew")
	cmd.MarkFlagsMutuallyExclusive("keep", "fresh", "check")
	cmd.Flags().StringVar(&flags.out, "out", "", "keep report.html current in this `folder`; an open page follows the run")
	cmd.MarkFlagsMutuallyExclusive("check", "out")
	lockFlag(cmd)
	flags.cluster = coordinationFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("check", "listen", "nats")
	flags.asJSON = jsonFlag(cmd)
	cmd.RunE = withDefinition(func(cmd *cobra.Command, definition *study.Definition, _ []string) error {
		if cmd.Flags().Changed("budget") {
			definition.Budget = flags.budget
		}
		if cmd.Flags().Changed("workers") {
			definition.Workers = flags.workers
		}
		if definition.Workers < 1 || cmd.Flags().Changed("budget") && flags.budget < 1 {
			return usagef("--budget and --workers must be at least 1")
		}
		simulator, err := definition.Program()
		if err != nil {
			return err
		}
		defer simulator.Close()
		if flags.check {
			return checkStudy(cmd, definition, simulator, *flags.asJSON)
		}
		return runStudy(cmd, definition, simulator, flags)
	})
	return cmd
}

func runStudy(cmd *cobra.Command, definition *study.Definition, simulator problems.Problem, flags runFlags) (err error) {
	bar := newProgress("evaluations")
	defer bar.close()
	definition.Notify = func(note string) { bar.printf("Note: %s", note) }
	if err := flags.cluster.recordLate(cmd, definition); err != nil {
		return err
	}
	s, err := openStudy(cmd, definition, study.Options{Run: true, Keep: flags.keep, Fresh: flags.fresh})
	if err != nil {
		return err
	}
	defer s.Close()
	if flags.out != "" {
		finish, fault := studyreport.Follow(s, flags.out)
		if fault != nil {
			return usagef("cannot write the report: %w; give --out another folder", fault)
		}
		bar.printf("Report: %s", studyreport.Path(flags.out))
		defer func() { err = errors.Join(err, finish()) }()
	}
	drive := func(evaluator problems.Problem, recorded func(study.Evaluation)) error {
		return driveStudy(cmd, s, evaluator, recorded, bar, flags)
	}
	if flags.cluster.enabled() {
		return flags.cluster.study(cmd, s, bar, drive)
	}
	return drive(simulator, func(study.Evaluation) {})
}

// driveStudy runs an open study on whatever evaluates it, and prints the outcome.
func driveStudy(cmd *cobra.Command, s *study.Study, evaluator problems.Problem, recorded func(study.Evaluation), bar *progress, flags runFlags) error {
	if flags.retryFailed {
		if _, err := s.RetryFailed(); err != nil {
			return err
		}
	}
	show := func() {
		bar.set(len(s.Evaluations), s.Definition.Budget)
		bar.setNote(bestSoFar(s.History))
	}
	show()
	tellOfFailure := failureReporter(bar.printf)
	err := s.Run(cmd.Context(), evaluator, study.RunSettings{Changed: show, Observe: func(e study.Evaluation) {
		recorded(e)
		tellOfFailure(e)
	}})
	bar.close()
	switch {
	case errors.As(err, new(study.InputError)):
		return err
	case errors.Is(err, study.ErrFailing):
		err = fmt.Errorf("%w\nMend the cause and try the program with --check, then go on with --retry-failed", err)
	case err != nil && errors.Is(err, context.Cause(cmd.Context())):
		err = errors.New("interrupted; the same command continues")
	}
	return errors.Join(printStudy(cmd, s.History, *flags.asJSON), err)
}

// failureReporter returns an observer that says less of each further failure.
func failureReporter(printf func(format string, args ...any)) func(study.Evaluation) {
	const inFull, inBrief = 1, 10
	failures := 0
	return func(e study.Evaluation) {
		if !e.Failed() {
			return
		}
		failures++
		switch {
		case failures <= inFull:
			printf("Evaluation %d failed: %s", e.ID, e.Error)
		case failures < inBrief:
			printf("Evaluation %d failed: %s", e.ID, e.Cause())
		case failures == inBrief:
			printf("Evaluation %d failed: %s\nFurther failures are only counted; \"sapeo status --out DIR\" lists them all.", e.ID, e.Cause())
		}
	}
}

func bestSoFar(h *study.History) string {
	note := "none feasible"
	switch {
	case len(h.Evaluations) == 0:
		return ""
	case h.BestCount() > 0 && len(h.Definition.Objectives) == 1:
		note = fmt.Sprintf("best %s %.6g", h.Definition.Objectives[0].Name, h.Best()[0].Outputs[0])
	case h.BestCount() > 0:
		note = fmt.Sprintf("%d on the front", h.BestCount())
	}
	if h.Failures() > 0 {
		note += fmt.Sprintf(", %d failed", h.Failures())
	}
	return note
}
