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
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

var embedded = Endpoint{Address: ":0"}

func external(tb testing.TB, options server.Options) Endpoint {
	return Endpoint{URL: startExternal(tb, &options).ClientURL()}
}

func startExternal(tb testing.TB, options *server.Options) *server.Server {
	options.Host, options.Port, options.NoSigs, options.NoLog, options.StoreDir = loopback, server.RANDOM_PORT, true, true, tb.TempDir()
	s, err := server.NewServer(options)
	require.NoError(tb, err)
	s.Start()
	tb.Cleanup(s.Shutdown)
	require.True(tb, s.ReadyForConnections(time.Minute))
	return s
}

func configFor(tb testing.TB, endpoint Endpoint) Config {
	return Config{
		Endpoint: endpoint, Dir: tb.TempDir(), Owner: "owner", Work: "work", AckWait: 2 * time.Second, Patience: time.Minute,
		Roster: func(int, int) {}, Notify: func(string) {},
	}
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
	serving.Go(func() error { defer w.Close(); return w.Serve(tb.Context(), Service{Slots: slots, Handle: handler}) })
	tb.Cleanup(func() { _ = serving.Wait() })
	return serving.Wait
}

func answering(text string) Handler {
	return func(context.Context, json.RawMessage) (any, error) { return text, nil }
}

func do(t *testing.T, c *Coordinator, job any) (answer string) {
	_, err := c.Do(t.Context(), job, &answer)
	assert.NoError(t, err)
	return answer
}

func failureOf(t *testing.T, c *Coordinator, job any) error {
	_, err := c.Do(t.Context(), job, new(string))
	return err
}

// closeAndSettle spares the workers' next calls their timeout, by letting the server notice.
func closeAndSettle(c *Coordinator) {
	c.Close()
	time.Sleep(100 * time.Millisecond)
}

// awaitStored returns a stream of an existing server once it holds that many messages.
func awaitStored(t *testing.T, endpoint Endpoint, l link, kind string, count uint64) (stream jetstream.Stream) {
	l, err := endpoint.connect(l.secret, func(error) {})
	require.NoError(t, err)
	t.Cleanup(l.Close)
	require.Eventually(t, func() bool {
		stream, err = l.js.Stream(t.Context(), l.stream(kind))
		return err == nil && stream.CachedInfo().State.Msgs == count
	}, time.Minute, 10*time.Millisecond)
	return stream
}

func strangersSecret(t *testing.T) *Secret {
	secret, err := state(t.TempDir()).newSecret()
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

	forgery := Result{Owner: "owner", Job: []byte(`"confidential"`), Value: []byte(`"forged"`)}
	for _, kind := range []string{jobs, results, beats, claims, parts} {
		forged, err := strangersSecret(t).seal(kind, forgery)
		require.NoError(t, err)
		for _, data := range [][]byte{nil, []byte(`{"value": "forged"}`), forged, job.Data[:20], job.Data} {
			require.NoError(t, stranger.Publish(c.subject(kind), data))
		}
	}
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

func TestAResultLastsUntilItIsForgotten(t *testing.T) {
	for name, endpoint := range map[string]Endpoint{"embedded": embedded, "external": external(t, server.Options{JetStream: true})} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := configFor(t, endpoint)
			first := start(t, config)
			end := serve(t, first, 1, answering("first"))
			assert.Equal(t, "first", do(t, first, "job"))
			_, err := Start(t.Context(), config)
			assert.ErrorContains(t, err, "another coordinator")
			first.Close()
			assert.NoDirExists(t, filepath.Join(config.Dir, "jetstream"))

			config.Work = "edited"
			second := start(t, config)
			assert.ErrorContains(t, end(), "other settings")
			assert.Equal(t, "first", do(t, second, "job"))
			second.Close()

			config.Owner = "another"
			third := start(t, config)
			serve(t, third, 1, answering("third"))
			assert.Equal(t, "third", do(t, third, "job"))
			third.Forget("job")
			held, err := third.inbox.Results()
			require.NoError(t, err)
			require.Len(t, held, 1)
			assert.Equal(t, "owner", held[0].Owner)
		})
	}
}

func TestAMovedFolderTakesItsResultsAlong(t *testing.T) {
	config := configFor(t, external(t, server.Options{JetStream: true}))
	first := start(t, config)
	serve(t, first, 1, func(context.Context, json.RawMessage) (any, error) {
		closeAndSettle(first)
		return "done", nil
	})
	require.ErrorIs(t, failureOf(t, first, "job"), context.Canceled)
	awaitStored(t, config.Endpoint, first.link, results, 1)

	unsent, _ := filepath.Glob(filepath.Join(config.Dir, unsentPrefix+"*"))
	require.Len(t, unsent, 1)
	require.NoError(t, os.Remove(unsent[0]), "as if the worker had another disk")
	moved := filepath.Join(t.TempDir(), "moved")
	require.NoError(t, os.Rename(config.Dir, moved))
	config.Dir = moved
	assert.Equal(t, "done", do(t, start(t, config), "job"))
}

