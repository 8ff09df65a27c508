package study

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/problems/table"
)

func measure(t *testing.T, d *Definition, text string) []Measurement {
	t.Helper()
	measurements, err := d.ReadMeasurements(strings.NewReader(text))
	require.NoError(t, err, text)
	for i := range measurements {
		measurements[i].Source = ""
	}
	return measurements
}

func TestAColumnOfIDsGivesHints(t *testing.T) {
	d := define(t, t.TempDir(), `budget = 9
variable = [{name = "x", min = 0, max = 9}]
objective = [{name = "f"}]`)
	assert.Equal(t, []Measurement{{HintID: 7, Outputs: []float64{2}}}, measure(t, d, "id,f\n7,2"))
	assert.Equal(t, []Measurement{
		{HintID: 7, X: []float64{1}, Outputs: []float64{2}},
		{HintID: 8, Outputs: []float64{3}},
		{X: []float64{4}, Outputs: []float64{5}},
	}, measure(t, d, "ID,x,f\n7,1,2\n8,,3\nA9,4,5"))
}

const reaction = `budget = 9
variable = [{name = "x", min = 0, max = 100}]
objective = [{name = "yield", goal = "max"}]`

// outcomes lists each measurement's first output, or its error.
func outcomes(measurements []Measurement) string {
	var list []string
	for _, m := range measurements {
		list = append(list, cmp.Or(m.Error, fmt.Sprint(m.Outputs)))
	}
	return strings.Join(list, " ")
}

func TestErrorsAndStatesBesideTheOutputs(t *testing.T) {
	d := define(t, t.TempDir(), reaction)
	for text, want := range map[string]string{
		"x,yield,error\n1,5,\n2,99,boiled over":       "[5] boiled over",
		"x,yield,Error message\n1,5,\n2,99,timeout":   "[5] timeout",
		"x,yield,error\n1,5,none\n2,,boiled over":     "[5] boiled over",
		"x,yield,error\n1,5,0.1\n2,6,\n3,,0.2":        "[5] [6]",
		"x,yield,error\n1,5,1\n2,6,2":                 "[5] [6]",
		"x,yield,status\n1,5,ok\n2,,crashed\n3,,todo": "[5] failed",
		"x,yield\n1,NA\n2,#N/A\n3,4\n4,NaN":           "[4] failed",
		"x,yield\n,g\n1,5.5\n2,8.25\n4,9.5\n,7.75":    "[5.5] [8.25] [9.5]",
	} {
		assert.Equal(t, want, outcomes(measure(t, d, text)), text)
	}
	for text, want := range map[string]string{
		"x,yield,error\n1,5,0.1\n2,99,boiled over": `"boiled over" may mean`,
		"x,yield,error\n1,5,low\n2,6,high":         `"low" may mean`,
		"x,yield,error\n1,5,0\n2,99,137":           `"137" may mean`,
		"x,yield,status\n1,5,ok\n2,99,FAILED":      `"FAILED" may mean`,
		"x;yield\n1;800\n2;2.400":                  `"2.400" may mean 2.4 or 2400`,
	} {
		_, err := d.ReadMeasurements(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestARowWithADeclaredCategoryIsNoSummary(t *testing.T) {
	d := define(t, t.TempDir(), reaction, `max = 100}`, `max = 100}, {name = "base", values = ["KOH", "DBU"]}`)
	assert.Equal(t, "[5] [8] [91] [91]", outcomes(measure(t, d, "base,x,yield\nKOH,1,5\nKOH,2,8\nKOH,3,91\nDBU,3,91")))
}

func TestWarmStartFromOptuna(t *testing.T) {
	d := define(t, t.TempDir(), reaction)
	var notes []string
	d.Notify = func(note string) { notes = append(notes, note) }
	assert.Equal(t, []Measurement{{X: []float64{7}, Outputs: []float64{0.5}}, {X: []float64{8}, Error: "failed"}},
		measure(t, d, ",number,value,params_x,state\n0,0,0.5,7,COMPLETE\n1,1,,8,FAIL\n2,2,0.9,9,PRUNED\n3,3,,,FAIL\n4,4,,1,RUNNING"))
	assert.Contains(t, notes, "lines 4, 5, 6 are skipped for want of a result")

	d = define(t, t.TempDir(), reaction, `"max"}`, `"max"}, {name = "cost"}`)
	assert.Equal(t, "[1 2]", outcomes(measure(t, d, "values_0,values_1,params_x,state\n1,2,3,COMPLETE")))
	assert.Equal(t, "[2 1]", outcomes(measure(t, d, "values_cost,values_yield,params_x,state\n1,2,3,COMPLETE")))
	_, err := d.ReadMeasurements(strings.NewReader("values_0,values_1,values_2,params_x,state\n1,2,3,4,COMPLETE"))
	assert.ErrorContains(t, err, `no column "yield"`)
}

// workbookRow is a sheet whose x and yield are stored as given.
func workbookRow(t *testing.T, x, yield table.Value) *table.Sheet {
	t.Helper()
	sheet, err := table.NewSheet(func(add func(table.Record, error) bool) {
		_ = add(table.Record{Line: 1, Cells: []string{"x", "yield"}}, nil) &&
			add(table.Record{Line: 2, Cells: []string{fmt.Sprint(x.Stored), fmt.Sprint(yield.Stored)}, Values: []table.Value{x, yield}}, nil)
	}, table.Format{})
	require.NoError(t, err)
	return sheet
}

func TestAColumnNeverMixesItsScales(t *testing.T) {
	plain, percentage := table.Value{Kind: table.Number, Stored: 3}, table.Value{Kind: table.Percentage, Stored: 0.91}
	workbooks := map[string]*table.Sheet{"workbook": workbookRow(t, plain, percentage), "x in a workbook": workbookRow(t, percentage, plain)}
	for _, c := range []struct{ first, second, refusal, note string }{
		{"85%", "workbook", "as a workbook's fractions (91% is 0.91), up to 0.91, but the study has it in percent", ""},
		{"workbook", "0.9%", "told in percent", ""},
		{"workbook", "85", "told without a unit", ""},
		{"85", "workbook", "up to 0.91, but the study has it without a unit, up to 85", ""},
		{"0.85", "91%", "told in percent", ""},
		{"5 kg", "800 g", "told in g, up to 800, but the study has it in kg", ""},
		{"5", "x in a workbook", `"x" is told as a workbook's fractions`, ""},
		{"85%", "0.91", "", "is taken to be in percent"},
		{"0.5%", "91%", "", "is read in percent"},
		{"0.85", "workbook", "", "is read as a workbook's fractions"},
	} {
		d, notes := define(t, t.TempDir(), reaction), ""
		d.Notify = func(note string) { notes = note }
		tellYield := func(x int, yield string) error {
			if workbooks[yield] == nil {
				_, err := tell(t, d, "x,yield\n%d,%s", x, yield)
				return err
			}
			measurements, err := d.Measurements(workbooks[yield])
			require.NoError(t, err)
			s := open(t, d)
			defer s.Close()
			_, err = s.Tell(measurements...)
			return err
		}
		require.NoError(t, tellYield(10, c.first))
		if err := tellYield(20, c.second); c.refusal != "" {
			assert.ErrorContains(t, err, c.refusal, c)
		} else if assert.NoError(t, err, c) {
			assert.Contains(t, notes, c.note, c)
		}
	}
}
