package trace

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/page"
)

// Write saves trace.csv, with a row for each evaluation, and trace.html with its figures and tables.
func (r *Run) Write(dir string) error {
	if err := r.page().Write(filepath.Join(dir, "trace.html")); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "trace.csv"), r.sheet().CSV(), 0o666)
}

// Print writes how the run ended and what each part gained.
func (r *Run) Print(w io.Writer) error {
	if _, err := fmt.Fprintf(w, "%s: %s\n\n", r.title(), r.outcome()); err != nil {
		return err
	}
	return r.partTable().Print(w)
}

// MarshalJSON gives the settings, the parts and, as "page", all that trace.html shows.
func (r *Run) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Settings    Settings         `json:"settings"`
		Evaluations int              `json:"evaluations"`
		Stop        algorithm.Reason `json:"stop"`
		Failure     string           `json:"failure,omitempty"`
		Parts       []Part           `json:"parts"`
		Page        page.Page        `json:"page"`
	}{r.Settings, len(r.Evaluations), r.Stop, r.Failure, r.Parts(), r.page()})
}

func (r *Run) sheet() page.Table {
	t := page.Table{Header: []string{"evaluation"}}
	for i := range r.Evaluations {
		t.Add(strconv.Itoa(i + 1))
	}
	text := func(name string, cell func(Evaluation) string) {
		t.Header = append(t.Header, name)
		for i, cell := range list.Map(r.Evaluations, cell) {
			t.Rows[i] = append(t.Rows[i], cell)
		}
	}
	value := func(name string, of func(Evaluation) float64) {
		text(name, func(e Evaluation) string { return exact(of(e)) })
	}
	numbered := func(name string, count int, of func(Evaluation) []float64) {
		for k := range count {
			value(fmt.Sprint(name, k+1), func(e Evaluation) float64 { return nth(of(e), k) })
		}
	}
	text("generation", func(e Evaluation) string { return strconv.Itoa(e.Generation) })
	text("part", func(e Evaluation) string { return e.Part })
	text("cause", func(e Evaluation) string { return string(e.Cause) })
	value("delta", func(e Evaluation) float64 { return e.Delta })
	value("gain", func(e Evaluation) float64 { return e.Gain })
	value("step", Evaluation.step)
	text("restarts", func(e Evaluation) string { return strconv.Itoa(e.Restarts) })
	value("model_error", Evaluation.modelError)
	numbered("f", r.task.Objectives, func(e Evaluation) []float64 { return e.Objectives })
	numbered("predicted", r.task.Objectives, func(e Evaluation) []float64 { return e.Predicted })
	numbered("low", r.task.Objectives, func(e Evaluation) []float64 { return e.Low })
	numbered("high", r.task.Objectives, func(e Evaluation) []float64 { return e.High })
	numbered("epsilon", r.task.Objectives, func(e Evaluation) []float64 { return e.Epsilon })
	numbered("g", r.task.Constraints, func(e Evaluation) []float64 { return e.Constraints })
	numbered("x", len(r.task.Space), func(e Evaluation) []float64 { return e.X })
	return t
}

// exact leaves the cell of a value that is not finite empty.
func exact(v float64) string {
	if !number.Finite(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