func TestAResultOutlivesTheServersLossOfIt(t *testing.T) {
	config := configFor(t, external(t, server.Options{JetStream: true}))
	first := start(t, config)
	remote := *first.secret
	remote.path = filepath.Join(t.TempDir(), "secret")
	var calls atomic.Int32
	serve(t, &Coordinator{endpoint: first.endpoint, link: link{secret: &remote}}, 1, func(context.Context, json.RawMessage) (any, error) {
		closeAndSettle(first)
		return fmt.Sprint("call ", calls.Add(1)), nil
	})
	require.ErrorIs(t, failureOf(t, first, "job"), context.Canceled)
	require.NoError(t, awaitStored(t, config.Endpoint, first.link, results, 1).Purge(t.Context()))
	assert.Equal(t, "call 1", do(t, start(t, config), "job"))
}

func TestAWorkersOwnFaultIsNotTheJobs(t *testing.T) {
	c, broken := start(t, configFor(t, embedded)), errors.New("no simulator here")
	answer := make(chan string)
	go func() { answer <- do(t, c, "job") }()
	for range maxLosses + 1 {
		require.ErrorIs(t, serve(t, c, 1, func(context.Context, json.RawMessage) (any, error) { return nil, broken })(), broken)
	}
	serve(t, c, 1, answering("done"))
	assert.Equal(t, "done", <-answer)
}

func TestAResultMayExceedMaxPayload(t *testing.T) {
	c, large := start(t, configFor(t, external(t, server.Options{JetStream: true, MaxPayload: 4096}))), strings.Repeat("long ", 5000)
	serve(t, c, 1, answering(large))
	assert.Equal(t, large, do(t, c, "job"))
	assert.ErrorIs(t, failureOf(t, c, large), nats.ErrMaxPayload)
}

func TestAJobThatTheServerLosesIsQueuedAgain(t *testing.T) {
	config := configFor(t, external(t, server.Options{JetStream: true}))
	c, answer := start(t, config), make(chan string)
	go func() { answer <- do(t, c, "job") }()
	require.NoError(t, awaitStored(t, config.Endpoint, c.link, jobs, 1).Purge(t.Context()))
	serve(t, c, 1, answering("done"))
	assert.Equal(t, "done", <-answer)
}

func TestALostQueueEndsTheWait(t *testing.T) {
	config := configFor(t, embedded)
	config.AckWait = 300 * time.Millisecond
	c := start(t, config)
	require.NoError(t, c.js.DeleteStream(t.Context(), c.stream(results)))
	assert.ErrorContains(t, failureOf(t, c, "job"), "lost the queue")
}

// A cluster that elects a leader drops requests without a word.
func TestARequestThatGetsNoReplyIsRepeated(t *testing.T) {
	t.Parallel()
	c, electing := start(t, configFor(t, embedded)), external(t, server.Options{})
	l, err := electing.connect(c.secret, func(error) {})
	require.NoError(t, err)
	t.Cleanup(l.Close)
	var dropNext atomic.Bool
	_, err = l.js.Conn().Subscribe("$JS.API.>", func(msg *nats.Msg) {
		if !dropNext.Swap(false) {
			_ = msg.Respond(fmt.Appendf(nil, `{"error": {"code": 404, "err_code": %d}}`, jetstream.JSErrCodeStreamNotFound))
		}
	})
	require.NoError(t, err)
	require.NoError(t, l.js.Conn().Flush())

	dropNext.Store(true)
	_, err = join(t, electing, c.secret)
	assert.ErrorIs(t, err, errNoWork)

	finishing := &Coordinator{link: l, ctx: t.Context()}
	dropNext.Store(true)
	assert.NoError(t, finishing.Finish())
}

func TestALargeJobWaitsForRoomInTheQueue(t *testing.T) {
	c, large := start(t, configFor(t, embedded)), strings.Repeat("x", jobBytes*2/3)
	var asking errgroup.Group
	for job := range 3 {
		asking.Go(func() error { return failureOf(t, c, fmt.Sprint(job, large)) })
	}
	awaitStored(t, c.Endpoint(), c.link, jobs, 1)
	serve(t, c, 1, answering("done"))
	assert.NoError(t, asking.Wait())
}

func TestAnotherProtocolIsRefused(t *testing.T) {
	c := start(t, configFor(t, embedded))
	_, err := c.createStreams(t.Context(), manifest{Protocol: protocol + 1, AckWait: time.Second}, jetstream.MemoryStorage)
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
	_, err = ReadSecret(filepath.Join(filepath.Dir(path), "place"))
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
