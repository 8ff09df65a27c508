package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/internal/page"
)

// Print writes the summary as text for a terminal.
func (s Summary) Print(w io.Writer) error {
	var out strings.Builder
	if len(s.Suites) == 0 {
		out.WriteString("No run has finished.\n\n")
	}
	for _, suite := range s.Suites {
		for _, t := range suite.tables() {
			fmt.Fprintf(&out, "%s: %s\n", suite.title, t.heading)
			_ = t.Print(&out) // A Builder cannot fail.
			out.WriteString("\n")
		}
		for _, note := range suite.Notes {
			fmt.Fprintf(&out, "Note: %s\n\n", note)
		}
	}
	_, err := io.WriteString(w, strings.TrimSuffix(out.String(), "\n"))
	return err
}

func (s SuiteSummary) blocks() []page.Block {
	var blocks []page.Block
	for _, note := range s.Notes {
		blocks = append(blocks, page.Note(note))
	}
	for _, t := range s.tables() {
		blocks = append(blocks, t.Table)
	}
	return blocks
}

// summaryTable has a caption for the page and a shorter heading for the terminal.
type summaryTable struct {
	page.Table
	heading string
}

func (s SuiteSummary) tables() []summaryTable {
	return slices.DeleteFunc([]summaryTable{
		{s.fractionTable(), "fraction of targets reached, by evaluations"},
		{s.speedupTable(false), "speed-up, or how many times fewer evaluations than the baseline, problem by problem"},
		{s.speedupTable(true), "pooled speed-up, or how many times fewer evaluations reach a published fraction"},
		{s.hypervolumeTable(), "final hypervolume where there is no reference"},
	}, func(t summaryTable) bool { return len(t.Rows) == 0 })
}

// budgetColumns returns the distinct budgets in order, and their headers.
func budgetColumns(budgets []int) (columns []int, headers []string) {
	columns = distinct(budgets)
	for _, budget := range columns {
		headers = append(headers, fmt.Sprint(budget, "×D"))
	}
	return columns, headers
}

func blankRow(columns int) []string { return slices.Repeat([]string{page.Missing}, columns) }

func (s SuiteSummary) fractionTable() page.Table {
	var all []int
	highest := map[[2]int]float64{}
	for _, f := range s.Fractions {
		all = append(all, f.Budget)
		highest[[2]int{f.Dimension, f.Budget}] = max(highest[[2]int{f.Dimension, f.Budget}], f.Reached)
	}
	columns, headers := budgetColumns(all)
	table := page.Table{
		Name:    s.title + " fractions",
		Caption: "Fraction of targets reached within a number of evaluations, in D dimensions. The highest is in bold.",
		Header:  append([]string{"D", "algorithm"}, headers...),
	}
	var last Fraction
	var row []string
	for _, f := range s.Fractions {
		if f.Dimension != last.Dimension || f.Algorithm != last.Algorithm {
			row = append([]string{unlessSame(f.Dimension, last.Dimension), f.Algorithm}, blankRow(len(columns))...)
			table.Add(row...)
		}
		column := 2 + slices.Index(columns, f.Budget)
		row[column] = fmt.Sprintf("%.3f", f.Reached)
		if f.Reached > 0 && f.Reached == highest[[2]int{f.Dimension, f.Budget}] {
			table.Embolden(column)
		}
		last = f
	}
	return table
}

// unlessSame leaves a cell empty when it would repeat the one above.
func unlessSame(value, above int) string {
	if value == above {
		return ""
	}
	return strconv.Itoa(value)
}

func (s SuiteSummary) hypervolumeTable() page.Table {
	table := page.Table{
		Name:    s.title + " hypervolumes",
		Caption: "Mean final hypervolume on the problems that have no reference, with objectives scaled from ideal 0 to nadir 1.",
		Header:  []string{"D", "algorithm", "runs", "mean"},
	}
	above := 0
	for _, h := range s.Hypervolumes {
		table.Add(unlessSame(h.Dimension, above), h.Algorithm, strconv.Itoa(h.Runs), fmt.Sprintf("%.4f", h.Mean))
		above = h.Dimension
	}
	return table
}
