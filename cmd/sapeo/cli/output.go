package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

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

// Without a terminal, the pause between lines of progress doubles from the first to
// the longest, so that a short job says little and a long one does not flood its log.
const firstPause, longestPause = time.Second, 30 * time.Second

// progress is a bar on standard error, or without a terminal a line now and then.
// It is safe for concurrent use.
type progress struct {
	display *mpb.Progress
	bar     *mpb.Bar
	// The strings of the line, or beside the bar.
	count, note, workers atomic.Value
	// close removes the bar, or ends the lines. Calling it again does nothing.
	close func()
}

// newProgress starts a bar that counts units, such as "runs". Call close
// before printing results.
func newProgress(units string) *progress {
	p := new(progress)
	p.note.Store("")
	p.workers.Store("")
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		p.close = p.startLines(os.Stderr, units)
		return p
	}
	p.display = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(40))
	p.bar = p.display.AddBar(0,
		mpb.BarFillerMiddleware(unlessEndless),
		mpb.PrependDecorators(decor.Any(func(s decor.Statistics) string { return counted(s.Current, s.Total) + " " + units })),
		mpb.AppendDecorators(
			decor.Elapsed(decor.ET_STYLE_GO),
			decor.Any(func(decor.Statistics) string { return fmt.Sprint("  ", p.note.Load(), p.workers.Load()) }),
		))
	p.close = func() {
		p.bar.Abort(true)
		p.display.Wait()
	}
	return p
}

// startLines writes a line after each pause in which the progress has changed.
func (p *progress) startLines(w io.Writer, units string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var writer sync.WaitGroup
	writer.Go(func() {
		began, last := time.Now(), ""
		for pause := firstPause; ; pause = min(2*pause, longestPause) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			count := p.count.Load()
			line := strings.TrimSpace(fmt.Sprint(count, " ", units, "  ", p.note.Load()))
			if count != nil && line != last {
				fmt.Fprintf(w, "[%v] %s\n", time.Since(began).Round(time.Second), line)
				last = line
			}
		}
	})
	return func() {
		cancel()
		writer.Wait()
	}
}

func (p *progress) set(done, total int) {
	p.count.Store(counted(int64(done), int64(total)))
	if p.bar != nil {
		p.bar.SetTotal(int64(total), false)
		p.bar.SetCurrent(int64(done))
	}
}

// unlessEndless leaves out a bar that has no total to fill up to.
func unlessEndless(bar mpb.BarFiller) mpb.BarFiller {
	return mpb.BarFillerFunc(func(w io.Writer, s decor.Statistics) error {
		if s.Total == 0 {
			return nil
		}
		return bar.Fill(w, s)
	})
}

// counted leaves out a total of zero, which stands for no limit.
func counted(done, total int64) string {
	if total == 0 {
		return fmt.Sprint(done)
	}
	return fmt.Sprintf("%d/%d", done, total)
}

// setNote shows a few words beside the bar, such as the best value so far.
func (p *progress) setNote(note string) { p.note.Store(note) }

// setWorkers shows who is working: beside the bar, or without one as a line.
func (p *progress) setWorkers(note string) {
	p.workers.Store("  " + note)
	if p.bar == nil {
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
