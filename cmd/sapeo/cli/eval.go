package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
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
	var e evalFlags
	cmd := &cobra.Command{
		Use:   "eval [-- X...]",
		Short: "Evaluate a benchmark function at given points",
		Long: `Eval reads a point per line from standard input, as numbers separated by
spaces, and prints its values at full precision. The dimension is the length of
the line. Each answer is written at once, so another program can drive it.

A line may also be a flat JSON object, whose values are taken in order, and one
point may be given as arguments. So eval can be the command of a study.

Constraints follow the objectives, and are met at or below zero. The noise of
bbob-noisy is new in each process, unless --seed is given.`,
		Example: `  echo "0 0" | sapeo eval --function 8 --instance 1
  sapeo eval --function 8 -- 0.5 -1
  sapeo eval --suite bbob-biobj --function 2 < points.txt
  sapeo eval --suite bbob-noisy --function 104 --noise-free -- 0.5 -1`,
	}
	suiteFlag(cmd, &e.id.Suite, bbob.Single)
	cmd.Flags().IntVar(&e.id.Function, "function", 0, "function, by COCO's number (default the first)")
	cmd.Flags().IntVar(&e.id.Instance, "instance", 1, "instance, from 1")
	cmd.Flags().BoolVar(&e.noiseFree, "noise-free", false, "give the value without noise, which is the one that COCO logs")
	cmd.Flags().Uint64Var(&e.seed, "seed", 0, "seed of the noise (default a random one)")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, point []string) error {
		signal.Reset() // There is nothing to save, and reading cannot be cancelled.
		if functions := e.id.Suite.Numbers(); functions != nil && !cmd.Flags().Changed("function") {
			e.id.Function = functions[0]
		}
		if !cmd.Flags().Changed("seed") {
			e.seed = rand.Uint64() //nolint:forbidigo // A study starts a process for each point, and each needs new noise.
		}
		if err := e.id.Suite.Check(e.id.Function, e.id.Instance); err != nil {
			return usage(err)
		}
		if len(point) > 0 {
			cmd.SetIn(strings.NewReader(strings.Join(point, " ")))
		}
		if *asJSON {
			return e.toJSON(cmd.InOrStdin(), cmd.OutOrStdout())
		}
		return e.lines(cmd.InOrStdin(), func(values []float64) error {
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

// evalFlags holds the flags of eval. Each line gives its own dimension.
type evalFlags struct {
	id        bbob.ID
	noiseFree bool
	seed      uint64
}

// toJSON gives null for a value that JSON cannot hold.
func (e evalFlags) toJSON(in io.Reader, out io.Writer) error {
	rows := [][]*float64{}
	err := e.lines(in, func(values []float64) error {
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

func (e evalFlags) lines(in io.Reader, emit func(values []float64) error) error {
	byDimension := map[int]*bbob.Problem{}
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, 1<<20)
	for line := 1; lines.Scan(); line++ {
		x, err := parsePoint(lines.Text())
		if err == nil && len(x) == 0 {
			continue
		}
		var values []float64
		if err == nil {
			values, err = e.evaluate(byDimension, x)
		}
		if err != nil {
			return usagef("line %d: %w", line, err)
		}
		if err := emit(values); err != nil {
			return err
		}
	}
	return usage(lines.Err())
}

func (e evalFlags) evaluate(byDimension map[int]*bbob.Problem, x []float64) ([]float64, error) {
	if byDimension[len(x)] == nil {
		e.id.Dimension = len(x)
		problem, err := bbob.New(e.id)
		if err != nil {
			return nil, err
		}
		byDimension[len(x)] = problem.Seeded(e.seed)
	}
	outcome, values, err := byDimension[len(x)].Measure(x)
	if e.noiseFree {
		return values, err
	}
	return append(outcome.Objectives, outcome.Constraints...), err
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
