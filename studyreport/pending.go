package studyreport

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// PrintPending writes points to measure as a table, for a person to read.
func PrintPending(w io.Writer, d *study.Definition, pending []study.Evaluation) error {
	if len(pending) == 0 {
		return nil
	}
	return pendingTable(d, pending).Print(w)
}

func (r report) pending() []page.Block {
	const shown = 100
	points := r.Pending()
	if len(points) == 0 {
		return nil
	}
	table := pendingTable(r.Definition, points[:min(len(points), shown)])
	table.Caption = "Points that await their result"
	if len(points) > shown {
		table.Caption += fmt.Sprintf(": the first %d of %d", shown, len(points))
	}
	return []page.Block{table}
}

// pendingTable also says what each point lacks, once one has a part of its result.
func pendingTable(d *study.Definition, pending []study.Evaluation) page.Table {
	const digits = 10
	names := list.Map(pending[0].Variables, func(v program.Input) string { return v.Name })
	table := page.Table{Header: slices.Concat([]string{"id"}, names)}
	if slices.ContainsFunc(pending, func(e study.Evaluation) bool { return e.Part() != nil }) {
		table.Header = append(table.Header, "outstanding")
	}
	for _, e := range pending {
		values := list.Map(e.Variables, func(v program.Input) string { return brief(v, digits) })
		cells := slices.Concat([]string{strconv.Itoa(e.ID)}, values, []string{strings.Join(d.Outstanding(e), ", ")})
		table.Add(cells[:min(len(cells), len(table.Header))]...)
	}
	return table
}

// partOf returns the outputs that a pending point has so far.
func partOf(d *study.Definition, e study.Evaluation) (outputs program.Inputs) {
	for _, name := range d.OutputNames() {
		if value, ok := e.Part()[name]; ok {
			outputs = append(outputs, program.NewInput(problems.Variable{Name: name}, value))
		}
	}
	return outputs
}
