package cluster

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

var embedded = Endpoint{Address: ":0"}

func external(tb testing.TB, options server.Options) Endpoint {
	options.Host, options.Port, options.NoSigs, options.NoLog, options.StoreDir = loopback, server.RANDOM_PORT, true, true, tb.TempDir()
	s, err := server.NewServer(&options)
	require.NoError(tb, err)
	s.Start()
	tb.Cleanup(s.Shutdown)
	require.True(tb, s.ReadyForConnections(time.Minute))
	return Endpoint{URL: s.ClientURL()}
}

func configFor(tb testing.TB, endpoint Endpoint) Config {
	return Config{Endpoint: endpoint, Dir: tb.TempDir(), Owner: "owner", Work: "work", AckWait: 4 * time.Second, Patience: time.Minute}
}

func start(tb testing.TB, config Config) *Coordinator {
	c, err := Start(tb.Context(), config)
	require.NoError(tb, err)
	tb.Cleanup(c.Close)
	return c
}

func join(tb testing.TB, endpoint Endpoint, secret *Secret) (*Worker, error) {
	return Join(tb.Context(), endpoint, secret, time.Minute, func(string) {})
}

// serve returns a function that waits for the worker to end.
func serve(tb testing.TB, c *Coordinator, slots int, handler Handler) func() error {
	w, err := join(tb, c.Endpoint(), c.secret)
	require.NoError(tb, err)
	var serving errgroup.Group
	serving.Go(func() error { defer w.Close(); return w.Serve(tb.Context(), slots, handler) })
	tb.Cleanup(func() { _ = serving.Wait() })
	return serving.Wait
}

func answering(text string) Handler {
	return func(context.Context, json.RawMessage) (any, error) { return text, nil }
}

func do(t *testing.T, c *Coordinator, job any) (answer string) {
	assert.NoError(t, c.Do(t.Context(), job, &answer))
	return answer
}

func strangersSecret(t *testing.T) *Secret {
	secret, err := state(t.TempDir()).secretOf("stranger")
	require.NoError(t, err)
	return secret
}

func TestTheEmbeddedServerAdmitsOnlyTheSecret(t *testing.T) {
	c, wrong := start(t, configFor(t, embedded)), strangersSecret(t)
	address := c.Endpoint().Address
	assert.True(t, strings.HasPrefix(address, "127.0.0.1:"), address)

	trusting := nats.Secure(&tls.Config{InsecureSkipVerify: true})
	for _, token := range []string{"", wrong.token()} {
		_, err := nats.Connect(address, trusting, nats.Token(token))
		assert.ErrorIs(t, err, nats.ErrAuthorization)
	}
	conn, err := nats.Connect(address, trusting, nats.Token(c.secret.token()))
	require.NoError(t, err)
	defer conn.Close()
	assert.True(t, conn.TLSRequired())

	// The worker turns away during the handshake, before it shows its token.
	_, err = join(t, c.Endpoint(), wrong)
	assert.ErrorIs(t, err, errWrongSecret)
	assert.ErrorAs(t, err, new(SetupError))
}

