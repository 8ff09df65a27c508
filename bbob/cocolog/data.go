package cocolog

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/bbob"
)

// section is one run's part of a data file.
type section struct {
	trace     []Point
	reference float64
	// damage is the first line that cannot be read, as when a kill has cut it off.
	damage error
}

// layout says where the lines of a data file hold Δ, and how many counts of
// calls they start with: those of the objectives, and those of the constraints.
type layout struct{ counts, delta int }

// parseData splits a .dat file into runs at its comment lines.
func parseData(text string, columns layout) (sections []section) {
	reference, opened, number := 0.0, true, 0
	for line := range strings.Lines(text) {
		number++
		// After a kill, the next run's comment follows on the line that was cut off.
		data, comment, ends := strings.Cut(line, "%")
		if row, err := parseRow(data, columns.counts, columns.delta+1); row != nil || err != nil {
			if opened {
				sections, opened = append(sections, section{reference: reference}), false
			}
			last := &sections[len(sections)-1]
			if err == nil {
				last.trace = append(last.trace, Point{int(slices.Max(row[:columns.counts])), row[columns.delta]})
			} else if last.damage == nil {
				last.damage = fmt.Errorf("line %d: %w", number, err)
			}
		}
		if _, value, found := strings.Cut(comment, "reference value ="); found {
			reference, _ = strconv.ParseFloat(strings.TrimSpace(value), 64)
		}
		opened = opened || ends
	}
	return sections
}

// parseRow returns the first numbers of a data line, or nil for a blank one.
func parseRow(line string, counts, columns int) (row []float64, err error) {
	for field := range strings.FieldsSeq(line) {
		value, err := strconv.ParseFloat(field, 64)
		if err != nil || len(row) < counts && !isCount(value) {
			return nil, fmt.Errorf("%.40q is not a valid number", field)
		}
		row = append(row, value)
		if len(row) == columns {
			return row, nil
		}
	}
	if row != nil {
		return nil, fmt.Errorf("%d columns where %d are needed", len(row), columns)
	}
	return nil, nil
}

func isCount(v float64) bool { return v >= 0 && v < 1<<53 }

// ReadFront returns the non-dominated objective values of the first run on a problem
// in an algorithm's folder. The error matches [os.ErrNotExist] if the folder keeps no
// archive of that run, as most published ones do not.
func ReadFront(dir string, id bbob.ID) ([][]float64, error) {
	if err := id.Validate(); err != nil {
		return nil, err
	}
	text, err := readText(os.DirFS(dir), archivePath(id))
	if err != nil {
		return nil, err
	}
	var points archive.Archive
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "% instance") && points.Len() > 0 {
			break // A repeat of the run follows.
		}
		if strings.HasPrefix(line, "%") {
			continue
		}
		row, err := parseRow(line, 1, 1+id.Objectives())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", archivePath(id), err)
		}
		if row != nil {
			points.Add(archive.Entry{Objectives: row[1:]})
		}
	}
	var front [][]float64
	for _, i := range points.Front() {
		front = append(front, points.At(i).Objectives)
	}
	return front, nil
}
