// Package program makes an external program into a problem.
//
// The program starts without a shell. It gets a point in its arguments, where
// {name} stands for a variable, and as one line of JSON on standard input. The
// last non-empty line of its standard output is the result. A persistent program
// stays alive instead, and answers each line with a line. If it prints one too many,
// its answers may belong to other points: see SurplusError.
//
// A simulator that reads and writes files needs no wrapper: see Template and Source.
//
// Errors mask the passwords, keys and tokens of the command and the environment.
//
// The program's children end with it: at a timeout, when the context ends, and
// even when this process is killed. Only a daemon that has left both its parent
// and its process group is out of reach. Memory stays bounded whatever is printed.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sapeo-go/sapeo/internal/secret"
	"github.com/sapeo-go/sapeo/internal/shell"
	"github.com/sapeo-go/sapeo/problems"
)

// DirName is the placeholder for an evaluation's own fresh folder.
const DirName = "dir"

// ErrCannotStart marks an error that says nothing about the point: the program is
// missing, or the machine lacks the resources to start it.
var ErrCannotStart = errors.New("cannot start the program")

// Config describes a program.
type Config struct {
	// Command is the program and its arguments.
	Command []string
	// Outputs names the values of a result: objectives, then constraints. Nil
	// means f1, f2, ... and g1, g2, ... An objective with residuals gives those.
	Outputs []string
	// Sources says where each of Outputs is read. Nil means the end of standard output.
	Sources []Source
	// Templates are written to the evaluation's folder, where the command then starts.
	// The files of Folder that are whole arguments are copied there too.
	Templates []Template
	// Folder is where the command starts otherwise. Empty means the current folder.
	Folder string
	// Scratch holds the folders that {dir} stands for, which are never deleted.
	// Empty means the system's temporary folder.
	Scratch string
	// Timeout limits one evaluation. Zero means no limit.
	Timeout time.Duration
	// Persistent keeps one process alive for each concurrent evaluation.
	Persistent bool
	// Inputs gives the values that the program receives for a point. Nil means
	// the task's variables, with x1, x2, ... for those without a name.
	Inputs func(x []float64) Inputs
}

// Program is a problem that an external program evaluates. It is safe for
// concurrent use, and must be closed.
type Program struct {
	task     problems.Task
	config   Config
	layout   layout
	masker   secret.Masker
	home     string           // Folder, as an absolute path
	patterns []*regexp.Regexp // by output

	mu   sync.Mutex
	idle []*worker
}

// New returns the problem of evaluating task by a program. It starts nothing yet.
func New(task problems.Task, config Config) (*Program, error) {
	if err := task.Validate(); err != nil {
		return nil, err
	}
	if config.Outputs == nil {
		config.Outputs = slices.Concat(numbered("f", task.Objectives), numbered("g", task.Constraints))
	}
	if config.Inputs == nil {
		config.Inputs = variableInputs(task)
	}
	switch {
	case len(config.Command) == 0 || config.Command[0] == "":
		return nil, errors.New("the command names no program")
	case len(config.Outputs) != task.Objectives+task.Constraints:
		return nil, fmt.Errorf("got %d names for %d outputs", len(config.Outputs), task.Objectives+task.Constraints)
	case config.Timeout < 0:
		return nil, fmt.Errorf("the timeout cannot be %v", config.Timeout)
	case config.Persistent && Mentions(config.Command, DirName):
		return nil, errors.New("a persistent program starts only once, so it cannot take {dir}")
	}
	patterns, err := config.compileSources()
	if err != nil {
		return nil, err
	}
	home, err := filepath.Abs(config.Folder)
	if err != nil {
		return nil, err
	}
	var choices Inputs
	var public []string
	for _, v := range task.Space {
		public = append(append(public, v.Name), v.Values...)
		for _, value := range v.Values {
			choices = append(choices, Input{Name: v.Name, Value: Quote(value)})
		}
	}
	if err := checkBatchValues(config.Command, choices); err != nil {
		return nil, err
	}
	masker := secret.NewMasker(config.Command, os.Environ(), public)
	return &Program{task: task, config: config, layout: layout{config.Outputs, task.Residuals}, masker: masker, home: home, patterns: patterns}, nil
}

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i+1)
	}
	return names
}

func variableInputs(task problems.Task) func([]float64) Inputs {
	fallback, domain := numbered("x", len(task.Space)), task.Domain()
	return func(x []float64) Inputs {
		inputs := make(Inputs, len(x))
		for i, v := range task.Space {
			v.Name = cmp.Or(v.Name, fallback[i])
			inputs[i] = NewInput(v, x[i])
		}
		for _, i := range domain.Absent(x) {
			inputs[i].Absent = true
		}
		return inputs
	}
}

// Mentions reports whether command holds the placeholder {name}.
func Mentions(command []string, name string) bool {
	return slices.ContainsFunc(command, func(argument string) bool {
		return strings.Contains(strings.ReplaceAll(argument, "{{"+name+"}}", ""), "{"+name+"}")
	})
}

