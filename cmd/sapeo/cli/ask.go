package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/studyreport"
)

func askCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ask [STUDY]",
		Short: "Get the next point of a study, to measure by hand",
		Long: `Ask prints a new point as one line of JSON. It stays pending until its result
is given to "sapeo tell", or "sapeo retract" withdraws it. Asking again gives
another point, chosen with the pending ones in mind. Commands that come at once
wait their turn.

  {"id": 7, "variables": {...}}    measure this point
  {"wait": true, "pending": [7]}   tell a pending result first
  {"stop": "budget"}               the study has ended, for this reason`,
		Example: `  sapeo ask study.toml
  sapeo ask study.toml --count 4   # four lines, for a batch
  sapeo ask study.toml --pending   # the points that still lack a result`,
		Args: atMost(1),
	}
	count := cmd.Flags().Int("count", 1, "print up to this many points")
	pending := cmd.Flags().Bool("pending", false, "print the pending points again, and no new one")
	cmd.Flags().Bool("json", true, "print JSON, as ask always does")
	cmd.MarkFlagsMutuallyExclusive("count", "pending")
	turnFlags(cmd)
	cmd.RunE = withDefinition(func(cmd *cobra.Command, definition *study.Definition, _ []string) error {
		out := json.NewEncoder(cmd.OutOrStdout())
		out.SetEscapeHTML(false)
		if *pending {
			return printPending(out, definition)
		}
		if *count < 1 {
			return usagef("--count must be at least 1")
		}
		s, err := openStudy(cmd, definition, study.Options{})
		if err != nil {
			return err
		}
		defer s.Close()
		for asked := range *count {
			request, err := s.Ask()
			switch {
			case err != nil:
				return err
			case request.X == nil && asked > 0:
				fmt.Fprintf(cmd.ErrOrStderr(), "Note: only %d points can be given now\n", asked)
				return nil
			case request.X == nil:
				return printNoPoint(out, s, request)
			}
			if err := out.Encode(studyreport.NewPoint(definition, request.Evaluation)); err != nil {
				return err
			}
		}
		return nil
	})
	return cmd
}

func printPending(out *json.Encoder, definition *study.Definition) error {
	h, err := study.Read(definition)
	if err != nil {
		return err
	}
	for _, e := range h.Pending() {
		if err := out.Encode(studyreport.NewPoint(definition, e)); err != nil {
			return err
		}
	}
	return nil
}

func printNoPoint(out *json.Encoder, s *study.Study, request study.Request) error {
	answer := struct {
		Stop    string `json:"stop,omitzero"`
		Wait    bool   `json:"wait,omitzero"`
		Pending []int  `json:"pending,omitempty"`
	}{Stop: string(request.Stop), Wait: request.Stop == ""}
	answer.Pending = list.Map(s.Pending(), func(e study.Evaluation) int { return e.ID })
	return out.Encode(answer)
}
