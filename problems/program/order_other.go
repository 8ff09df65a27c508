//go:build !linux

package program

import "os"

// order would tell whether a program printed before it had read its question, which
// this system does not show.
type order struct{ stdout *os.File }

func newOrder(_, stdout *os.File) *order { return &order{stdout} }

func (*order) expectRead() {}

func (o *order) read(p []byte) (n int, early bool, err error) {
	n, err = o.stdout.Read(p)
	return n, false, err
}

func (*order) close() {}
