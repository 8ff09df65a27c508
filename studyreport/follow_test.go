package studyreport_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/browser"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/studyreport"
)

type shown struct {
	Header, Text                    string
	Scripts, Foreign, Figures, Open int
	Scrolled                        float64
}

const look = `({
	Header: document.readyState == 'complete' ? document.querySelector('header p').textContent : '',
	Text: document.body.textContent,
	Scripts: document.scripts.length,
	Foreign: document.querySelectorAll('img, [src]').length,
	Figures: document.querySelectorAll('figure svg').length,
	Open: document.querySelectorAll('details[open]').length,
	Scrolled: scrollY,
})`

func TestAnOpenPageFollowsTheRun(t *testing.T) {
	t.Parallel()
	const markup = "<script>alert(1)</script><img src=x>"
	tab, dir := browser.Start(t), t.TempDir()
	s, err := study.Open(&study.Definition{
		Path: filepath.Join(dir, "oven"), Budget: 9, Objectives: []study.Objective{{Name: "loss"}},
		Variables: []study.Variable{{Variable: problems.Variable{Name: markup, Max: 100, Step: 5}}},
	})
	require.NoError(t, err)
	defer s.Close()
	finish, err := studyreport.Follow(s, dir)
	require.NoError(t, err)

	results, ended := make(chan float64, 9), make(chan error, 1)
	oven := problems.New(s.Task(), func(ctx context.Context, _ []float64) (problems.Outcome, error) {
		select {
		case value := <-results:
			return problems.Outcome{Objectives: []float64{value}}, nil
		case <-ctx.Done():
			return problems.Outcome{}, ctx.Err()
		}
	})
	go func() { ended <- s.Run(t.Context(), oven, study.RunSettings{}) }()
	measure := func(values ...float64) {
		for _, value := range values {
			results <- value
		}
	}
	await := func(header string) (page shown) {
		require.Eventually(t, func() bool {
			page, err = chromedp.Run(tab, chromedp.Evaluate[shown](look)) // It fails during a reload.
			return err == nil && strings.Contains(page.Header, header)
		}, time.Minute, 50*time.Millisecond, header)
		return page
	}

	measure(9, math.NaN(), 7)
	require.Eventually(t, func() bool {
		html, _ := os.ReadFile(studyreport.Path(dir))
		return strings.Contains(string(html), "3 of 9")
	}, time.Minute, 50*time.Millisecond)
	require.NoError(t, chromedp.Do(tab, chromedp.Navigate("file://"+filepath.ToSlash(studyreport.Path(dir))+"#section-1")))
	require.Eventually(t, func() bool {
		_, err := chromedp.Run(tab, chromedp.Evaluate[bool](`scrollTo(0, 150), document.querySelector('details').open = true`))
		return err == nil
	}, time.Minute, 50*time.Millisecond)

	measure(5, 4, 3)
	page := await("6 of 9 evaluations, 1 failed, 1 pending. Running.")
	assert.Contains(t, page.Text, markup)
	assert.Equal(t, []int{1, 0, 1}, []int{page.Scripts, page.Foreign, page.Open})
	assert.Positive(t, page.Figures)
	assert.InDelta(t, 150, page.Scrolled, 50, "the reader keeps their place")

	measure(2, 1, 0)
	require.NoError(t, <-ended)
	require.NoError(t, finish())
	assert.Zero(t, await("9 of 9 evaluations, 1 failed, 0 pending. The budget is spent").Scripts)
}
