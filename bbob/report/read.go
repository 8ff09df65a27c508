package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

// entrant is one algorithm with all its runs.
type entrant struct {
	// name is shown, and spec is what its folder calls it.
	name, spec string
	dir        string
	settings   *settings // nil for logs that package bench did not write
	runs       []cocolog.Run
	color      page.Color
	pool       []*entrant // its parts, if it joins several folders
}

// names lists each name once.
func names(entrants []*entrant) (names []string) {
	for _, e := range entrants {
		if !slices.Contains(names, e.name) {
			names = append(names, e.name)
		}
	}
	return names
}

// settings is what a report needs of a benchmark's settings.json.
type settings struct {
	Format     int
	Version    string
	Suite      bbob.Suite
	Functions  []int
	Dimensions []int
	Instances  []int
	Repeats    int
	Budget     int // times the dimension
	Seed       uint64
	Bound      float64
	Algorithms []struct{ Name, Folder string }
	Command    string
	Earlier    []string `json:"earlier_commands"`
	Builds     map[string]string
	Mixed      []string
}

const latestFormat = 2

// readSettings returns nil if dir is not a benchmark's folder.
func readSettings(dir string) (*settings, error) {
	path := filepath.Join(dir, "settings.json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var s settings
	switch err := json.Unmarshal(text, &s); {
	case s.Format == 0 && json.Valid(text):
		return nil, nil // Another program's file.
	case s.Format > latestFormat:
		return nil, fmt.Errorf("%s has format %d, which needs a later release", path, s.Format)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case s.Suite != "" && s.Suite.Validate() != nil:
		return nil, fmt.Errorf("%s holds runs on the suite %q, which this program lacks; use the program that made them", dir, s.Suite)
	}
	return &s, nil
}

// entrantsIn returns the algorithms whose logs are in dir, still without runs.
func entrantsIn(dir string) ([]*entrant, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; if it is an archive, unpack it first", dir)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	own, err := readSettings(dir)
	if err != nil || own != nil {
		return own.entrants(dir), err
	}
	// The folder may be one algorithm's within a benchmark. If the parent cannot be read, it is not.
	parent, _ := readSettings(filepath.Dir(dir))
	for _, e := range parent.entrants(filepath.Dir(dir)) {
		if e.dir == dir {
			return []*entrant{e}, nil
		}
	}
	return []*entrant{{name: filepath.Base(dir), dir: unwrapped(dir)}}, nil
}

// unwrapped steps into the lone folder that unpacking an archive often leaves.
func unwrapped(dir string) string {
	if entries, _ := os.ReadDir(dir); len(entries) == 1 && entries[0].IsDir() {
		return filepath.Join(dir, entries[0].Name())
	}
	return dir
}

func (s *settings) entrants(dir string) []*entrant {
	if s == nil {
		return nil
	}
	var entrants []*entrant
	for _, a := range s.Algorithms {
		entrants = append(entrants, &entrant{name: a.Name, dir: filepath.Join(dir, a.Folder), settings: s})
	}
	return entrants
}

func readEntrants(dirs []string) ([]*entrant, error) {
	var found []*entrant
	for _, dir := range dirs {
		more, err := entrantsIn(dir)
		if err != nil {
			return nil, err
		}
		for _, e := range more {
			findOrAdd(&found, func(seen *entrant) bool { return seen.dir == e.dir }, func() *entrant { return e })
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, e := range found {
		group.Go(e.load)
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var entrants []*entrant
	for _, e := range found {
		entrants = append(entrants, e.splitByAlgorithm()...)
	}
	return entrants, nil
}

func (e *entrant) load() (err error) {
	e.runs, err = cocolog.Read(e.dir)
	switch {
	case e.settings != nil && errors.Is(err, fs.ErrNotExist):
		return nil // The benchmark stopped before this algorithm finished a run.
	case e.settings == nil && err == nil && len(e.runs) == 0:
		return fmt.Errorf("%s holds no finished run: expected COCO's .info and .dat files, or the output of a benchmark", e.dir)
	}
	return err
}

// splitByAlgorithm keeps apart algorithms that share a folder. Different names
// on different problems are taken for batches of one algorithm.
func (e *entrant) splitByAlgorithm() []*entrant {
	nameOf := map[bbob.ID]string{}
	shared := false
	for _, run := range e.runs {
		name, seen := nameOf[run.ID]
		shared = shared || (seen && name != run.Algorithm)
		nameOf[run.ID] = run.Algorithm
	}
	if !shared {
		return []*entrant{e}
	}
	var parts []*entrant
	for _, run := range e.runs {
		part := findOrAdd(&parts, func(part *entrant) bool { return part.name == run.Algorithm },
			func() *entrant { return &entrant{name: run.Algorithm, dir: e.dir} })
		part.runs = append(part.runs, run)
	}
	return parts
}

// suites lists those on which the entrant ran.
func (e *entrant) suites() []string {
	return distinct(list.Map(e.runs, func(run cocolog.Run) string { return string(suiteOf(run)) }))
}

// nameApart gives each entrant a colour, and a name that no other has on its suites.
func nameApart(entrants []*entrant) {
	suites := list.Map(entrants, (*entrant).suites)
	clashes := func(i int, others []*entrant) bool {
		for j, other := range others {
			shared := slices.ContainsFunc(suites[j], func(suite string) bool { return slices.Contains(suites[i], suite) })
			if j != i && other.name == entrants[i].name && shared {
				return true
			}
		}
		return false
	}
	ambiguous := make([]bool, len(entrants))
	for i := range entrants {
		ambiguous[i] = clashes(i, entrants)
	}
	for i, e := range entrants {
		e.spec = e.name
		if ambiguous[i] {
			e.name += " (" + filepath.Base(filepath.Dir(e.dir)) + ")"
		}
		if clashes(i, entrants[:i]) {
			e.name += fmt.Sprint(" #", i+1)
		}
		e.color = page.Nth(slices.Index(names(entrants), e.name))
	}
}
