package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/bbob/report"
)

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Benchmark optimisers on the BBOB suites and write a report",
		Long: `Run optimisers on a suite of test problems, print the fraction of targets that
each reaches by budget, and write report.html, runs.csv and COCO logs,
with figures as SVG and PDF, and tables as CSV and LaTeX.

With no --algorithm, sapeo is compared with its plain host: cmaes for one
objective, smsemoa for several. 'sapeo algorithms' lists the others.

The results do not depend on --jobs. After Ctrl-C or a kill the same command
continues. With more algorithms, problems or repeats, or a larger budget, it
makes only the runs that the folder lacks.`,
		Example: `  sapeo bench
  sapeo bench --suite bbob-biobj --functions 1-10
  sapeo bench --suite bbob-constrained --dimensions 2
  sapeo bench --algorithm sapeo --algorithm cmaes:chain=uf --algorithm cmaes \
      --dimensions 2,5,10 --instances 1-5 --budget 250 --out results`,
		Args: atMost(0),
	}
	specs := cmd.Flags().StringArray("algorithm", nil, "an algorithm's `SPEC`: name or name:key=value,... (repeatable)")
	c := campaignFlags(cmd, bench.Settings{Suite: bbob.Single, Instances: []int{1, 2, 3, 4, 5}, Budget: bench.DefaultBudget})
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		settings, err := c.settings()
		if err != nil {
			return err
		}
		chosen := len(*specs) > 0
		if !chosen {
			*specs = append([]string{"sapeo"}, plainHosts(settings)...)
		}
		for _, spec := range *specs {
			if name, _, _ := strings.Cut(spec, ":"); strings.Contains(name, ",") {
				return usagef("--algorithm %s: repeat the flag for each algorithm, and put a colon before options", spec)
			}
		}
		settings.Algorithms = bench.FromCatalog(partsOf(cmd), *specs...)
		benchmark, err := bench.New(settings)
		if err != nil {
			return usage(err)
		}
		for _, reason := range benchmark.Skipped() {
			if !errors.Is(reason, catalog.ErrObjectives) {
				return usage(reason)
			} else if chosen {
				fmt.Fprintln(cmd.ErrOrStderr(), "Some functions are left out for", reason)
			}
		}
		if err := c.checkLabels(slices.Concat(settings.Algorithms, bench.Held(c.out))); err != nil {
			return err
		}
		records, runErr := c.run(benchmark)
		if len(records) < len(benchmark.Jobs()) {
			return runErr
		}
		results, err := report.Read(c.out)
		if err == nil {
			err = writeReport(cmd, results, *c.labels, c.out, *asJSON)
		}
		return errors.Join(runErr, err)
	}
	return cmd
}

// plainHosts returns the baselines for the numbers of objectives in the settings.
func plainHosts(s bench.Settings) (hosts []string) {
	for _, function := range s.Suite.Numbers() {
		if s.Functions != nil && !slices.Contains(s.Functions, function) {
			continue
		}
		if (bbob.ID{Suite: s.Suite, Function: function}).Objectives() == 1 {
			hosts = append(hosts, "cmaes")
		} else {
			hosts = append(hosts, "smsemoa")
		}
	}
	// The last algorithm to run a function is its baseline, and smsemoa runs them all.
	slices.Sort(hosts)
	slices.Reverse(hosts)
	return slices.Compact(hosts)
}
