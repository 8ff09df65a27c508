package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"syscall"
	"time"
)

// worker makes one evaluation at a time.
type worker struct {
	*Program
	guard guard

	latest   *process
	resident *resident // of a persistent program, while it lives

	found []*SurplusError
	// unchecked has the answers of the residents that ended before their input did. A
	// stray answer of theirs may have gone unnoticed.
	unchecked []Evaluation
}

// question is what a program is asked.
type question struct {
	Evaluation
	arguments []string
	line      []byte
	// start is where the command starts, and dir the evaluation's folder, if it has one.
	start, dir string
}

var errTimeout = errors.New("timeout")

// evaluate returns the outputs for one question.
func (w *worker) evaluate(ctx context.Context, q question) (values []float64, err error) {
	began := time.Now()
	if w.config.Persistent {
		values, err = w.converse(ctx, q)
	} else {
		values, err = w.runOnce(ctx, q)
	}
	if err != nil && w.latest != nil && !errors.Is(err, errTimeout) {
		w.awaitInterruption(ctx, time.Since(began))
	}
	return values, err
}

// awaitInterruption keeps a good point from being recorded as a failure when a
// scheduler signals the program a moment before this process. A program that traps
// the signal may end with any status, so every failure waits, though one without a
// sign of a signal only in proportion to what it cost.
func (w *worker) awaitInterruption(ctx context.Context, took time.Duration) {
	if w.resident != nil {
		return
	}
	wait := min(took/2, grace)
	if w.latest.signalled() {
		wait = grace
	}
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
}

// limited returns the context of one evaluation.
func (w *worker) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if w.config.Timeout == 0 {
		return ctx, func() {}
	}
	timeout := fmt.Errorf("%w: no result after %v", errTimeout, w.config.Timeout)
	if w.config.Persistent {
		timeout = fmt.Errorf("%w (a persistent program must flush each answer)", timeout)
	}
	return context.WithTimeoutCause(ctx, w.config.Timeout, timeout)
}

func (w *worker) start(q question) (err error) {
	cmd := exec.Command(q.arguments[0], q.arguments[1:]...)
	cmd.Dir = q.start
	if w.config.Persistent {
		// Python would hold back its answers, and the run would hang.
		cmd.Env = append(cmd.Environ(), "PYTHONUNBUFFERED=1")
	}
	w.latest, err = startProcess(cmd, &w.guard)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		err = fmt.Errorf("%w (write ./name for a program in the starting folder, and each argument as a string of its own)", err)
	case errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOEXEC):
		err = fmt.Errorf("%w (start a script through its interpreter, such as python3 or sh)", err)
	}
	// The program's name may be a whole command line by mistake.
	if masked := w.masker.Text(err.Error()); masked != err.Error() {
		err = errors.New(masked)
	}
	return fmt.Errorf("%w: %w", ErrCannotStart, err)
}

func (w *worker) runOnce(ctx context.Context, q question) ([]float64, error) {
	ctx, cancel := w.limited(ctx)
	defer cancel()
	err := w.start(q)
	if err != nil {
		return nil, err
	}
	output := w.newReading()
	p := w.latest
	p.listen(func() { output.scan("", p.stdout) })
	go func() {
		_, _ = p.stdin.Write(q.line) // a program need not read it
		closeAll(p.stdin)
	}()
	select {
	case <-p.exited:
		err = p.exitError()
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	p.end()
	if err != nil {
		return nil, err
	}
	values, err := output.values(q.dir, traceOf(ctx))
	if err != nil {
		err = fmt.Errorf("%w\nstatus:  exit status 0", err)
	}
	return values, err
}

// parse reads a result. An error quotes a part of the output, in which a secret may
// be cut off, so it is made again from the masked whole.
func (p *Program) parse(parser func([]byte, layout) ([]float64, error), output []byte, l layout) ([]float64, error) {
	values, err := parser(output, l)
	if err == nil || errors.Is(err, ErrNotFinite) {
		return values, err
	}
	_, err = parser([]byte(p.masker.Text(string(output))), l)
	return nil, cmp.Or(err, errors.New("unreadable output"))
}

func (w *worker) converse(ctx context.Context, q question) ([]float64, error) {
	fresh := w.resident == nil
	if fresh {
		if err := w.start(q); err != nil {
			return nil, err
		}
		w.resident = newResident(w.Program, w.latest)
	}
	limited, cancel := w.limited(ctx)
	defer cancel()
	line, err := w.resident.exchange(ctx, limited, q)
	var values []float64
	if err == nil {
		values, err = w.parse(parseLine, line, w.layout)
	}
	if err != nil && !errors.Is(err, ErrNotFinite) {
		// Its next line could be the answer to this input, so it has to go.
		w.unchecked = append(w.unchecked, w.resident.answered...)
		w.endResident(err)
	}
	if errors.Is(err, errLeft) && !fresh {
		return w.converse(ctx, q)
	}
	return values, err
}

// takeStderr returns the end of what the program has printed on standard error since
// the last call.
func (w *worker) takeStderr() string {
	if w.latest == nil {
		return ""
	}
	return w.latest.remarks.take()
}

func (w *worker) endResident(cause error) {
	if surplus, ok := errors.AsType[*SurplusError](cause); ok {
		w.found = append(w.found, surplus)
	}
	w.resident.end()
	w.resident = nil
}

func (w *worker) finish(ctx context.Context) {
	if w.resident != nil {
		w.endResident(w.resident.finish(ctx))
	}
	w.guard.close()
}
