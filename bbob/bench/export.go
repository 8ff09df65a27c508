package bench

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sapeo-go/sapeo/bbob/cocolog"
)

// A running benchmark can be looked at: it exports now and then, for at most
// one part in exportRatio of its time.
const (
	exportPause = 2 * time.Second
	exportRatio = 100
)

// export writes the COCO logs and the table of all runs held.
func (f *folder) export() error {
	started := time.Now()
	defer func() { f.nextExport = time.Now().Add(max(exportPause, exportRatio*time.Since(started))) }()
	records := f.inOrder()
	for _, a := range f.settings.Algorithms {
		groups := map[string][]Job{}
		for _, record := range records {
			if record.Algorithm == a.Name {
				groups[record.Group()] = append(groups[record.Group()], record.job())
			}
		}
		for _, jobs := range groups {
			if err := f.exportLogs(a, jobs); err != nil {
				return err
			}
		}
	}
	return f.replace(tableFile, table(records))
}

// exportLogs takes one function group at a time, which bounds the memory used.
func (f *folder) exportLogs(a Algorithm, jobs []Job) error {
	logs := make([]cocolog.Log, len(jobs))
	for i, job := range jobs {
		result, err := f.load(job)
		if err != nil {
			return err
		}
		logs[i] = result.Log
	}
	comment := fmt.Sprintf("sapeo bench, budget %d x D, seed %d", f.settings.Budget, f.settings.Seed)
	return cocolog.Write(filepath.Join(f.dir, a.Folder), a.Name, comment, logs)
}

func table(records []Record) []byte {
	rows := [][]string{{"algorithm", "function", "instance", "dimension", "budget", "evaluations", "cpu_seconds", "stop", "hits"}}
	for _, r := range records {
		rows = append(rows, []string{
			r.Algorithm, strconv.Itoa(r.Function), strconv.Itoa(r.Instance), strconv.Itoa(r.Dimension),
			strconv.Itoa(r.Budget), strconv.Itoa(r.Evaluations), strconv.FormatFloat(r.CPUSeconds, 'f', 6, 64),
			string(r.Stop), strings.Trim(fmt.Sprint(r.Hits), "[]"),
		})
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(rows) // A buffer accepts everything.
	return text.Bytes()
}
