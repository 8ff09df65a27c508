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
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"
)

// Config describes a coordinator.
type Config struct {
	// Endpoint is where to listen, or the existing server to use.
	Endpoint Endpoint
	// Dir holds the secret and the embedded server's data.
	Dir string
	// Owner stays the same for as long as earlier results are wanted.
	Owner string
	// Work is what workers are told, as JSON. Results count only while it
	// stays the same.
	Work any
	// AckWait is the silence after which a worker's job goes to another.
	AckWait time.Duration
	// Patience is how long the server may be out of reach.
	Patience time.Duration
	// Roster is told whenever workers join or leave, never concurrently.
	Roster func(workers, slots int)
}

// JobError is the error of a job that was run, or given up, and is not to be
// tried again.
type JobError string

func (e JobError) Error() string { return string(e) }

// Coordinator hands out jobs. It is safe for concurrent use.
type Coordinator struct {
	link
	endpoint Endpoint
	results  jetstream.Stream
	roster   roster
	// submitting keeps a burst of jobs from outwaiting the request timeout.
	submitting *semaphore.Weighted
	// ctx ends with the reason why no result can be expected any more.
	ctx       context.Context
	cleanup   []func()
	finishing atomic.Bool

	// An earlier coordinator may have left jobs queued or finished.
	queued, finished map[string]bool

	mutex   sync.Mutex
	waiting map[string]chan result
}

// Start takes up the jobs and results that an earlier coordinator left.
func Start(ctx context.Context, config Config) (*Coordinator, error) {
	c := &Coordinator{
		endpoint: config.Endpoint, roster: roster{changed: config.Roster, members: map[string]sighting{}},
		submitting: semaphore.NewWeighted(32),
		queued:     map[string]bool{}, finished: map[string]bool{}, waiting: map[string]chan result{},
	}
	var abort context.CancelCauseFunc
	c.ctx, abort = context.WithCancelCause(ctx)
	c.cleanup = append(c.cleanup, func() { abort(nil) })
	err := c.connect(config)
	if err == nil {
		if err = c.prepare(config); errors.Is(err, nats.ErrNoResponders) {
			err = SetupError{fmt.Errorf("the server %v does not have JetStream; start it with --jetstream", c.endpoint)}
		}
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	go func() { abort(c.watch(config)) }()
	return c, nil
}

func (c *Coordinator) connect(config Config) error {
	dir, err := filepath.Abs(config.Dir)
	if err != nil {
		return err
	}
	lock, secret, err := state(dir).claim(config.Owner)
	if err != nil {
		return SetupError{err}
	}
	c.cleanup = append(c.cleanup, func() { _ = lock.Close() })
	var options []nats.Option
	if c.endpoint.URL == "" {
		embedded, address, err := state(dir).startServer(c.endpoint.Address, secret)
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
	js, err := c.endpoint.connect(secret, options...)
	if err != nil {
		return err
	}
	c.cleanup = append(c.cleanup, js.Conn().Close)
	c.link = newLink(js, secret)
	return nil
}

func (c *Coordinator) prepare(config Config) (err error) {
	m := manifest{Protocol: protocol, AckWait: config.AckWait}
	if m.Work, err = json.Marshal(config.Work); err != nil {
		return err
	}
	c.edition = c.editionOf(m)
	if _, err := c.js.Conn().Subscribe(c.subject(presence, "all"), c.greet); err != nil {
		return err
	}
	var jobStream jetstream.Stream
	if jobStream, c.results, err = c.createStreams(c.ctx, m); err != nil {
		return err
	}
	// A job leaves its queue only after its result is stored, so in this order
	// none is missed. Results that come later reach the consumer.
	if err := errors.Join(c.sendUnsent(c.ctx), addKeys(c.ctx, c.queued, jobStream), addKeys(c.ctx, c.finished, c.results)); err != nil {
		return err
	}
	consumer, err := c.results.CreateOrUpdateConsumer(c.ctx, jetstream.ConsumerConfig{
		Durable: c.consumer(results), AckWait: m.AckWait, MaxAckPending: -1,
	})
	if err != nil {
		return err
	}
	consuming, err := consumer.Consume(c.receive, jetstream.PullMaxBytes(2*maxMessage), jetstream.PullExpiry(5*time.Second))
	if err == nil {
		c.cleanup = append(c.cleanup, consuming.Stop)
	}
	return err
}

// Endpoint returns where workers find the server.
func (c *Coordinator) Endpoint() Endpoint { return c.endpoint }

// SecretPath returns the file that workers need.
func (c *Coordinator) SecretPath() string { return c.secret.path }

// Do has a worker run the job, and decodes the answer into value. Equal jobs
// are one job: if an earlier coordinator has submitted it, Do takes that result.
// It must not be called for a job that is already waited for. An error other
// than a [JobError] says nothing about the job.
func (c *Coordinator) Do(ctx context.Context, job, value any) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.ctx, func() { cancel(context.Cause(c.ctx)) })()

	text, err := json.Marshal(job)
	if err != nil {
		return err
	}
	key := c.secret.label(string(text))
	answer := make(chan result, 1)
	c.await(key, answer)
	defer c.await(key, nil)
	if err := c.submit(ctx, key, text); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case r := <-answer:
		if r.Failure != "" {
			return JobError(r.Failure)
		}
		if err := json.Unmarshal(r.Value, value); err != nil {
			return JobError("the worker's answer is malformed: " + err.Error())
		}
		return nil
	}
}

