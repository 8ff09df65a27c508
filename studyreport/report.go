// Package studyreport presents the history of a study: a summary for the terminal
// or for scripts, and a page with its progress, residuals, front, what matters,
// parallel coordinates, failures, and how well a model predicts it.
package studyreport

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/explain"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems"
)

// report is a history with what several sections need.
type report struct {
	*study.History
	best   []study.Evaluation
	model  *explain.Model
	space  problems.Space
	places [][]float64 // of each evaluation in space
}

// Write saves the page as report.html in dir, and its figures in dir/figures.
func Write(h *study.History, dir string) error { return newPage(h).Write(Path(dir)) }

// Path names the page in dir.
func Path(dir string) string { return filepath.Join(dir, "report.html") }

func newPage(h *study.History) page.Page {
	r := report{History: h, best: h.Best(), model: explain.Fit(h)}
	r.space, r.places = h.Features()
	summary := Summarize(h)
	p := page.Page{Title: "Study " + filepath.Base(h.Definition.Path), Subtitle: summary.Headline()}
	p.Add("Result", r.result(summary)...)
	if len(h.Evaluations) > h.Failures() {
		p.Add("Progress", r.progress())
		p.Add("Residuals", r.residuals()...)
		p.Add("Front", r.front()...)
		p.Add("What matters", r.whatMatters()...)
		p.Add("Parallel coordinates", r.parallel())
	}
	p.Add("Failures", r.failures()...)
	p.Add("How well a model predicts", r.predictions()...)
	p.Add("Pending", r.pending()...)
	p.Add("Settings", r.settings())
	return p
}

func (r report) result(summary Summary) (blocks []page.Block) {
	for _, note := range slices.Concat(r.Notes, summary.remarks()) {
		blocks = append(blocks, page.Note(note))
	}
	const shown = 15
	for _, table := range summary.tables(shown) {
		blocks = append(blocks, table)
	}
	if len(summary.Best) > shown {
		blocks = append(blocks, page.Fold{Title: "The whole Pareto set", Blocks: []page.Block{summary.front(len(summary.Best))}})
	}
	return blocks
}

func (r report) failures() []page.Block {
	if r.Failures() == 0 {
		return []page.Block{page.Text("No evaluation failed.")}
	}
	kinds := list.Groups(list.Filter(r.Evaluations, study.Evaluation.Failed), kindOf)
	slices.SortFunc(kinds, func(a, b []study.Evaluation) int {
		return cmp.Or(len(b)-len(a), cmp.Compare(kindOf(a[0]), kindOf(b[0])))
	})
	const shown = 20
	table := page.Table{Caption: "Failures by cause, the commonest first", Header: []string{"cause", "count", "share", "latest"}}
	var details []page.Block
	for _, failures := range kinds[:min(len(kinds), shown)] {
		name, count, latest := kindOf(failures[0]), len(failures), failures[len(failures)-1]
		table.Add(name, strconv.Itoa(count), page.Percent(float64(count)/float64(len(r.Evaluations))), strconv.Itoa(latest.ID))
		details = append(details, page.Fold{Title: fmt.Sprintf("Evaluation %s: %s", describe(latest), name), Blocks: []page.Block{page.Code(latest.Error)}})
	}
	return slices.Concat([]page.Block{table}, details, []page.Block{r.failureMap()})
}

// kindOf is the same for causes that differ only after the colon.
func kindOf(failure study.Evaluation) string {
	kind, _, _ := strings.Cut(failure.Cause(), ":")
	return kind
}

func (r report) settings() page.Table {
	d := r.Definition
	table := page.Table{Header: []string{"setting", "value"}}
	table.Add("algorithm", cmp.Or(d.Algorithm, "the default"))
	table.Add("seed", strconv.FormatUint(d.Seed, 10))
	if len(d.Command) > 0 {
		table.Add("command", strings.Join(d.MaskedCommand(), " "))
	}
	if d.Table.Path != "" {
		table.Add("table", d.Table.Path)
	}
	for _, v := range d.Variables {
		switch {
		case v.Kind == problems.Categorical:
			table.Add(v.Name, strings.Join(v.Values, ", "))
		case v.Step != 0:
			table.Add(v.Name, fmt.Sprintf("from %v to %v in steps of %v", v.Min, v.Max, v.Step))
		default:
			table.Add(v.Name, fmt.Sprintf("from %v to %v", v.Min, v.Max))
		}
	}
	for _, v := range d.Variables {
		if v.When != "" {
			table.Add(v.Name, "only when "+v.When)
		}
	}
	for _, rule := range d.Rules {
		table.Add("rule", rule)
	}
	for _, o := range d.Objectives {
		table.Add(o.Name, goal(o))
	}
	for _, l := range r.Limits() {
		table.Add(l.Name, l.String())
	}
	return table
}

func goal(o study.Objective) string {
	switch {
	case o.Maximize:
		return "maximised"
	case o.Residuals > 0:
		return fmt.Sprintf("the least sum of %d squares", o.Residuals)
	}
	return "minimised"
}
