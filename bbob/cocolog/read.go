package cocolog

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/number"
)

// Artificial is the instance of a run that was never made: COCO composes its
// reference algorithms from the best expected runtime of many for each target.
const Artificial = 0

// Run is one run as read from a folder. Its instance may be Artificial, or beyond
// those that package bbob can evaluate.
type Run struct {
	bbob.ID
	Algorithm, Comment string
	// Evaluations is the length of the run.
	Evaluations int
	// Trace holds Δ at the evaluations where it reached a new level.
	Trace []Point
	// Reference is the hypervolume that a run with several objectives was
	// measured against. COCO's placeholder is 1.
	Reference float64
}

// Scored reports whether targets mean anything for the run. An artificial one was
// measured against the references of the instances that it is composed of.
func (r Run) Scored() bool {
	id := r.ID
	if id.Instance == Artificial {
		id.Instance = 1
	}
	return id.Scored()
}

// Point is the value of Δ after an evaluation, which counts from 1. One
// evaluation gives the objective and all constraints, so a run that called them
// apart is charged the larger of its two counts.
type Point struct {
	Evaluation int
	Delta      float64
}

// Finite reports whether Δ is a real distance, and no stand-in for the lack of one.
func (p Point) Finite() bool {
	return number.Finite(p.Delta) && p.Delta != loggedNaN && p.Delta != loggedInfinity
}

// Hits returns for each target the first evaluation that reached it, or 0.
func (r Run) Hits(targets []float64) []int {
	hits := make([]int, len(targets))
	for j, target := range targets {
		if i := slices.IndexFunc(r.Trace, func(p Point) bool { return p.Delta <= target }); i >= 0 {
			hits[j] = r.Trace[i].Evaluation
		}
	}
	return hits
}

// Read returns the runs listed by every .info file in or below dir, ordered by
// dimension, function and instance. Runs that were never closed, or have no
// evaluation, are left out. A folder without logs gives no runs and no error.
func Read(dir string) ([]Run, error) {
	runs, err := readFS(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("COCO logs in %s: %w", dir, err)
	}
	return runs, nil
}

func readFS(folder fs.FS) (runs []Run, err error) {
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		// Archives packed on macOS hold a "._" twin of each file.
		if err != nil || entry.IsDir() || path.Ext(name) != ".info" || strings.HasPrefix(entry.Name(), "._") {
			return err
		}
		listed, err := readInfo(folder, name)
		runs = append(runs, listed...)
		return err
	})
	slices.SortStableFunc(runs, func(a, b Run) int {
		return cmp.Or(compareBlocks(a.ID, b.ID), cmp.Compare(a.Instance, b.Instance))
	})
	return runs, err
}

var (
	headerField = regexp.MustCompile(`(\w+)\s*=\s*(?:'(.*?)'\s*(?:,|$)|([^,]*))`)
	dataFile    = regexp.MustCompile(`([^,]+)\.dat\s*(?:,|$)`)
	// gluedHeader matches a header that some releases of COCO append to the last entry.
	gluedHeader = regexp.MustCompile(`(\|[^,\s]*?)((?:suite|funcId) *=.*)`)
)