func TestAStrangerOnAnOpenServerCanNeitherReadNorSubmit(t *testing.T) {
	endpoint := external(t, server.Options{JetStream: true})
	c := start(t, configFor(t, endpoint))
	_, err := join(t, endpoint, strangersSecret(t))
	require.ErrorIs(t, err, errNoWork)

	stranger, err := nats.Connect(endpoint.URL)
	require.NoError(t, err)
	defer stranger.Close()
	overheard, err := stranger.SubscribeSync("sapeo.>")
	require.NoError(t, err)
	require.NoError(t, stranger.Flush())
	answer := make(chan string)
	go func() { answer <- do(t, c, "confidential") }()
	job, err := overheard.NextMsg(time.Minute)
	require.NoError(t, err)
	assert.NotContains(t, job.Subject+string(job.Data), "confidential")

	forger := c.link
	forger.secret = strangersSecret(t)
	for _, kind := range []string{jobs, suspects, results, presence} {
		forged, err := forger.seal(kind, keyOf(job.Subject), result{Value: []byte(`"forged"`)})
		require.NoError(t, err)
		for _, data := range [][]byte{nil, []byte(`{"value": "forged"}`), forged, job.Data[:20]} {
			require.NoError(t, stranger.Publish(c.subject(kind, keyOf(job.Subject)), data))
			require.NoError(t, stranger.Publish(c.subject(kind, "all"), data))
		}
	}
	require.NoError(t, stranger.Publish(c.subject(results, keyOf(job.Subject)), job.Data))
	require.NoError(t, stranger.Flush())

	var calls atomic.Int32
	serve(t, c, 1, func(context.Context, json.RawMessage) (any, error) { return fmt.Sprint("call ", calls.Add(1)), nil })
	assert.Equal(t, "call 1", <-answer)
	assert.Equal(t, "call 2", do(t, c, "behind the malformed jobs"))
}

func TestStudiesOnOneServerStayApart(t *testing.T) {
	endpoint := external(t, server.Options{JetStream: true})
	original, copied := configFor(t, endpoint), configFor(t, endpoint)
	a := start(t, original)
	require.NoError(t, os.CopyFS(copied.Dir, os.DirFS(original.Dir)))
	b := start(t, copied)
	endOfA := serve(t, a, 2, answering("a"))
	serve(t, b, 2, answering("b"))
	for job := range 5 {
		assert.Equal(t, "a", do(t, a, job))
		assert.Equal(t, "b", do(t, b, job))
	}
	require.NoError(t, a.Finish())
	assert.ErrorIs(t, endOfA(), ErrEnded)
	assert.Equal(t, "b", do(t, b, "last"))
	_, err := join(t, endpoint, a.secret)
	assert.ErrorIs(t, err, ErrEnded)
}

func TestARestartKeepsResultsOnlyForTheSameWork(t *testing.T) {
	config := configFor(t, external(t, server.Options{JetStream: true}))
	first := start(t, config)
	var calls atomic.Int32
	end := serve(t, first, 1, func(context.Context, json.RawMessage) (any, error) { return fmt.Sprint(calls.Add(1)), nil })
	assert.Equal(t, "1", do(t, first, "job"))
	_, err := Start(t.Context(), config)
	assert.ErrorContains(t, err, "another coordinator")
	first.Close()

	second := start(t, config)
	assert.Equal(t, "1", do(t, second, "job"))
	second.Close()

	config.Work = "edited"
	third := start(t, config)
	serve(t, third, 1, answering("fresh"))
	assert.Equal(t, "fresh", do(t, third, "job"))
	assert.Error(t, end())
	assert.EqualValues(t, 1, calls.Load())
}

func TestAWorkersOwnFaultIsNotTheJobs(t *testing.T) {
	c, broken := start(t, configFor(t, embedded)), errors.New("no simulator here")
	answer := make(chan string)
	go func() { answer <- do(t, c, "job") }()
	for range 2*deliveries + 1 {
		require.ErrorIs(t, serve(t, c, 1, func(context.Context, json.RawMessage) (any, error) { return nil, broken })(), broken)
	}
	serve(t, c, 1, answering("done"))
	assert.Equal(t, "done", <-answer)
}

func TestFailuresAreResults(t *testing.T) {
	c := start(t, configFor(t, external(t, server.Options{JetStream: true, MaxPayload: 4096})))
	serve(t, c, 1, func(_ context.Context, job json.RawMessage) (any, error) {
		if string(job) == `"large"` {
			return strings.Repeat("x", 5000), nil
		}
		return nil, JobError("exit status 3")
	})
	assert.Equal(t, JobError("exit status 3"), c.Do(t.Context(), "crash", new(string)))
	err := c.Do(t.Context(), "large", new(string))
	assert.ErrorAs(t, err, new(JobError))
	assert.ErrorContains(t, err, "max_payload is 4096")
}

