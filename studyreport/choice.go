package studyreport

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/explain"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

// choice shows the knee and the chosen point, side by side if they differ.
func (x explanation) choice() (blocks []page.Block) {
	required := strings.Join(list.Map(x.Options.Require, explain.Requirement.String), ", ")
	if x.Results == 0 {
		return []page.Block{page.Note("The study has no measured result yet; get some with run, or with ask and tell.")}
	}
	if x.Front == 0 {
		return []page.Block{page.Note("No result is feasible, so there is no best point to explain.")}
	}
	table := page.Table{Caption: "Best point (measured)", Header: []string{"name"}}
	var points []*explain.Point
	add := func(title string, p *explain.Point) {
		table.Header, points = append(table.Header, title), append(points, p)
	}
	if x.Front > 1 {
		table.Caption = fmt.Sprintf("Choice among the %d points of the front (measured)", x.Front)
		if x.Knee != nil {
			add("knee", x.Knee)
			blocks = append(blocks, page.Text("The knee is where the front bends most: from there, a gain in one objective costs much in another."))
		} else {
			blocks = append(blocks, page.Text("The front has no knee: no point between its ends is a clearly better bargain."))
		}
	}
	switch {
	case x.Chosen == nil:
		blocks = append(blocks, page.Note(fmt.Sprintf("No feasible result has %s.", required)))
	case required != "":
		add("best with "+required, x.Chosen)
	case x.Front == 1:
		add("value", x.Chosen)
	case x.Knee == nil:
		add("most balanced", x.Chosen)
	}
	if len(points) == 0 {
		return blocks
	}
	row := func(name string, cell func(*explain.Point) string) {
		table.Add(append([]string{name}, list.Map(points, cell)...)...)
	}
	row("evaluation", func(p *explain.Point) string { return strconv.Itoa(p.ID) })
	for _, name := range x.Definition.OutputNames() {
		row(name, func(p *explain.Point) string { return rounded(p.Outputs[name], 6) })
	}
	for i, input := range points[0].Variables {
		row(input.Name, func(p *explain.Point) string { return brief(p.Variables[i], 6) })
	}
	return append(blocks, table)
}

func (x explanation) binding() []page.Block {
	if x.Front == 0 {
		return nil
	}
	if len(x.Binding) == 0 {
		return []page.Block{page.Text("No constraint or bound binds.")}
	}
	words := map[string]string{"min": "at least", "max": "at most", "equals": "equal to"}
	table := page.Table{Caption: "Limits that bind (measured)", Header: []string{"limit", "evidence"}}
	for _, b := range x.Binding {
		var evidence []string
		if x.Front > 1 {
			evidence = append(evidence, fmt.Sprintf("reached by %d of the front's %d points", b.Points, x.Front))
		} else if b.Points > 0 {
			evidence = append(evidence, "reached by the best point")
		}
		if b.Better != nil {
			objective := x.Definition.Objectives[0].Name
			evidence = append(evidence, fmt.Sprintf("evaluation %d breaks it alone, with %s %s and %s %s", b.Better.ID,
				b.Name, rounded(b.Better.Outputs[b.Name], 6), objective, rounded(b.Better.Outputs[objective], 6)))
		}
		table.Add(fmt.Sprint(b.Name, " ", words[b.Side], " ", b.Limit), strings.Join(evidence, "; "))
	}
	return []page.Block{table}
}

func (x explanation) leeway() []page.Block {
	switch {
	case x.Leeway == nil:
		return nil
	case x.Leeway.Withheld != "":
		return []page.Block{page.Note(fmt.Sprintf("How far evaluation %d can move is not known: %s.", x.Chosen.ID, x.Leeway.Withheld))}
	}
	var margins []string
	for _, o := range x.Definition.Objectives {
		margins = append(margins, fmt.Sprintf("%s by %s", o.Name, rounded(x.Leeway.Margins[o.Name], 3)))
	}
	table := page.Table{
		Caption: fmt.Sprintf("Leeway of evaluation %d (predicted)", x.Chosen.ID),
		Header:  []string{"variable", "value", "leeway", "lower end set by", "upper end set by"},
	}
	text := func(v explain.Value) string { return brief(v.Input, 5) }
	for _, r := range x.Leeway.Ranges {
		switch {
		case r.Low == nil:
			table.Add(r.Variable, text(r.Value), strings.Join(list.Map(r.Choices, text), ", "), "", "")
		case r.Low.Value.X == r.High.Value.X:
			table.Add(r.Variable, text(r.Value), "none", x.cause(r.Low), x.cause(r.High))
		default:
			table.Add(r.Variable, text(r.Value), text(r.Low.Value)+" to "+text(r.High.Value), x.cause(r.Low), x.cause(r.High))
		}
	}
	return []page.Block{page.Text(fmt.Sprintf("Leeway is how far one variable can move, with 95 %% confidence, without breaking a limit\n"+
		"or worsening %s.", strings.Join(margins, " or "))), table}
}

func (x explanation) cause(end *explain.End) string {
	switch {
	case end.Unsure:
		return "doubt about " + end.Cause
	case end.Cause != "":
		return end.Cause
	case x.Definition.Table.Path != "":
		return "no such row"
	}
	return "its bound"
}
