package studyreport

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/explain"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems"
)

// PrintExplanation writes an explanation as text.
func PrintExplanation(w io.Writer, e *explain.Explanation) error {
	x := explanation{e}
	return printBlocks(w, slices.Concat(x.importance(), x.effectTables(), x.interactions(), x.choice(), x.binding(), x.leeway()))
}

func (r report) whatMatters() []page.Block {
	e, _ := r.model.Explain(explain.Options{}) // Only options can be at fault.
	x := explanation{e}
	blocks := slices.Concat(x.importance(), x.effectFigures(), x.interactions())
	if x.Front > 1 { // The page begins with a single best point.
		blocks = append(blocks, x.choice()...)
	}
	return slices.Concat(blocks, x.binding(), x.leeway())
}

// printBlocks writes paragraphs and tables, with a blank line between them.
func printBlocks(w io.Writer, blocks []page.Block) error {
	var parts []string
	for _, block := range blocks {
		var part strings.Builder
		if table, ok := block.(page.Table); ok {
			fmt.Fprintf(&part, "%s:\n", table.Caption)
			if err := table.Print(&part); err != nil {
				return err
			}
		} else {
			fmt.Fprintln(&part, block)
		}
		parts = append(parts, part.String())
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

// explanation gives the parts of one as blocks, for a terminal or a page.
type explanation struct{ *explain.Explanation }

// explained lists the outputs that have figures.
func (x explanation) explained() []string {
	return list.Filter(x.Definition.OutputNames(), func(name string) bool { return x.Importance[name] != nil })
}

// withheld has a note for each reason, which names its outputs.
func withheld(outputs []string, reasons map[string]string, what string) (notes []page.Block) {
	missing := list.Filter(outputs, func(name string) bool { return reasons[name] != "" })
	for _, names := range list.Groups(missing, func(name string) string { return reasons[name] }) {
		notes = append(notes, page.Note(fmt.Sprintf("No %s for %s, because %s.", what, strings.Join(names, ", "), reasons[names[0]])))
	}
	return notes
}

func (x explanation) importance() []page.Block {
	notes, outputs := withheld(x.Definition.OutputNames(), x.Withheld, "importances or effects"), x.explained()
	if len(outputs) == 0 {
		if x.Definition.Table.Path == "" && x.Results > 0 {
			notes = append(notes, page.Text(`To measure all over the space, raise the budget and run the study with algorithm = "random".`))
		}
		return notes
	}
	shares := func(v problems.Variable) []float64 {
		return list.Map(outputs, func(output string) float64 { return x.Importance[output][v.Name] })
	}
	variables := slices.Clone(x.Variables)
	slices.SortStableFunc(variables, func(a, b problems.Variable) int { return slices.Compare(shares(b), shares(a)) })
	table := page.Table{Caption: "Importance (predicted)", Header: slices.Concat([]string{"variable"}, outputs)}
	for _, v := range variables {
		table.Add(slices.Concat([]string{v.Name}, list.Map(shares(v), wholePercent))...)
	}
	table.Add(slices.Concat([]string{"(model's doubt)"}, list.Map(outputs, func(output string) string { return wholePercent(x.Doubt[output]) }))...)
	return append(notes, page.Text(fmt.Sprintf("A variable's importance is the share of an output's variance, over the whole space, that\n"+
		"it causes alone or with others. The model's doubt is the share that it cannot tell.\n"+
		"The model is fitted to %d of the %d results.", x.Fitted, x.Results)), table)
}

func wholePercent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func interval(i explain.Interval) string {
	return fmt.Sprintf("%s (%s to %s)", precise(i.Mean, i), precise(i.Low, i), precise(i.High, i))
}

// precise writes x with enough digits to tell the ends of an interval apart.
func precise(x float64, i explain.Interval) string {
	const least, most = 4, 10
	digits := least
	for digits < most && rounded(i.Low, digits-1) == rounded(i.High, digits-1) {
		digits++
	}
	return rounded(x, digits)
}

// rounded writes so many significant digits, without an exponent for everyday sizes.
func rounded(x float64, digits int) string {
	return strconv.FormatFloat(number.Round(x, digits), 'g', -1, 64)
}

// effectTables give the lowest and the highest level of each effect.
func (x explanation) effectTables() (tables []page.Block) {
	byMean := func(a, b explain.Level) int { return cmp.Compare(a.Mean, b.Mean) }
	for _, output := range x.explained() {
		table := page.Table{
			Caption: fmt.Sprintf("Effects on %s (predicted averages over the other variables, with 95 %% intervals)", output),
			Header:  []string{"variable", "lowest at", output, "highest at", output},
		}
		for _, effect := range x.Effects[output] {
			low, high := slices.MinFunc(effect.Levels, byMean), slices.MaxFunc(effect.Levels, byMean)
			table.Add(effect.Variable, brief(low.Value.Input, 4), interval(low.Interval), brief(high.Value.Input, 4), interval(high.Interval))
		}
		tables = append(tables, table)
	}
	return tables
}

// effectFigures draw each output's effects on one scale, so that they compare.
func (x explanation) effectFigures() (figures []page.Block) {
	for place, output := range x.explained() {
		figure := page.Figure{Name: "effects-" + output, Caption: fmt.Sprintf("Effects on %s: its predicted average over the other variables, with 95 %% intervals.", output)}
		var ends []float64
		for _, effect := range x.Effects[output] {
			v := x.Variables[slices.IndexFunc(x.Variables, func(v problems.Variable) bool { return v.Name == effect.Variable })]
			series := page.Series{Kind: page.Line, Color: page.Blue}
			if v.Kind == problems.Categorical {
				series.Kind = page.Scatter
			}
			for _, l := range effect.Levels {
				series.X, series.Y = append(series.X, l.Value.X), append(series.Y, l.Mean)
				series.Low, series.High = append(series.Low, l.Low), append(series.High, l.High)
			}
			ends = slices.Concat(ends, series.Low, series.High)
			figure.Panels = append(figure.Panels, page.Panel{X: variableAxis(v), Series: []page.Series{series}})
		}
		for i := range figure.Panels {
			figure.Panels[i].Y = page.Axis{Label: output, Min: slices.Min(ends), Max: slices.Max(ends)}
		}
		if place < len(x.Definition.Objectives) && len(figures) < maxPanels {
			figures = append(figures, figure)
		} else if len(figures) < maxPanels {
			figures = append(figures, page.Fold{Title: "Effects on " + output, Blocks: []page.Block{figure}})
		}
	}
	return figures
}

func (x explanation) interactions() []page.Block {
	const shown = 3
	table := page.Table{Caption: "Strongest interactions (predicted share of the variance that needs both variables)", Header: []string{"output", "variables", "share"}}
	for _, output := range x.explained() {
		pairs := x.Interactions[output]
		for _, pair := range pairs[:min(len(pairs), shown)] {
			table.Add(output, strings.Join(pair.Variables[:], " and "), wholePercent(pair.Share))
		}
	}
	switch {
	case len(table.Rows) > 0:
		return []page.Block{table}
	case len(x.Importance) > 0:
		return []page.Block{page.Text("The model finds no interaction that causes 1 % of the variance.")}
	}
	return nil
}