func TestALostQueueEndsTheWait(t *testing.T) {
	config := configFor(t, embedded)
	config.AckWait = 300 * time.Millisecond
	c := start(t, config)
	_, err := c.js.Stream(t.Context(), c.resultStream())
	require.NoError(t, err)
	require.NoError(t, c.js.DeleteStream(t.Context(), c.resultStream()))
	assert.ErrorContains(t, c.Do(t.Context(), "job", new(string)), "lost the queue")
}

func TestAnotherProtocolIsRefused(t *testing.T) {
	c := start(t, configFor(t, embedded))
	_, _, err := c.createStreams(t.Context(), manifest{Protocol: protocol + 1, AckWait: time.Second})
	require.NoError(t, err)
	_, err = join(t, c.Endpoint(), c.secret)
	assert.ErrorContains(t, err, "install the same version")
}

func TestSetupErrors(t *testing.T) {
	taken := start(t, configFor(t, embedded)).Endpoint()
	guarded := external(t, server.Options{JetStream: true, Authorization: "open sesame"})
	t.Setenv("NATS_TOKEN", "")
	for message, endpoint := range map[string]Endpoint{
		"bind":                    taken,
		"not an address":          {Address: "127.0.0.1:http"},
		"not a URL":               {URL: "http://127.0.0.1"},
		"NATS_TOKEN":              {URL: strings.Replace(guarded.URL, "//", "//me:pw@", 1)},
		"Authorization Violation": guarded,
		"--jetstream":             external(t, server.Options{}),
	} {
		_, err := Start(t.Context(), configFor(t, endpoint))
		assert.ErrorContains(t, err, message)
		assert.ErrorAs(t, err, new(SetupError), message)
	}
	t.Setenv("NATS_TOKEN", "open sesame")
	start(t, configFor(t, guarded))
}

func TestALoginLeavesThisMachineOnlyEncrypted(t *testing.T) {
	t.Setenv("NATS_TOKEN", "open sesame")
	for url, encrypted := range map[string]bool{"127.0.0.1:4222": false, "nats://localhost,nats://queue.invalid": true} {
		login, err := externalLogin(url)
		require.NoError(t, err)
		var options nats.Options
		for _, apply := range login {
			require.NoError(t, apply(&options))
		}
		assert.Equal(t, encrypted, options.Secure, url)
	}
}

func TestOnlyItsOwnerCanReadTheSecret(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	path := strangersSecret(t).path
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	require.NoError(t, os.Chmod(path, 0o640))
	_, err = ReadSecret(path)
	assert.ErrorContains(t, err, "chmod 600")
	_, err = ReadSecret(filepath.Join(filepath.Dir(path), "owner"))
	assert.ErrorContains(t, err, "does not hold a secret")
}

func FuzzSplitAddress(f *testing.F) {
	for _, address := range []string{"4222", ":0", "[::1]:80", "a:b:c"} {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		if host, port, err := splitAddress(address); err == nil {
			require.NotEmpty(t, host)
			require.Less(t, port, 1<<16)
		}
	})
}

// BenchmarkCeiling passes empty jobs through the embedded server, to workers
// with 8 slots each.
func BenchmarkCeiling(b *testing.B) {
	for _, workers := range []int{32, 1000} {
		b.Run(fmt.Sprint(workers, " workers"), func(b *testing.B) {
			config := configFor(b, embedded)
			config.AckWait = 10 * time.Second
			c := start(b, config)
			for range workers {
				serve(b, c, 8, answering(""))
			}
			var asking errgroup.Group
			asking.SetLimit(1000)
			b.ResetTimer()
			for job := range b.N {
				asking.Go(func() error { return c.Do(b.Context(), job, new(string)) })
			}
			require.NoError(b, asking.Wait())
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "jobs/s")
			b.StopTimer()
			require.NoError(b, c.Finish())
		})
	}
}
