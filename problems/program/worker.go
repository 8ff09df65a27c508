package program

import (
	"bytes"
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
	config *Config
	guard  guard

	// The process of a persistent program, and the lines that it has printed.
	resident *process
	lines    chan []byte
	dismiss  chan struct{}
}

// evaluate returns the outputs for one input line, and the end of standard error.
func (w *worker) evaluate(ctx context.Context, arguments []string, input []byte) (values []float64, stderr string, err error) {
	if limit := w.config.Timeout; limit > 0 {
		timeout := fmt.Errorf("timeout: no result after %v", limit)
		if w.config.Persistent {
			timeout = fmt.Errorf("%w (a persistent program must flush each answer)", timeout)
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, timeout)
		defer cancel()
	}
	if w.config.Persistent {
		return w.converse(ctx, arguments, input)
	}
	return w.runOnce(ctx, arguments, input)
}

func (w *worker) start(arguments []string, emit func([]byte)) (*process, error) {
	cmd := exec.Command(arguments[0], arguments[1:]...)
	cmd.Dir = w.config.Folder
	if w.config.Persistent {
		// Python would hold back its answers, and the run would hang.
		cmd.Env = append(cmd.Environ(), "PYTHONUNBUFFERED=1")
	}
	p, err := startProcess(cmd, &w.guard, emit)
	if errors.Is(err, exec.ErrNotFound) {
		err = fmt.Errorf("%w (write ./name for a program in the starting folder, and each argument as a string of its own)", err)
	} else if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOEXEC) {
		err = fmt.Errorf("%w (start a script through its interpreter, such as python3 or sh)", err)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCannotStart, err)
	}
	return p, nil
}

func (w *worker) runOnce(ctx context.Context, arguments []string, input []byte) ([]float64, string, error) {
	var last []byte
	p, err := w.start(arguments, func(line []byte) { last = append(last[:0], line...) })
	if err != nil {
		return nil, "", err
	}
	go func() {
		_, _ = p.stdin.Write(input) // a program need not read it
		closeAll(p.stdin)
	}()
	select {
	case <-p.exited:
		err = exitError(ctx, p)
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	p.end()
	if err != nil {
		return nil, p.stderr.take(), err
	}
	values, err := ParseResult(last, w.config.Outputs)
	if err != nil {
		err = fmt.Errorf("%w\nstatus:  exit status 0", err)
	}
	return values, p.stderr.take(), err
}

// exitError says how an exited process failed, if it did.
func exitError(ctx context.Context, p *process) error {
	state := p.cmd.ProcessState
	if state.Success() {
		return nil
	}
	if signalled(state) {
		// A scheduler signals a run and its programs together. Waiting for our
		// own signal keeps a good point from being recorded as a failure.
		select {
		case <-ctx.Done():
		case <-time.After(grace / 5):
		}
	}
	return errors.New(state.String())
}

// errLeft means that a persistent program exited normally without an answer.
var errLeft = errors.New("no answer: the persistent program ended with exit status 0")

func (w *worker) converse(ctx context.Context, arguments []string, input []byte) ([]float64, string, error) {
	fresh := w.resident == nil
	if fresh {
		if err := w.startResident(arguments); err != nil {
			return nil, "", err
		}
	}
	p := w.resident
	line, err := w.exchange(ctx, input, fresh)
	var values []float64
	if err == nil {
		values, err = ParseResult(line, w.config.Outputs)
	}
	if err != nil && !errors.Is(err, ErrNotFinite) {
		// Its next line could be the answer to this input, so it has to go.
		w.endResident()
	}
	if errors.Is(err, errLeft) && !fresh {
		return w.converse(ctx, arguments, input)
	}
	return values, p.stderr.take(), err
}

func (w *worker) startResident(arguments []string) (err error) {
	lines, dismiss := make(chan []byte, 1), make(chan struct{})
	w.lines, w.dismiss = lines, dismiss
	w.resident, err = w.start(arguments, func(line []byte) {
		select {
		case lines <- bytes.Clone(line):
		case <-dismiss:
		}
	})
	return err
}

// exchange sends the resident one line and returns its answer.
func (w *worker) exchange(ctx context.Context, input []byte, fresh bool) ([]byte, error) {
	p := w.resident
	if !fresh {
		select {
		case line := <-w.lines:
			return nil, fmt.Errorf("unreadable output: a persistent program must answer with one line, but it also printed %.100q; print messages on standard error", line)
		case <-p.exited:
			return nil, errLeft
		default:
		}
	}
	go func() { _, _ = p.stdin.Write(input) }() // an exit shows below
	select {
	case line := <-w.lines:
		return line, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-p.exited:
	}
	await(p.drained)
	if len(w.lines) > 0 {
		return <-w.lines, nil
	}
	if err := exitError(ctx, p); err != nil {
		return nil, err
	}
	return nil, errLeft
}

func (w *worker) endResident() {
	close(w.dismiss)
	w.resident.end()
	w.resident = nil
}

func (w *worker) close() {
	if w.resident != nil {
		closeAll(w.resident.stdin)
		await(w.resident.exited)
		w.endResident()
	}
	w.guard.close()
}
