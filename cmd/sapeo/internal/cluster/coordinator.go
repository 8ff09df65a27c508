package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"
)

// Config describes a coordinator. Its functions are never called concurrently, and
// must not call the coordinator.
type Config struct {
	// Endpoint is where to listen, or the existing server to use.
	Endpoint Endpoint
	// Dir holds the secret and the inbox.
	Dir string
	// Owner stays the same for as long as earlier results are wanted.
	Owner string
	// Work is what workers are told, as JSON. When it changes, they finish their
	// jobs and leave.
	Work any
	// AckWait is the silence after which a worker's job goes to another.
	AckWait time.Duration
	// Patience is how long the server may be out of reach.
	Patience time.Duration

	// Roster is told whenever workers join or leave.
	Roster func(workers, slots int)
	// Notify is told what the user should know.
	Notify func(message string)
	// Admit, if set, says why a worker with this [Service.Offer] may not join.
	Admit func(offer json.RawMessage) error
	// Withdraw, if set, is told the jobs whose failures were returned on the word
	// of a worker that has now been set aside.
	Withdraw func(failures []Result)
	// Object, if set, is told each objection. It stays in the inbox.
	Object func(objection Result)
}

// JobError is the error of a job that was run, or given up, and is not to be
// tried again.
type JobError string

func (e JobError) Error() string { return string(e) }

// Coordinator hands out jobs. It is safe for concurrent use.
type Coordinator struct {
	link
	board    board
	endpoint Endpoint
	inbox    Inbox
	// ctx ends with the reason why no result can be expected any more.
	ctx     context.Context
	abort   context.CancelCauseFunc
	cleanup []func()

	// publishing keeps a burst of jobs from outwaiting the request timeout.
	publishing *semaphore.Weighted
	queueBytes int64
	warnedFull sync.Once
	// uploads holds the bytes so far of results that come in parts.
	uploads sync.Map
	// accepting is held for writing once the inbox may no longer change.
	accepting sync.RWMutex
}

// Start takes up the results that an earlier coordinator left.
func Start(ctx context.Context, config Config) (*Coordinator, error) {
	c := &Coordinator{
		board:    board{config: config, roster: roster{members: map[string]*member{}}, tasks: map[string]*task{}},
		endpoint: config.Endpoint, publishing: semaphore.NewWeighted(32),
	}
	c.ctx, c.abort = context.WithCancelCause(ctx)
	if err := c.start(config); err != nil {
		c.Close()
		return nil, err
	}
	go c.keepTime(config.AckWait / 8)
	go func() { c.abort(c.watch(config)) }()
	return c, nil
}

func (c *Coordinator) start(config Config) error {
	m := manifest{Protocol: protocol, AckWait: config.AckWait, Owner: config.Owner}
	dir, err := filepath.Abs(config.Dir)
	if err != nil {
		return err
	}
	if m.Work, err = json.Marshal(config.Work); err != nil {
		return err
	}
	c.board.edition = m.edition()
	secret, resumed, err := c.claimFolder(state(dir))
	if err != nil {
		return err
	}
	if err := c.connect(state(dir), secret); err != nil {
		return err
	}
	storage := jetstream.FileStorage
	if c.endpoint.URL == "" {
		storage = jetstream.MemoryStorage
	}
	if err := c.endpoint.setUp(c.ctx, func() error {
		queue, err := c.createStreams(c.ctx, m, storage)
		c.queueBytes = queue.MaxBytes
		if err == nil && c.clustered() && queue.Replicas == 1 {
			config.Notify("The NATS cluster grants only one replica, so the work pauses while the server that holds it is down.")
		}
		return err
	}); err != nil {
		return err
	}
	if resumed {
		// Two heartbeats tell which jobs are still under way.
		c.board.opens = time.Now().Add(config.AckWait / 2)
	}
	return errors.Join(
		answerCalls(c.link, beats, onBoard(&c.board, c.board.beat)),
		answerCalls(c.link, claims, onBoard(&c.board, c.board.claim)),
		answerCalls(c.link, parts, c.receive),
		c.js.Conn().Flush(),
	)
}

func onBoard[Request any](b *board, answer func(Request, time.Time) reply) func(Request) reply {
	return func(request Request) (r reply) {
		b.locked(func(now time.Time) { r = answer(request, now) })
		return r
	}
}

// claimFolder also reports whether an earlier coordinator may have left workers.
func (c *Coordinator) claimFolder(s state) (secret *Secret, resumed bool, err error) {
	lock, err := s.lock()
	if err != nil {
		return nil, false, err
	}
	c.cleanup = append(c.cleanup, func() { _ = lock.Close() })
	if err := s.collect(c.ctx, c.endpoint); err != nil {
		return nil, false, err
	}
	c.inbox = s.inbox()
	held, err := c.inbox.Results()
	if err != nil {
		return nil, false, err
	}
	for _, r := range held {
		c.board.hear(r, time.Now())
	}
	own := s.ownsSecret()
	if own {
		secret, err = ReadSecret(s.path("secret"))
	} else {
		secret, err = s.newSecret()
	}
	if err != nil {
		return nil, false, SetupError{err}
	}
	return secret, own && !secret.ended(), os.RemoveAll(secret.endedPath())
}

