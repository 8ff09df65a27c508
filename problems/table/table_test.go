package table_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sapeo-go/sapeo/problems/table"
)

const clean = `metal,width,coated,mass,life
steel,0.5,true,1.25,10
steel,1.5,false,2.5,
brass,0.5,false,,
brass,2.5,true,failed,
`

var roles = table.Roles{Minimize: []string{"mass"}, Maximize: []string{"life"}}

func read(text string, roles table.Roles) (*table.Table, error) {
	sheet, err := table.ReadCSV(strings.NewReader(text), table.Format{})
	if err != nil {
		return nil, err
	}
	return table.New(sheet, roles)
}

// meaning prints all that an optimiser takes from a table.
func meaning(t *table.Table) string {
	var b strings.Builder
	for _, feature := range t.Features {
		fmt.Fprint(&b, feature.Values, len(feature.Levels), " ")
	}
	for row := range t.Len() {
		fmt.Fprint(&b, t.Costs(nil, row), t.Failed(row))
	}
	return b.String()
}

func eachLine(text string, edit func(i int, line string) string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = edit(i, line)
	}
	return strings.Join(lines, "\n")
}

func TestSavedVariantsMeanTheSame(t *testing.T) {
	const want = "[1 0 0 1] 0 [0 0 1 1] 2 [0.5 1.5 0.5 2.5] 0 [1.25 -10] false[2.5 NaN] false[NaN NaN] false[NaN NaN] true"
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":           clean,
		"byte-order mark": "\ufeff" + clean,
		"UTF-16 and tabs": utf16,
		"CRLF":            swap("\n", "\r\n"),
		"CR":              swap("\n", "\r"),
		"decimal commas":  swap(",", ";", ".", ","),
		"quoted commas":   swap("0.5", `"0,5"`, "1.5", `"1,5"`),
		"spaces":          swap(",", " , "),
		"capitals":        strings.ToUpper(clean),
		"empty rows":      swap("\n", "\n,,,,\n \n"),
		"title":           "Trials, May\n\nAuthor,Ada\n" + clean,
		"padded title":    "Trials,,,,\n,,,,\n" + clean,
		"separator line":  "sep=;\n" + swap(",", ";"),
		"group names":     "Design,,,Result,\n" + clean,
		"short rows":      swap(",,\n", "\n", ",\n", "\n"),
		"units":           swap("l,0.5,", "l,0.5 mm,", "s,0.5,", "s,0.5 mm,", "1.5,", "1.5 mm,", "s,2.5,", "s,2.5 mm,", ",10", ",10%"),
		"yes and no":      swap("true", "Yes", "false", "no"),
		"index": eachLine(clean, func(i int, line string) string {
			return strings.TrimPrefix(fmt.Sprint(i, ",", line), "0")
		}),
		"label and constant": eachLine(clean, func(i int, line string) string { return fmt.Sprintf("run-%d,lab,%s,", i, line) }),
	} {
		got, err := read(text, roles)
		if assert.NoError(t, err, name) {
			assert.Equal(t, want, meaning(got), name)
		}
	}
}

func TestLeftOutColumnsAreNoted(t *testing.T) {
	const text = "id,name,lab,x,y\n3,a,A,1,\n1,b,A,1,\n2,c,A,2,\n"
	got, err := read(text, table.Roles{Minimize: []string{"y"}})
	require.NoError(t, err)
	assert.Len(t, got.Features, 1)
	assert.Regexp(t, `"name".*label.*"lab".*constant.*"id".*row number`, fmt.Sprint(got.Notes))

	got, err = read(text, table.Roles{Minimize: []string{"5"}, Features: []string{"ID"}})
	require.NoError(t, err)
	assert.Len(t, got.Features, 2)
}

