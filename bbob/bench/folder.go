package bench

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	settingsFile = "settings.json"
	tableFile    = "runs.csv"
	runsFolder   = ".runs"
)

// folder keeps each finished run in a file of its own. Those files are the
// record; the table and the COCO logs are made from them, so neither depends
// on the order in which runs finish, and a kill cannot spoil them for good.
type folder struct {
	*Benchmark
	dir      string
	lock     *flock.Flock
	progress func(done, total int)

	mutex      sync.Mutex
	records    map[Job]Record
	done       int
	nextExport time.Time
}

func (b *Benchmark) openFolder(dir string, options Options) (*folder, error) {
	if err := b.Check(dir); err != nil {
		return nil, err
	}
	f := &folder{
		Benchmark: b, dir: dir, progress: options.Progress, lock: flock.New(filepath.Join(dir, runsFolder, "lock")),
		records: map[Job]Record{}, nextExport: time.Now().Add(exportPause),
	}
	if err := f.claim(); err != nil {
		f.close()
		return nil, err
	}
	for _, job := range b.jobs {
		// A file that a crash cut short is a run to make again.
		if result, err := f.load(job); err == nil {
			f.records[job] = result.Record
		}
	}
	f.done = len(b.jobs) - len(f.missing())
	if err := f.writeSettings(options.Command); err != nil {
		f.close()
		return nil, err
	}
	f.report()
	return f, nil
}

func (f *folder) claim() error {
	if err := os.MkdirAll(filepath.Join(f.dir, runsFolder), 0o777); err != nil {
		return folderError(f.dir, err)
	}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return folderError(f.dir, fmt.Errorf("cannot lock a file there (%w); choose a folder on a file system with locks", err))
	case !locked:
		return folderError(f.dir, errors.New("another benchmark is running in it"))
	}
	// Another process may have come and gone before the lock was ours.
	return f.Check(f.dir)
}

// writeSettings names every version whose runs the folder will hold.
func (f *folder) writeSettings(command string) error {
	m := f.manifest(command)
	if others := OtherVersions(f.dir); f.done > 0 && len(others) > 0 {
		if f.done == len(f.jobs) {
			return nil
		}
		m.Version = strings.Join(append(others, m.Version), versionJoint)
	}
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

func (f *folder) path(job Job) string {
	i := slices.IndexFunc(f.settings.Algorithms, func(a Algorithm) bool { return a.Name == job.Algorithm })
	return filepath.Join(f.dir, runsFolder, fmt.Sprintf("%d-%v.json", i+1, job.ID))
}

func (f *folder) load(job Job) (result Result, err error) {
	text, err := os.ReadFile(f.path(job))
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(text, &result); err != nil {
		return result, err
	}
	return result, job.Check(result)
}

// missing returns the jobs to run. The long ones come first, so that none is
// left to run alone at the end, and the algorithms advance side by side.
func (f *folder) missing() []Job {
	jobs := slices.DeleteFunc(f.Jobs(), func(job Job) bool {
		record, held := f.records[job]
		return held && record.Failure == ""
	})
	slices.SortStableFunc(jobs, func(a, b Job) int {
		return cmp.Or(cmp.Compare(b.Dimension, a.Dimension), cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.Function, b.Function))
	})
	return jobs
}

func (f *folder) add(job Job, result Result) error {
	if err := job.Check(result); err != nil {
		return err
	}
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err := os.WriteFile(f.path(job), text, 0o666); err != nil {
		return err
	}
	f.records[job] = result.Record
	f.done++
	f.report()
	if time.Now().After(f.nextExport) {
		return f.export()
	}
	return nil
}

func (f *folder) report() {
	if f.progress != nil {
		f.progress(f.done, len(f.jobs))
	}
}

func (f *folder) inOrder() []Record {
	records := make([]Record, 0, len(f.records))
	for _, job := range f.jobs {
		if record, held := f.records[job]; held {
			records = append(records, record)
		}
	}
	return records
}
