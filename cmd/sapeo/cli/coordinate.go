package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/cmd/sapeo/internal/cluster"
	"github.com/sapeo-go/sapeo/internal/shell"
)

const (
	defaultPatience = 10 * time.Minute
	// queuedRuns is how many runs of a benchmark are offered to workers at once.
	queuedRuns = 10_000
)

// work is what a coordinator tells its workers, enough for them to see
// whether they would give the same results.
type work struct {
	// Command is the coordinator's: run, bench or compare.
	Command     string `json:"command"`
	Fingerprint string `json:"fingerprint"`
	// Program is a hash of a study's command, which thus never travels.
	Program string `json:"program,omitempty"`
	// Files has the digests of its templates, and its patterns.
	Files study.Files `json:"files,omitzero"`
	// Settings and Version describe a benchmark.
	Settings bench.Settings `json:"settings,omitzero"`
	Version  string         `json:"version,omitempty"`
	// Sweeps are those of a comparison.
	Sweeps []string `json:"sweeps,omitempty"`
}

// coordination holds the flags that hand a command's work to workers.
type coordination struct{ config cluster.Config }

func coordinationFlags(cmd *cobra.Command) *coordination {
	c := new(coordination)
	flags := cmd.Flags()
	flags.StringVar(&c.config.Endpoint.Address, "listen", "", "leave the work to 'sapeo worker', which joins at this `address`: :4222 for this machine, 0.0.0.0:4222 for others")
	flags.StringVar(&c.config.Endpoint.URL, "nats", "", "as --listen, but through the existing NATS server at this `URL`")
	flags.DurationVar(&c.config.AckWait, "ack-wait", 10*time.Second, "silence after which a worker's job goes to another")
	flags.DurationVar(&c.config.Patience, "patience", defaultPatience, "how long the server of --nats may be out of reach")
	cmd.MarkFlagsMutuallyExclusive("listen", "nats")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case !flags.Changed("listen") && !flags.Changed("nats"):
			return nil
		case c.config.AckWait < 100*time.Millisecond || c.config.Patience <= 0:
			return usagef("--ack-wait must be at least 100ms, and --patience positive")
		}
		return usage(c.config.Endpoint.Validate())
	}
	return c
}

func (c *coordination) enabled() bool { return c.config.Endpoint != cluster.Endpoint{} }

// start prints the command that joins the coordinator, ending with workerArgs.
func (c *coordination) start(cmd *cobra.Command, bar *progress, workerArgs ...string) (*cluster.Coordinator, error) {
	c.config.Notify = func(message string) { bar.printf("%s", message) }
	coordinator, err := cluster.Start(cmd.Context(), c.config)
	if err != nil {
		return nil, setupAsUsage(err)
	}
	words := []string{programName(), "worker", "--join", coordinator.Endpoint().Address}
	if c.config.Endpoint.URL != "" {
		words = []string{programName(), "worker", "--nats", c.config.Endpoint.URL}
	}
	words = append(append(words, "--secret", coordinator.SecretPath()), workerArgs...)
	bar.printf("Waiting for workers. Start any number with:\n\n%s\n", shell.Line(words...))
	return coordinator, nil
}

func setupAsUsage(err error) error {
	if errors.As(err, new(cluster.SetupError)) {
		return usage(err)
	}
	return err
}

// benchmark makes options send the runs to workers.
func (c *coordination) benchmark(cmd *cobra.Command, b *bench.Benchmark, dir string, bar *progress, options *bench.Options) (*cluster.Coordinator, error) {
	c.config.Dir, c.config.Owner = filepath.Join(dir, ".cluster"), b.Fingerprint()
	sweeps, _ := cmd.Flags().GetStringArray("sweep") // Only compare has the flag.
	c.config.Work = work{Command: cmd.Name(), Fingerprint: b.Fingerprint(), Settings: b.Settings(), Version: version(), Sweeps: sweeps}
	c.config.Roster = func(workers, slots int) { bar.setWorkers(describeRoster(workers, slots)) }
	coordinator, err := c.start(cmd, bar)
	if options.Jobs == 0 {
		options.Jobs = queuedRuns
	}
	options.Saved = func(job bench.Job) { coordinator.Forget(job) }
	options.Execute = func(ctx context.Context, job bench.Job) (result bench.Result, err error) {
		worker, err := coordinator.Do(ctx, job, &result)
		if errors.As(err, new(cluster.JobError)) {
			if job.Check(result) != nil {
				result = b.Failed(job, err)
			}
			err = nil
		}
		result.Record.Worker = worker
		return result, err
	}
	return coordinator, err
}

func describeRoster(workers, slots int) string {
	return fmt.Sprintf("workers: %d, slots: %d", workers, slots)
}
