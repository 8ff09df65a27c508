package cli

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems/program"
)

// studyTemplate takes the name of this program as its one argument.
//
//go:embed template.toml
var studyTemplate string

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [STUDY]",
		Short: "Write a commented study file that runs as it is",
		Long: `Init writes a study file to edit for your own program. It optimises a test
function until you do. STUDY defaults to study.toml, and is never overwritten.`,
		Example: `  sapeo init study.toml
  sapeo run study.toml`,
		Args: atMost(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := studyPath(args)
			if journal := (&study.Definition{Path: path}).JournalPath(); fileExists(journal) && !fileExists(path) {
				return usagef("%s holds the results of an earlier study of this name; choose another name, or move it away", journal)
			}
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return err
			}
			file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
			if errors.Is(err, fs.ErrExist) {
				return usagef("%s exists already; choose another name", path)
			}
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(file, studyTemplate, program.Quote(ownName()))
			if err = errors.Join(err, file.Close()); err == nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s. Try it with: sapeo run %[1]s\n", path)
			}
			return err
		},
	}
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// ownName is how a study's command can start this program.
func ownName() string {
	const name = "sapeo"
	if _, err := exec.LookPath(name); err == nil {
		return name
	}
	if path, err := os.Executable(); err == nil {
		return path
	}
	return name
}