func TestAmbiguityIsNamed(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"1.25", "NaN", `row 1 (line 2), column "mass": "NaN" is not a number`},
		{"1.25", "-Inf", `"-Inf" is not a number`},
		{"1.25", "1.25 kg", `row 2 (line 3), column "mass": "2.5" has another unit`},
		{"1.5", "wide", `row 2 (line 3), column "width"`},
		{"1.5", "", `row 2 (line 3), column "width": the cell is blank`},
		{"1.25", "1,25", `row 1 (line 2) has 6 cells`},
		{"2.5,\n", "2,5,\n", `row 2 (line 3) has 6 cells`},
		{"steel", "Steel", `"steel" is nearly the same as "Steel" in row 1`},
		{"brass,2.5", "Total,2.5", `row of totals`},
		{"brass", "br\xe4ss", `line 4 is not UTF-8`},
		{"brass", `"brass`, `line 4`},
		{"coated", "mass", `columns 3 and 4 are both named "mass"`},
		{"life", "age", `no column "life"`},
		{clean, "", "empty"},
		{clean, "mass,life\n", "no data rows"},
	} {
		_, err := read(strings.Replace(clean, c.from, c.to, 1), roles)
		assert.ErrorContains(t, err, c.want)
	}
	_, err := read("1,2\n3,4\n5,6\n", table.Roles{Minimize: []string{"2"}})
	assert.ErrorContains(t, table.Spelling{table.NoHeaderOption: "-n"}.Advise(err), "the number 2 (-n reads the first row as data)")
}

func TestThousandsOrDecimals(t *testing.T) {
	for text, want := range map[string]float64{
		"1,234;a\n0,5;b":       1.234,
		"1,234;0,5\n2;1":       1.234,
		"1,234;a\n0.5;b":       1234,
		"1.234;a\n2.5;b":       1.234,
		"1.234;0.5\n2;1":       1.234,
		"1.234,a\n950,b":       1.234,
		"1.234\ta\n2.345\tb":   1.234,
		"1.234\ta\n950\tb":     math.NaN(),
		"1.234;a\n950;b":       math.NaN(),
		"1.234,a\n1.200.000,b": math.NaN(),
		"1.234,5;a\n2;b":       1234.5,
		"1\u00a0234;a\n2;":     1234,
		"−2;a\n2;b":            -2,
		"1,234;a\n2;b":         math.NaN(),
		"1.234;0,5\n2;1":       math.NaN(),
	} {
		sheet, err := table.ReadCSV(strings.NewReader(text), table.Format{NoHeader: true})
		require.NoError(t, err)
		values, err := sheet.Numbers(0)
		if math.IsNaN(want) {
			assert.ErrorContains(t, err, "may mean", text)
		} else if assert.NoError(t, err, text) {
			assert.InDelta(t, want, values[0], 0, text)
		}
	}
}

func TestTooManyRowsAreRefused(t *testing.T) {
	endless := func(yield func(table.Record, error) bool) {
		for record := (table.Record{Cells: []string{"1"}}); yield(record, nil); {
			record.Line++
		}
	}
	_, err := table.NewSheet(endless, table.Format{})
	assert.ErrorContains(t, err, "2000000 rows")
}

func TestTextStaysText(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, table.WriteCSV(&out, [][]string{{"=1+1", " @x", "-O2", "-1.5e3", "+2", "-3%", "a,b"}}))
	assert.Equal(t, "'=1+1,' @x,'-O2,-1.5e3,+2,-3%,\"a,b\"\n", out.String())
}

func FuzzReadCSV(f *testing.F) {
	f.Add(clean, false)
	f.Add("t\n\n1,234;2\n3;\"4\"\n", true)
	f.Fuzz(func(t *testing.T, text string, noHeader bool) {
		sheet, err := table.ReadCSV(strings.NewReader(text), table.Format{NoHeader: noHeader})
		if err != nil {
			return
		}
		got, err := table.New(sheet, table.Roles{Minimize: []string{"1"}})
		if err != nil {
			return
		}
		for _, feature := range got.Features {
			require.Len(t, feature.Values, got.Len())
			for _, value := range feature.Values {
				require.False(t, math.IsNaN(value) || math.IsInf(value, 0))
			}
		}
	})
}

func Example() {
	const saved = "Beam trials\n\nMetal;Width;Mass\nsteel;0,5;1,25\nbrass;0,5;\nsteel;1,5;failed\n"
	sheet, err := table.ReadCSV(strings.NewReader(saved), table.Format{})
	if err != nil {
		panic(err)
	}
	designs, err := table.New(sheet, table.Roles{Minimize: []string{"mass"}})
	if err != nil {
		panic(err)
	}
	fmt.Println(designs.Features[1].Values, designs.Objectives[0].Values, designs.Failed(2))
	if err := sheet.WriteRows(os.Stdout, []int{0}); err != nil {
		panic(err)
	}
	// Output:
	// [0.5 0.5 1.5] [1.25 NaN NaN] true
	// Metal;Width;Mass
	// steel;0,5;1,25
}
