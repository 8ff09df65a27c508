//go:build !linux

package program

import (
	"os"
	"sync/atomic"
)

// order tells which questions were sent before a program printed. Whether it had
// read them, this system does not show.
type order struct {
	stdout *os.File
	asked  atomic.Int64
}

func newOrder(_, stdout *os.File) *order { return &order{stdout: stdout} }

func (o *order) ask() int { return int(o.asked.Add(1)) }

func (o *order) read(p []byte) (n int, at moment, err error) {
	n, err = o.stdout.Read(p)
	return n, moment{asked: int(o.asked.Load())}, err
}

func (*order) close() {}
