package program

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
)

const (
	maxLine = 4 << 20 // bytes of one line of standard output
	maxTail = 2 << 10 // bytes kept from the end of standard error
)

// readLines calls emit with each non-empty line of r, until r ends. The line is
// valid during the call only. One longer than maxLine is cut just past that length.
func readLines(r io.Reader, emit func(line []byte)) {
	reader := bufio.NewReader(r)
	var line []byte
	for {
		part, err := reader.ReadSlice('\n')
		line = append(line, part[:min(len(part), maxLine+1-len(line))]...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		shown := line
		if len(line) <= maxLine {
			// A progress display overwrites its line by carriage returns.
			shown = bytes.TrimSpace(line)
			shown = shown[bytes.LastIndexByte(shown, '\r')+1:]
		}
		if len(shown) > 0 {
			emit(shown)
		}
		if err != nil {
			return
		}
		line = line[:0]
	}
}

// tail keeps the end of what is written to it. It is safe for concurrent use.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p[max(len(p)-maxTail, 0):]...)
	t.data = slices.Delete(t.data, 0, max(len(t.data)-maxTail, 0))
	return len(p), nil
}

// take returns the text kept so far and forgets it.
func (t *tail) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.data), "?"))
	t.data = nil
	return text
}
