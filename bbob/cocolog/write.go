package cocolog

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/bbob"
)

const cocoVersion = "2.8.1"

// Write puts one algorithm's runs on one suite into dir. It replaces the files
// of their function groups, so a call must hold all the runs of each group that
// it touches. Runs without an evaluation are left out, as readers cannot load them.
func Write(dir, algorithm, comment string, logs []Log) error {
	f := folder{
		// A quote would end the name, and the word marks a file as bi-objective.
		algorithm: strings.NewReplacer("'", "_", "indicator", "Indicator").Replace(oneLine(algorithm)),
		comment:   oneLine(comment),
		files:     map[string][]byte{},
	}
	for _, log := range logs {
		if err := log.ID.Validate(); err != nil {
			return err
		}
		f.instances = append(f.instances, log.ID.Instance)
	}
	slices.Sort(f.instances)
	f.instances = slices.Compact(f.instances)

	logs = slices.DeleteFunc(slices.Clone(logs), func(log Log) bool { return log.Evaluations == 0 })
	slices.SortStableFunc(logs, func(a, b Log) int { return compareBlocks(a.ID, b.ID) })
	for i, log := range logs {
		opensBlock := i == 0 || compareBlocks(logs[i-1].ID, log.ID) != 0
		if log.ID.Objectives() == 1 {
			f.addSingle(log, opensBlock)
		} else {
			f.addMultiple(log, opensBlock)
		}
	}
	return f.save(dir)
}

func compareBlocks(a, b bbob.ID) int {
	return cmp.Or(cmp.Compare(a.Dimension, b.Dimension), cmp.Compare(a.Function, b.Function))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// folder is the text of each file, by its path with forward slashes.
type folder struct {
	algorithm, comment string
	instances          []int
	files              map[string][]byte
}

func (f *folder) printf(name, format string, args ...any) {
	f.files[name] = fmt.Appendf(f.files[name], format, args...)
}

func (f *folder) addSingle(log Log, opensBlock bool) {
	id := log.ID
	info := fmt.Sprintf("bbobexp_f%d.info", id.Function)
	stem := fmt.Sprintf("data_f%d/bbobexp_f%[1]d_DIM%d", id.Function, id.Dimension)
	if opensBlock {
		if f.files[info] != nil {
			f.printf(info, "\n")
		}
		f.printf(info, "suite = '%s', funcId = %d, DIM = %d, Precision = %.3e, algId = '%s', coco_version = '%s', "+
			"logger = 'bbob', data_format = 'bbob-new2', settings = ''\n%% %s\n%s.dat",
			id.Suite, id.Function, id.Dimension, precision, f.algorithm, cocoVersion, f.comment, stem)
	}
	f.addEntry(info, log)
	for extension, data := range map[string]string{".dat": log.ByTarget, ".tdat": log.ByEvaluation, ".rdat": "", ".mdat": ""} {
		f.printf(stem+extension, "%% f evaluations | g evaluations | best noise-free fitness - Fopt (%13.12e) + sum g_i+ | "+
			"measured fitness | best measured fitness or single-digit g-values | x1 | x2...\n%s", log.Reference, data)
	}
}

func (f *folder) addMultiple(log Log, opensBlock bool) {
	id, group := log.ID, log.ID.Group()
	info := group + "_hyp.info"
	stem := strings.Replace(id.String(), fmt.Sprintf("_i%02d", id.Instance), "", 1)
	if f.files[info] == nil {
		f.printf(info, "suite = '%s', algorithm = '%s', indicator = 'hyp', folder = '%s', coco_version = '%s', settings = '' \n%% %s",
			id.Suite, f.algorithm, group, cocoVersion, f.comment)
	}
	if opensBlock {
		f.printf(info, "\nfunction = %2d, dim = %2d, %s_hyp.dat", id.Function, id.Dimension, stem)
	}
	f.addEntry(info, log)

	stem = path.Join(group, stem)
	header := fmt.Sprintf("%%\n%% index = %d, name = %s\n%% instance = %d, reference value = %.15e\n%% function evaluation | indicator value",
		f.index(id), partsName(id), id.Instance, log.Reference)
	f.printf(stem+"_hyp.dat", "%s | target hit\n%s", header, log.ByTarget)
	f.printf(stem+"_hyp.tdat", "%s\n%s", header, log.ByEvaluation)
	f.printf(stem+"_hyp.rdat", "%s\n", header)

	header = fmt.Sprintf("%% instance = %d, name = %s\n%% function evaluation | %d objectives", id.Instance, partsName(id), id.Objectives())
	gap := " "
	if id.Dimension <= widestArchivePoint {
		header, gap = fmt.Sprintf("%s | %d variables", header, id.Dimension), ""
	}
	f.printf(stem+".mdat", "%s\n", header)
	f.printf(archivePath(id), "%s%s\n%s%% evaluations = %d\n", header, gap, log.Archive, log.Evaluations)
}

func (f *folder) addEntry(info string, log Log) {
	f.printf(info, ", %d:%d|%.1e", log.ID.Instance, log.Evaluations, log.Delta)
}

// index is the problem's place in COCO's order: by dimension, function, then instance.
func (f *folder) index(id bbob.ID) int {
	dimension, _ := slices.BinarySearch([]int{2, 3, 5, 10, 20, 40}, id.Dimension)
	instance, _ := slices.BinarySearch(f.instances, id.Instance)
	return (dimension*id.Suite.Functions()+id.Function-1)*len(f.instances) + instance
}

func partsName(id bbob.ID) string {
	if parts := id.Parts(); len(parts) == 2 {
		return fmt.Sprint(parts[0], "__", parts[1])
	}
	return id.String()
}

func archivePath(id bbob.ID) string { return fmt.Sprintf("archive/%s_nondom_all.adat", id) }

func (f *folder) save(dir string) error {
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		target := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(target, f.files[name], 0o666); err != nil {
			return err
		}
	}
	return nil
}