func (c *Coordinator) connect(s state, secret *Secret) (err error) {
	var options []nats.Option
	if c.endpoint.URL == "" {
		embedded, address, err := s.startServer(c.endpoint.Address, secret)
		if err != nil {
			return err
		}
		c.cleanup = append(c.cleanup, embedded.Shutdown)
		c.endpoint.Address = address
		options = append(options, nats.InProcessServer(embedded), func(o *nats.Options) error {
			o.Secure, o.TLSConfig, o.SkipHostLookup = false, nil, true // This connection never leaves the process.
			return nil
		})
	}
	c.link, err = c.endpoint.connect(secret, c.abort, options...)
	if err == nil {
		c.cleanup = append(c.cleanup, c.link.Close)
	}
	return err
}

// Endpoint returns where workers find the server.
func (c *Coordinator) Endpoint() Endpoint { return c.endpoint }

// SecretPath returns the file that workers need.
func (c *Coordinator) SecretPath() string { return c.secret.path }

// keepTime counts no silence against the workers while it cannot hear them.
func (c *Coordinator) keepTime(interval time.Duration) {
	for last := time.Now(); pause(c.ctx, interval); {
		connected := c.js.Conn().IsConnected()
		c.board.locked(func(now time.Time) {
			if suspended := now.Sub(last) > 4*interval; suspended || !connected {
				c.board.listening = now
			}
			c.board.tick(now)
			last = now
		})
	}
}

// watch returns once it is clear that results will not come.
func (c *Coordinator) watch(config Config) error {
	for reached := time.Now(); pause(c.ctx, config.AckWait/3); {
		switch err := c.inspect(); {
		case err == nil:
			reached = time.Now()
		case errors.Is(err, errNoWork):
			return fmt.Errorf("the server %v has lost the queue; the same command continues", c.endpoint)
		case time.Since(reached) > config.Patience:
			return fmt.Errorf("the server %v has not worked for %v (%w); the same command continues", c.endpoint, config.Patience, cmp.Or(c.js.Conn().LastError(), err))
		}
	}
	return nil
}

// inspect looks for results that could not be handed in, and for lost jobs.
func (c *Coordinator) inspect() error {
	if err := cmp.Or(c.secret.moveUnsent(c.accept), c.fetchResults(c.ctx, c.accept, true)); err != nil {
		return err
	}
	asked := time.Now()
	queue, err := c.openStream(c.ctx, jobs)
	if err == nil && queue.CachedInfo().State.Msgs == 0 {
		c.board.locked(func(time.Time) { c.board.queueWasEmpty(asked) })
	}
	return err
}

// Dismiss sends the workers home, and waits until each has left or fallen silent.
// All their objections have then been heard.
func (c *Coordinator) Dismiss(ctx context.Context) error {
	ctx, release := whileAlive(ctx, c.ctx)
	defer release()
	c.board.locked(func(time.Time) { c.board.ended = true })
	// Without this nudge they learn it from their next heartbeat.
	_ = c.js.Conn().Publish(c.subject(nudges), nil)
	for {
		var workers int
		c.board.locked(func(time.Time) { workers, _ = c.board.count() })
		if workers == 0 {
			return nil
		}
		if !pause(ctx, 10*time.Millisecond) {
			return context.Cause(ctx)
		}
	}
}

// Finish dismisses the workers, and removes the work from the server. Call it once
// all results are recorded elsewhere.
func (c *Coordinator) Finish() error {
	ctx := context.WithoutCancel(c.ctx)
	briefly, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	// Those who miss this find that the file is there, or the streams are not.
	_ = c.Dismiss(briefly)
	_ = os.WriteFile(c.secret.endedPath(), nil, 0o600)
	if err := acrossOutages(ctx, setUpTimeout, func() error {
		if err := c.fetchResults(ctx, c.inbox.put, true); err != nil && !errors.Is(err, errNoWork) {
			return err
		}
		return c.deleteStreams(ctx)
	}); err != nil {
		return fmt.Errorf("removing the streams %s from %v: %w", c.stream("*"), c.endpoint, err)
	}
	return nil
}

// Close leaves unfinished work for the next coordinator.
func (c *Coordinator) Close() {
	c.abort(nil)
	c.accepting.Lock()
	defer c.accepting.Unlock()
	c.board.locked(func(time.Time) {
		c.board.config.Roster, c.board.config.Notify = func(int, int) {}, func(string) {}
	})
	for _, release := range slices.Backward(c.cleanup) {
		release()
	}
	c.cleanup = nil
}
