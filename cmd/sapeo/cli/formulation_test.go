package cli

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/reference"
)

// measureAdhesive stands in for the laboratory, and fills in a row of the sheet. No
// strength is above 30, and the forbidden pair would give the most.
func measureAdhesive(t *testing.T, row []string) {
	t.Helper()
	number := func(column int) float64 {
		value, err := strconv.ParseFloat(row[column], 64)
		require.NoError(t, err)
		return value
	}
	resin, hardener, filler, thinner, solvent, catalyst, temperature := number(1), number(2), number(3), number(4), row[5], row[6], number(7)
	assert.Equal(t, 100.0, resin+hardener+filler+thinner, row)
	assert.LessOrEqual(t, hardener, 0.6*resin+1e-9, row)
	assert.False(t, solvent == "water" && catalyst == "tin", row)

	loss := math.Pow((hardener/resin-0.45)/0.3, 2) + math.Pow((filler-18)/25, 2) + math.Pow((temperature-85)/60, 2) + thinner/100
	loss += map[string]float64{"ethanol": 0.05, "acetone": 0.2}[solvent] + map[string]float64{"amine": 0.15}[catalyst]
	row[8] = strconv.FormatFloat(30*math.Exp(-loss), 'f', 2, 64)
	row[9] = strconv.FormatFloat(10*math.Exp(filler/30-thinner/12), 'f', 1, 64)
}

func TestFormulationExampleGoesThroughSpreadsheets(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(reference.Root(t), "examples", "formulation"))))
	path, batch := filepath.Join(dir, "study.toml"), filepath.Join(dir, "batch.csv")
	sapeo := func(arguments ...string) []byte {
		var stderr bytes.Buffer
		command := exec.CommandContext(t.Context(), "sapeo", arguments...)
		command.Stderr = &stderr
		output, err := command.Output()
		require.NoError(t, err, stderr.String())
		return output
	}
	for range 8 {
		rows, err := csv.NewReader(bytes.NewReader(sapeo("ask", path, "--count", "8", "--csv"))).ReadAll()
		require.NoError(t, err)
		require.Len(t, rows, 1+8)
		for _, row := range rows[1:] {
			measureAdhesive(t, row)
		}
		var sheet bytes.Buffer
		require.NoError(t, csv.NewWriter(&sheet).WriteAll(rows))
		require.NoError(t, os.WriteFile(batch, sheet.Bytes(), 0o600))
		sapeo("tell", path, batch)
	}

	definition, err := study.Load(path)
	require.NoError(t, err)
	h, err := study.Read(definition)
	require.NoError(t, err)
	assert.Len(t, h.Evaluations, 64)
	require.Len(t, h.Best(), 1)
	// Ethanol and tin, with the 5 g of thinner that the viscosity needs, give 30·exp(−0.1).
	assert.InEpsilon(t, 27.1, h.Best()[0].Outputs[0], 0.05)
}
