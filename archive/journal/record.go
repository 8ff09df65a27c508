// Package journal keeps the durable record of a study: an append-only file of
// JSON lines that holds what was asked as well as what was measured.
//
// Writers take turns, and any number of readers may look on meanwhile.
// A record is whole or absent: a last line torn by a kill or a full disk is
// ignored, while damage anywhere else is an error. docs/journal.md describes the
// format.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

// Version is the latest format. A journal keeps format 1 until it holds a record
// that a reader of format 1 does not know.
const Version = 2

// Suffix ends the name of a study's journal.
const Suffix = ".journal.jsonl"

// Kind says what a record means.
type Kind string

// The kinds of record.
const (
	// Study holds the study's definition from here on.
	Study Kind = "study"
	// Restart marks that later asks come from a new optimiser, which was told
	// all earlier results.
	Restart Kind = "restart"
	// Ask holds a point that the optimiser asked for.
	Ask Kind = "ask"
	// Result holds the outputs measured at a point, or why there are none.
	Result Kind = "result"
	// Part holds all the outputs so far of a point that stays pending.
	Part Kind = "part"
	// Retry sets aside the failed result Record.ID, so that its point can be
	// measured again.
	Retry Kind = "retry"
	// Retract withdraws the result or pending point Record.ID. It implies a Restart.
	Retract Kind = "retract"
	// Stop holds the reason why a run ended.
	Stop Kind = "stop"
)

// Record is one line of a journal. Values are stored by name, exactly and in the
// user's units, so that they keep their meaning when a study is edited.
type Record struct {
	Kind Kind `json:"type"`
	// ID numbers the evaluations from 1, and ties a result to its ask.
	ID int `json:"id,omitzero"`
	// Variables holds a JSON number, string or boolean for each variable.
	Variables map[string]json.RawMessage `json:"variables,omitempty"`
	// Outputs holds finite numbers. A result without any is a failure.
	Outputs map[string]float64 `json:"outputs,omitempty"`
	// Residuals holds those of each objective that is the sum of their squares.
	Residuals map[string]Numbers `json:"residuals,omitempty"`
	// Units holds those that a told sheet gave, by variable or output.
	Units map[string]string `json:"units,omitempty"`
	// Error says why an evaluation failed. Its first line is the cause.
	Error string `json:"error,omitzero"`
	// Seconds is how long the evaluation took, where that is known.
	Seconds float64 `json:"seconds,omitzero"`
	// Worker names who made the evaluation on a cluster.
	Worker string          `json:"worker,omitzero"`
	Study  json.RawMessage `json:"study,omitempty"`
	Reason string          `json:"reason,omitzero"`
	Note   string          `json:"note,omitzero"`
	Time   time.Time       `json:"time,omitzero"`
}

// ErrUnreadable marks a file that is damaged, of a later format, or no journal.
var ErrUnreadable = errors.New("cannot read the journal")

// header is the first line of a journal, without its end.
func header(format int) []byte { return fmt.Appendf(nil, `{"sapeo_journal":%d}`, format) }

// formatOf is the earliest format that has all of the records' kinds.
func formatOf(records []Record) int {
	if slices.ContainsFunc(records, func(r Record) bool { return r.Kind == Retract || r.Kind == Part }) {
		return 2
	}
	return 1
}

// Read returns the whole records of the journal at path, and none if there is no
// such file. It takes no lock, so it works while a run is writing.
func Read(path string) ([]Record, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	found, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %w", path, ErrUnreadable, err)
	}
	return found.records, nil
}

// content is the whole records of a journal.
type content struct {
	records []Record
	lines   []string // of those, each ending as ours do: git may have changed their ends
	size    int      // that they take up in the file, with the header
}

func parse(data []byte) (found content, err error) {
	if first := header(1); len(data) <= len(first) && bytes.HasPrefix(first, bytes.TrimRight(data, "\x00")) {
		return content{}, nil
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if number == 1 {
			if err := checkHeader(line); err != nil {
				return content{}, err
			}
		} else if text := bytes.TrimSpace(line); len(text) > 0 {
			record, err := parseRecord(line)
			if err != nil && !bytes.HasSuffix(line, []byte("\n")) {
				break
			}
			if err != nil {
				return content{}, fmt.Errorf("line %d is damaged (%w); mend or delete that line", number, err)
			}
			found.records, found.lines = append(found.records, record), append(found.lines, string(text)+"\n")
		}
		found.size += len(line)
	}
	return found, nil
}

func checkHeader(line []byte) error {
	var first struct {
		Version int `json:"sapeo_journal"`
	}
	if err := json.Unmarshal(line, &first); err != nil || first.Version < 1 {
		return errors.New("not a sapeo journal: its first line gives no format version")
	}
	if first.Version > Version {
		return fmt.Errorf("the journal has format %d, and this release reads up to %d; use a later release", first.Version, Version)
	}
	return nil
}

func parseRecord(line []byte) (Record, error) {
	var record Record
	if err := json.Unmarshal(line, &record); err != nil {
		return record, err
	}
	switch record.Kind {
	case Study, Restart, Stop:
		return record, nil
	case Ask, Result, Part, Retry, Retract:
		if record.ID < 1 {
			return record, errors.New("no id")
		}
		return record, nil
	}
	return record, fmt.Errorf("unknown type %q", record.Kind)
}
