package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// jsonFlag gives a command the --json flag.
func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print one JSON object instead of the table")
}

func printJSON(w io.Writer, result any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// progress is a bar on standard error, drawn only on a terminal. It is safe
// for concurrent use.
type progress struct {
	display *mpb.Progress
	bar     *mpb.Bar
	// The strings beside the bar.
	note, workers atomic.Value
}

// newProgress starts a bar that counts units, such as "runs". Call close
// before printing results.
func newProgress(units string) *progress {
	p := new(progress)
	p.note.Store("")
	p.workers.Store("")
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return p
	}
	p.display = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(40))
	p.bar = p.display.AddBar(0,
		mpb.PrependDecorators(decor.CountersNoUnit("%d/%d "+units)),
		mpb.AppendDecorators(
			decor.Elapsed(decor.ET_STYLE_GO),
			decor.Any(func(decor.Statistics) string { return fmt.Sprint("  ", p.note.Load(), p.workers.Load()) }),
		))
	return p
}

func (p *progress) set(done, total int) {
	if p.bar != nil {
		p.bar.SetTotal(int64(total), false)
		p.bar.SetCurrent(int64(done))
	}
}

// setNote shows a few words beside the bar, such as the best value so far.
func (p *progress) setNote(note string) { p.note.Store(note) }

// setWorkers shows who is working: beside the bar, or without one as a line.
func (p *progress) setWorkers(note string) {
	if p.workers.Store("  " + note); p.bar == nil {
		p.printf("%s", note)
	}
}

// printf writes a line to standard error, above the bar if there is one.
func (p *progress) printf(format string, args ...any) {
	line := fmt.Sprintf(format+"\n", args...)
	if p.display != nil {
		if _, err := io.WriteString(p.display, line); err == nil {
			return
		}
	}
	fmt.Fprint(os.Stderr, line)
}

// close removes the bar. Calling it again does nothing.
func (p *progress) close() {
	if p.bar != nil {
		p.bar.Abort(true)
		p.display.Wait()
	}
}