func readInfo(folder fs.FS, name string) (runs []Run, err error) {
	text, err := readText(folder, name)
	header, comment, number := map[string]string{}, "", 0
	unread := map[string][]section{}
	for line := range strings.Lines(text) {
		number++
		if remark, found := strings.CutPrefix(strings.TrimSpace(line), "%"); found {
			comment = strings.TrimSpace(remark)
			continue
		}
		var nextHeader string
		if at := gluedHeader.FindStringSubmatchIndex(line); at != nil {
			line, nextHeader = line[:at[4]], line[at[4]:]
		}
		readHeader(header, line)
		at := dataFile.FindStringSubmatchIndex(line)
		if at == nil {
			continue
		}
		stem := strings.ReplaceAll(strings.TrimSpace(line[at[2]:at[3]]), `\`, "/")
		b := block{header, comment, path.Join(path.Dir(name), header["folder"], stem), unread}
		listed, err := b.read(folder, strings.Split(line[at[1]:], ","))
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, number, err)
		}
		runs = append(runs, listed...)
		readHeader(header, nextHeader)
	}
	return runs, err
}

func readHeader(header map[string]string, line string) {
	for _, field := range headerField.FindAllStringSubmatch(strings.TrimSpace(line), -1) {
		header[field[1]] = field[2] + strings.TrimSpace(field[3])
	}
}

// block is what an .info file says about one data file.
type block struct {
	header        map[string]string
	comment, stem string
	// unread has the runs that earlier blocks left in each data file, for a later
	// batch may have been appended to it.
	unread map[string][]section
}

// read matches the entries, each "instance:evaluations|Δ", to the runs of the
// data file by their order.
func (b block) read(folder fs.FS, entries []string) (runs []Run, err error) {
	run, columns, err := b.describe()
	if err != nil {
		return nil, err
	}
	sections := b.unread[b.stem]
	if len(sections) == 0 {
		text, err := readText(folder, b.stem+".dat")
		if err != nil && slices.ContainsFunc(entries, closed) {
			return nil, err
		}
		sections = parseData(text, columns)
	}
	for _, entry := range entries {
		if !closed(entry) {
			sections = sections[min(1, len(sections)):]
			continue
		}
		var evaluations float64
		if _, err := fmt.Sscanf(strings.TrimSpace(entry), "%d:%g", &run.Instance, &evaluations); err != nil || run.Instance < 0 || !isCount(evaluations) {
			return nil, fmt.Errorf("%q is not of the form instance:evaluations|value", entry)
		}
		if evaluations == 0 {
			continue
		}
		if len(sections) == 0 {
			return nil, fmt.Errorf("%s.dat has no data for instance %d", b.stem, run.Instance)
		}
		if sections[0].damage != nil {
			return nil, fmt.Errorf("%s.dat, %w", b.stem, sections[0].damage)
		}
		run.Trace, run.Reference, sections = sections[0].trace, sections[0].reference, sections[1:]
		run.Evaluations = max(int(evaluations), run.Trace[len(run.Trace)-1].Evaluation)
		runs = append(runs, run)
	}
	b.unread[b.stem] = sections
	return runs, nil
}

// closed reports whether an entry's run has ended. Until then it is just the instance.
func closed(entry string) bool { return strings.Contains(entry, ":") }

// describe returns what the block's runs share, and the layout of their lines.
func (b block) describe() (run Run, columns layout, err error) {
	run = Run{Algorithm: cmp.Or(b.header["algId"], b.header["algorithm"]), Comment: b.comment}
	run.Suite, columns = bbob.Single, layout{counts: 1, delta: 2}
	if b.header["indicator"] != "" {
		run.Suite, columns.delta = bbob.Biobjective, 1
	}
	// A missing number reads as 0, which Validate refuses.
	run.Function, _ = strconv.Atoi(cmp.Or(b.header["funcId"], b.header["function"]))
	run.Dimension, _ = strconv.Atoi(cmp.Or(b.header["DIM"], b.header["dim"]))
	run.Suite, run.Instance = cmp.Or(bbob.Suite(b.header["suite"]), run.Suite), 1
	switch {
	case run.Suite == bbob.Biobjective && run.Function > run.Suite.Functions():
		run.Suite = bbob.BiobjectiveExtended
	case run.Suite == bbob.Single && slices.Contains(bbob.Noisy.Numbers(), run.Function):
		run.Suite = bbob.Noisy
	case run.Suite == "sbox-cost": // its first name
		run.Suite = bbob.Boxed
	case run.Suite == bbob.Constrained:
		columns.counts = 2
	}
	return run, columns, run.Validate()
}

func readText(folder fs.FS, name string) (string, error) {
	data, err := fs.ReadFile(folder, name)
	return strings.ToValidUTF8(string(data), "\uFFFD"), err
}
