package program

import (
	"io"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sapeo-go/sapeo/problems"
)

var massAndStress = []string{"mass", "stress"}

func TestParseResultAsLanguagesPrintIt(t *testing.T) {
	for _, line := range []string{
		"1.5 -200", "1.5,-200", "\ufeff1.5\t-2e2\r", "[1.5, -200]", `["1.5", -200]`, "(1.5, -200.0)", "0.15D+01 -0.2d3",
		`{"stress": -200, "note": "NaN", "mass": 1.5}`, `{"stress": "-200", "unused": NaN, "mass": 1.5}`,
	} {
		values, err := ParseResult([]byte(line), massAndStress)
		require.NoError(t, err, line)
		assert.Equal(t, []float64{1.5, -200}, values, line)
	}
}

func TestParseResultNamesTheFault(t *testing.T) {
	for line, message := range map[string]string{
		"":                                 "nothing was printed",
		"1.5":                              `want 2 number(s) (mass, stress), but the last line is "1.5"`,
		"1,5 2,5":                          "want 2 number(s)",
		`["1,5"]`:                          "want 2 number(s)",
		`["1,5", 2]`:                       `mass is "1,5"`,
		"1.5 high":                         `stress is "high"`,
		"-nan 2":                           "not finite: mass is NaN",
		"1 1e999":                          "not finite: stress is +Inf",
		`{"mass": 1}`:                      `"stress" is missing`,
		`{"mass": 1, "stress": -Infinity}`: "not finite: stress is -Inf",
		`{"mass": null, "stress": 1}`:      "not finite: mass is NaN",
		`{'mass': 1, 'stress': 2}`:         "is not JSON",
	} {
		_, err := ParseResult([]byte(line), massAndStress)
		assert.ErrorContains(t, err, message)
	}
}

func FuzzParseResult(f *testing.F) {
	f.Add([]byte("1 2"))
	f.Add([]byte(`{"mass": NaN, "stress": "2"}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		values, err := ParseResult(line, massAndStress)
		if err == nil {
			require.NoError(t, problems.Task{Objectives: 2}.Check(problems.Outcome{Objectives: values}))
		} else {
			require.Less(t, len(err.Error()), 2000)
		}
	})
}

func TestRealsAreWrittenExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64().Draw(t, "x")
		read, err := strconv.ParseFloat(NewInput(problems.Variable{}, x).Text(), 64)
		require.NoError(t, err)
		require.Equal(t, math.Float64bits(x), math.Float64bits(read))
	})
}

func TestLongLinesAreCutAndLaterOnesKept(t *testing.T) {
	var lengths []int
	long := strings.NewReader(strings.Repeat("7", 2*maxLine))
	readLines(io.MultiReader(long, strings.NewReader("\n\n 50%\r100%\r\n12")), func(line []byte) {
		lengths = append(lengths, len(line))
	})
	assert.Equal(t, []int{maxLine + 1, len("100%"), len("12")}, lengths)
}
