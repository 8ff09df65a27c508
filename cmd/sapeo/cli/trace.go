package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/bbob/trace"
)

func traceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trace",
		Short: "Show a single run: what each part of the optimiser proposed and gained",
		Long: `Make one run, the same that 'sapeo bench' makes with these settings, and write
trace.html and trace.csv. They show the best value, the step size, the threshold,
the model's error, restarts, and the part that made each point. In two dimensions
the page also shows the path over the function's contours.`,
		Example: `  sapeo trace --function 8
  sapeo trace --algorithm cmaes:chain=uf,epsilon=quantile --function 15 --dimension 5`,
		Args: atMost(0),
	}
	var s trace.Settings
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.Algorithm, "algorithm", catalog.Default, "the algorithm's `SPEC`")
	suiteFlag(cmd, &s.Suite, bbob.Single)
	flags.IntVar(&s.Function, "function", 0, "function, by its number (default the first)")
	flags.IntVar(&s.Dimension, "dimension", 0, "number of variables (default 2, or the function's own)")
	flags.IntVar(&s.Instance, "instance", 1, "instance, from 1")
	repeat := flags.Int("repeat", 1, "which of the runs of 'bench --repeats', from 1")
	flags.IntVar(&s.Budget, "budget", bench.DefaultBudget, "evaluations for the run, times its dimension")
	flags.Uint64Var(&s.Seed, "seed", 1, "seed of the benchmark")
	flags.Float64Var(&s.Bound, "bound", bbob.Bound, "search the box [-bound, bound]^D")
	flags.BoolVar(&s.Contours, "contours", false, "draw the contours of your own problem too, for about 10,000 more evaluations")
	out := flags.String("out", "sapeo-trace", "`folder` for the page, its figures and trace.csv")
	for _, name := range []string{"algorithm", "function", "seed"} {
		onlyOnce(cmd, name, "a trace shows one run")
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := s.Suite.Validate(); err != nil {
			return usage(err)
		}
		if *repeat < 1 || s.Budget < 1 {
			return usagef("--repeat and --budget must be at least 1")
		}
		if !flags.Changed("function") {
			s.Function = s.Suite.Numbers()[0]
		}
		if !flags.Changed("dimension") {
			s.Dimension = s.Suite.UsualDimensions(s.Function)[0]
		}
		s.Repeat, s.Catalog, s.Contours = *repeat-1, partsOf(cmd), s.Contours || !s.Suite.Own()
		run, err := trace.Record(cmd.Context(), s)
		if err != nil {
			return usage(err)
		}
		return errors.Join(showTrace(cmd, run, *out, *asJSON), context.Cause(cmd.Context()))
	}
	return cmd
}

func showTrace(cmd *cobra.Command, run *trace.Run, dir string, asJSON bool) (err error) {
	if err := run.Write(dir); err != nil {
		return err
	}
	defer fmt.Fprintln(cmd.ErrOrStderr(), "\nPage:", filepath.Join(dir, "trace.html"))
	if asJSON {
		err = printJSON(cmd.OutOrStdout(), run)
	} else {
		err = run.Print(cmd.OutOrStdout())
	}
	if run.Failure != "" {
		return fmt.Errorf("the run failed: %s", run.Failure)
	}
	return err
}
