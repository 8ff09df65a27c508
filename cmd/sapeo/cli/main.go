// Package cli is the command line of sapeo, for a main package to call.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/internal/shell"
)

// addCommands groups them as the manual does, by what a user sets out to do.
func addCommands(root *cobra.Command) {
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Optimise your problem",
		initCommand(), runCommand(), statusCommand(), askCommand(), tellCommand(), retractCommand(),
		explainCommand(), predictCommand(), serveCommand(), workerCommand())
	group("Work with a table", palCommand())
	group("Develop and benchmark algorithms",
		benchCommand(), reportCommand(), compareCommand(), traceCommand(), evalCommand(), algorithmsCommand(), verifyCommand())
}

// Main runs the command that os.Args names, and exits with its status. A SPEC
// can name all that is in parts; nil means the built-in ones.
func Main(parts *catalog.Catalog) {
	cobra.EnableCommandSorting = false // The help lists them in the order of use.
	ctx := context.WithValue(context.Background(), partsKey{}, parts)
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second one ends the process.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx))
}

type partsKey struct{}

// partsOf returns the catalog that Main was given.
func partsOf(cmd *cobra.Command) *catalog.Catalog {
	parts, _ := cmd.Context().Value(partsKey{}).(*catalog.Catalog)
	return cmp.Or(parts, catalog.New())
}

// programName is what to type for this program, which may hold a user's parts.
func programName() string { return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") }

// commandLine is the way to repeat the running command.
func commandLine() string { return shell.Line(append([]string{programName()}, os.Args[1:]...)...) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "sapeo",
		Short: "Optimise expensive functions with few evaluations",
		Long: `Optimise expensive functions with few evaluations.

Results go to standard output, as one JSON object with --json; messages go to
standard error. The exit status is 0 when the work is done, 1 if it failed or was
interrupted, and 2 for bad usage or input.`,
		Example: `  sapeo init study.toml   # describe your own problem
  sapeo run study.toml    # optimise it
  sapeo bench             # compare optimisers on the BBOB suite
  sapeo pal --help        # find the best rows of a table`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addCommands(root)
	root.SetGlobalNormalizationFunc(britishFlags)
	root.SetFlagErrorFunc(explainFlag)
	refuseUnknownTopics(root)
	return root
}

func checkFlags(cmd *cobra.Command) error {
	return errors.Join(checkFlagGroups(cmd), checkOut(cmd))
}

func execute(ctx context.Context) (status int) {
	root := rootCommand()
	// Whatever cobra refuses before a command starts is bad usage.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := checkFlags(cmd)
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "sapeo:", err)
	if !started {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return 2
	}
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}

// version is the module's, which the go command derives from the tag or commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// usageError is the user's to mend, and gives exit status 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// usage marks err, unless it is nil, as bad usage or input.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func usagef(format string, args ...any) error { return usage(fmt.Errorf(format, args...)) }
