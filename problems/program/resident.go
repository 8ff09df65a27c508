package program

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// errLeft means that a persistent program exited normally without an answer.
var errLeft = errors.New("no answer: the persistent program ended with exit status 0")

// resident is the process of a persistent program. It keeps lines and questions in
// step by three signs of a surplus: a line before its question was sent, a line
// before its question was read, and a line left when the input has ended.
type resident struct {
	*process
	*Program

	order   *order
	lines   chan printed // closed when standard output ends
	dismiss chan struct{}

	answered []Evaluation
	longest  time.Duration // that an answer took
}

// printed is a line of a resident that is not blank.
type printed struct {
	text []byte
	moment
}

// moment is when something was printed: after so many questions were sent, and if
// early, seemingly before the last of them was read.
type moment struct {
	asked int
	early bool
}

func newResident(program *Program, p *process) *resident {
	r := &resident{process: p, Program: program, order: newOrder(p.stdin, p.stdout), lines: make(chan printed, 1), dismiss: make(chan struct{})}
	p.listen(func() {
		defer close(r.lines)
		output := &timedReader{order: r.order}
		readLines(output, func(text []byte) {
			if len(text) == 0 {
				return
			}
			select {
			case r.lines <- printed{bytes.Clone(text), output.moment}:
			case <-r.dismiss:
			}
		})
	})
	return r
}

// timedReader reads standard output, and knows when its latest part was printed.
type timedReader struct {
	order *order
	moment
	unfinished bool // a line has begun
}

func (t *timedReader) Read(p []byte) (n int, err error) {
	n, t.moment, err = t.order.read(p)
	// A blank line may well trail the last answer, and proves nothing of the rest.
	first, rest, ends := bytes.Cut(p[:n], []byte("\n"))
	t.unfinished = t.unfinished || len(visible(first)) > 0
	t.early = t.early && t.unfinished
	if ends {
		t.unfinished = len(visible(rest[bytes.LastIndexByte(rest, '\n')+1:])) > 0
	}
	return n, err
}

// next returns the next line. The error is errLeft, that of the exit, or ctx's cause.
func (r *resident) next(ctx context.Context) (printed, error) {
	for lines := r.lines; ; {
		select {
		case line, open := <-lines:
			if open {
				return line, nil
			}
			lines = nil
		case <-ctx.Done():
			return printed{}, context.Cause(ctx)
		case <-r.swept:
			select {
			case line, open := <-r.lines:
				if open {
					return line, nil
				}
			case <-time.After(grace): // a daemon holds the pipe
			}
			return printed{}, cmp.Or(r.exitError(), errLeft)
		}
	}
}

// nextWithin is next with a limit, after which the error is errSilent.
func (r *resident) nextWithin(ctx context.Context, limit time.Duration) (printed, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errSilent)
	defer cancel()
	return r.next(ctx)
}

var errSilent = errors.New("the program printed nothing")

// exchange sends one question and returns its answer. Limited is ctx with the
// evaluation's timeout.
func (r *resident) exchange(ctx, limited context.Context, q question) ([]byte, error) {
	if len(r.answered) > 0 && (len(r.lines) > 0 || r.hasExited()) {
		if line, err := r.next(ctx); err == nil {
			return nil, r.surplus(line)
		}
		return nil, cmp.Or(context.Cause(ctx), errLeft)
	}
	asked, began := r.order.ask(), time.Now()
	go func() { _, _ = r.stdin.Write(q.line) }() // an exit shows below
	line, err := r.next(limited)
	took := time.Since(began)
	r.longest = max(r.longest, took)
	switch {
	case err != nil && ctx.Err() != nil && len(r.answered) > 0:
		return nil, cmp.Or(r.leftOver(ctx, 1), err)
	case err != nil:
		return nil, err
	case line.asked < asked || line.early && asked == 1:
		return nil, r.surplus(line)
	case line.early:
		// The notice of the previous answer may have come late, so the order is no
		// proof. The real answer is, which should take about as long as this one.
		if _, err := r.nextWithin(ctx, 2*took+grace/20); ctx.Err() != nil && err != nil {
			return nil, cmp.Or(r.leftOver(ctx, 0), err)
		} else if !errors.Is(err, errSilent) {
			return nil, r.surplus(line)
		}
	}
	r.answered = append(r.answered, q.Evaluation)
	return line.text, nil
}

// patience is how long an answer that is still owed may take.
func (r *resident) patience() time.Duration {
	if len(r.answered) == 1 {
		return 10*grace + 2*r.longest // the only answer may be the surplus, which took no time
	}
	return grace + 2*r.longest
}

// finish ends the input, and returns the surplus that this brings to light.
func (r *resident) finish(ctx context.Context) error {
	// Until the input ends, a remark cannot be a farewell. One that follows each answer
	// has been found by now, unless there was only one.
	if len(r.lines) > 0 || len(r.answered) == 1 {
		if line, err := r.nextWithin(ctx, grace/10); err == nil {
			return r.surplus(line)
		}
	}
	return r.leftOver(ctx, 0)
}

// leftOver ends the input, and looks for more answers than are owed. A farewell in
// words shifts nothing, and neither does a program that misses the end of its input
// and answers for ever. Once ctx has ended, the program has only a moment.
func (r *resident) leftOver(ctx context.Context, owed int) error {
	closeAll(r.stdin)
	waiting, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, giveUp) })()
	timer := time.AfterFunc(r.patience(), giveUp)
	defer timer.Stop()

	var first printed
	for surplus := -owed; ; {
		line, err := r.next(waiting)
		switch {
		case err != nil && (surplus == 1 || surplus > 1 && r.hasExited()):
			return r.surplus(first)
		case err != nil:
			return nil
		case readable(line.text, r.layout):
			surplus++
			if surplus == 1 {
				first = line
				timer.Reset(r.patience())
			}
		}
	}
}

// surplus doubts all answers so far: the stray line may have been any of them, and
// gone unnoticed if the program reads ahead. Words, though, were never taken for an
// answer, so they cast doubt only on the line before them.
func (r *resident) surplus(line printed) error {
	doubtful, answerLike := r.answered, readable(line.text, r.layout)
	if !answerLike {
		doubtful = doubtful[max(len(doubtful)-1, 0):]
	}
	return &SurplusError{Line: fmt.Sprintf("%.100s", r.masker.Text(string(line.text))), Doubtful: doubtful, answerLike: answerLike}
}

func (r *resident) end() {
	close(r.dismiss)
	r.process.end()
	r.order.close()
}
