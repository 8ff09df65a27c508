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
		`{"mass": 1, "stress": 2`:          "is not JSON",
	} {
		_, err := ParseResult([]byte(line), massAndStress)
		assert.ErrorContains(t, err, message)
	}
}

// readOutput reads a result as from a program's standard output.
func readOutput(output string, names ...string) ([]float64, error) {
	var end ending
	readLines(strings.NewReader(output), end.add)
	return parseEnding(end.text, layout{names: names})
}

func TestOneOutputInOtherForms(t *testing.T) {
	for _, output := range []string{
		"f = 1.5", "f: 1.5", "f=1.5;", "f 1.5", "f =\n\n    1.5000\n\n", "f = 3\n1.5", "f = np.float64(1.5)",
		"np.float64(1.5)", "array([[1.5]])", "Decimal('1.5')", "Float32[1.5]", "1.5f0", "15.*^-1", "0.15Q+01",
		"tensor(1.5000)", "tensor([1.5000], device='cuda:0', grad_fn=<AddBackward0>)",
		"tf.Tensor(1.5, shape=(), dtype=float32)", "Array(1.5, dtype=float32, weak_type=True)",
		"[1] 1.5", `[1] "1.5"`, `[1] "f = 1.5"`, "{'f': 1.5}", `{"f": [1.5]}`,
		"\x1b[1;32m1.5\x1b[0m", "\x1b[33m1.5\n\x1b(B\x1b[m\n", "50%\r\x1b[2K\x1b]0;done\a1.5",
		"{\n  \"log\": {\n    \"f\": 7,\n    \"note\": \"} it's\"\n  },\n  \"f\": 1.5\n}",
	} {
		values, err := readOutput("solving [step 1\n"+output, "f")
		require.NoError(t, err, output)
		assert.Equal(t, []float64{1.5}, values, output)
	}
}

func TestTwoOutputsInOtherForms(t *testing.T) {
	for _, output := range []string{
		"stress = -200, mass = 1.5", "mass: 1.5 stress: −200", "(mass = 1.5, stress = -200.0)", "stress = -200\nmass = 1.5",
		"mass =\n\n    1.5000\n\n\nstress =\n\n  -200\n\n", "stress   mass \n-200.0    1.5 ", "\"stress\",\"mass\"\n-200,1.5",
		"[1]    1.5 -200.0", "(np.float64(1.5), np.int64(-200))", "array([   1.5, -200. ], dtype=float32)", "[   1.5\n -200. ]",
		"{'ok': True, 'stress': np.float64(-200.0), 'why': \"it's, so\", 'mass': tensor(1.5000, dtype=torch.float64)}",
		"{ mass: \x1b[33m1.5\x1b[39m, stress: \x1b[33m-200\x1b[39m }", `{"mass"=>1.5, "stress"=>-200}`,
		"[\r\n  1.5,\r\n  -200\r\n]\r\n", "{'mass': 1.5,\n 'stress': -200}", `{"m\u0061ss": 1.5, "stress": -200}`,
	} {
		values, err := readOutput(output, massAndStress...)
		require.NoError(t, err, output)
		assert.Equal(t, []float64{1.5, -200}, values, output)
	}
}

func TestFortranExponentsOfThreeDigits(t *testing.T) {
	values, err := readOutput(" 0.1234567-100 -.25+101", massAndStress...)
	require.NoError(t, err)
	assert.Equal(t, []float64{0.1234567e-100, -.25e101}, values)
}

func TestNothingElseIsTakenForTheResult(t *testing.T) {
	for _, output := range []string{
		"best f = 1.5", "df = 1.5", "f = 1.5 ms", "f = 1,5", "f = 1 f = 2", "f = 1.5\ndone", "ans = 1.5", "step=3 f=1.5",
		"[7] 1.5", "exit(1)", "sqrt(2)", "Fraction(1, 3)", "(1.5+2j)", "{1.5}", "{'f': True}", "{f: 1,5}", "{'log': {'f': 1.5}}",
		"2024-101", "0.5-100", "1.25-2", "10.25-100", "0.1234567-100-0.2000000E+01", "*********",
		"[[1.]\n [2.]]", "tensor([1.5, 2.5])", "{\n \"g\": 1.5\n}", strings.Repeat("[", 1e5) + "1" + strings.Repeat("]", 1e5),
	} {
		_, err := readOutput(output, "f")
		assert.ErrorContains(t, err, "unreadable output", "%.50s", output)
	}
	for _, output := range []string{"[1] 1.5", "Fraction(1, 3)", "mass = 1.5", "mass = 1.5\nmass = 2", "mass = 1.5 200", "{1.5, 2}"} {
		_, err := readOutput(output, massAndStress...)
		assert.ErrorContains(t, err, "unreadable output", output)
	}
	for _, output := range []string{"elapsed: 12.3", "elapsed=12.3"} {
		_, err := readOutput(output, "f")
		assert.ErrorContains(t, err, `the last line is "`+output+`"; print the numbers last, alone or as f=...`)
	}
}

func TestCommonScaleFactor(t *testing.T) {
	for output, want := range map[string][]float64{
		"x =\n\n   1.0e+03 *\n\n    1.2345    0.0021\n\n":            {1234.5, 2.1},
		"   1.0e-05 *\n   -0.1234         0\n":                       {-0.1234e-5, 0},
		"  1.0e+03 *\n\n   1.2345   0.0021\n\n   1.5000   2.5000\n":  {1.5, 2.5},
		"  1.0e+03 *\n   1.2345   0.0021   1.0000\n   1.5000 2.5000": {1.5, 2.5},
		"  1.0e+03 *\n   1.2345   0.0021\n15 25":                     {15, 25},
	} {
		values, err := readOutput(output, massAndStress...)
		require.NoError(t, err, output)
		assert.Equal(t, want, values, output)
	}
	for _, output := range []string{
		"   1.0e+08 *\n\n    1.2345    0.0000",
		"   1.0e+03 *\n\n    1.2345    0.0021\n    2.0000    0.0031",
		"   1.0e+03 *\n\n  Columns 1 through 3\n\n    1.0000    2.0000    3.0000\n\n  Columns 4 through 5\n\n    1.2345    0.0021",
		"Common scale factor is 1000\n\n   1.2345   0.0021",
	} {
		_, err := readOutput(output, massAndStress...)
		assert.ErrorContains(t, err, "common scale factor", output)
	}
}

func TestResultIsFoundAfterMuchOutput(t *testing.T) {
	values, err := readOutput(strings.Repeat(strings.Repeat("x", 999)+"\n", 3*maxLine/1000)+"{\n\"f\": 2\n}\n\n\n", "f")
	require.NoError(t, err)
	assert.Equal(t, []float64{2}, values)
}

func FuzzParseResult(f *testing.F) {
	f.Add([]byte("1 2"))
	f.Add([]byte(`{"mass": NaN, "stress": "2"}`))
	f.Add([]byte("1.0e+03 *\n\nColumn 1\n1.5 2.5\nmass = tensor([1.], a='b')\nstress: 2"))
	f.Fuzz(func(t *testing.T, line []byte) {
		values, err := readOutput(string(line), massAndStress...)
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
	assert.Equal(t, []int{maxLine + 1, 0, len("100%"), len("12")}, lengths)
}
