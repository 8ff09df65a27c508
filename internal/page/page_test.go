package page_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sapeo-go/sapeo/internal/page"
)

// texts parses an SVG document strictly and returns what it says.
func texts(t require.TestingT, svg string) []string {
	var found []string
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		}
		require.NoError(t, err)
		if text, ok := token.(xml.CharData); ok && strings.TrimSpace(string(text)) != "" {
			found = append(found, string(text))
		}
	}
}

func figure(x, y page.Axis, series ...page.Series) page.Figure {
	return page.Figure{Panels: []page.Panel{{X: x, Y: y, Series: series}}}
}

func TestAnyDataGivesValidSVG(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-3, 3),
		rapid.SampledFrom([]float64{0, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, 5e-324}))
	numbers := rapid.SliceOfN(number, 0, 6)
	axis := rapid.Custom(func(t *rapid.T) page.Axis {
		return page.Axis{
			Label: rapid.String().Draw(t, "label"), Log: rapid.Bool().Draw(t, "log"),
			Min: number.Draw(t, "min"), Max: number.Draw(t, "max"), Names: rapid.SliceOfN(rapid.String(), 0, 2).Draw(t, "names"),
		}
	})
	series := rapid.Custom(func(t *rapid.T) page.Series {
		return page.Series{
			Kind: page.Kind(rapid.IntRange(0, int(page.Horizontal)).Draw(t, "kind")), Markers: rapid.Bool().Draw(t, "markers"),
			X: numbers.Draw(t, "x"), Y: numbers.Draw(t, "y"), Low: numbers.Draw(t, "low"), High: numbers.Draw(t, "high"),
			Left: numbers.Draw(t, "left"), Right: numbers.Draw(t, "right"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		f := figure(axis.Draw(t, "x"), axis.Draw(t, "y"), rapid.SliceOfN(series, 0, 3).Draw(t, "series")...)
		rows := rapid.SliceOfN(numbers, 0, 3).Draw(t, "rows")
		f.Panels = append(f.Panels, page.Parallel(rapid.SliceOfN(axis, 0, 3).Draw(t, "axes"), page.Group{Rows: rows}))
		svg := f.SVG()
		texts(t, svg)
		require.NotContains(t, svg, "NaN")
		require.NotContains(t, svg, "Inf")
	})
}

func TestTickLabels(t *testing.T) {
	for _, test := range []struct {
		axis   page.Axis
		values []float64
		want   string
	}{
		{page.Axis{}, []float64{-0.2, 0.4}, "−0.2 −0.1 0 0.1 0.2 0.3 0.4"},
		{page.Axis{}, []float64{1e-9, 4e-9}, "1.0e−9 1.5e−9 2.0e−9 2.5e−9 3.0e−9 3.5e−9 4.0e−9"},
		{page.Axis{}, []float64{1000.01, 1000.06}, "1000.01 1000.02 1000.03 1000.04 1000.05 1000.06"},
		{page.Axis{Log: true}, []float64{0, 1, 1000}, "1 10 100 1000"},
		{page.Axis{Log: true}, []float64{2, 50}, "2 5 10 20 50"},
		{page.Axis{Log: true}, []float64{1e-8, 1e2}, "10 −8 10 −6 10 −4 10 −2 10 0 10 2"},
	} {
		svg := figure(page.Axis{Names: []string{""}}, test.axis, page.Series{Kind: page.Horizontal, Y: test.values}).SVG()
		assert.Equal(t, test.want, strings.Join(texts(t, svg), " "))
	}
}

func TestLongLabelsLeaveEveryPanelItsRoom(t *testing.T) {
	long := strings.Repeat("long ", 60)
	axis := page.Axis{Label: long, Names: []string{long, "short", long}}
	f := page.Figure{Panels: []page.Panel{{Title: long, X: axis, Y: axis}, {}, {Y: axis}, {X: axis}, {Title: long}}}
	const width, height = 690, 391
	svg := f.SVG()
	require.Contains(t, svg, fmt.Sprintf(`viewBox="0 0 %d %d"`, width, height))
	// The grid lines and borders of all panels lie within the figure.
	points := regexp.MustCompile(`[ML](-?[\d.]+),(-?[\d.]+)`).FindAllString(svg, -1)
	require.NotEmpty(t, points)
	for _, point := range points {
		var x, y float64
		_, err := fmt.Sscanf(point[1:], "%g,%g", &x, &y)
		require.NoError(t, err)
		require.True(t, x >= 0 && x <= width && y >= 0 && y <= height, point)
	}
}

func noise(n int) (x, y []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		x, y = append(x, float64(i)), append(y, random.NormFloat64())
	}
	return x, y
}

func TestThinningKeepsOutliersAndLittleElse(t *testing.T) {
	x, y := noise(100_000)
	for _, kind := range []page.Kind{page.Line, page.Step, page.Scatter} {
		draw := func(outlier float64) string {
			y[54321] = outlier
			return figure(page.Axis{}, page.Axis{Min: -10, Max: 10}, page.Series{Kind: kind, X: x, Y: y}).SVG()
		}
		svg := draw(8)
		assert.Less(t, len(svg), 400_000)
		assert.True(t, svg != draw(9), "the outlier is not drawn") //nolint:testifylint // The documents are too long to print.
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const text = `<script>alert("&")</script>`
	f := figure(page.Axis{Label: text, Names: []string{text}}, page.Axis{Label: "\x1b\xff"}, page.Series{Label: text})
	f.Name, f.Caption, f.Panels[0].Title = "../"+text, text, text
	p := page.Page{Title: text, Subtitle: text}
	p.Add(text, page.Text(text), page.Note(text), page.Code(text), f,
		page.Fold{Title: text, Blocks: []page.Block{f, page.Table{Caption: text, Header: []string{text}, Rows: [][]string{{text}}}}})
	dir := filepath.Join(t.TempDir(), "new")
	require.NoError(t, p.Write(filepath.Join(dir, "report.html")))

	html, err := os.ReadFile(filepath.Join(dir, "report.html"))
	require.NoError(t, err)
	assert.NotContains(t, string(html), "<script")
	assert.Contains(t, string(html), "Figure 2.")
	for _, name := range []string{"script-alert-script.svg", "script-alert-script-2.svg"} {
		svg, err := os.ReadFile(filepath.Join(dir, "figures", name))
		require.NoError(t, err)
		assert.Contains(t, texts(t, string(svg)), text)
	}
}

func TestACaretIsNoExponent(t *testing.T) {
	assert.Contains(t, texts(t, figure(page.Axis{Names: []string{"10^3"}}, page.Axis{}).SVG()), "10^3")
}

func TestPrint(t *testing.T) {
	table := page.Table{Header: []string{"name", "value", "note"}}
	table.Add("寸法", page.Number(1.23456e-7), "a\x1b[2Jb")
	table.Add("ε", page.Number(123456.7))
	table.Add("none", page.Number(math.NaN()), "")
	var out strings.Builder
	require.NoError(t, table.Print(&out))
	assert.Equal(t, ""+
		"name     value  note\n"+
		"寸法  1.235e-7  a [2Jb\n"+
		"ε       123457\n"+
		"none         –\n", out.String())
}

func BenchmarkMillionPoints(b *testing.B) {
	x, y := noise(1_000_000)
	f := figure(page.Axis{}, page.Axis{}, page.Series{X: x, Y: y}, page.Series{Kind: page.Scatter, X: x, Y: y})
	for b.Loop() {
		f.SVG()
	}
}
