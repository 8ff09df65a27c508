package program

import (
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// order tells whether a program printed before it had read its question. Looking
// at the pipe afterwards would be too late, since the program reads within
// microseconds. But epoll lists events in the order in which they happened, and a
// pipe of one page becomes writable just when its content has been read.
type order struct {
	stdout *os.File
	events int // an epoll instance, or -1 where the system refuses one

	mu    sync.Mutex
	asked int
	// unread says that the last question was not yet seen to be read, and waiting that
	// output from before it is still in the pipe.
	unread, waiting bool
}

// The events, as epoll hands them back.
const (
	questionRead int32 = iota
	answerPrinted
)

func newOrder(stdin, stdout *os.File) *order {
	o := &order{stdout: stdout}
	var err error
	if o.events, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err == nil {
		err = errors.Join(control(stdin, shrink),
			control(stdin, o.watch(questionRead, unix.EPOLLOUT)), control(stdout, o.watch(answerPrinted, unix.EPOLLIN)))
	}
	if err != nil {
		o.close() // the other signs of a surplus remain
	}
	return o
}

// control calls use with the descriptor of f, which unlike f.Fd keeps it non-blocking.
func control(f *os.File, use func(fd int) error) error {
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	var useErr error
	err = raw.Control(func(fd uintptr) { useErr = use(int(fd)) })
	return errors.Join(err, useErr)
}

func shrink(pipe int) error {
	size, err := unix.FcntlInt(uintptr(pipe), unix.F_SETPIPE_SZ, os.Getpagesize())
	if err == nil && size != os.Getpagesize() {
		return errors.ErrUnsupported
	}
	return err
}

func (o *order) watch(event int32, condition uint32) func(fd int) error {
	return func(fd int) error {
		return unix.EpollCtl(o.events, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: condition | unix.EPOLLET, Fd: event})
	}
}

// take returns the events since the last call, oldest first.
func (o *order) take() []unix.EpollEvent {
	events := make([]unix.EpollEvent, 2)
	n, _ := unix.EpollWait(o.events, events, 0) // without waiting, it cannot be interrupted
	return events[:max(n, 0)]
}

// ask is called before a question is written, and returns its number.
func (o *order) ask() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.take()
	o.asked++
	o.unread = o.events >= 0
	_ = control(o.stdout, func(fd int) error { // a closed pipe holds nothing
		o.waiting = hasOutput(uintptr(fd))
		return nil
	})
	return o.asked
}

func hasOutput(fd uintptr) bool {
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		if !errors.Is(err, unix.EINTR) {
			return ready != 0
		}
	}
}

// read reads standard output, and says when its first byte was printed.
func (o *order) read(p []byte) (n int, at moment, err error) {
	// Epoll drops the event of a pipe that has been emptied, so that is left for last.
	raw, err := o.stdout.SyscallConn()
	if err == nil {
		err = raw.Read(hasOutput)
	}
	if err != nil {
		return 0, at, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	at = moment{asked: o.asked, early: o.unread}
	for i, event := range o.take() {
		if event.Fd == questionRead {
			at.early, o.unread = at.early && (i > 0 || o.waiting), false
		}
	}
	o.waiting = false
	n, err = o.stdout.Read(p)
	return n, at, err
}

func (o *order) close() {
	if o.events >= 0 {
		_ = unix.Close(o.events)
		o.events = -1
	}
}
