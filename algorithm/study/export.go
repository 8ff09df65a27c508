package study

import (
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
	"github.com/sapeo-go/sapeo/problems/table"
)

const pendingState = "pending"

// ownColumn names a column of the export so that it differs from the user's names.
func (h *History) ownColumn(name string) string {
	return unusedName(name, slices.Concat(h.names, h.Definition.OutputNames()))
}

// State is one word for how an evaluation turned out: "ok", "infeasible", "failed",
// "outside" or "pending".
func (h *History) State(e Evaluation) string {
	switch {
	case !isResult(e):
		return pendingState
	case e.Failed():
		return "failed"
	case e.X == nil:
		return "outside"
	case !h.Feasible(e):
		return "infeasible"
	}
	return "ok"
}

// WriteCSV writes every evaluation and then the pending points at full precision, in a
// form that is safe to open in a spreadsheet and that Measurements reads back.
func (h *History) WriteCSV(w io.Writer) error {
	outputs, own := h.Definition.OutputNames(), []string{"status", "error", "seconds", "time"}
	if h.hasWorkers() {
		own = append(own, "worker")
	}
	lines := [][]string{slices.Concat(h.pointHeader(), outputs, list.Map(own, h.ownColumn), h.Definition.residualNames())}
	for _, e := range slices.Concat(h.Evaluations, h.Pending()) {
		seconds := ""
		if isResult(e) {
			seconds = formatNumber(e.Seconds)
		}
		about := []string{h.State(e), e.Cause(), seconds, e.Time.Format(time.RFC3339Nano), e.Worker}
		lines = append(lines, slices.Concat(h.pointCells(e), h.outputCells(e, outputs), about[:len(own)], h.residualCells(e)))
	}
	return table.WriteCSV(w, lines)
}

// Records returns each result as a flat object for a data frame. It has the columns
// that WriteCSV has for every study, with the whole error, and null for a blank.
func (h *History) Records() []program.Inputs {
	outputs := h.Definition.OutputNames()
	names := slices.Concat(h.pointHeader(), outputs, list.Map([]string{"status", "error", "seconds", "time"}, h.ownColumn))
	return list.Map(h.Evaluations, func(e Evaluation) program.Inputs {
		record := list.Map(names, func(name string) program.Input { return program.Input{Name: name, Value: []byte("null")} })
		record[0].Value = []byte(strconv.Itoa(e.ID))
		for _, input := range e.Variables {
			if !input.Absent {
				record[1+slices.Index(h.names, input.Name)] = input
			}
		}
		measured, about := record[1+len(h.names):], record[1+len(h.names)+len(outputs):]
		for i, value := range e.Outputs {
			measured[i] = program.NewInput(problems.Variable{Name: outputs[i]}, value)
		}
		about[0].Value = program.Quote(h.State(e))
		if e.Failed() {
			about[1].Value = program.Quote(e.Error)
		}
		about[2].Value = program.NewInput(problems.Variable{}, e.Seconds).Value
		about[3].Value = program.Quote(e.Time.Format(time.RFC3339Nano))
		return record
	})
}

// WriteSheet writes pending points as CSV, with blank cells for the outputs that they
// lack. Once those are filled in, wholly or in part, Measurements reads it back.
func (h *History) WriteSheet(w io.Writer, pending []Evaluation) error {
	var outputs []string
	for i, name := range h.Definition.OutputNames() {
		if h.Definition.residualsOf(i) == 0 {
			outputs = append(outputs, name)
		}
	}
	lines := [][]string{slices.Concat(h.pointHeader(), outputs, h.Definition.residualNames())}
	for _, e := range pending {
		lines = append(lines, slices.Concat(h.pointCells(e), h.outputCells(e, outputs), h.residualCells(e)))
	}
	return table.WriteCSV(w, lines)
}

func (h *History) pointHeader() []string { return slices.Concat([]string{h.ownColumn("id")}, h.names) }

func (h *History) pointCells(e Evaluation) []string {
	if e.Part() != nil {
		e = h.evaluation(journal.Record{ID: e.ID, Variables: e.part.Variables}) // as it was set
	}
	cells := make([]string, 1+len(h.names))
	cells[0] = strconv.Itoa(e.ID)
	for _, input := range e.Variables {
		if !input.Absent {
			cells[1+slices.Index(h.names, input.Name)] = input.Text()
		}
	}
	return cells
}

func (h *History) outputCells(e Evaluation, names []string) []string {
	outputs := h.outputsOf(e)
	return list.Map(names, func(name string) string {
		switch value, ok := outputs[name]; {
		case ok:
			return formatNumber(value)
		case e.Failed():
			return "failed"
		}
		return ""
	})
}

func (h *History) residualCells(e Evaluation) (cells []string) {
	named := merged(e.part.Residuals, h.Definition.NameResiduals(e.Residuals))
	for _, o := range h.Definition.Objectives {
		own := make([]string, o.Residuals)
		copy(own, list.Map(named[o.Name], formatNumber))
		cells = append(cells, own...)
	}
	return cells
}
