package studyreport

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// Summary is the state of a study. Apart from the recommendations, it holds measured values only.
type Summary struct {
	// Evaluations counts the results, failed ones included.
	Evaluations int `json:"evaluations"`
	Failed      int `json:"failed"`
	// Retracted counts the results and pending points that were withdrawn.
	Retracted int              `json:"retracted,omitzero"`
	Budget    int              `json:"budget,omitzero"`
	Stop      algorithm.Reason `json:"stop"`
	// Verdict is what PAL claimed when a study of a table ended.
	Verdict string `json:"verdict,omitzero"`
	// Best holds the best feasible point or the Pareto set, and may be empty.
	Best []Point `json:"best"`
	// Nearest is set instead if there are results, but none is feasible.
	Nearest *Nearest `json:"nearest,omitempty"`
	Pending []Point  `json:"pending"`
	// Recommended is set for a noisy study of one objective, from 20 results on.
	Recommended *Recommendation `json:"recommended,omitempty"`
	// RecommendedSet is set instead with several objectives: the Pareto set without the noise.
	RecommendedSet []Recommendation `json:"recommended_set,omitempty"`
	// UndeclaredNoise holds a rough standard deviation for each output that looks
	// noisy, if the study does not say that it is.
	UndeclaredNoise map[string]float64 `json:"undeclared_noise,omitempty"`
	// WantLogScale names the variables that a logarithmic scale would suit better.
	WantLogScale []string `json:"want_log_scale,omitempty"`
	// Outlook says whether more evaluations are likely to pay.
	Outlook study.Outlook `json:"outlook,omitzero"`

	noisy       bool
	outputs     []string
	lastFailure study.Evaluation
}

// Point is an evaluation with its values by name.
type Point struct {
	ID        int            `json:"id,omitzero"`
	Variables program.Inputs `json:"variables"`
	Outputs   program.Inputs `json:"outputs,omitempty"`
	Error     string         `json:"error,omitzero"`
	Worker    string         `json:"worker,omitzero"`
}

// Nearest is the evaluation that comes nearest to meeting every limit.
type Nearest struct {
	Point
	Missed []study.Miss `json:"missed"`
}

// NewPoint names the values of an evaluation of d.
func NewPoint(d *study.Definition, e study.Evaluation) Point {
	point, names := Point{ID: e.ID, Variables: e.Variables, Error: e.Error, Worker: e.Worker}, d.OutputNames()
	for i, value := range e.Outputs {
		point.Outputs = append(point.Outputs, program.NewInput(problems.Variable{Name: names[i]}, value))
	}
	point.Outputs = append(point.Outputs, partOf(d, e)...)
	return point
}

// Summarize returns the summary of a history.
func Summarize(h *study.History) Summary {
	named := func(e study.Evaluation) Point { return NewPoint(h.Definition, e) }
	s := Summary{
		Evaluations: len(h.Evaluations), Failed: h.Failures(), Retracted: len(h.Retracted), Budget: h.Definition.Budget,
		Best: list.Map(h.Best(), named), Pending: list.Map(h.Pending(), named), UndeclaredNoise: undeclaredNoise(h),
		noisy: h.Definition.Noisy, outputs: h.Definition.OutputNames(), lastFailure: h.LastFailure(),
	}
	if set := recommend(h); len(h.Definition.Objectives) > 1 {
		s.RecommendedSet = set
	} else if len(set) > 0 {
		s.Recommended = &set[0]
	}
	if e, missed, ok := h.Nearest(); ok {
		s.Nearest = &Nearest{named(e), missed}
	}
	s.Stop, s.Verdict = h.Stop()
	s.Outlook = h.Outlook()
	s.WantLogScale = wantLogScale(h)
	return s
}

// Print writes the summary as text, with a long Pareto set thinned out.
func (s Summary) Print(w io.Writer) error {
	const shown = 20
	if _, err := fmt.Fprintln(w, strings.Join(append([]string{s.Headline()}, s.remarks()...), "\n")); err != nil {
		return err
	}
	for _, table := range s.tables(shown) {
		if _, err := fmt.Fprintf(w, "\n%s:\n", table.Caption); err != nil {
			return err
		}
		if err := table.Print(w); err != nil {
			return err
		}
	}
	return nil
}

