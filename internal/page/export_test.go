package page

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var awkward = Table{
	Name: "Awkward", Caption: "Two\nlines, 5 % of Δ", Header: []string{"name", "10×D"},
	Rows:   [][]string{{"=1+1", "-3"}, {"", Missing}, {`[a]_b & \input{c} #$^~`, "<∞"}, {"τ--é", "2"}},
	Strong: map[Cell]bool{{3, 1}: true},
}

func TestTextStaysTextInCSVAndLaTeX(t *testing.T) {
	assert.Equal(t, "name,10×D\n'=1+1,-3\n'=1+1,\n[a]_b & \\input{c} #$^~,<∞\nτ--é,2\n", string(awkward.CSV()))
	assert.Equal(t, `% Two lines, 5 \% of $\Delta$
\begin{tabular}{lr}
\hline
name & 10$\times$D \\
\hline
=1+1 & -3 \\
 & -- \\
\hline
{}[a]\_b \& \textbackslash{}input\{c\} \#\$\^{}\~{} & $<$$\infty$ \\
\hline
$\tau$-{}-é & \textbf{2} \\
\hline
\end{tabular}
`, string(awkward.LaTeX()))
}

func TestAPaperHasEveryForm(t *testing.T) {
	figure := Figure{Name: "line", Panels: []Panel{{
		Title: "café at Δ ≤ 1 😀", Y: Axis{Log: true}, Series: []Series{{X: []float64{1, 2, 3}, Y: []float64{1e-9, 1, math.NaN()}}},
	}}}
	p, dir := Page{Title: "t", Paper: true}, t.TempDir()
	p.Add("all", figure, Fold{"more", []Block{awkward}})
	require.NoError(t, p.Write(filepath.Join(dir, "report.html")))
	for _, file := range []string{"figures/line.svg", "tables/awkward.csv", "tables/awkward.tex"} {
		assert.FileExists(t, filepath.Join(dir, file))
	}
	text, err := json.Marshal(p)
	require.NoError(t, err)
	assert.Contains(t, string(text), `"x":[1,2,3],"y":[1e-9,1,null]`)
	assert.Contains(t, string(text), `"rows":[["=1+1","-3"]`)

	path := filepath.Join(dir, "figures", "line.pdf")
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	again, err := figure.PDF()
	require.NoError(t, err)
	assert.Equal(t, saved, again)
	assert.Contains(t, string(saved), "/Count 1\n", "one page")
	if words, err := exec.Command("pdftotext", path, "-").Output(); err == nil {
		assert.Contains(t, string(words), "café at")
	}
}

func TestRelabel(t *testing.T) {
	names := []string{"cmaes", "cmaes:tau=0.2"}
	labels, err := Relabel(names, []string{"cmaes:tau=0.2=τ = 0.2"})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"cmaes": "cmaes", "cmaes:tau=0.2": "τ = 0.2"}, labels)
	for message, choices := range map[string][]string{
		"not NAME=LABEL": {"es=ES"}, "one line": {"cmaes="}, "two labels": {"cmaes=a", "cmaes=b"}, "both be called": {"cmaes:tau=0.2=cmaes"},
	} {
		_, err := Relabel(names, choices)
		assert.ErrorContains(t, err, message)
	}
}

func TestContoursOfACone(t *testing.T) {
	var axis []float64
	for i := range 41 {
		axis = append(axis, float64(i-20)/10)
	}
	z := make([][]float64, len(axis))
	for i, x := range axis {
		for _, y := range axis {
			z[i] = append(z[i], math.Hypot(x, 2*y))
		}
	}
	z[0][0] = math.Inf(1)
	lines := Contours(axis, axis, z, []float64{1.55})
	require.Greater(t, len(lines.X), 100)
	for i, x := range lines.X {
		if i%3 < 2 {
			assert.InDelta(t, 1.55, math.Hypot(x, 2*lines.Y[i]), 0.005)
		}
	}
}

func TestJSONSpellsOutExponents(t *testing.T) {
	panel := Parallel([]Axis{{Log: true, Min: 1e-8, Max: 1}})
	assert.Contains(t, panel.json().Series[1].Notes, "10^−8")
}
