package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// ErrEnded means that the coordinator has all its results.
var ErrEnded = errors.New("the work has ended")

// Handler runs a job and returns its value, which is sent as JSON, or a
// [JobError]. Any other error is the worker's own fault: it ends the worker, and
// the job goes to another.
type Handler func(ctx context.Context, job json.RawMessage) (any, error)

// Worker runs the jobs of one coordinator.
type Worker struct {
	link
	manifest manifest
	results  jetstream.Stream
	patience time.Duration
	notify   func(message string)

	handler Handler
	slots   *semaphore.Weighted
	// held has the message of each job in hand by subject, and running counts
	// those that are still being worked on.
	held    sync.Map
	running atomic.Int32
	spell   atomic.Pointer[spell]
	// wake brings the next heartbeat forward.
	wake chan struct{}
}

// spell is one stretch of connection. A request for a job is lost with it.
type spell struct {
	ctx     context.Context
	end     context.CancelFunc
	settled time.Time
}

// settling is the pause after an outage before new jobs are taken. It lets all
// workers hand in what they finished meanwhile, so that none is done again.
const settling = time.Second

func newSpell(settling time.Duration) *spell {
	ctx, end := context.WithCancel(context.Background())
	return &spell{ctx, end, time.Now().Add(settling)}
}

// Join connects to a coordinator, and waits as long as patience for one that is
// not there. Notify is told of outages.
func Join(ctx context.Context, endpoint Endpoint, secret *Secret, patience time.Duration, notify func(message string)) (*Worker, error) {
	w := &Worker{patience: patience, notify: notify, wake: make(chan struct{}, 1)}
	w.spell.Store(newSpell(0))
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("no coordinator answered at %v for %v", endpoint, patience))
	defer cancel()
	waiting := sync.OnceFunc(func() { notify(fmt.Sprintf("Waiting up to %v for a coordinator at %v.", patience, endpoint)) })
	err := acrossOutages(ctx, func() error {
		js, err := endpoint.connect(secret, nats.ReconnectHandler(w.reconnected))
		if err == nil {
			w.link = newLink(js, secret)
			if w.manifest, w.results, err = w.readManifest(ctx); err != nil {
				w.Close()
			}
		}
		if (errors.Is(err, errNoWork) || transient(err)) && secret.ended() {
			return ErrEnded
		}
		// The secret was good for an embedded server, which is thus only starting.
		if errors.Is(err, errNoWork) && endpoint.URL == "" {
			err = nats.ErrNoResponders
		} else if transient(err) {
			waiting()
		}
		return err
	})
	switch {
	case errors.Is(err, errNoWork):
		return nil, SetupError{fmt.Errorf("%w: it has ended or not begun, or the secret is another study's", err)}
	case err != nil:
		return nil, err
	case w.manifest.Protocol != protocol:
		w.Close()
		return nil, SetupError{fmt.Errorf("the coordinator speaks protocol %d and this worker %d; install the same version of sapeo", w.manifest.Protocol, protocol)}
	}
	w.edition = w.editionOf(w.manifest)
	return w, nil
}

// Work returns the coordinator's [Config.Work].
func (w *Worker) Work() json.RawMessage { return w.manifest.Work }

// Close ends the connection.
func (w *Worker) Close() { w.js.Conn().Close() }

// Serve runs jobs in that many slots. It returns [ErrEnded] once all is done.
// When ctx ends, the jobs under way go back to the queue.
func (w *Worker) Serve(ctx context.Context, slots int, handler Handler) error {
	w.handler, w.slots = handler, semaphore.NewWeighted(int64(slots))
	self := member{ID: rand.Text(), Slots: slots}
	defer func() { _ = w.announce(context.WithoutCancel(ctx), member{ID: self.ID}) }() // Silence says the same, later.

	group, serving := errgroup.WithContext(ctx)
	group.Go(func() error { return w.watch(serving, self) })
	group.Go(func() error { w.keepJobsAlive(serving); return nil })
	group.Go(func() error {
		if err := w.sendUnsent(serving); err != nil {
			return err
		}
		group.Go(func() error { return w.pullFrom(serving, group, suspects) })
		return w.pullFrom(serving, group, jobs)
	})
	err := group.Wait()
	return cmp.Or(context.Cause(ctx), err)
}

func (w *Worker) heartbeat() time.Duration { return w.manifest.AckWait / 4 }

func (w *Worker) reconnected(*nats.Conn) {
	w.spell.Swap(newSpell(settling)).end()
	w.beatNow()
}

func (w *Worker) beatNow() {
	w.tellInProgress()
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *Worker) keepJobsAlive(ctx context.Context) {
	for pause(ctx, w.heartbeat()) {
		w.tellInProgress()
	}
}

func (w *Worker) tellInProgress() {
	w.held.Range(func(_, msg any) bool {
		_ = msg.(jetstream.Msg).InProgress() // The next heartbeat may get through.
		return true
	})
}

// announce returns nil if a coordinator still has work for this worker.
func (w *Worker) announce(ctx context.Context, self member) error {
	sealed, err := w.seal(presence, "all", self)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	reply, err := w.js.Conn().RequestWithContext(ctx, w.subject(presence, "all"), sealed)
	if err == nil && len(reply.Data) > 0 {
		return errNoWork
	}
	return err
}

// watch returns when the work has ended or changed, or when the worker has been
// idle and without a coordinator for all its patience.
func (w *Worker) watch(ctx context.Context, self member) error {
	endedBefore := w.secret.ended() // This is then a copy of an old folder.
	for needed, present, woken := time.Now(), true, false; ; {
		answered := w.announce(ctx, self) == nil
		if woken || !answered {
			switch m, _, err := w.readManifest(ctx); {
			case errors.Is(err, errNoWork), err != nil && !endedBefore && w.secret.ended():
				return ErrEnded
			case err == nil && w.editionOf(m) != w.edition:
				return SetupError{errors.New("the coordinator has started again with other settings; start this worker again too")}
			}
		}
		switch {
		case ctx.Err() != nil:
		case answered && !present:
			w.notify("The coordinator is back.")
		case present && !answered:
			w.notify("The coordinator does not answer; jobs under way go on.")
		}
		if present = answered; answered || w.running.Load() > 0 {
			needed = time.Now()
		}
		if time.Since(needed) > w.patience {
			return fmt.Errorf("the coordinator has not answered for %v", w.patience)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-w.wake:
			woken = true
		case <-time.After(w.heartbeat()):
			woken = false
		}
	}
}
