package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/bbob/compare"
	"github.com/sapeo-go/sapeo/cmd/sapeo/internal/cluster"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

// campaign holds the flags that bench and compare share, and runs what they describe.
type campaign struct {
	cmd                              *cobra.Command
	chosen                           bench.Settings
	functions, dimensions, instances []string
	jobs                             int
	keep, fresh                      bool
	labels                           *[]string
	cluster                          *coordination
	// out is the result folder. If the flag is absent, run chooses one.
	out string
}

// campaignFlags adds the flags to cmd. Of defaults it uses the suite, the
// instances and the budget.
func campaignFlags(cmd *cobra.Command, defaults bench.Settings) *campaign {
	c := &campaign{cmd: cmd}
	flags := cmd.Flags()
	flags.SortFlags = false
	suiteFlag(cmd, &c.chosen.Suite, defaults.Suite)
	flags.StringSliceVar(&c.functions, "functions", nil, "`numbers` of the functions, as in 1-5,8 (default all)")
	flags.StringSliceVar(&c.dimensions, "dimensions", nil, "`numbers` of variables (default 2,5, or the suite's own)")
	flags.StringSliceVar(&c.instances, "instances", decimals(defaults.Instances), "`numbers` of the instances")
	flags.IntVar(&c.chosen.Repeats, "repeats", 1, "runs on each problem, each with its own seed")
	flags.IntVar(&c.chosen.Budget, "budget", defaults.Budget, "evaluations for a run, times its dimension")
	flags.Uint64Var(&c.chosen.Seed, "seed", 1, "seed of the runs")
	flags.Float64Var(&c.chosen.Bound, "bound", bbob.Bound, "search the box [-bound, bound]^D; COCO allows 100 with two objectives")
	flags.IntVar(&c.jobs, "jobs", 0, "runs under way at once (default one per processor, or all that workers take)")
	flags.StringVar(&c.out, "out", "", "`folder` for the results (default one named after the settings)")
	flags.BoolVar(&c.keep, "keep", false, "keep the folder's runs although the code has changed")
	flags.BoolVar(&c.fresh, "fresh", false, "set aside these algorithms' runs from other builds of the program, and make them again")
	cmd.MarkFlagsMutuallyExclusive("keep", "fresh")
	c.labels = labelFlag(cmd)
	onlyOnce(cmd, "seed", "for several seeds use --repeats")
	onlyOnce(cmd, "suite", "each suite needs its own command and folder")
	onlyOnce(cmd, "budget", "the report shows shorter budgets too")
	c.cluster = coordinationFlags(cmd)
	return c
}

// single is the value of a flag that may not be repeated.
type single struct {
	pflag.Value
	set, repeated bool
}

func (s *single) Set(text string) error {
	before := s.String()
	err := s.Value.Set(text)
	s.repeated, s.set = s.repeated || s.set && s.String() != before, true
	return err
}

// onlyOnce refuses a flag that is given two values, of which the parser would drop the first.
func onlyOnce(cmd *cobra.Command, name, cure string) {
	flag, earlier := cmd.Flags().Lookup(name), cmd.Args
	value := &single{Value: flag.Value}
	flag.Value = value
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if value.repeated {
			return fmt.Errorf("--%s takes one value; %s", name, cure)
		}
		return earlier(cmd, args)
	}
}

// settings returns what the flags say, without algorithms.
func (c *campaign) settings() (s bench.Settings, err error) {
	s = c.chosen
	if err := s.Suite.Validate(); err != nil {
		return s, usage(err)
	}
	functions := s.Suite.Numbers()
	for _, axis := range []struct {
		flag            string
		items           []string
		numbers         *[]int
		lowest, highest int
	}{
		{"functions", c.functions, &s.Functions, functions[0], slices.Max(functions)},
		{"dimensions", c.dimensions, &s.Dimensions, lowestDimension(s.Suite), bbob.MaxDimension},
		{"instances", c.instances, &s.Instances, 1, s.Suite.Instances()},
	} {
		if axis.items == nil {
			continue
		}
		if *axis.numbers, err = parseRanges(axis.items, axis.lowest, axis.highest); err != nil {
			return s, usagef("--%s: %w; %s has the %[1]s %[4]d-%[5]d", axis.flag, err, s.Suite, axis.lowest, axis.highest)
		}
	}
	switch {
	case s.Budget < 1:
		return s, usagef("--budget must be at least 1, not %d", s.Budget)
	case s.Repeats < 1:
		return s, usagef("--repeats must be at least 1, not %d", s.Repeats)
	case s.Bound == 0:
		return s, usagef("--bound must be from 5 to 100")
	case c.jobs < 0:
		return s, usagef("--jobs must be at least 1, not %d", c.jobs)
	}
	return s, nil
}

