package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/cmd/sapeo/internal/palreport"
	"github.com/sapeo-go/sapeo/problems/table"
	"github.com/sapeo-go/sapeo/problems/table/example"
)

// maxSeeds keeps a slip of the finger from filling the memory with runs.
const maxSeeds = 10_000

type palFlags struct {
	format               table.Format
	roles                table.Roles
	sheet, out, example  string
	epsilon, rules       []string
	delta                float64
	seed                 uint64
	budget, batch, seeds int
	replay, noStop       bool
}

func palCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pal TABLE",
		Short: "Find the best trade-offs in a table of designs from few measurements",
		Long: `Pal reads a table (CSV or xlsx) with one design in each row, and names the rows
to measure next. Fill in their objective cells, or write "failed", and run it
again, until it says "converged": every row is then within epsilon of a row that
it returns, with probability 1 - delta. It never writes to the table. With
--require, the answer and the promise cover the rows that meet the limits.

With --replay a complete table stands in for the laboratory, to show what a
search costs and how good its answer is.`,
		Example: `  sapeo pal --example=blank > todo.csv
  sapeo pal todo.csv --minimize mass_g --maximize safety --batch 5
  sapeo pal todo.csv --minimize mass_g --require 'safety>=1.5'
  sapeo pal --example > springs.csv
  sapeo pal springs.csv --minimize mass_g --maximize safety --replay --out results
  sapeo pal springs.csv --minimize 5 --maximize 6 --replay --seeds 20 --rule default --rule epal`,
		Args: atMost(1),
	}
	f := new(palFlags)
	f.register(cmd)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.example != "" {
			return f.printExample(cmd, args)
		}
		if err := f.validate(args); err != nil {
			return usage(err)
		}
		outcome, err := f.run(cmd, args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd.OutOrStdout(), outcome.Summary())
		} else {
			err = outcome.Print(cmd.OutOrStdout())
		}
		if err != nil || f.out == "" {
			return err
		}
		err = outcome.Write(f.out)
		if err == nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "\nReport:", filepath.Join(f.out, "report.html"))
		}
		return err
	}
	return cmd
}

func (f *palFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.roles.Minimize, "minimize", nil, "`column` to minimise: a name, or a number from 1 (repeatable)")
	flags.StringArrayVar(&f.roles.Maximize, "maximize", nil, "`column` to maximise (repeatable)")
	flags.StringArrayVar(&f.roles.Require, "require", nil, "`limit` on a measured column, such as 'purity>=95' (repeatable)")
	flags.StringArrayVar(&f.roles.Ignore, "ignore", nil, "`column` that is not a feature (repeatable)")
	flags.StringArrayVar(&f.roles.Features, "feature", nil, "`column` to keep as a feature although it looks like a row number or has a limit (repeatable)")
	flags.StringArrayVar(&f.roles.Text, "text", nil, "`column` to read as categories, exactly as written (repeatable)")
	flags.BoolVar(&f.format.NoHeader, "no-header", false, "the first row is data")
	flags.StringVar(&f.sheet, "sheet", "", "`name` of the sheet in a workbook (default the first that is not empty)")
	flags.StringArrayVar(&f.epsilon, "epsilon", nil, "`tolerance`: a share of each range, or COLUMN=VALUE in its units (repeatable; default 5%)")
	flags.Float64Var(&f.delta, "delta", 0.05, "accepted chance that a converged answer is wrong")
	flags.IntVar(&f.budget, "budget", 0, "most rows to measure in all (default no limit)")
	flags.IntVar(&f.batch, "batch", 1, "rows to name at once")
	flags.Uint64Var(&f.seed, "seed", 1, "random seed")
	flags.BoolVar(&f.noStop, "no-stop", false, "go on measuring after convergence")
	flags.BoolVar(&f.replay, "replay", false, "hide the values of a complete table until they are asked for")
	flags.StringArrayVar(&f.rules, "rule", []string{"default"}, "`rule` to replay: default, pal, epal, safe, parego or random; options as in safe:mode=theory (repeatable)")
	flags.IntVar(&f.seeds, "seeds", 1, "number of seeds to replay, from --seed up")
	flags.StringVar(&f.out, "out", "", "`folder` for the answer as CSV and a report")
	flags.StringVar(&f.example, "example", "", "print an example table of springs, `complete` or blank")
	flags.Lookup("example").NoOptDefVal = "complete"
}

