package study

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
	"github.com/sapeo-go/sapeo/problems/table"
)

// rows is the domain of a study of a table. A point is a row's index, but a result
// belongs to the design in that row, so sorting or extending the table is safe.
type rows struct {
	*Definition
	table   *table.Table
	rowName string
	columns []column
	byKey   func() map[string]int
}

// column is a column that the program receives.
type column struct {
	name  string
	index int
	// defines says that the column is part of the design, unlike a label or note.
	defines bool
	numbers []float64 // nil for text
	kind    problems.Kind
	// stored gives a boolean or date as the table stores it, by its text.
	stored map[string]string
}

func loadRows(d *Definition) (*rows, []string, error) {
	path, read := d.Table.Path, d.Table.Read
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.folder(), path)
	}
	if read == nil {
		read = readCSV
	}
	sheet, err := read(path)
	if err != nil {
		return nil, nil, d.fault("table", "%w", err)
	}
	// The table's own measurements stay hidden until they are told.
	var outputs, notes []string
	for _, name := range d.OutputNames() {
		if _, err := sheet.Column(name); !errors.Is(err, table.ErrNoColumn) {
			outputs = append(outputs, name)
		}
	}
	if len(outputs) > 0 {
		notes = append(notes, fmt.Sprintf("values in the table's columns %q count only once they are told to the study", outputs))
	}
	t, err := table.New(sheet, table.Roles{Outputs: outputs, Ignore: d.Table.Ignore, Features: d.Table.Features, Text: d.Table.Text})
	if err != nil {
		return nil, nil, d.fault("table", "%s: %w", d.Table.Path, optionKeys.Advise(err))
	}
	for _, note := range t.Notes {
		notes = append(notes, optionKeys.Note(note))
	}
	r := &rows{Definition: d, table: t, rowName: unusedName("row", slices.Concat(sheet.Names, d.OutputNames()))}
	r.readColumns(outputs)
	r.byKey = sync.OnceValue(r.indexDesigns)
	return r, notes, nil
}

// optionKeys names the table reader's options as a study file does.
var optionKeys = table.Spelling{table.IgnoreOption: "ignore = [...]", table.FeatureOption: "features = [...]", table.TextOption: "text = [...]"}

func readCSV(path string) (*table.Sheet, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return table.ReadCSV(file, table.Format{})
}

// unusedName adds underscores to name until it differs from all that are taken.
func unusedName(name string, taken []string) string {
	for slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, name) }) {
		name += "_"
	}
	return name
}

func (r *rows) readColumns(outputs []string) {
	sheet := r.table.Sheet
	among := func(names []string, index int) bool {
		return slices.ContainsFunc(names, func(name string) bool { found, _ := sheet.Column(name); return found == index })
	}
	for index, name := range sheet.Names {
		if among(outputs, index) {
			continue
		}
		c := column{name: name, index: index, kind: problems.Integer}
		c.defines = slices.ContainsFunc(r.table.Features, func(f table.Feature) bool { return f.Column == index }) || slices.Contains(r.table.Marks, index)
		if c.defines {
			c.stored = storedTexts(sheet, index)
		}
		if c.defines && !among(r.Table.Text, index) {
			c.numbers = sheet.Dates(index)
			if c.numbers == nil {
				c.numbers, _ = sheet.Numbers(index) // nil for text
			}
		}
		if slices.ContainsFunc(c.numbers, math.IsNaN) {
			c.numbers = nil
		}
		if slices.ContainsFunc(c.numbers, func(v float64) bool { return v != math.Trunc(v) }) {
			c.kind = problems.Real
		}
		r.columns = append(r.columns, c)
	}
}

// storedText gives a workbook's boolean or date as the number that it stores, which
// is also how journals of format 1 hold it. Other cells give their text.
func storedText(sheet *table.Sheet, row, column int) string {
	if value := sheet.Value(row, column); value.Kind == table.Boolean || value.Kind == table.Date {
		return strconv.FormatFloat(value.Stored, 'f', -1, 64)
	}
	return sheet.Cell(row, column)
}

// storedTexts maps a column's booleans and dates to their storedText. True and false
// are found in any letter case, since each program that saves a table has its own.
func storedTexts(sheet *table.Sheet, column int) map[string]string {
	texts := map[string]string{}
	for row := range sheet.Len() {
		cell, stored := sheet.Cell(row, column), storedText(sheet, row, column)
		if cell != stored || strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false") {
			texts[cell] = stored
			texts[strings.ToLower(cell)] = cmp.Or(texts[strings.ToLower(cell)], stored)
		}
	}
	return texts
}

func (r *rows) space() problems.Space {
	return problems.Space{{Name: r.rowName, Kind: problems.Integer, Max: float64(r.table.Len() - 1)}}
}

