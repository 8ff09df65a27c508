// Package palreport presents what "sapeo pal" found: as text, as JSON, and as a
// folder of CSV files with a report.
package palreport

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems/table"
)

// listedRows is the most rows of an answer that are shown; the CSV file has all.
const listedRows = 200

// An Outcome is a step on a table that is being filled in, or a set of replays.
type Outcome struct {
	Name  string
	Table *table.Table
	Delta float64
	// Search and Result are those of the step, or of the first replay.
	Search *pal.Search
	Result pal.Result
	Next   []int
	// Replay is nil for a step.
	Replay *pal.Replay
	Rules  []Rule
}

// Print writes the outcome for a terminal.
func (o *Outcome) Print(w io.Writer) error {
	lines, tables := o.verdict(), []page.Table{o.answerTable(), o.nextTable()}
	if o.isComparison() {
		lines, tables = o.caveats(), nil
	}
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, o.setting())
	if len(lines) > 0 {
		fmt.Fprintf(out, "\n%s\n", strings.Join(lines, "\n"))
	}
	for _, t := range append(tables, o.scoreTable()) {
		if len(t.Rows) > 0 {
			fmt.Fprintf(out, "\n%s\n", t.Caption)
			_ = t.Print(out) // Flush reports the error.
		}
	}
	return out.Flush()
}

func (o *Outcome) isComparison() bool {
	return len(o.Rules) > 1 || len(o.Rules) == 1 && len(o.Rules[0].Runs) > 1
}

func (o *Outcome) featureNames() []string {
	features := slices.SortedFunc(slices.Values(o.Table.Features), func(a, b table.Feature) int { return a.Column - b.Column })
	return list.Map(features, func(feature table.Feature) string { return feature.Name })
}

func goal(o table.Objective) string {
	if o.Maximize {
		return "max"
	}
	return "min"
}

// setting says how the table was understood.
func (o *Outcome) setting() string {
	objectives := list.Map(o.Table.Objectives, func(objective table.Objective) string {
		return fmt.Sprintf("%q (%s)", objective.Name, goal(objective))
	})
	limits := ""
	if len(o.Table.Limits) > 0 {
		limits = " Limits " + strings.Join(list.Map(o.Table.Limits, table.Limit.String), ", ") + "."
	}
	return fmt.Sprintf("%s: %d rows. Objectives %s.%s Features %s.", o.Name, o.Table.Len(),
		strings.Join(objectives, ", "), limits, strings.Trim(fmt.Sprintf("%q", o.featureNames()), "[]"))
}

// verdict says where the search stands and what its answer is worth.
func (o *Outcome) verdict() []string {
	r := o.Result
	cost := fmt.Sprintf("%d measurements", len(r.Measured))
	if len(r.Measured) == 1 {
		cost = "1 measurement"
	}
	if len(r.Failed) > 0 {
		cost += fmt.Sprintf(" (%d failed)", len(r.Failed))
	}
	covered := "every row"
	if len(o.Table.Limits) > 0 {
		covered = "every row that meets the limits"
	}
	lines := []string{map[algorithm.Reason]string{
		"":                    "Not converged yet, after " + cost + ".",
		algorithm.Converged:   "Converged after " + cost + ".",
		algorithm.BudgetSpent: "Not converged: the budget is spent, after " + cost + ".",
		algorithm.Exhausted:   "Stopped after " + cost + ": the rule has no row left to measure.",
		pal.Classified:        "Every row is classified, after " + cost + ".",
	}[r.Stop]}
	switch {
	case r.Claim == nil:
	case r.Unmeasured == 0 && slices.Max(r.Claim) == 0:
		lines = append(lines, "The answer is exact, as "+covered+" is measured.")
	default:
		lines = append(lines, fmt.Sprintf("With probability %s under the model, %s is within this of a returned row: %s.", page.Percent(1-o.Delta), covered, o.tolerances(r.Claim)))
	}
	if r.Basis != nil {
		lines = append(lines, o.basis())
	}
	if n := len(r.Infeasible); n > 0 {
		lines = append(lines, fmt.Sprintf("Rows known to miss a limit: %d.", n))
	}
	if r.Caveat != "" {
		lines = append(lines, "Note: "+r.Caveat+".")
	}
	return lines
}

func (o *Outcome) basis() string {
	return o.Result.Basis.Describe(list.Map(o.Table.Objectives, func(objective table.Objective) string { return objective.Name }))
}

