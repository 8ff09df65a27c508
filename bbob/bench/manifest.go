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

	"github.com/sapeo-go/sapeo/internal/list"
)

// ErrFolder marks a refusal to write into a folder.
var ErrFolder = errors.New("cannot use the folder")

// format is that of the folders written. Format 1 lacks repeats and builds, and
// holds one benchmark's runs alone; its files are read as they are.
const format = 2

// manifest is the content of settings.json. Its settings span all the folder's runs.
type manifest struct {
	Format  int    `json:"format"`
	Version string `json:"version"`
	Settings
	// Command made the latest runs, and EarlierCommands those that it does not name.
	Command         string   `json:"command,omitempty"`
	EarlierCommands []string `json:"earlier_commands,omitempty"`
	// Builds holds, by algorithm, the program that last ran or checked it.
	Builds map[string]string `json:"builds,omitempty"`
	// Mixed lists the algorithms whose runs were kept though their code had changed.
	Mixed []string `json:"mixed,omitempty"`
}

func (b *Benchmark) manifest() manifest {
	return manifest{Format: format, Version: moduleVersion(), Settings: b.settings}
}

func readManifest(dir string) (m manifest, err error) {
	text, err := os.ReadFile(filepath.Join(dir, settingsFile))
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return m, fmt.Errorf("%s: %w", settingsFile, err)
	}
	m.Repeats = max(m.Repeats, 1)
	return m, nil
}

// Held returns the name and folder of each algorithm in dir, if that is a benchmark's.
func Held(dir string) []Algorithm {
	stored, _ := readManifest(dir) // Check reports the error.
	return stored.Algorithms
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
	stored, err := readManifest(dir)
	if err != nil {
		return nil
	}
	return stored.otherVersions()
}

func (m manifest) otherVersions() []string {
	return slices.DeleteFunc(strings.Split(m.Version, versionJoint), func(v string) bool { return v == moduleVersion() })
}

// Check returns an error that matches [ErrFolder] if dir holds results that this
// benchmark's cannot join.
func (b *Benchmark) Check(dir string) error {
	_, err := b.stored(dir)
	return err
}

// stored returns the manifest of dir, or the benchmark's own if dir is unused.
func (b *Benchmark) stored(dir string) (manifest, error) {
	m, err := readManifest(dir)
	if errors.Is(err, fs.ErrNotExist) {
		m, err = b.manifest(), checkUnused(dir)
	} else if err == nil {
		err = m.admits(b.settings)
	}
	return m, folderError(dir, err)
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

// admits names the settings that keep a benchmark out of the folder.
func (m manifest) admits(s Settings) error {
	switch {
	case m.Format > format:
		return fmt.Errorf("it has format %d, which needs a later release", m.Format)
	case m.Format < 1:
		return fmt.Errorf("its %s is not that of a benchmark; choose a new folder", settingsFile)
	}
	for _, a := range m.Algorithms {
		if !filepath.IsLocal(a.Folder) || unsafe.ReplaceAllString(a.Folder, "_") != a.Folder || strings.HasPrefix(a.Folder, ".") {
			return fmt.Errorf("%s gives %q the folder %q, which is no plain name", settingsFile, a.Name, a.Folder)
		}
	}
	var differing []string
	if m.Suite != s.Suite {
		differing = append(differing, fmt.Sprint("suite ", m.Suite))
	}
	if m.Budget > s.Budget {
		differing = append(differing, fmt.Sprint("budget ", m.Budget, ", which can only grow"))
	}
	if m.Seed != s.Seed {
		differing = append(differing, fmt.Sprint("seed ", m.Seed))
	}
	if m.Bound != s.Bound {
		differing = append(differing, fmt.Sprint("bound ", m.Bound))
	}
	if len(differing) == 0 {
		return nil
	}
	return fmt.Errorf("it was made with other settings (%s); use those, or choose a new folder", strings.Join(differing, "; "))
}

// joined returns the settings that span the folder's runs and those of s. Unless s
// names all the algorithms, its new ones come first, so that the baseline stays last.
func (m manifest) joined(s Settings) Settings {
	s.Functions = setOr(slices.Concat(s.Functions, m.Functions))
	s.Dimensions = setOr(slices.Concat(s.Dimensions, m.Dimensions))
	s.Instances = setOr(slices.Concat(s.Instances, m.Instances))
	s.Repeats = max(s.Repeats, m.Repeats)

	order := s.names()
	added := list.Filter(s.Algorithms, func(a Algorithm) bool { return m.index(a.Name) < 0 })
	s.Algorithms = append(withFolders(added, m.Algorithms...), m.Algorithms...)
	if len(order) == len(s.Algorithms) {
		slices.SortFunc(s.Algorithms, func(a, b Algorithm) int { return slices.Index(order, a.Name) - slices.Index(order, b.Name) })
	}
	return s
}

// spans reports whether s names all that joined does, of which it is a part.
func (s Settings) spans(joined Settings) bool {
	size := func(s Settings) [5]int {
		return [...]int{len(s.Algorithms), len(s.Functions), len(s.Dimensions), len(s.Instances), s.Repeats}
	}
	return size(s) == size(joined)
}