func (r *rows) inputs(x []float64) program.Inputs {
	row := int(x[0])
	inputs := program.Inputs{{Name: r.rowName, Value: []byte(strconv.Itoa(row + 1))}}
	for _, c := range r.columns {
		input, cell := program.Input{Name: c.name}, r.table.Sheet.Cell(row, c.index)
		switch kind := r.table.Sheet.Value(row, c.index).Kind; {
		case kind == table.Boolean, !c.defines && !math.IsNaN(number.Parse(cell)) && json.Valid([]byte(cell)):
			input.Value = []byte(cell)
		case c.numbers != nil && kind != table.Date:
			input = program.NewInput(problems.Variable{Name: c.name, Kind: c.kind}, c.numbers[row])
		default:
			input.Value = program.Quote(cell)
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// key identifies the design with the given values. count is the number of values
// that were found, and missing names one that was not.
func (r *rows) key(value lookup) (key []byte, count int, missing string) {
	for _, c := range r.columns {
		if !c.defines {
			continue
		}
		text, ok := value(c.name)
		if !ok {
			missing = c.name
			continue
		}
		text = cmp.Or(c.stored[text], c.stored[strings.ToLower(text)], text)
		if c.numbers != nil {
			key = appendNumberKey(key, number.Parse(text))
		} else {
			key = append(key, text...)
		}
		key, count = append(key, 0), count+1
	}
	return key, count, missing
}

func appendNumberKey(key []byte, number float64) []byte {
	// Spreadsheets keep 15 digits.
	return strconv.AppendFloat(key, number+0, 'e', 14, 64)
}

func (r *rows) appendRowKey(key []byte, row int) []byte {
	for _, c := range r.columns {
		if c.numbers != nil {
			key = append(appendNumberKey(key, c.numbers[row]), 0)
		} else if c.defines {
			key = append(append(key, storedText(r.table.Sheet, row, c.index)...), 0)
		}
	}
	return key
}

func (r *rows) indexDesigns() map[string]int {
	index := map[string]int{}
	for row := r.table.Len() - 1; row >= 0; row-- {
		index[string(r.appendRowKey(nil, row))] = row
	}
	return index
}

func (r *rows) point(value lookup) ([]float64, error) {
	key, count, missing := r.key(value)
	if text, ok := value(r.rowName); ok {
		x := []float64{number.Parse(text) - 1}
		exists := r.space().Check(x) == nil
		if exists && (count == 0 || slices.Equal(key, r.appendRowKey(nil, int(x[0])))) {
			return x, nil
		}
		if count == 0 {
			return nil, fmt.Errorf("the table has no row %.40s; its rows are 1 to %d", text, r.table.Len())
		}
	}
	if missing != "" {
		return nil, fmt.Errorf("column %q has no value; give all of the design's columns, or %q alone", missing, r.rowName)
	}
	row, ok := r.byKey()[string(key)]
	if !ok {
		return nil, errors.New("no row of the table has these values; add the design to the table")
	}
	return []float64{float64(row)}, nil
}

func (r *rows) features(x []float64) []float64 {
	return list.Map(r.table.Features, func(f table.Feature) float64 { return f.Values[int(x[0])] })
}

func (r *rows) featureSpace() (space problems.Space) {
	for _, f := range r.table.Features {
		v := problems.Variable{Name: f.Name, Min: slices.Min(f.Values), Max: slices.Max(f.Values), Values: f.Levels}
		if f.Levels != nil {
			v.Kind = problems.Categorical
		}
		space = append(space, v)
	}
	return space
}

func (r *rows) optimizer() (algorithm.Optimizer, bool, error) {
	config, err := pal.ParseRule(cmp.Or(r.Algorithm, pal.Default.String()))
	if err != nil {
		return nil, false, r.fault("algorithm", "a study of a table takes a rule of PAL: %w", err)
	}
	config.Epsilon, config.Delta, config.Seed = r.Table.Epsilon, r.Table.Delta, r.Seed
	config.Noisy, config.Constraints = config.Noisy || r.Noisy, r.countLimits()
	search, err := pal.New(r.table.Features, len(r.Objectives), config)
	if err != nil && r.Noisy {
		return nil, false, r.fault("noisy", `%w; remove noisy, or add algorithm = "safe"`, err)
	}
	if err != nil {
		return nil, false, r.fault("table", "%w", err)
	}
	return search, config.Rule != pal.Default, nil
}

func (r *rows) describe(s *shape) {
	hash := sha256.New()
	var key []byte
	for row := range r.table.Len() {
		key = r.appendRowKey(key[:0], row)
		hash.Write(key)
	}
	s.Table = &tableShape{Digest: fmt.Sprintf("%.16x", hash.Sum(nil)), Delta: r.Table.Delta}
	for _, t := range r.Table.Epsilon {
		s.Table.Epsilon = append(s.Table.Epsilon, fmt.Sprintf("%v%%+%v", 100*t.Share, t.Absolute))
	}
	for _, c := range r.columns {
		if c.defines {
			s.Variables = append(s.Variables, variableShape{Name: c.name, Type: "column"})
		}
	}
}

// verdict says what a search over a table can claim, and is empty for others.
func verdict(optimizer algorithm.Optimizer, objectives []Objective) (string, error) {
	search, ok := optimizer.(*pal.Search)
	if !ok {
		return "", nil
	}
	result, err := search.Result()
	if err != nil {
		return "", err
	}
	returned := list.Map(result.Pareto, func(row int) string { return strconv.Itoa(row + 1) })
	text := "PAL returns the rows: " + cmp.Or(strings.Join(returned, ", "), "none") + ". "
	var claims []string
	for i, claim := range result.Claim {
		claims = append(claims, fmt.Sprintf("%.4g in %s", claim, objectives[i].Name))
	}
	covered := "every row"
	if search.Task().Constraints > 0 {
		covered = "every feasible row"
	}
	if claims != nil {
		text += "It claims that they cover " + covered + " to within " + strings.Join(claims, " and ") + ". "
	}
	text += result.Basis.Describe(outputNames(objectives, nil))
	if result.Caveat != "" {
		text += "Note: " + result.Caveat + "."
	}
	return strings.TrimSpace(text), nil
}

func (r *rows) isNumeric(name string) bool {
	return slices.ContainsFunc(r.columns, func(c column) bool { return c.name == name && c.numbers != nil && len(c.stored) == 0 })
}
