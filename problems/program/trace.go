package program

import (
	"context"
	"strings"

	"github.com/sapeo-go/sapeo/internal/secret"
)

// Trace is what one evaluation did with templates and patterns, with secrets masked.
type Trace struct {
	// Folder is the evaluation's own, if it has one.
	Folder string `json:"folder,omitzero"`
	// Filled holds the lines of the templates that changed, as they were written.
	Filled []Excerpt `json:"filled,omitempty"`
	// Read holds the last match of each pattern.
	Read []Excerpt `json:"read,omitempty"`
}

// Excerpt is a place in a file, or without File in standard output.
type Excerpt struct {
	// Output names what was read there.
	Output string `json:"output,omitzero"`
	File   string `json:"file,omitzero"`
	Line   int    `json:"line"`
	Text   string `json:"text"`
}

type traceKey struct{}

// WithTrace has the evaluation that is made with the returned context fill in trace,
// also if it fails.
func WithTrace(ctx context.Context, trace *Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, trace)
}

// traceOf is nil if nobody asked for one.
func traceOf(ctx context.Context) *Trace {
	trace, _ := ctx.Value(traceKey{}).(*Trace)
	return trace
}

func (t *Trace) noteFilled(template Template, placeholders Inputs, masker secret.Masker) {
	if t == nil {
		return
	}
	lines := strings.Split(template.Text, "\n")
	for i, filled := range placeholders.expand(lines) {
		if filled != lines[i] {
			t.Filled = append(t.Filled, Excerpt{File: template.Name, Line: i + 1, Text: masker.Text(strings.TrimSpace(filled))})
		}
	}
}