func (o *Outcome) tolerances(sizes []float64) string {
	var parts []string
	for j, size := range sizes {
		part := fmt.Sprintf("%s in %q", page.Number(size), o.Table.Objectives[j].Name)
		if span := o.Result.Range[j]; span > 0 {
			part += fmt.Sprintf(" (%s of its measured range)", page.Percent(size/span))
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// sortedAnswer returns the answer from the best value of the first objective down.
func (o *Outcome) sortedAnswer() []int {
	return slices.SortedStableFunc(slices.Values(o.Result.Pareto), func(a, b int) int {
		return slices.Compare(o.Table.Costs(nil, a), o.Table.Costs(nil, b))
	})
}

func (o *Outcome) answerTable() page.Table {
	rows, caption := o.sortedAnswer(), "Best trade-offs so far"
	if o.Result.Stop == algorithm.Converged {
		caption = "Best trade-offs"
	}
	if len(rows) > listedRows {
		rows, caption = rows[:listedRows], fmt.Sprintf("%s (the first %d of %d; --out writes all)", caption, listedRows, len(rows))
	}
	t := o.rowTable(caption, rows)
	if slices.ContainsFunc(rows, func(row int) bool { return !slices.Contains(o.Result.Measured, row) }) {
		t.Header = append(t.Header, "measured")
		for i, row := range rows {
			t.Rows[i] = append(t.Rows[i], map[bool]string{true: "yes", false: "no"}[slices.Contains(o.Result.Measured, row)])
		}
	}
	return t
}

func (o *Outcome) nextTable() page.Table {
	return o.rowTable("Measure next, fill in the table, and run this again", o.Next)
}

// rowTable gives each row's line too, which is the number that a spreadsheet shows.
func (o *Outcome) rowTable(caption string, rows []int) page.Table {
	sheet := o.Table.Sheet
	t := page.Table{Caption: caption, Header: append([]string{"row", "line"}, sheet.Names...)}
	for _, row := range rows {
		t.Add(append([]string{strconv.Itoa(row + 1), strconv.Itoa(sheet.Line(row))}, sheet.Row(row)...)...)
	}
	return t
}

// Summary is the outcome as JSON. Rows count from 1.
type Summary struct {
	Rows       int         `json:"rows"`
	Features   []string    `json:"features"`
	Objectives []Objective `json:"objectives"`
	Limits     []Limit     `json:"limits,omitempty"`
	Answer
	Basis string        `json:"basis,omitempty"`
	Next  []int         `json:"next"`
	Rules []RuleSummary `json:"rules,omitempty"`
	Runs  []RunSummary  `json:"runs,omitempty"`
}

// An Objective gives its tolerances in its own units. Claim is null if there is none.
type Objective struct {
	Name    string   `json:"name"`
	Goal    string   `json:"goal"`
	Range   float64  `json:"measured_range"`
	Epsilon float64  `json:"epsilon"`
	Claim   *float64 `json:"claim"`
}

// A Limit is one bound that the returned rows meet.
type Limit struct {
	Name     string  `json:"name"`
	Relation string  `json:"relation"`
	Bound    float64 `json:"bound"`
}

// An Answer is where one search stands.
type Answer struct {
	Stop       algorithm.Reason `json:"stop"`
	Caveat     string           `json:"caveat,omitempty"`
	Measured   []int            `json:"measured"`
	Failed     []int            `json:"failed"`
	Infeasible []int            `json:"infeasible,omitempty"`
	Pareto     []int            `json:"pareto"`
}

func answerOf(r pal.Result) Answer {
	return Answer{r.Stop, r.Caveat, fromOne(r.Measured), fromOne(r.Failed), fromOne(r.Infeasible), fromOne(r.Pareto)}
}

func fromOne(rows []int) []int { return list.Map(rows, func(row int) int { return row + 1 }) }

// Summary returns the outcome for JSON.
func (o *Outcome) Summary() Summary {
	s := Summary{Rows: o.Table.Len(), Features: o.featureNames(), Answer: answerOf(o.Result), Basis: o.basis(), Next: fromOne(o.Next)}
	for j, objective := range o.Table.Objectives {
		s.Objectives = append(s.Objectives, Objective{objective.Name, goal(objective), o.Result.Range[j], o.Result.Epsilon[j], nil})
		if o.Result.Claim != nil {
			s.Objectives[j].Claim = &o.Result.Claim[j]
		}
	}
	for _, l := range o.Table.Limits {
		s.Limits = append(s.Limits, Limit{l.Name, l.Relation, l.Bound})
	}
	for _, rule := range o.Rules {
		s.Rules, s.Runs = append(s.Rules, rule.summary()), append(s.Runs, rule.runs()...)
	}
	return s
}
