package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/studyreport"
)

func askCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ask [STUDY]",
		Short: "Get the next point of a study, to measure by hand",
		Long: `Ask prints a new point. It stays pending until its result is given to "sapeo tell",
or "sapeo retract" withdraws it. Asking again gives another point, chosen with the
pending ones in mind. Commands that come at once wait their turn.

A terminal gets a table, and a pipe or file gets lines of JSON:

  {"id": 7, "variables": {...}}    measure this point
  {"wait": true, "pending": [7]}   tell a pending result first
  {"stop": "budget"}               the study has ended, for this reason`,
		Example: `  sapeo ask study.toml
  sapeo ask study.toml --count 8 --csv > batch.csv   # fill it in, and tell it
  sapeo ask study.toml --pending                     # the points that still lack a result`,
		Args: atMost(1),
	}
	count := cmd.Flags().Int("count", 1, "print up to this many points")
	pending := cmd.Flags().Bool("pending", false, "print the pending points again, and no new one")
	asJSON := cmd.Flags().Bool("json", false, "print lines of JSON, also on a terminal")
	asCSV := cmd.Flags().Bool("csv", false, `print a sheet with blank outputs, which "sapeo tell" takes back`)
	cmd.MarkFlagsMutuallyExclusive("count", "pending")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	turnFlags(cmd)
	cmd.RunE = withDefinition(func(cmd *cobra.Command, definition *study.Definition, _ []string) error {
		out := pointPrinter{w: cmd.OutOrStdout(), notify: definition.Notify, asCSV: *asCSV}
		out.asJSON = *asJSON || !*asCSV && !isTerminal(out.w)
		if *pending {
			h, err := study.Read(definition)
			if err != nil {
				return err
			}
			if len(h.Pending()) == 0 && !out.asJSON {
				out.notify("no point is pending")
			}
			return out.print(h, h.Pending())
		}
		if *count < 1 {
			return usagef("--count must be at least 1")
		}
		s, err := openStudy(cmd, definition, study.Options{})
		if err != nil {
			return err
		}
		defer s.Close()
		return out.ask(s, *count)
	})
	return cmd
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// pointPrinter writes points as lines of JSON, as a sheet, or else as a table.
type pointPrinter struct {
	w             io.Writer
	notify        func(string)
	asJSON, asCSV bool
}

// ask prints the points that it got even if the next one fails, as they are pending.
func (p pointPrinter) ask(s *study.Study, count int) error {
	var points []study.Evaluation
	for asked := range count {
		request, err := s.Ask()
		if err == nil && request.X != nil && p.asJSON {
			err = p.print(s.History, []study.Evaluation{request.Evaluation}) // a reader may start on it
		} else if request.X != nil {
			points = append(points, request.Evaluation)
		}
		switch {
		case err != nil:
			return errors.Join(err, p.print(s.History, points))
		case request.X == nil && asked == 0:
			return p.printNone(s.History, request)
		case request.X == nil:
			p.notify(fmt.Sprintf("only %d points can be given now", asked))
			return p.print(s.History, points)
		}
	}
	return p.print(s.History, points)
}

func (p pointPrinter) print(h *study.History, points []study.Evaluation) error {
	switch {
	case p.asCSV:
		return h.WriteSheet(p.w, points)
	case !p.asJSON:
		return studyreport.PrintPending(p.w, h.Definition, points)
	}
	for _, e := range points {
		if err := p.encode(studyreport.NewPoint(h.Definition, e)); err != nil {
			return err
		}
	}
	return nil
}

// noPoint says in JSON why there is no new point.
type noPoint struct {
	Stop    string `json:"stop,omitzero"`
	Wait    bool   `json:"wait,omitzero"`
	Pending []int  `json:"pending,omitempty"`
}

func newNoPoint(h *study.History, request study.Request) noPoint {
	return noPoint{string(request.Stop), request.Stop == "", list.Map(h.Pending(), func(e study.Evaluation) int { return e.ID })}
}

func (p pointPrinter) printNone(h *study.History, request study.Request) error {
	switch {
	case p.asJSON:
		return p.encode(newNoPoint(h, request))
	case request.Stop == "":
		p.notify(fmt.Sprintf("there is no new point until a result is told; --pending shows the %d that lack one", len(h.Pending())))
	default:
		p.notify("there is no new point. " + studyreport.Summarize(h).Headline())
	}
	return p.print(h, nil)
}

func (p pointPrinter) encode(line any) error {
	encoder := json.NewEncoder(p.w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}
