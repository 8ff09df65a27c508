package report_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/browser"
)

// inspect opens every fold and describes what the page then shows.
const inspect = `(() => {
	const all = (selector, root = document) => [...root.querySelectorAll(selector)];
	all('details').forEach(fold => fold.open = true);
	const spills = (text, frame) => {
		const t = text.getBoundingClientRect(), f = frame.getBoundingClientRect();
		return t.left < f.left - 2 || t.right > f.right + 2 || t.top < f.top - 2 || t.bottom > f.bottom + 2;
	};
	return {
		Title: document.querySelector('h1').textContent,
		Sections: all('h2').map(h => h.textContent),
		Drawn: all('svg').filter(svg => svg.getBoundingClientRect().height > 100 && all('path', svg).length > 3).length,
		Tables: all('table').length,
		Files: all('figcaption a').map(a => a.getAttribute('href')),
		CutOff: all('svg').flatMap(svg => all('text', svg).filter(text => spills(text, svg)).map(text => text.textContent)),
		Foreign: all('script, img, iframe, [src], link:not([href^="data:"])').length,
		TooWide: document.documentElement.scrollWidth > innerWidth,
	};
})()`

func TestReportInABrowser(t *testing.T) {
	ctx := browser.Start(t)
	const markup = "<img src=x>"
	out := t.TempDir()
	guess(t, filepath.Join(out, "1"), markup, 1, grid(bbob.Biobjective, 12, 2, 2, 5)...)
	guess(t, filepath.Join(out, "2"), "wide", 3, grid(bbob.Biobjective, 12, 2, 2, 5)...)
	settings := `{"format":1,"budget":25,"algorithms":[{"name":"` + markup + `","folder":"1"},{"name":"wide","folder":"2"}]}`
	require.NoError(t, os.WriteFile(filepath.Join(out, "settings.json"), []byte(settings), 0o666))
	require.NoError(t, read(t, out).Write(out))

	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.ServeFile(w, r, filepath.Join(out, "report.html"))
	}))
	defer server.Close()
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(server.URL)))
	page, err := chromedp.Run(ctx, chromedp.Evaluate[struct {
		Title                   string
		Sections, Files, CutOff []string
		Drawn, Tables, Foreign  int
		TooWide                 bool
	}](inspect))
	require.NoError(t, err)

	assert.Equal(t, markup+" and wide on bbob-biobj", page.Title)
	assert.Equal(t, []string{
		"Summary", "Runtime distributions", "Ranking", "Scaling with dimension", "Convergence", "Pareto fronts",
		"Errors at fixed budgets", "Expected runtimes", "Settings and sources",
	}, page.Sections)
	assert.Equal(t, 11, page.Drawn, "three figures over all dimensions, and four for each")
	assert.Len(t, page.Files, 2*(page.Drawn+page.Tables))
	for _, file := range page.Files {
		assert.FileExists(t, filepath.Join(out, file))
	}
	assert.Empty(t, page.CutOff)
	assert.False(t, page.TooWide)
	assert.Zero(t, page.Foreign)
	assert.EqualValues(t, 1, requests.Load(), "the report is one file")
}
