package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
)

func evalCommand() *cobra.Command {
	id := bbob.ID{Dimension: 2}
	cmd := &cobra.Command{
		Use:   "eval [-- X...]",
		Short: "Evaluate a benchmark function at given points",
		Long: `Eval reads a point per line from standard input, as numbers separated by
spaces, and prints its values at full precision. The dimension is the length of
the line. Each answer is written at once, so another program can drive it.

A line may also be a flat JSON object, whose values are taken in order, and one
point may be given as arguments. So eval can be the command of a study.`,
		Example: `  echo "0 0" | sapeo eval --function 8 --instance 1
  sapeo eval --function 8 -- 0.5 -1
  sapeo eval --suite bbob-biobj --function 2 < points.txt`,
	}
	suiteFlag(cmd, &id.Suite, bbob.Single)
	cmd.Flags().IntVar(&id.Function, "function", 1, "function, from 1")
	cmd.Flags().IntVar(&id.Instance, "instance", 1, "instance, from 1")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, point []string) error {
		signal.Reset() // There is nothing to save, and reading cannot be cancelled.
		if err := id.Validate(); err != nil {
			return usage(err)
		}
		if len(point) > 0 {
			cmd.SetIn(strings.NewReader(strings.Join(point, " ")))
		}
		if *asJSON {
			return evaluateToJSON(id, cmd.InOrStdin(), cmd.OutOrStdout())
		}
		return evaluateLines(id, cmd.InOrStdin(), func(values []float64) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.Trim(fmt.Sprint(values), "[]"))
			return err
		})
	}
	return cmd
}

func suiteFlag(cmd *cobra.Command, suite *bbob.Suite, value bbob.Suite) {
	names := list.Map(bbob.Suites(), func(s bbob.Suite) string { return string(s) })
	cmd.Flags().StringVar((*string)(suite), "suite", string(value), "one of "+strings.Join(names, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("suite", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}

// evaluateToJSON gives null for a value that JSON cannot hold.
func evaluateToJSON(id bbob.ID, in io.Reader, out io.Writer) error {
	rows := [][]*float64{}
	err := evaluateLines(id, in, func(values []float64) error {
		row := make([]*float64, len(values))
		for j, v := range values {
			if number.Finite(v) {
				row[j] = &v
			}
		}
		rows = append(rows, row)
		return nil
	})
	if err != nil {
		return err
	}
	return printJSON(out, map[string][][]*float64{"values": rows})
}

func evaluateLines(id bbob.ID, in io.Reader, emit func(values []float64) error) error {
	byDimension := map[int]*bbob.Problem{}
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, 1<<20)
	for line := 1; lines.Scan(); line++ {
		x, err := parsePoint(lines.Text())
		if err == nil && len(x) == 0 {
			continue
		}
		id.Dimension = len(x)
		if err == nil && byDimension[len(x)] == nil {
			byDimension[len(x)], err = bbob.New(id)
		}
		if err != nil {
			return usagef("line %d: %w", line, err)
		}
		if err := emit(byDimension[len(x)].Values(nil, x)); err != nil {
			return err
		}
	}
	return usage(lines.Err())
}

func parsePoint(line string) ([]float64, error) {
	line = strings.TrimSpace(line)
	if strings.Contains(line, "\r") {
		return nil, errors.New("a carriage return alone does not end a line; save the file with LF or CRLF")
	}
	if strings.HasPrefix(line, "{") {
		return parseObject(line)
	}
	var x []float64
	for field := range strings.FieldsSeq(line) {
		v, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a number: write a point as in \"0.5 -1 2e-3\"", field)
		}
		x = append(x, v)
	}
	return x, nil
}

// parseObject reads tokens, since a map would lose the order of the values.
func parseObject(line string) (x []float64, err error) {
	if !json.Valid([]byte(line)) {
		return nil, errors.New("not a valid JSON object")
	}
	tokens := json.NewDecoder(strings.NewReader(line))
	for _, err = tokens.Token(); err == nil && tokens.More(); {
		name, _ := tokens.Token()
		value, _ := tokens.Token()
		v, ok := value.(float64)
		if !ok {
			return nil, fmt.Errorf("%q is not a number", name)
		}
		x = append(x, v)
	}
	return x, err
}
