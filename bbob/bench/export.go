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
	"github.com/sapeo-go/sapeo/internal/list"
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
	var records []Record
	runs := f.byAlgorithm()
	for _, a := range f.all.Algorithms {
		for _, group := range list.Groups(runs[a.Name], held.Group) {
			if err := f.exportLogs(a, group); err != nil {
				return err
			}
		}
		records = append(records, list.Map(runs[a.Name], func(run held) Record { return run.Record })...)
	}
	return f.replace(tableFile, f.all.table(records))
}

// exportLogs takes one function group at a time, which bounds the memory used.
func (f *folder) exportLogs(a Algorithm, runs []held) error {
	logs := make([]cocolog.Log, len(runs))
	for i, run := range runs {
		result, err := f.load(run.file)
		if err != nil {
			return err
		}
		logs[i] = result.Log
	}
	comment := fmt.Sprintf("sapeo bench, budget %d x D, seed %d", f.settings.Budget, f.settings.Seed)
	return cocolog.Write(filepath.Join(f.dir, a.Folder), a.Name, comment, logs)
}

// table has a column for repeats and one for Δ only where they say something new.
func (s Settings) table(records []Record) []byte {
	rows := [][]string{{"algorithm", "function", "instance", "dimension", "budget", "evaluations", "cpu_seconds", "stop", "hits"}}
	for _, r := range records {
		rows = append(rows, []string{
			r.Algorithm, strconv.Itoa(r.Function), strconv.Itoa(r.Instance), strconv.Itoa(r.Dimension),
			strconv.Itoa(r.Budget), strconv.Itoa(r.Evaluations), strconv.FormatFloat(r.CPUSeconds, 'f', 6, 64),
			string(r.Stop), strings.Trim(fmt.Sprint(r.Hits), "[]"),
		})
	}
	addColumn := func(name string, cell func(Record) string) {
		rows[0] = append(rows[0], name)
		for i, r := range records {
			rows[i+1] = append(rows[i+1], cell(r))
		}
	}
	if s.Repeats > 1 {
		addColumn("repeat", func(r Record) string { return strconv.Itoa(r.Repeat + 1) })
	}
	if s.Suite.Own() {
		addColumn("delta", Record.deltaText)
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(rows) // A buffer accepts everything.
	return text.Bytes()
}

func (r Record) deltaText() string {
	if r.Evaluations == 0 || !(cocolog.Point{Delta: r.Delta}).Finite() {
		return ""
	}
	return strconv.FormatFloat(r.Delta, 'g', -1, 64)
}
