package program

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// grace is how long we wait for what should happen at once, such as that a
// program's helpers finish its output.
const grace = time.Second

// process is a started program.
type process struct {
	cmd     *exec.Cmd
	mu      sync.Mutex // for guard
	guard   *guard
	stdin   *os.File
	stdout  *os.File
	stderr  *os.File
	remarks tail          // of stderr
	killed  bool          // by end
	exited  chan struct{} // closed once cmd.ProcessState is set
	drained chan struct{} // closed once both outputs have ended
	swept   chan struct{} // closed once its children are killed
}

// startProcess starts cmd, and must be followed by listen. The pipes are our own,
// because exec would wait for every child that holds them.
func startProcess(cmd *exec.Cmd, g *guard) (*process, error) {
	childIn, stdin, errIn := os.Pipe()
	stdout, childOut, errOut := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer closeAll(childIn, childOut, childErr)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, childErr
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		err = g.start(cmd)
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, err
	}
	return &process{
		cmd: cmd, guard: g, stdin: stdin, stdout: stdout, stderr: stderr,
		exited: make(chan struct{}), drained: make(chan struct{}), swept: make(chan struct{}),
	}, nil
}

// listen follows the process to its end. readOutput reads all of its standard output.
func (p *process) listen(readOutput func()) {
	go p.wait()
	go func() {
		var readers sync.WaitGroup
		readers.Go(readOutput)
		_, _ = io.Copy(&p.remarks, p.stderr)
		readers.Wait()
		close(p.drained)
	}()
}

// wait sweeps up as soon as the program has exited: later, its process id could
// belong to a stranger.
func (p *process) wait() {
	_ = p.cmd.Wait() // ProcessState tells how it went
	close(p.exited)
	await(p.drained)
	p.mu.Lock()
	p.guard.sweep(p.cmd.Process)
	p.mu.Unlock()
	close(p.swept)
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// exitError says how an exited process failed, if it did.
func (p *process) exitError() error {
	if state := p.cmd.ProcessState; !state.Success() {
		return errors.New(state.String())
	}
	return nil
}

// signalled reports whether an ended process shows signs of a signal that was not ours.
func (p *process) signalled() bool { return !p.killed && signalled(p.cmd.ProcessState) }

// end kills whatever is left of the program, and returns when its output is read.
func (p *process) end() {
	p.mu.Lock()
	p.killed = !p.hasExited()
	if p.killed {
		p.guard.close()
		p.guard.sweep(p.cmd.Process)
	}
	p.mu.Unlock()
	<-p.swept
	await(p.drained)
	closeAll(p.stdin, p.stdout, p.stderr)
	<-p.drained
}

// await waits for done, for no longer than grace.
func await(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(grace):
	}
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
