package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/sampler"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/spelling"
	"github.com/sapeo-go/sapeo/problems/program"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [STUDY | -]",
		Short: "Keep a study open, and answer lines of JSON on standard input and output",
		Long: `Serve lets a program in any language drive a study without a process for each
step. The Python package talks to it. It ends when its input does. STUDY defaults
to study.toml; with - no study is open until a request opens one.

A request is one line, with "op" and that operation's keys. Its reply is one line,
with "answer", or with "error" and, if the input was at fault, "input": true. A
reply repeats the request's "tag". A line with "note" may come at any time.

  op        keys                                 answer
  ask                                            as "sapeo ask"
  tell      results, keep_outside, replicates    recorded, repeated
  retract   ids                                  withdrawn
  status                                         as "sapeo status --json"
  best                                           the best points, with residuals
  history                                        a flat object for each result
  explain   require, margin                      as "sapeo explain --json"
  predict   points                               as "sapeo predict --json"
  report    out                                  the path of report.html
  open      path, study, csv, budget, workers,   the names and sizes of the study
            fresh, keep
  run       budget, workers, retry_failed,       the status, once the run has ended
            command, observe, out

"results" and "points" are JSON, or CSV in a string. "study" has the keys of a study
file, and "csv" its table; they are saved at "path", or else kept in memory.

Unless "command" is true, a run has you evaluate. It writes lines with "progress",
with "recorded" if "observe" is true, and {"evaluate": {"id": 7, "variables": {...}}}.
Answer each with {"op": "result", "id": 7, "outputs": ...}, or "error" for "outputs".
{"op": "stop"} ends the run. These two get no reply. Other requests work meanwhile.

"sampler" and "suggest" need no study: they carry the Go package algorithm/sampler.`,
		Example: `  echo '{"op": "ask"}' | sapeo serve study.toml
  echo '{"op": "tell", "results": {"id": 1, "outputs": [12.5]}}' | sapeo serve study.toml`,
		Args: atMost(1),
	}
	lockFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// If the client dies, the results that it has sent are still to be recorded.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		s := newService(cmd)
		defer s.closeStudy()
		if path := studyPath(args); path != "-" {
			if _, err := s.open(request{Path: path}); err != nil {
				return s.judge(err)
			}
		}
		return s.serve(cmd.InOrStdin())
	}
	return cmd
}

// request has the keys of all operations.
type request struct {
	Op  string          `json:"op"`
	Tag json.RawMessage `json:"tag"`

	Path    string          `json:"path"`
	Study   json.RawMessage `json:"study"`
	CSV     string          `json:"csv"`
	Budget  *int            `json:"budget"`
	Workers *int            `json:"workers"`
	Fresh   bool            `json:"fresh"`
	Keep    bool            `json:"keep"`

	Results     json.RawMessage `json:"results"`
	KeepOutside bool            `json:"keep_outside"`
	Replicates  bool            `json:"replicates"`
	IDs         []int           `json:"ids"`
	Require     []string        `json:"require"`
	Margin      []string        `json:"margin"`
	Points      json.RawMessage `json:"points"`
	Out         string          `json:"out"`

	RetryFailed bool            `json:"retry_failed"`
	Command     bool            `json:"command"`
	Observe     bool            `json:"observe"`
	ID          int             `json:"id"`
	Outputs     json.RawMessage `json:"outputs"`
	Error       string          `json:"error"`

	Sampler   sampler.Config    `json:"sampler"`
	Trials    []sampler.Trial   `json:"trials"`
	Number    int               `json:"number"`
	Parameter sampler.Parameter `json:"parameter"`
	// Likely are parameters that the trial may ask for next. Their values save a request each.
	Likely []sampler.Parameter `json:"likely"`
}

// reply is a line of output.
type reply struct {
	Tag    json.RawMessage `json:"tag,omitempty"`
	Answer any             `json:"answer,omitzero"`
	Error  string          `json:"error,omitzero"`
	Input  bool            `json:"input,omitzero"`
}

// service handles one request at a time, on the goroutine that owns the study: that of
// serve, which during a run is inside Study.Run.
type service struct {
	cmd   *cobra.Command
	calls chan func()
	// ctx ends with the input, or at a signal.
	ctx context.Context

	writing sync.Mutex
	encoder *json.Encoder

	study   *study.Study
	running *relay
	sampler *sampler.Sampler
}

