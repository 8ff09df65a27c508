package program

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"sync"
)

const (
	maxLine = 4 << 20 // bytes of one line of standard output
	maxTail = 2 << 10 // bytes shown from the end of standard error
	// keptTail is more, because a secret must be whole to be found and masked.
	keptTail = 8 * maxTail
)

// escapes matches the sequences that set a terminal's colours, cursor or title.
var escapes = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\)|[ -/]*[0-~])`)

// visible returns what a terminal would show of a line, without space around it.
func visible(line []byte) []byte {
	if bytes.IndexByte(line, '\x1b') >= 0 {
		line = escapes.ReplaceAll(line, nil)
	}
	// A progress display overwrites its line by carriage returns.
	line = bytes.TrimSpace(line)
	return bytes.TrimSpace(line[bytes.LastIndexByte(line, '\r')+1:])
}

// readLines calls emit with the visible part of each line of r, until r ends. It is
// valid during the call only. A line longer than maxLine is cut just past that length.
func readLines(r io.Reader, emit func(line []byte)) {
	reader := bufio.NewReader(r)
	var line []byte
	for {
		part, err := reader.ReadSlice('\n')
		line = append(line, part[:min(len(part), maxLine+1-len(line))]...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) > maxLine {
			emit(line)
		} else if len(line) > 0 {
			emit(visible(line))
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
	t.data = append(t.data, p[max(len(p)-keptTail, 0):]...)
	t.data = slices.Delete(t.data, 0, max(len(t.data)-keptTail, 0))
	return len(p), nil
}

// take returns the text kept so far and forgets it.
func (t *tail) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := string(t.data)
	t.data = nil
	return text
}
