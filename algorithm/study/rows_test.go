package study

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
)

const catalogue = `budget = 100
table = "designs.csv"
objective = [{name = "cost"}, {name = "speed", goal = "max"}]
`

// designs are 10 × 10 rows with a label, a constant and an empty output column.
func designs() (lines []string) {
	for row := range 100 {
		lines = append(lines, fmt.Sprintf("D%03d;%d;%d,5;20;", row, row/10, row%10))
	}
	return lines
}

func designOutputs(_ context.Context, x []float64) []float64 {
	cores, cache := float64(int(x[0])/10), float64(int(x[0])%10)
	return []float64{cores + cache*cache/10, 10*cores - cores*cores + cache}
}

func writeDesigns(t *testing.T, header string, lines []string, folder string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "designs.csv"), []byte(header+"\n"+strings.Join(lines, "\n")), 0o600))
}

const designHeader = "name;cores;cache;celsius;cost"

func TestPALChoosesRowsAndResumesExactly(t *testing.T) {
	for _, rule := range []string{"default", "safe"} {
		var histories []*History
		for _, budgets := range [][]int{{100}, {17, 100}} {
			folder := t.TempDir()
			writeDesigns(t, designHeader, designs(), folder)
			d := define(t, folder, catalogue, "100", fmt.Sprintf("100\nalgorithm = %q", rule))
			for _, d.Budget = range budgets {
				finish(t, d, designOutputs)
			}
			histories = append(histories, read(t, d))
		}
		h := histories[0]
		assert.Equal(t, points(h.Evaluations), points(histories[1].Evaluations), rule)
		assert.Less(t, len(h.Evaluations), 70, rule)
		reason, verdict := h.Stop()
		assert.Equal(t, rule == "default", reason == algorithm.Converged, reason)
		assert.Contains(t, verdict, "PAL returns the rows")
	}
}

func TestATableStudyMeetsItsConstraints(t *testing.T) {
	folder := t.TempDir()
	writeDesigns(t, designHeader, designs(), folder)
	d := define(t, folder, catalogue+`constraint = [{name = "heat", min = 4, max = 12}]`)
	h, calls := finish(t, d, func(ctx context.Context, x []float64) []float64 {
		return append(designOutputs(ctx, x), float64(int(x[0])/10+int(x[0])%10))
	})
	assert.Less(t, calls, 60)
	reason, verdict := h.Stop()
	assert.Equal(t, algorithm.Converged, reason)
	assert.Contains(t, verdict, "cover every feasible row")
	assert.NotRegexp(t, `rows: [123],`, verdict, "the cheapest rows are too cold")
}

func TestResultsFollowTheirDesignsThroughEditsOfTheTable(t *testing.T) {
	folder, lines := t.TempDir(), designs()
	writeDesigns(t, designHeader, lines, folder)
	d := define(t, folder, catalogue)
	_, err := tell(t, d, `{"variables": {"row": 13}, "outputs": [1, 2]}`)
	require.NoError(t, err)
	_, err = tell(t, d, "cores,cache,celsius,cost,speed\n9,9.5,20,3,4")
	require.NoError(t, err)
	line, err := read(t, d).Evaluations[0].Variables.MarshalJSON()
	require.NoError(t, err)
	assert.JSONEq(t, `{"row": 13, "name": "D012", "cores": 1, "cache": 2.5, "celsius": 20}`, string(line))

	slices.Reverse(lines)
	writeDesigns(t, designHeader, lines[1:], folder)
	assert.Equal(t, [][]float64{{86}, nil}, points(read(t, d).Evaluations))
	assert.NotNil(t, ask(t, d).X)

	writeDesigns(t, "name;cores;memory;celsius;cost", lines, folder)
	_, err = Open(d)
	assert.ErrorContains(t, err, `column "memory" is new or renamed`)
}

func TestResultsSurviveASpreadsheetsRespelling(t *testing.T) {
	folder := t.TempDir()
	writeDesigns(t, "cores,turbo,cost,remark", []string{"2,True,,", "2,False,,", "8,True,,", "8,False,,"}, folder)
	d := define(t, folder, catalogue)
	_, err := tell(t, d, `{"variables": {"row": 2}, "outputs": [1, 2]}`)
	require.NoError(t, err)
	writeDesigns(t, "cores,turbo,cost,remark", []string{"2,TRUE,,", "2,FALSE,1,noisy", "8,TRUE,,", "8,FALSE,,", "Checked by Ada"}, folder)
	h := read(t, d)
	assert.Equal(t, [][]float64{{1}}, points(h.Evaluations))
	assert.Contains(t, h.Notes, `column "remark" is left out: it holds remarks on some rows (text = [...] reads it as categories)`)
}

func TestAdviceOnATableLeavesItsCellsAlone(t *testing.T) {
	folder := t.TempDir()
	writeDesigns(t, "cores,cost", []string{"2,", "--text,", "4,"}, folder)
	_, err := Read(define(t, folder, catalogue))
	assert.ErrorContains(t, err, `"--text" is not a number (text = [...] reads it as categories, ignore = [...] leaves it out)`)
}
