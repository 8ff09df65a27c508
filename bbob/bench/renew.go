package bench

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/internal/list"
)

// ErrChanged marks a refusal to join runs that the present code would not repeat.
// The error also matches [ErrFolder].
var ErrChanged = errors.New("the code has changed")

// Earlier says what to do with the runs that another build of the program made.
type Earlier int

// The ways to treat earlier runs.
const (
	// Verify makes some of them again, and refuses the folder if one differs.
	Verify Earlier = iota
	// Keep goes on even then, and the report says so.
	Keep
	// Fresh sets all those of the benchmark's algorithms aside.
	Fresh
)

const (
	// asideFolder holds a numbered benchmark folder for each time that runs were set aside.
	asideFolder = ".earlier"
	// TracesFolder may hold files on single runs, in a folder for each algorithm.
	// They are set aside with the runs.
	TracesFolder = "traces"
	// patience bounds the time spent on making one algorithm's runs again.
	patience = time.Second
)

// build identifies the running program, whatever module or files its code came from.
var build = sync.OnceValue(func() string {
	path, _ := os.Executable()
	file, err := os.Open(path)
	if err != nil {
		return moduleVersion()
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	size, _ := io.Copy(sum, file) // A part of it serves too.
	return fmt.Sprintf("%x-%x", size, sum.Sum32())
})

// renew sets aside the runs that other code or a larger budget has outdated.
func (f *folder) renew(ctx context.Context, stored *manifest, options Options) error {
	grown := f.settings.Budget > stored.Budget
	if err := f.checkCovered(grown); err != nil {
		return err
	}
	var outdated []held
	runs := f.byAlgorithm()
	for _, a := range f.settings.Algorithms {
		own := runs[a.Name]
		stands := func(run held) bool {
			return (options.Earlier != Fresh || run.build == build()) && (!grown || f.outlasts(a, run, stored.Budget))
		}
		kept := list.Filter(own, stands)
		if options.Earlier == Fresh || len(kept) == 0 {
			stored.Mixed = slices.DeleteFunc(stored.Mixed, func(name string) bool { return name == a.Name })
		}
		// Format 1 names no builds, and continues unless its runs must serve a larger budget.
		doubtful := list.Filter(kept, func(run held) bool {
			return grown || run.build != "" && run.build != build() && stored.Builds[a.Name] != build()
		})
		switch differs, err := f.firstDifference(ctx, doubtful); {
		case err != nil:
			return err
		case differs == nil:
			outdated = append(outdated, slices.DeleteFunc(own, stands)...)
		case grown:
			outdated = append(outdated, own...)
		case options.Earlier != Keep:
			return folderError(f.dir, fmt.Errorf("%w: %s no longer repeats its run on %s", ErrChanged, a.Name, differs.Stem()))
		case !slices.Contains(stored.Mixed, a.Name):
			stored.Mixed = append(stored.Mixed, a.Name)
		}
	}
	return f.setAside(outdated, options.SetAside)
}

// checkCovered keeps one budget in a folder.
func (f *folder) checkCovered(grown bool) error {
	if !grown {
		return nil
	}
	runs := f.byAlgorithm()
	for _, name := range f.all.names() {
		if i := slices.IndexFunc(runs[name], func(run held) bool { return !f.has(run.job()) }); i >= 0 {
			return folderError(f.dir, fmt.Errorf("a larger budget is for all its runs, and these settings leave out %s on %s; "+
				"name all that its %s does, or choose a new folder", name, runs[name][i].job().Stem(), settingsFile))
		}
	}
	return nil
}

// outlasts reports whether a run made within an earlier budget would be the same within any larger one.
func (f *folder) outlasts(a Algorithm, run held, budget int) bool {
	ended := run.Stop == algorithm.TargetReached || run.Stop != algorithm.Failed && run.Evaluations < budget*run.Dimension
	return ended && f.settings.ignoresBudget(a, run.ID)
}

// firstDifference makes a run of each function again, for as long as patience
// lasts, and returns the first that logs other values. The last may be cut short.
func (f *folder) firstDifference(ctx context.Context, runs []held) (*Job, error) {
	deadline := time.Now().Add(patience)
	runs = list.Filter(runs, func(run held) bool { return run.Failure == "" })
	for _, same := range list.Groups(runs, func(run held) int { return run.Function }) {
		job, cut := same[0].job(), false
		before, err := f.load(same[0].file)
		if err != nil {
			return nil, err
		}
		now, err := f.run(ctx, job, func(Step) (more bool) {
			cut = time.Now().After(deadline)
			return !cut
		})
		if err != nil {
			return nil, err
		}
		if !agree(before.Log.ByEvaluation, now.Log.ByEvaluation, cut) {
			return &job, nil
		}
		if cut {
			break
		}
	}
	return nil, nil
}

// agree compares two logs. One that was cut short has a closing line of its own.
func agree(whole, again string, cut bool) bool {
	if !cut {
		return whole == again
	}
	closing := strings.LastIndex(strings.TrimSuffix(again, "\n"), "\n") + 1
	return strings.HasPrefix(whole, again[:closing])
}

// setAside moves runs, and the logs of their algorithms, into a folder that a report can read.
func (f *folder) setAside(runs []held, notify func(runs int, dir string)) error {
	if len(runs) == 0 {
		return nil
	}
	var aside string
	for n, err := 1, error(nil); err == nil; n++ {
		aside = filepath.Join(f.dir, asideFolder, strconv.Itoa(n))
		_, err = os.Stat(aside)
	}
	settings, err := os.ReadFile(filepath.Join(f.dir, settingsFile))
	if err != nil {
		return err
	}
	moved := []string{tableFile}
	for _, own := range list.Groups(runs, func(run held) string { return run.Algorithm }) {
		logs := f.logFolder(own[0].Algorithm)
		moved = append(moved, logs, filepath.Join(TracesFolder, logs))
	}
	for _, run := range runs {
		moved = append(moved, filepath.Join(runsFolder, run.file))
		delete(f.held, run.job())
	}
	if err := errors.Join(os.MkdirAll(aside, 0o777), os.WriteFile(filepath.Join(aside, settingsFile), settings, 0o666)); err != nil {
		return err
	}
	for _, name := range moved {
		if err := move(filepath.Join(f.dir, name), filepath.Join(aside, name)); err != nil {
			return err
		}
	}
	if notify != nil {
		notify(len(runs), aside)
	}
	return nil
}

// move does nothing if there is nothing to move.
func move(from, to string) error {
	if _, err := os.Stat(from); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}
