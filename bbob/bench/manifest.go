package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

// ErrFolder marks a refusal to write into a folder.
var ErrFolder = errors.New("cannot use the folder")

// manifest is the content of settings.json.
type manifest struct {
	Format  int    `json:"format"`
	Version string `json:"version"`
	Settings
	Command string `json:"command,omitempty"`
}

func (b *Benchmark) manifest(command string) manifest {
	return manifest{Format: 1, Version: moduleVersion(), Settings: b.settings, Command: command}
}

func moduleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/sapeo-go/sapeo" {
				return module.Version
			}
		}
	}
	return "(devel)"
}

// versionJoint separates the versions that have made runs for one folder.
const versionJoint = " and "

// OtherVersions returns the versions of this module, other than the running one,
// that have made runs for dir. An algorithm may behave differently in them.
func OtherVersions(dir string) []string {
	var stored manifest
	text, err := os.ReadFile(filepath.Join(dir, settingsFile))
	if err != nil || json.Unmarshal(text, &stored) != nil {
		return nil
	}
	return slices.DeleteFunc(strings.Split(stored.Version, versionJoint), func(v string) bool { return v == moduleVersion() })
}

// Check returns an error that matches [ErrFolder] if dir holds results other
// than this benchmark's.
func (b *Benchmark) Check(dir string) error {
	stored, err := os.ReadFile(filepath.Join(dir, settingsFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = checkUnused(dir)
	} else if err == nil {
		err = b.manifest("").compare(stored)
	}
	return folderError(dir, err)
}

func folderError(dir string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w %s: %w", ErrFolder, dir, cause)
}

// checkUnused tolerates files that results cannot replace or be confused with,
// such as the log of a batch job.
func checkUnused(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") || slices.Contains([]string{".csv", ".html", ".info"}, filepath.Ext(entry.Name())) {
			return fmt.Errorf("it already holds %s; choose a new folder", entry.Name())
		}
	}
	if runs, _ := os.ReadDir(filepath.Join(dir, runsFolder)); len(runs) > 1 {
		return fmt.Errorf("it holds runs but no %s; choose a new folder", settingsFile)
	}
	return err
}

// compare names the settings in which a stored manifest differs.
func (m manifest) compare(stored []byte) error {
	var theirs manifest
	if err := json.Unmarshal(stored, &theirs); err != nil {
		return fmt.Errorf("%s: %w", settingsFile, err)
	}
	var differing []string
	for _, setting := range []struct {
		name string
		same bool
	}{
		{"format", m.Format == theirs.Format},
		{"suite", m.Suite == theirs.Suite},
		{"functions", slices.Equal(m.Functions, theirs.Functions)},
		{"dimensions", slices.Equal(m.Dimensions, theirs.Dimensions)},
		{"instances", slices.Equal(m.Instances, theirs.Instances)},
		{"budget", m.Budget == theirs.Budget},
		{"seed", m.Seed == theirs.Seed},
		{"bound", m.Bound == theirs.Bound},
		{"algorithms", slices.EqualFunc(m.Algorithms, theirs.Algorithms, func(a, b Algorithm) bool { return a.Name == b.Name })},
	} {
		if !setting.same {
			differing = append(differing, setting.name)
		}
	}
	if len(differing) == 0 {
		return nil
	}
	return fmt.Errorf("it was made with other settings (%s, see its %s); choose a new folder", strings.Join(differing, ", "), settingsFile)
}
