package table_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems/table"
)

const (
	beamHeader = "metal,width,depth,mass,life\n"
	beamRows   = `steel,0.5,2,1.25,10.5
steel,1.5,4,4.5,31.25
brass,0.5,4,2.75,8.5
brass,2.5,2,5.5,14.75
steel,2.5,8,9.25,44.5
brass,1.5,8,,
`
	beams = beamHeader + beamRows
)

func withColumn(text string, cells ...string) string {
	return eachLine(text, func(i int, line string) string { return line + "," + append(cells, make([]string, i)...)[i] })
}

func TestWhatIsNoDesignIsSkippedWithANote(t *testing.T) {
	want, err := read(beams, roles)
	require.NoError(t, err)
	indexed := eachLine(beamRows, func(i int, line string) string { return fmt.Sprint(i, ",", line) }) + "\n"
	for text, note := range map[string]string{
		"Trials\n" + beams:                                            `line 1, "Trials", is skipped: it is a title`,
		beams + "Best,0.5,2,1.25,44.5":                                `line 8, "Best 0.5 2 1.25 44.5", is skipped: it sums up`,
		beams + "Mittel,1.5,4.67,4.65,21.9":                           "sums up",
		beams + ",,,23.25,109.5":                                      "sums up",
		beams + "n,,,5,5\nmedian,,,4.5,14.75\nsd,,,3.04,15.5\nby Ada": `line 11, "by Ada", is skipped: it is a remark`,
		beams + "Schnitt,1.5,4.67,4.7,22":                             "sums up",
		beams + "\nRoom temperature,21":                               "is a remark",
		"," + beamHeader + indexed + "6,max,2.5,8,9.25,44.5":          "sums up",
		beamHeader + ",mm,mm,kg,h\n" + beamRows:                       `line 2, "mm mm kg h", is skipped: it gives units`,
		beamHeader + ",,,kg,\n" + beamRows:                            "gives units",
		beamHeader + "chr,dbl,int,dbl,dbl\n-,mm,mm,kg,h\n" + beamRows: "line 3",
		"," + beamHeader + "KIND,IN,IN,IN,OUT,OUT\n" + indexed:        "gives units or types",
		withColumn(beams, "remark", "", "bent"):                       `column "remark" is left out`,
		withColumn(beams, "remark", "ok", "ok", "ok", "bent", "ok"):   `column "remark" is left out`,
		withColumn(beams, "", "", "bent"):                             `column "6" is left out`,
		withColumn(beams, "r", "NA", "a", "NA", "NA", "NA", "NA"):     `column "r" is left out`,
		strings.Replace(beams, "8,,", "8,NA,#N/A", 1):                 "",
		strings.ReplaceAll(beams, "brass", `1/4" rod`):                "",
	} {
		got, err := read(text, roles)
		if assert.NoError(t, err, text) {
			assert.Equal(t, meaning(want), meaning(got), text)
			assert.Contains(t, fmt.Sprint(got.Notes), note, text)
		}
	}
}

func TestDesignsThatResembleOtherRowsStay(t *testing.T) {
	for _, text := range []string{
		beams + "steel,2.5,8,9.25,44.5", // a replicate of the extreme
		beams + "zinc,2.5,8,,",          // new and extreme, but not measured
		beams + "zinc,2.5,8,9.25,40",
		beams + "zinc,2.5,8,failed,",
		"name,x,mass,life\nr1,1,5,5\nr2,2,6,7\nr3,1,7,6\nr4,2,7,7",
		"name,x,mass,life\nada,1,10,1\nbob,2,20,2\ncy,3,30,3",
		"name,x,mass,life\nada,1,10,\nbob,2,20,\ncy,1,90,\ndee,2,40,", // an extreme beside a mean
		"name,x,mass,life\nada,1,0,0\nbob,2,0,0\ncy,1,9,9\ndee,2,0,0\neve,2,0,0",
		"metal,finish,mass,life\nsteel,raw,,\nsteel,matt,1,2\nbrass,raw,3,4\nbrass,matt,5,6",
		"metal,finish,mass,life\nzinc,gloss,failed,failed\nsteel,matt,1,2\nsteel,raw,3,4\nsteel,matt,5,6",
		"metal,mass,life\nsteel,1,2\nsteel,1,2\nbrass,3,4\nbrass,3,4\nzinc,,",
	} {
		got, err := read(text, roles)
		if assert.NoError(t, err, text) {
			assert.Equal(t, strings.Count(text, "\n"), got.Len(), text)
		}
	}
}

func TestDoubtfulRowsAndColumnsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"name,x,mass,life\nada,1,11,\nbob,2,52,\ncy,3,93,\ndee,1,24,\ntop,3,93,":                             `row 5 (line 6), "top 3 93", may sum up`,
		"metal,x,mass,life\n" + strings.Repeat("tin,1,37,41\ntin,2,12,9\n", 9) + "tin,1,100,0\nzinc,2,100,0": "may sum up",
		beams + "steel,,,,":                                         `column "width": the cell is blank`,
		beams + "steel,,8,9.25,":                                    `column "width": the cell is blank`,
		beamHeader + "zinc,wide,3,,\n" + beamRows:                   `"wide" is not a number`,
		beams + `1/4" rod,"1,2,3,4` + "\nzinc,1,2,3,4":              "line 8",
		withColumn(beams, "oil", "a", "b", "a", "b", "", "a"):       `column "oil": the cell is blank`,
		withColumn(beams, "error", "0.1", "diverged", "0.2"):        `column "error"`,
		"metal,x,mass,life\nsteel,1,,\n,2,,\n,3,,\nbrass,4,,\n,5,,": `column "metal": the cell is blank`,
		"x,salt,mass,life\n1,,,\n2,LiCl,,\n3,,,\n4,LiCl,,\n5,,,":    `column "salt": the cell is blank`,
		"x,salt,mass,life\n1,,,\n1,LiCl,,\n1,KCl,,\n2,,,\n3,,,":     `column "salt": the cell is blank`,
	} {
		_, err := read(text, roles)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestAnErrorBesideTheObjectivesFailsTheRow(t *testing.T) {
	got, err := read(withColumn(beams, "error", "diverged"), roles)
	require.NoError(t, err)
	assert.Equal(t, "true [NaN NaN] false [4.5 -31.25]", fmt.Sprint(got.Failed(0), got.Costs(nil, 0), got.Failed(1), got.Costs(nil, 1)))

	got, err = read("error,mass,life\nl1,1,2\nl2,,\nl1,3,4", roles)
	require.NoError(t, err)
	assert.False(t, got.Failed(0) || got.Failed(1), "a feature of that name")
}

func TestANamedSummaryOfCoarseValuesIsNoDesign(t *testing.T) {
	got, err := read("name,x,mass,life\nada,1,2,10\nbob,2,5,30\ncy,1,3,20\ndee,2,5,20\nBest,1,2,30", roles)
	require.NoError(t, err)
	assert.Equal(t, 4, got.Len())
}

func TestFeaturesThatResembleRemarksOrErrorsStay(t *testing.T) {
	for text, want := range map[string]string{
		"x,mass,life,ion\n0.1,,,Na\n0.2,,,K\n0.3,,,Na\n0.4,,,Li\n0.5,,,Na":      "[ion x]",
		"x,salt,mass,life\n0.1,NA,,\n0.2,KCl,,\n0.3,NA,,\n0.4,LiCl,,\n0.5,NA,,": "[salt x]",
		"id,mass,life,salt\n1,,,NA\n2,,,KCl\n3,,,NA\n4,,,LiCl\n5,,,NA":          "[salt]",
		"x,mass,life,error\n0.1,,,l1\n0.2,,,l2\n0.3,,,l1":                       "[error x]",
	} {
		got, err := read(text, roles)
		require.NoError(t, err, text)
		assert.Equal(t, want, fmt.Sprint(list.Map(got.Features, func(f table.Feature) string { return f.Name })))
		assert.False(t, got.Failed(0), text)
	}
}

func TestALargeFileIsRefusedUnread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "large.csv"))
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, file.Truncate(table.MaxBytes+1))
	_, err = table.ReadCSV(file, table.Format{})
	assert.ErrorContains(t, err, "larger than 512 MB")
	offset, err := file.Seek(0, io.SeekCurrent)
	require.NoError(t, err)
	assert.Zero(t, offset)
}
