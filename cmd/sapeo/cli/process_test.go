//go:build unix

package cli

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
)

func init() {
	// nats-server PORT is a server of the kind that --nats uses, with its data in the current
	// folder. It reads nats.conf if there is one.
	programs["nats-server"] = func() {
		port, _ := strconv.Atoi(os.Args[1])
		options := new(server.Options)
		if err := options.ProcessConfigFile("nats.conf"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			panic(err)
		}
		options.Host, options.Port, options.JetStream, options.StoreDir = "127.0.0.1", port, true, "."
		s, err := server.NewServer(options)
		if err != nil {
			panic(err)
		}
		s.ConfigureLogger()
		s.Start()
		s.WaitForShutdown()
	}
}

const testPatience = time.Minute

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	require.Eventually(tb, holds, testPatience, 20*time.Millisecond, what)
}

// process is a shell command that finds its own process id in $SELF.
type process struct {
	tb    testing.TB
	cmd   *exec.Cmd
	log   string
	ended chan struct{}
}

func spawn(tb testing.TB, dir, line string) *process {
	log, err := os.Create(filepath.Join(tb.TempDir(), "log"))
	require.NoError(tb, err)
	defer log.Close()
	p := &process{tb, exec.Command("sh", "-c", "export SELF=$$; exec "+line), log.Name(), make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = dir, log, log
	require.NoError(tb, p.cmd.Start())
	go func() { _ = p.cmd.Wait(); close(p.ended) }()
	tb.Cleanup(func() {
		if p.kill(); tb.Failed() {
			tb.Logf("%s\n%s", line, p.output())
		}
	})
	return p
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

// await returns the first output that matches the pattern, or its last group.
func (p *process) await(pattern string) string {
	p.tb.Helper()
	var match []string
	expected := regexp.MustCompile(pattern)
	eventually(p.tb, pattern, func() bool { match = expected.FindStringSubmatch(p.output()); return match != nil })
	return match[len(match)-1]
}

func (p *process) workerCommand() string { return p.await(`(?m)^(sapeo worker .*)\n`) }

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have ended.
	<-p.ended
}

func (p *process) status() int {
	p.tb.Helper()
	select {
	case <-p.ended:
	case <-time.After(testPatience):
		require.FailNow(p.tb, "the process did not end", p.cmd.String())
	}
	return p.cmd.ProcessState.ExitCode()
}

// cable forwards connections. While it is locked it silently holds everything back.
type cable struct {
	sync.RWMutex
	net.Listener
}

func newCable(t *testing.T, target string) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	c := &cable{Listener: listener}
	go func() {
		for near, err := c.Accept(); err == nil; near, err = c.Accept() {
			if far, err := net.Dial("tcp", target); err == nil {
				go c.forward(far, near)
				go c.forward(near, far)
			} else {
				near.Close()
			}
		}
	}()
	return c
}

func (c *cable) forward(to io.WriteCloser, from io.Reader) {
	defer to.Close()
	buffer := make([]byte, 1<<16)
	for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
		c.RLock()
		_, _ = to.Write(buffer[:n]) // The other direction notices a closed end.
		c.RUnlock()
	}
}