// Task implements problems.Problem.
func (p *Program) Task() problems.Task { return p.task }

// Evaluate implements problems.Problem. Unless ctx has ended, an error's first
// line is the cause; the command and the end of its standard error follow.
func (p *Program) Evaluate(ctx context.Context, x []float64) (problems.Outcome, error) {
	if err := errors.Join(ctx.Err(), p.task.Space.Check(x)); err != nil {
		return problems.Outcome{}, err
	}
	inputs := p.config.Inputs(x)
	q, placeholders, err := p.prepare(ctx, x, inputs)
	if err != nil {
		return problems.Outcome{}, fmt.Errorf("%w: %w", ErrCannotStart, err)
	}

	w := p.takeWorker()
	defer p.returnWorker(w)
	values, err := w.evaluate(ctx, q)
	stderr := w.takeStderr()
	switch {
	case err == nil:
		return p.layout.outcome(values, p.task.Objectives), nil
	case ctx.Err() != nil && !errors.As(err, new(*SurplusError)):
		return problems.Outcome{}, context.Cause(ctx)
	}
	command := shell.Line(placeholders.expand(p.masker.Command(p.config.Command))...)
	if q.start == q.dir && q.dir != "" {
		command += "\nfolder:  " + q.dir
	}
	return problems.Outcome{}, fmt.Errorf("%w\ncommand: %s\ninput:   %s%s", err, command, inputs.object(), p.showStderr(stderr))
}

func (p *Program) showStderr(text string) string {
	text = strings.TrimSpace(p.masker.Text(string(escapes.ReplaceAll([]byte(text), nil))))
	if text == "" {
		return ""
	}
	text = strings.ToValidUTF8(text[max(len(text)-maxTail, 0):], "?")
	return "\nstderr:  " + strings.ReplaceAll(text, "\n", "\n         ")
}

// prepare makes the evaluation's folder if it needs one. It returns the question, and
// the values that the command may hold.
func (p *Program) prepare(ctx context.Context, x []float64, inputs Inputs) (q question, placeholders Inputs, err error) {
	q = question{Evaluation: Evaluation{ID(ctx), slices.Clone(x)}, arguments: p.config.Command, line: append(inputs.object(), '\n'), start: p.config.Folder}
	if p.config.Persistent {
		return q, nil, nil
	}
	moves, trace := p.config.StartsInOwnFolder(), traceOf(ctx)
	if moves || Mentions(p.config.Command, DirName) {
		if q.dir, err = p.freshFolder(q.ID); err != nil {
			return q, nil, err
		}
	}
	if trace != nil {
		trace.Folder = q.dir
	}
	placeholders = append(slices.Clip(inputs), Input{Name: DirName, Value: Quote(q.dir)})
	if moves {
		placeholders = append(placeholders, Input{Name: StudyName, Value: Quote(p.home)})
	}
	q.arguments = placeholders.expand(p.config.Command)
	if err := checkBatchValues(p.config.Command, placeholders); err != nil || !moves {
		return q, placeholders, err
	}
	q.start, q.arguments[0] = q.dir, p.config.locate(q.arguments[0], p.home)
	return q, placeholders, p.furnish(q.dir, placeholders, trace)
}

// freshFolder gives each attempt at an evaluation a folder of its own.
func (p *Program) freshFolder(id int) (string, error) {
	if p.config.Scratch != "" {
		if err := os.MkdirAll(p.config.Scratch, 0o777); err != nil {
			return "", err
		}
	}
	dir, err := os.MkdirTemp(p.config.Scratch, fmt.Sprintf("%06d-", id))
	if err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

func (p *Program) takeWorker() *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return &worker{Program: p}
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return w
}

func (p *Program) returnWorker(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

// Finish ends the input of the processes that are kept between evaluations, and
// waits for them to exit. Only then is it certain that no answer was left over: the
// error is nil, or a *SurplusError for all that was found since the last call. Call it
// once no evaluation is under way. A later evaluation starts the program again.
func (p *Program) Finish(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var finishing sync.WaitGroup
	for _, w := range p.idle {
		finishing.Go(func() { w.finish(ctx) })
	}
	finishing.Wait()
	var found, unchecked []*SurplusError
	for _, w := range p.idle {
		found = append(found, w.found...)
		unchecked = append(unchecked, &SurplusError{Doubtful: w.unchecked})
	}
	p.idle = nil
	if slices.ContainsFunc(found, func(e *SurplusError) bool { return e.answerLike }) {
		found = append(found, unchecked...)
	}
	return MergeSurplus(found)
}

// Close is Finish for a caller that has no more use for the results.
func (p *Program) Close() {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	_ = p.Finish(ended)
}

type idKey struct{}

// WithID numbers the evaluation that is made with the returned context. The name
// of the folder for {dir} starts with that number.
func WithID(ctx context.Context, id int) context.Context {
	return context.WithValue(ctx, idKey{}, id)
}

// ID returns the number given by WithID, or zero.
func ID(ctx context.Context) int {
	id, _ := ctx.Value(idKey{}).(int)
	return id
}
