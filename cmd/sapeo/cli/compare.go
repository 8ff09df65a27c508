package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/bbob/compare"
)

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare",
		Short: "Compare dominance relations: what each risks and what each saves",
		Long: `Run settings of SAPEO on the same problems and seeds, audit each decision
against the true values, and write relations.csv and report.html.

With no setting named, it takes a tour of the relations. --chain, --epsilon and
the other factors are repeatable, and span a grid; --algorithm adds one setting.
The plain hosts run too. 'sapeo algorithms' lists the values and their options.

The results do not depend on --jobs. After Ctrl-C or a kill the same command
continues. With more settings, problems or repeats, or a larger budget, it makes
only the runs that the folder lacks.`,
		Example: `  sapeo compare
  sapeo compare --suite bbob-biobj --functions 1-10 --chain uf --chain tau+f --tau 0.025 --tau 0.2
  sapeo compare --chain ucp --epsilon quantile --epsilon proportional:factor=0.3
  sapeo compare --suite classic --functions 1 --host oneplusone --model constant:width=0.01`,
		Args: atMost(0),
	}
	var settings compare.Settings
	c := campaignFlags(cmd, bench.Settings{Suite: bbob.Single, Instances: []int{1, 2, 3}, Budget: 50})
	grid, flags := &settings.Grid, cmd.Flags()
	flags.StringArrayVar(&grid.Chains, "chain", nil, "a chain of `relations`, such as uf, ucp or tau+f")
	flags.StringArrayVar(&grid.Epsilons, "epsilon", nil, "a `schedule` for the threshold, or a number")
	flags.StringArrayVar(&grid.Alphas, "alpha", nil, "a `level` α for the intervals")
	flags.StringArrayVar(&grid.Taus, "tau", nil, "a `level` for the relation tau")
	flags.StringArrayVar(&grid.Selections, "selection", nil, "a selection `rule`: fronts, certified or tolerant")
	flags.StringArrayVar(&grid.Models, "model", nil, "a `model`; the oracle, constant, is allowed here")
	flags.StringArrayVar(&grid.Hosts, "host", nil, "a `host` (default cmaes, or smsemoa for several objectives)")
	flags.BoolVar(&grid.OneAtATime, "one-at-a-time", false, "try each value alone on the first host and chain, not all combinations")
	flags.StringArrayVar(&settings.Specs, "algorithm", nil, "a whole setting's `SPEC`, such as sapeo-uf-ho")
	flags.StringArrayVar(&settings.Sweeps, "sweep", nil, "the `levels` at which a relation is tried on identical pools, as in tau:tau=0.01,0.1,0.3")
	trace := flags.Bool("trace", false, "also write a CSV row per generation into traces/, by making each run again")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if settings.Problems, err = c.settings(); err != nil {
			return err
		}
		settings.Catalog = partsOf(cmd)
		results, err := runComparison(c, settings, *trace)
		if err != nil {
			return err
		}
		defer fmt.Fprintln(cmd.ErrOrStderr(), "\nReport:", filepath.Join(c.out, "report.html"))
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), results)
		}
		return results.Print(cmd.OutOrStdout())
	}
	return cmd
}

func runComparison(c *campaign, settings compare.Settings, trace bool) (*compare.Results, error) {
	comparison, err := compare.New(settings)
	if err != nil {
		return nil, usage(err)
	}
	if err := c.checkLabels(comparison.Benchmark().Settings().Algorithms); err != nil {
		return nil, err
	}
	records, err := c.run(comparison.Benchmark())
	if err != nil {
		return nil, err
	}
	results, err := comparison.Summarize(records)
	if err == nil {
		err = results.Label(*c.labels...)
	}
	if err != nil {
		return nil, err
	}
	results.Command = commandLine()
	if err := results.Write(c.out); err != nil || !trace {
		return results, err
	}
	return results, comparison.WriteTraces(c.cmd.Context(), c.out, c.jobs)
}
