//go:build unix

package program

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// guardScript reads process ids until its input closes, and then ends the last one
// together with its descendants and their process groups. They get a second to
// clean up. A separate process has to do this, because a killed run cannot.
const guardScript = `
trap '' HUP INT TERM
while read -r line; do root=$line; done
walk() {
	all="$all -$1 $1"
	for child in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do walk "$child"; done
}
send() {
	found=1
	for id in $all; do kill -s "$1" -- "$id" && found=0; done
	return $found
}
[ "$root" ] || exit
walk "$root"
send TERM
for step in 1 2 3 4 5 6 7 8 9 10; do send 0 || exit; sleep 0.1; done
send KILL
`

// guard ends a program's whole process tree, on request or when this process dies.
// It watches one program at a time.
type guard struct {
	shell *exec.Cmd
	input io.WriteCloser
}

// start runs cmd in a session of its own and watches it.
func (g *guard) start(cmd *exec.Cmd) error {
	if g.shell == nil {
		g.launch()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	g.watch(fmt.Sprintln(cmd.Process.Pid))
	return nil
}

// launch starts the guard's shell. On a system without one, a program's process
// group is still ended for as long as this process lives.
func (g *guard) launch() {
	shell := exec.Command("/bin/sh", "-c", guardScript, "sapeo-guard")
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if input, err := shell.StdinPipe(); err == nil && shell.Start() == nil {
		g.shell, g.input = shell, input
	}
}

func (g *guard) watch(line string) {
	if g.shell == nil {
		return
	}
	if _, err := io.WriteString(g.input, line); err != nil {
		g.close()
	}
}

// sweep kills what an ended program left behind, and stops watching it.
func (g *guard) sweep(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // fails when nothing is left
	g.watch("\n")
}

// close ends the watched program, if there is one, and the guard.
func (g *guard) close() {
	if g.shell != nil {
		_ = g.input.Close()
		_ = g.shell.Wait()
		g.shell = nil
	}
}

// signalled reports whether a signal from outside ended the program. One that traps
// the signal, or a shell around it, says so by 128 plus the signal's number.
func signalled(state *os.ProcessState) bool {
	signal := syscall.Signal(state.ExitCode() - 128)
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		signal = status.Signal()
	}
	return slices.Contains([]syscall.Signal{
		syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGKILL, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGXCPU,
	}, signal)
}