func newService(cmd *cobra.Command) *service {
	s := &service{cmd: cmd, calls: make(chan func()), encoder: json.NewEncoder(cmd.OutOrStdout())}
	s.encoder.SetEscapeHTML(false)
	return s
}

func (s *service) serve(input io.Reader) error {
	ctx, end := context.WithCancelCause(s.cmd.Context())
	defer end(nil)
	s.ctx = ctx
	go func() { end(s.read(input)) }()
	for {
		select {
		case call := <-s.calls:
			call()
		case <-ctx.Done():
			if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
				return err
			}
			return nil
		}
	}
}

func (s *service) read(input io.Reader) error {
	for lines := bufio.NewReader(input); ; {
		line, err := lines.ReadBytes('\n')
		if len(bytes.TrimSpace(line)) > 0 {
			s.calls <- func() { s.handle(line) }
		}
		if err != nil {
			return err
		}
	}
}

func (s *service) handle(line []byte) {
	var r request
	decoder := json.NewDecoder(bytes.NewReader(program.QuoteSpecials(line)))
	decoder.DisallowUnknownFields()
	var answer any
	switch err := decoder.Decode(&r); {
	case err != nil:
		s.reply(r, nil, requestFault(err))
	case r.Op == "result":
		s.takeResult(r)
	case r.Op == "stop":
		if s.running != nil {
			s.running.stop()
		}
	default:
		answer, err = s.perform(r)
		s.reply(r, answer, err)
	}
}

func requestFault(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return usagef("%s cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	return usagef(`the request cannot be read (%w); write one object on a line, as in {"op": "status"}`, err)
}

func (s *service) perform(r request) (answer any, err error) {
	alone := map[string]func(request) (any, error){"open": s.open, "sampler": s.openSampler, "suggest": s.suggest}
	onStudy := map[string]func(request) (any, error){
		"ask": s.ask, "tell": s.tell, "retract": s.retract, "run": s.run, "status": s.status, "best": s.best,
		"history": s.history, "explain": s.explain, "predict": s.predict, "report": s.report,
	}
	switch {
	case s.running != nil && (r.Op == "run" || r.Op == "open"):
		return nil, usagef("a run of this study is going on; let it finish first")
	case alone[r.Op] != nil:
		return alone[r.Op](r)
	case onStudy[r.Op] == nil:
		known := slices.Concat(slices.Sorted(maps.Keys(onStudy)), slices.Sorted(maps.Keys(alone)))
		return nil, usagef("there is no op %q; %s", r.Op, spelling.Suggestion(r.Op, known))
	case s.study == nil:
		return nil, usagef(`no study is open; begin with {"op": "open", "path": "study.toml"}`)
	}
	if err := s.study.Refresh(); err != nil {
		return nil, err
	}
	return onStudy[r.Op](r)
}

// judge gives an error the words and the kind that it has on the command line.
func (s *service) judge(err error) error {
	if s.study != nil {
		return studyFault(err, s.study.Definition.Path)
	}
	return studyFault(err, "")
}

func (s *service) reply(r request, answer any, err error) {
	if err == nil {
		err = s.write(reply{Tag: r.Tag, Answer: answer})
	}
	if err = s.judge(err); err != nil {
		_ = s.write(reply{Tag: r.Tag, Error: err.Error(), Input: errors.As(err, new(usageError))})
	}
}

// write is safe for concurrent use. Without a client to write to, the input ends too.
func (s *service) write(line any) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.encoder.Encode(line)
}

// event writes a line that answers no request.
func (s *service) event(kind string, content any) { _ = s.write(map[string]any{kind: content}) }

func (s *service) note(format string, args ...any) { s.event("note", fmt.Sprintf(format, args...)) }

func (s *service) openSampler(r request) (answer any, err error) {
	r.Sampler.Catalog = partsOf(s.cmd)
	s.sampler, err = sampler.New(r.Sampler)
	return struct{}{}, usage(err)
}

func (s *service) suggest(r request) (any, error) {
	if s.sampler == nil {
		return nil, usagef(`no sampler is open; begin with {"op": "sampler", "sampler": {"objectives": 1}}`)
	}
	if err := s.sampler.Record(r.Trials...); err != nil {
		return nil, usage(err)
	}
	var values []float64
	for _, p := range append([]sampler.Parameter{r.Parameter}, r.Likely...) {
		value, err := s.sampler.Suggest(r.Number, p)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return map[string]any{"value": values[0], "likely": values[1:]}, nil
}