// Headline gives the counts and the state in one line.
func (s Summary) Headline() string {
	count := strconv.Itoa(s.Evaluations)
	if s.Budget > 0 && s.Evaluations <= s.Budget {
		count += fmt.Sprint(" of ", s.Budget)
	}
	state, ok := map[algorithm.Reason]string{
		algorithm.BudgetSpent:   "The budget is spent; raise it to go on.",
		algorithm.Exhausted:     "Every point has been evaluated.",
		algorithm.Converged:     "Converged.",
		algorithm.Interrupted:   "Interrupted; run it again to go on.",
		algorithm.TargetReached: "The target is reached.",
		study.Stalled:           "Stalled; raise stall to go on.",
		study.OutOfTime:         "The time is up; run it again to go on.",
		study.Running:           "Running.",
		study.Unfinished:        "Unfinished.",
	}[s.Stop]
	if !ok {
		state = fmt.Sprintf("Stopped: %s.", s.Stop)
	}
	counts := fmt.Sprintf("%s evaluations, %d failed, %d pending", count, s.Failed, len(s.Pending))
	if s.Retracted > 0 {
		counts += fmt.Sprintf(", %d retracted", s.Retracted)
	}
	return counts + ". " + state
}

func (s Summary) remarks() (remarks []string) {
	if s.Verdict != "" {
		remarks = append(remarks, s.Verdict)
	}
	if s.Failed > 0 {
		remarks = append(remarks, fmt.Sprintf("Latest failure (evaluation %s): %s", describe(s.lastFailure), s.lastFailure.Cause()))
	}
	if len(s.Best) == 0 && s.Evaluations > 0 {
		remarks = append(remarks, "Best: none feasible.")
	}
	if s.Nearest != nil {
		for _, miss := range s.Nearest.Missed {
			remarks = append(remarks, fmt.Sprintf("At the nearest point, %s is %.10g but must be %s: it misses by %.3g.", miss.Name, miss.Value, miss.Limit, miss.By))
		}
	}
	remarks = append(remarks, s.noiseRemarks()...)
	remarks = append(remarks, s.scaleRemarks()...)
	if s.Outlook.Prospect != "" {
		remarks = append(remarks, s.Outlook.String())
	}
	return remarks
}

// describe gives an evaluation's ID, and its worker if it has one.
func describe(e study.Evaluation) string {
	if e.Worker == "" {
		return strconv.Itoa(e.ID)
	}
	return fmt.Sprintf("%d, on worker %s", e.ID, e.Worker)
}

// tables show the best point, the nearest, or at most limit of each Pareto set.
func (s Summary) tables(limit int) (tables []page.Table) {
	switch {
	case s.Nearest != nil:
		tables = append(tables, s.Nearest.table("Nearest, but not feasible"))
	case len(s.Best) == 1:
		tables = append(tables, s.Best[0].table("Best"))
	case len(s.Best) > 1:
		tables = append(tables, s.front(limit))
	}
	if len(s.RecommendedSet) > 0 {
		tables = append(tables, s.recommendedTable(limit))
	}
	return tables
}

func (p Point) table(title string) page.Table {
	table := page.Table{Caption: fmt.Sprintf("%s (evaluation %d)", title, p.ID), Header: []string{"name", "value"}}
	for _, value := range p.values() {
		table.Add(value.Name, brief(value, 10))
	}
	return table
}

// front shows at most limit of the Pareto set, evenly spread.
func (s Summary) front(limit int) page.Table {
	count := len(s.Best)
	table := page.Table{Caption: fmt.Sprintf("Pareto set (%d points)", count), Header: []string{"id"}}
	if count > limit {
		table.Caption = fmt.Sprintf("Pareto set (%d of its %d points)", limit, count)
	}
	for _, value := range s.Best[0].values() {
		table.Header = append(table.Header, value.Name)
	}
	for _, point := range spread(s.Best, limit) {
		cells := []string{strconv.Itoa(point.ID)}
		for _, value := range point.values() {
			cells = append(cells, brief(value, 6))
		}
		table.Add(cells...)
	}
	return table
}

// spread returns at most limit of the items, evenly spread, with the first and the last.
func spread[T any](items []T, limit int) (some []T) {
	shown := min(len(items), limit)
	for i := range shown {
		some = append(some, items[i*(len(items)-1)/max(shown-1, 1)])
	}
	return some
}

func (p Point) values() program.Inputs { return slices.Concat(p.Outputs, p.Variables) }

// brief rounds a real number to the given significant digits.
func brief(value program.Input, digits int) string {
	if value.Absent {
		return page.Missing
	}
	number, err := strconv.ParseFloat(string(value.Value), 64)
	if err != nil || !strings.ContainsAny(string(value.Value), ".e") {
		return value.Text()
	}
	return strconv.FormatFloat(number, 'g', digits, 64)
}
