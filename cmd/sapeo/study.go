package main

import (
	"errors"
	"fmt"
	"os/signal"
	"time"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/archive/journal"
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
		definition.Table.Read = func(path string) (*table.Sheet, error) { return readSheet(path, table.Format{}) }
	}
	return definition, err
}

// withDefinition makes a command's action of one that needs the study file.
func withDefinition(action func(*cobra.Command, *study.Definition, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		definition, err := loadStudy(studyPath(args))
		if err == nil {
			err = action(cmd, definition, args[min(len(args), 1):])
		}
		if errors.As(err, new(study.InputError)) {
			return usage(err)
		}
		return err
	}
}

// openStudy waits for up to patience while another process has the study open.
func openStudy(cmd *cobra.Command, definition *study.Definition, patience time.Duration) (*study.Study, error) {
	for deadline := time.Now().Add(patience); ; {
		s, err := study.Open(definition)
		switch {
		case err == nil:
			printStudyNotes(cmd, s.History)
			return s, nil
		case !errors.Is(err, journal.ErrLocked):
			return nil, err
		case time.Now().After(deadline):
			return nil, fmt.Errorf("%w; let it finish, or watch it with \"sapeo status\"", err)
		}
	}
}

// waitFlag gives --wait to a command that holds the study for a moment. Such a
// command has nothing to save, so a signal may end it at once.
func waitFlag(cmd *cobra.Command) *time.Duration {
	cmd.PreRun = func(*cobra.Command, []string) { signal.Reset() }
	return cmd.Flags().Duration("wait", 2*time.Second, "how long to wait while another command has the study open")
}

func printStudyNotes(cmd *cobra.Command, h *study.History) {
	for _, note := range h.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "Note:", note)
	}
}

func printStudy(cmd *cobra.Command, h *study.History, asJSON bool) error {
	if asJSON {
		return printJSON(cmd.OutOrStdout(), studyreport.Summarize(h))
	}
	return studyreport.Summarize(h).Print(cmd.OutOrStdout())
}
