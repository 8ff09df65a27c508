package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/sapeo-go/sapeo/internal/list"
)

const (
	settingsFile = "settings.json"
	tableFile    = "runs.csv"
	runsFolder   = ".runs"
)

// folder keeps each finished run in a file of its own. Those files are the
// record; the table and the COCO logs are made from them, so neither depends
// on the order in which runs finish, and a kill cannot spoil them for good.
// It may hold more runs than the benchmark names.
type folder struct {
	*Benchmark
	dir      string
	lock     *flock.Flock
	progress func(done, total int)
	// all spans the benchmark's runs and the others.
	all Settings

	mutex      sync.Mutex
	held       map[Job]held
	done       int
	nextExport time.Time
}

// held is what is kept in memory of a run's file.
type held struct {
	Record
	file, build string
}

// runFile is the content of a run's file.
type runFile struct {
	Result
	Build string `json:"build,omitempty"`
}

func (b *Benchmark) openFolder(ctx context.Context, dir string, options Options) (*folder, error) {
	if err := b.Check(dir); err != nil {
		return nil, err
	}
	f := &folder{Benchmark: b, dir: dir, progress: options.Progress, lock: flock.New(filepath.Join(dir, runsFolder, "lock"))}
	if err := f.open(ctx, options); err != nil {
		f.close()
		return nil, err
	}
	f.nextExport = time.Now().Add(exportPause)
	f.report()
	return f, nil
}

func (f *folder) open(ctx context.Context, options Options) error {
	if err := f.claim(); err != nil {
		return folderError(f.dir, err)
	}
	// Another process may have come and gone before the lock was ours.
	stored, err := f.stored(f.dir)
	if err != nil {
		return err
	}
	f.all = stored.joined(f.settings)
	if err := f.scan(); err != nil {
		return err
	}
	if err := f.renew(ctx, &stored, options); err != nil {
		return err
	}
	f.done = len(f.jobs) - len(f.missing())
	return f.writeSettings(stored, options.Command)
}

func (f *folder) claim() error {
	if err := os.MkdirAll(filepath.Join(f.dir, runsFolder), 0o777); err != nil {
		return err
	}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return fmt.Errorf("cannot lock a file there (%w); choose a folder on a file system with locks", err)
	case !locked:
		return errors.New("another benchmark is running in it")
	}
	return nil
}

// scan finds the runs by what their files say, as the formats name them differently.
func (f *folder) scan() error {
	entries, err := os.ReadDir(filepath.Join(f.dir, runsFolder))
	f.held = map[Job]held{}
	for _, entry := range list.Filter(entries, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) == ".json" }) {
		// A file that a crash cut short is a run to make again.
		run, err := f.load(entry.Name())
		if job := run.Record.job(); err == nil && job.Check(run.Result) == nil && f.all.index(job.Algorithm) >= 0 {
			if err := job.Validate(); err != nil {
				return folderError(f.dir, fmt.Errorf("it holds a run that this program cannot make: %w", err))
			}
			f.hold(run, entry.Name())
		}
	}
	return err
}

// hold notes a run. One that ended before an earlier budget did stands for the present one too.
func (f *folder) hold(run runFile, file string) {
	record := run.Record
	record.Budget, record.Delta = f.all.Budget*record.Dimension, run.Log.Delta
	f.held[record.job()] = held{record, file, run.Build}
}

// writeSettings names every version and command whose runs the folder will hold.
func (f *folder) writeSettings(m manifest, command string) error {
	complete := f.done == len(f.jobs)
	if complete && m.Format < format && m.Budget == f.all.Budget && slices.Equal(m.names(), f.all.names()) {
		return nil // The release that made it can still open it.
	}
	if f.settings.spans(f.all) {
		m.Command, m.EarlierCommands = command, nil
	} else if !complete && m.Command != command {
		m.Command, m.EarlierCommands = command, append(m.EarlierCommands, m.Command)
	}
	if len(f.held) == 0 {
		m.Version = moduleVersion()
	} else if !complete {
		m.Version = strings.Join(append(m.otherVersions(), moduleVersion()), versionJoint)
	}
	builds := map[string]string{}
	maps.Copy(builds, m.Builds)
	for _, name := range f.settings.names() {
		builds[name] = build()
	}
	m.Format, m.Settings, m.Builds = format, f.all, builds
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return f.replace(settingsFile, append(text, '\n'))
}

func (f *folder) close() { _ = f.lock.Close() } // The lock ends with the process anyway.

// replace lets readers see the old file or the new, never a part of one.
func (f *folder) replace(name string, content []byte) error {
	draft := filepath.Join(f.dir, "."+name+".draft")
	if err := os.WriteFile(draft, content, 0o666); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(f.dir, name))
}

func (f *folder) load(file string) (run runFile, err error) {
	text, err := os.ReadFile(filepath.Join(f.dir, runsFolder, file))
	if err == nil {
		err = json.Unmarshal(text, &run)
	}
	return run, err
}

// missing returns the jobs to run. The long ones come first, so that none is
// left to run alone at the end, and the algorithms advance side by side.
func (f *folder) missing() []Job {
	jobs := slices.DeleteFunc(f.Jobs(), func(job Job) bool {
		run, held := f.held[job]
		suffices := f.algorithm(job.Algorithm).Suffices
		return held && run.Failure == "" && (suffices == nil || suffices(run.Record))
	})
	slices.SortStableFunc(jobs, func(a, b Job) int {
		return cmp.Or(a.Repeat-b.Repeat, b.Dimension-a.Dimension, a.Instance-b.Instance, a.Function-b.Function)
	})
	return jobs
}

func (f *folder) add(job Job, result Result) error {
	if err := job.Check(result); err != nil {
		return err
	}
	run := runFile{result, build()}
	text, err := json.Marshal(run)
	if err != nil {
		return err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	file := cmp.Or(f.held[job].file, f.logFolder(job.Algorithm)+"@"+job.Stem()+".json")
	if err := os.WriteFile(filepath.Join(f.dir, runsFolder, file), text, 0o666); err != nil {
		return err
	}
	f.hold(run, file)
	f.done++
	f.report()
	if time.Now().After(f.nextExport) {
		return f.export()
	}
	return nil
}

func (f *folder) logFolder(name string) string { return f.all.Algorithms[f.all.index(name)].Folder }

func (f *folder) report() {
	if f.progress != nil {
		f.progress(f.done, len(f.jobs))
	}
}

// records returns those of the benchmark's own jobs, in their order.
func (f *folder) records() []Record {
	records := make([]Record, 0, len(f.jobs))
	for _, job := range f.jobs {
		if run, held := f.held[job]; held {
			records = append(records, run.Record)
		}
	}
	return records
}

// byAlgorithm returns all runs held, each algorithm's in the order of [Benchmark.Jobs].
func (f *folder) byAlgorithm() map[string][]held {
	runs := map[string][]held{}
	for _, run := range slices.SortedFunc(maps.Values(f.held), func(a, b held) int {
		return cmp.Or(a.Dimension-b.Dimension, a.Function-b.Function, a.Instance-b.Instance, a.Repeat-b.Repeat)
	}) {
		runs[run.Algorithm] = append(runs[run.Algorithm], run)
	}
	return runs
}