func (c *Coordinator) submit(ctx context.Context, key string, job json.RawMessage) error {
	if err := c.submitting.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.submitting.Release(1)
	if c.queued[key] || c.finished[key] {
		r, found, err := c.stored(ctx, c.results, key)
		if found {
			c.deliver(key, r)
		}
		if err != nil || found || c.queued[key] {
			return err
		}
	}
	sealed, err := c.seal(jobs, key, job)
	if err != nil {
		return err
	}
	return c.publish(ctx, jobs, key, sealed)
}

func (c *Coordinator) await(key string, answer chan result) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.waiting[key] = answer; answer == nil {
		delete(c.waiting, key)
	}
}

// deliver passes on a job's first result, and drops any other.
func (c *Coordinator) deliver(key string, r result) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	select {
	case c.waiting[key] <- r:
	default:
	}
}

func (c *Coordinator) receive(msg jetstream.Msg) {
	var r result
	if c.open(results, msg.Subject(), msg.Data(), &r) == nil {
		c.deliver(keyOf(msg.Subject()), r)
	}
	_ = msg.Ack() // Without it the result merely comes again.
}

func (c *Coordinator) greet(msg *nats.Msg) {
	var m member
	if c.open(presence, msg.Subject, msg.Data, &m) != nil {
		return
	}
	c.roster.see(m)
	var reply []byte
	if c.finishing.Load() {
		reply = []byte("ended")
	}
	_ = msg.Respond(reply) // The worker asks again.
}

// watch returns once it is clear that results will not come.
func (c *Coordinator) watch(config Config) error {
	for reached := time.Now(); pause(c.ctx, config.AckWait/3); {
		c.roster.forget(time.Now().Add(-config.AckWait))
		switch _, _, err := c.readManifest(c.ctx); {
		case err == nil:
			reached = time.Now()
		case errors.Is(err, errNoWork):
			return fmt.Errorf("the server %v has lost the queue; the same command continues", c.endpoint)
		case time.Since(reached) > config.Patience:
			return fmt.Errorf("the server %v has not answered for %v; the same command continues", c.endpoint, config.Patience)
		}
	}
	return nil
}

// Finish removes the work from the server, which sends the workers home. Call
// it once all results are recorded elsewhere.
func (c *Coordinator) Finish() error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), 10*time.Second)
	defer cancel()
	c.roster.mute()
	c.finishing.Store(true)
	_ = os.WriteFile(c.secret.endedPath(), nil, 0o600) // Only a courtesy.
	if err := acrossOutages(ctx, func() error { return c.deleteStreams(ctx) }); err != nil {
		return fmt.Errorf("removing the streams sapeo_%s_* from %v: %w", c.name, c.endpoint, err)
	}
	// An embedded server must stay until the workers have noticed.
	ctx, cancel = context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for c.endpoint.URL == "" && !c.roster.empty() && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	return nil
}

// Close leaves unfinished work for the next coordinator.
func (c *Coordinator) Close() {
	c.roster.mute()
	for _, release := range slices.Backward(c.cleanup) {
		release()
	}
	c.cleanup = nil
}
