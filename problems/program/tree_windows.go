package program

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// guard ends a program's whole process tree, on request or when this process dies.
// It is a job object that kills its members when its last handle closes.
type guard struct {
	job windows.Handle
}

// start runs cmd out of reach of the console's Ctrl-C, and watches it.
func (g *guard) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := g.watch(cmd.Process); err != nil {
		g.close()
		return errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	return nil
}

func (g *guard) watch(p *os.Process) (err error) {
	if g.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	return p.WithHandle(func(handle uintptr) {
		_ = windows.AssignProcessToJobObject(g.job, windows.Handle(handle)) // fails once p has exited
	})
}

// sweep kills what an ended program left behind, and stops watching it.
func (g *guard) sweep(p *os.Process) {
	g.close()
	_ = p.Kill()
}

// close ends the watched program, if there is one.
func (g *guard) close() {
	if g.job != 0 {
		_ = windows.CloseHandle(g.job)
		g.job = 0
	}
}

func signalled(*os.ProcessState) bool { return false }
