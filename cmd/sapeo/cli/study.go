package cli

import (
	"errors"
	"fmt"
	"os/signal"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/internal/shell"
	"github.com/sapeo-go/sapeo/problems/table"
	"github.com/sapeo-go/sapeo/studyreport"
)

// studyPath is the study file that a command was given, or the default.
func studyPath(args []string) string {
	if len(args) == 0 {
		return "study.toml"
	}
	return args[0]
}

// loadStudy reads a study file, whose table may be a workbook.
func loadStudy(path string) (*study.Definition, error) {
	definition, err := study.Load(path)
	if err == nil {
		definition.Table.Read = readStudyTable
	}
	return definition, err
}

func readStudyTable(path string) (*table.Sheet, error) { return readSheet(path, table.Format{}) }

// withDefinition makes a command's action of one that needs the study file.
func withDefinition(action func(*cobra.Command, *study.Definition, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		definition, err := loadStudy(studyPath(args))
		if err == nil {
			definition.Catalog = partsOf(cmd)
			definition.Notify = func(note string) { fmt.Fprintln(cmd.ErrOrStderr(), "Note:", note) }
			err = action(cmd, definition, args[min(len(args), 1):])
		}
		return studyFault(err, studyPath(args))
	}
}

// studyFault gives an error of the study at path its cure and its exit status.
func studyFault(err error, path string) error {
	if err = withCure(err, path); errors.As(err, new(study.InputError)) {
		return usage(err)
	}
	return err
}

// openStudy opens a study as the command's flags say.
func openStudy(cmd *cobra.Command, definition *study.Definition, options study.Options) (*study.Study, error) {
	options.NoLock, _ = cmd.Flags().GetBool("no-lock")
	if cmd.Flags().Changed("wait") {
		wait, _ := cmd.Flags().GetDuration("wait")
		options.Patience = max(wait, time.Nanosecond)
	}
	return study.OpenWith(definition, options)
}

func lockFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("no-lock", false, "for a file system without locks; then let only one command write to the study at a time")
}

// turnFlags are for a command that holds the study for a moment. Such a command has
// nothing to save, so a signal may end it at once.
func turnFlags(cmd *cobra.Command) {
	cmd.PreRun = func(*cobra.Command, []string) { signal.Reset() }
	cmd.Flags().Duration("wait", 0, "give up if other commands keep the study busy for this long (default no limit)")
	lockFlag(cmd)
}

// withCure adds to an error of a study what the command line offers against it.
func withCure(err error, path string) error {
	if conflict, ok := errors.AsType[study.ConflictError](err); ok {
		return fmt.Errorf("%w.\nTo correct it, first withdraw it: %s\nTo keep both, add --replicates, or set noisy = true in the study",
			err, shell.Line("sapeo", "retract", path, strconv.Itoa(conflict.Held.ID)))
	}
	switch {
	case errors.Is(err, study.ErrOutside):
		return fmt.Errorf("%w; correct it, widen the bounds, or add --keep-outside", err)
	case errors.Is(err, study.ErrCommandChanged):
		return fmt.Errorf("%w.\nAdd --keep if it measures the same as before, or --fresh to set those results aside and begin anew", err)
	case errors.Is(err, journal.ErrLocked):
		return fmt.Errorf("%w; let it finish, or watch it with \"sapeo status\"", err)
	case errors.Is(err, journal.ErrNoLocks):
		return fmt.Errorf("%w.\nMove the study to a file system that can, or mount this one with locks (for Lustre, -o flock). "+
			"Or add --no-lock, and let only one command write to the study at a time", err)
	}
	return err
}

func printStudy(cmd *cobra.Command, h *study.History, asJSON bool) error {
	if asJSON {
		return printJSON(cmd.OutOrStdout(), studyreport.Summarize(h))
	}
	return studyreport.Summarize(h).Print(cmd.OutOrStdout())
}