func (f *palFlags) printExample(cmd *cobra.Command, args []string) error {
	if len(args) > 0 || f.example != "complete" && f.example != "blank" {
		return usagef("--example prints a table and reads none: write --example or --example=blank")
	}
	_, err := cmd.OutOrStdout().Write(example.CSV(f.example == "complete"))
	return err
}

func (f *palFlags) validate(args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("name a table, or print one with --example")
	case len(f.roles.Minimize)+len(f.roles.Maximize) == 0:
		return errors.New("name the objectives with --minimize and --maximize")
	case !(f.delta > 0 && f.delta < 1):
		return fmt.Errorf("--delta must be between 0 and 1, not %v", f.delta)
	case f.budget < 0:
		return fmt.Errorf("--budget cannot be %d", f.budget)
	case f.batch < 1:
		return fmt.Errorf("--batch must be at least 1, not %d", f.batch)
	case f.seeds < 1 || f.seeds > maxSeeds:
		return fmt.Errorf("--seeds must be from 1 to %d, not %d", maxSeeds, f.seeds)
	case !f.replay && (f.seeds > 1 || len(f.rules) > 1):
		return errors.New("several seeds or rules need --replay")
	}
	return palreport.CheckFolder(f.out, args[0])
}

func (f *palFlags) run(cmd *cobra.Command, path string) (*palreport.Outcome, error) {
	sheet, title, err := readNamedSheet(path, f.sheet, f.format)
	if err != nil {
		return nil, usage(tableFlags.Advise(err))
	}
	outcome := &palreport.Outcome{Name: title, Delta: f.delta}
	if outcome.Table, err = interpret(cmd, sheet, f.roles, tableFlags); err != nil {
		return nil, usagef("%s: %w", outcome.Name, err)
	}
	configs, err := f.configs(outcome.Table)
	if err != nil {
		return nil, usage(err)
	}
	if f.replay {
		return outcome, f.runReplays(cmd.Context(), outcome, configs)
	}
	return outcome, f.step(outcome, configs[0])
}

func (f *palFlags) configs(t *table.Table) (configs []pal.Config, err error) {
	epsilon, err := parseEpsilon(f.epsilon, t)
	if err != nil {
		return nil, err
	}
	for _, spec := range f.rules {
		config, err := pal.ParseRule(spec)
		if err != nil {
			return nil, err
		}
		config.Epsilon, config.Delta, config.Seed, config.NoStop = epsilon, f.delta, f.seed, f.noStop
		configs = append(configs, config)
	}
	return configs, nil
}

// step answers from what the table holds, and names the next rows.
func (f *palFlags) step(o *palreport.Outcome, config pal.Config) (err error) {
	if o.Search, err = pal.Resume(o.Table, config); err != nil {
		return usage(err)
	}
	if o.Result, err = o.Search.Result(); err != nil {
		return err
	}
	batch := f.batch
	if f.budget > 0 {
		batch = min(batch, f.budget-len(o.Result.Measured))
	}
	if batch <= 0 && o.Result.Stop == "" {
		o.Result.Stop = algorithm.BudgetSpent
	}
	o.Next, err = o.Search.Next(batch)
	return err
}

func (f *palFlags) runReplays(ctx context.Context, o *palreport.Outcome, configs []pal.Config) (err error) {
	if o.Replay, err = pal.NewReplay(o.Table); err != nil {
		return usage(err)
	}
	o.Replay.Budget, o.Replay.Batch = f.budget, f.batch
	for i, config := range configs {
		if _, err := o.Replay.Start(config); err != nil {
			return usage(err)
		}
		o.Rules = append(o.Rules, palreport.Rule{Name: f.rules[i], Seed: f.seed, Runs: make([]pal.Run, f.seeds)})
	}
	bar, done := newProgress("runs"), new(atomic.Int64)
	defer bar.close()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for job := range len(configs) * f.seeds {
		group.Go(func() error {
			config := configs[job/f.seeds]
			config.Seed += uint64(job % f.seeds)
			run, err := o.Replay.Run(ctx, config)
			if job == 0 {
				o.Search, o.Result = run.Search, run.Result
			}
			run.Search = nil // only the first run is drawn, and a search is large
			o.Rules[job/f.seeds].Runs[job%f.seeds] = run
			bar.set(int(done.Add(1)), len(configs)*f.seeds)
			return err
		})
	}
	return group.Wait()
}
