package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
	"github.com/sapeo-go/sapeo/studyreport"
)

func checkStudy(cmd *cobra.Command, definition *study.Definition, simulator problems.Problem, asJSON bool) error {
	if definition.Persistent {
		fmt.Fprintln(cmd.ErrOrStderr(), "Waiting for one line of output, which a persistent program must flush.")
	}
	var trace program.Trace
	e, err := study.Check(program.WithTrace(cmd.Context(), &trace), definition, simulator)
	if err != nil {
		return err
	}
	point := studyreport.NewPoint(definition, e)
	if asJSON {
		err = printJSON(cmd.OutOrStdout(), struct {
			studyreport.Point
			program.Trace
		}{point, trace})
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), describeCheck(point, trace, e.Seconds))
	}
	switch {
	case !e.Failed():
		return err
	case len(definition.Files().Sources) > 0:
		return fmt.Errorf("the evaluation failed: %s\nThe program must exit with status 0, and give each output where its pattern or file says", e.Error)
	}
	return fmt.Errorf("the evaluation failed: %s\nThe program must exit with status 0, and end its standard output with a line that gives %q "+
		"as numbers in that order or as a JSON object", e.Error, definition.OutputNames())
}

// describeCheck follows an evaluation from its variables to its outputs, or as far as it got.
func describeCheck(point studyreport.Point, trace program.Trace, seconds float64) string {
	var text strings.Builder
	if point.Error == "" {
		variables, _ := point.Variables.MarshalJSON()
		fmt.Fprintf(&text, "variables: %s\n", variables)
	}
	if trace.Folder != "" {
		fmt.Fprintf(&text, "folder:    %s\n", trace.Folder)
	}
	for _, line := range trace.Filled {
		fmt.Fprintf(&text, "filled in: %s, line %d: %.200q\n", line.File, line.Line, line.Text)
	}
	for _, match := range trace.Read {
		fmt.Fprintf(&text, "read:      %s from %s, line %d: %.200q\n", match.Output, cmp.Or(match.File, "standard output"), match.Line, match.Text)
	}
	if point.Error == "" {
		outputs, _ := point.Outputs.MarshalJSON()
		fmt.Fprintf(&text, "outputs:   %s\nThe program works, and took %.3g s. Nothing was recorded.\n", outputs, seconds)
	}
	return text.String()
}
