package program

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/problems"
)

func departments(values ...string) problems.Task {
	return problems.Task{Objectives: 1, Space: problems.Space{{Name: "unit", Kind: problems.Categorical, Values: values}}}
}

func TestBatchFileIsNotGivenSyntax(t *testing.T) {
	for _, program := range []string{"run.bat", `C:\sim\RUN.CMD`, "./run.bat. ", `C:\Windows\System32\cmd.exe`, "cmd"} {
		for _, value := range []string{"R&D", "a|b", "%PATH%", `5"`, "1,2-diol"} {
			_, err := New(departments("sales", value), Config{Command: []string{program, "--unit={unit}"}})
			assert.ErrorContains(t, err, "cmd.exe", "%s %s", program, value)
		}
	}
	for _, command := range [][]string{{"run.bat"}, {"run.bat", "{{unit}}", "a&b"}, {"sim.exe", "{unit}", "x.bat"}} {
		_, err := New(departments("sales", "R&D"), Config{Command: command})
		assert.NoError(t, err, command)
	}
}

func TestBatchFileIsNotGivenSyntaxFromATable(t *testing.T) {
	p, err := New(departments("sales (north)", "b"), Config{
		Command: []string{"run.bat", "{unit}"},
		Inputs:  func([]float64) Inputs { return Inputs{{Name: "unit", Value: Quote("R&D")}} },
	})
	require.NoError(t, err)
	defer p.Close()
	_, err = p.Evaluate(t.Context(), []float64{0})
	require.ErrorIs(t, err, ErrCannotStart)
	assert.ErrorContains(t, err, `{unit} can be "R&D"`)
}