// lowestDimension is 2, unless a problem of the user's has one variable.
func lowestDimension(suite bbob.Suite) int {
	return min(2, slices.Min(slices.Concat(list.Map(suite.Numbers(), suite.UsualDimensions)...)))
}

// checkLabels refuses, before any work is done, a label that fits none of the algorithms.
func (c *campaign) checkLabels(algorithms []bench.Algorithm) error {
	names := list.Map(algorithms, func(a bench.Algorithm) string { return a.Name })
	_, err := page.Relabel(slices.Compact(slices.Sorted(slices.Values(names))), *c.labels)
	return usage(err)
}

// run makes the runs that the result folder lacks. With an error it still
// returns those that the folder holds.
func (c *campaign) run(b *bench.Benchmark) ([]bench.Record, error) {
	c.out = cmp.Or(c.out, fmt.Sprintf("sapeo-%s-%.8s", c.cmd.Name(), b.Fingerprint()))
	if err := b.Check(c.out); err != nil {
		return nil, usage(err)
	}
	bar := newProgress("runs")
	defer bar.close()
	started, others := false, bench.OtherVersions(c.out)
	options := bench.Options{Jobs: c.jobs, Command: commandLine()}
	if c.keep {
		options.Earlier = bench.Keep
	} else if c.fresh {
		options.Earlier, others = bench.Fresh, nil
	}
	options.SetAside = func(runs int, dir string) { bar.printf("%d outdated runs were moved to %s.", runs, dir) }
	options.Progress = func(done, total int) {
		if !started && done > 0 {
			bar.printf("%s already holds %d of the %d runs.", c.out, done, total)
			if len(others) > 0 {
				bar.printf("Those of sapeo %s are kept, and the report names each release. To measure only this one, add --fresh.", strings.Join(others, " and "))
			}
		}
		started = true
		bar.set(done, total)
	}
	var coordinator *cluster.Coordinator
	if c.cluster.enabled() {
		var err error
		if coordinator, err = c.cluster.benchmark(c.cmd, b, c.out, bar, &options); err != nil {
			return nil, err
		}
		defer coordinator.Close()
	}
	records, err := b.Run(c.cmd.Context(), c.out, options)
	if coordinator != nil && len(records) == len(b.Jobs()) {
		err = errors.Join(err, coordinator.Finish())
		for _, job := range b.Jobs() {
			coordinator.Forget(job) // A result may have come again since it was saved.
		}
	}
	switch {
	case errors.Is(err, bench.ErrChanged):
		return nil, usagef("%w.\nAdd --fresh to set the earlier runs aside and make them again, or --keep to go on with them", err)
	case errors.Is(err, bench.ErrFolder):
		return nil, usage(err)
	case err != nil && errors.Is(err, context.Cause(c.cmd.Context())):
		return records, fmt.Errorf("%w: %s holds %d of the %d runs, and the same command continues", err, c.out, len(records), len(b.Jobs()))
	}
	return records, setupAsUsage(err)
}

// rebuild makes the coordinator's benchmark from its settings, in which each
// algorithm's name is its SPEC.
func rebuild(offered work, parts *catalog.Catalog) (*bench.Benchmark, error) {
	settings := offered.Settings
	specs := list.Map(settings.Algorithms, func(a bench.Algorithm) string { return a.Name })
	if offered.Command == "compare" {
		comparison, err := compare.New(compare.Settings{Problems: settings, Specs: specs, Sweeps: offered.Sweeps, Catalog: parts})
		if err != nil {
			return nil, err
		}
		return comparison.Benchmark(), nil
	}
	settings.Algorithms = bench.FromCatalog(parts, specs...)
	return bench.New(settings)
}

var rangeItem = regexp.MustCompile(`^\s*(\d{1,10})\s*(?:[-–]\s*(\d{1,10})\s*)?$`)

// parseRanges expands items such as "8" and "1-5".
func parseRanges(items []string, lowest, highest int) (numbers []int, err error) {
	for _, item := range items {
		ends := rangeItem.FindStringSubmatch(item)
		if ends == nil {
			return nil, fmt.Errorf("%q is neither a number nor a range, as in 1-5,8", item)
		}
		first, _ := strconv.Atoi(ends[1])
		last, _ := strconv.Atoi(cmp.Or(ends[2], ends[1]))
		switch {
		case first > last:
			return nil, fmt.Errorf("the range %s runs backwards", item)
		case first < lowest || last > highest:
			return nil, fmt.Errorf("%s is out of range", item)
		case last-first >= bench.MaxRuns-len(numbers):
			return nil, fmt.Errorf("%s is more than the limit of %d runs", item, bench.MaxRuns)
		}
		for n := range last - first + 1 {
			numbers = append(numbers, first+n)
		}
	}
	if len(numbers) == 0 {
		return nil, errors.New("the list is empty")
	}
	return numbers, nil
}

func decimals(numbers []int) []string { return list.Map(numbers, strconv.Itoa) }
